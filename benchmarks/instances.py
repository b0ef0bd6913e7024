"""Published orienteering instances, as hunts.

OPLib (`.oplib`): github.com/bcamath-ds/OPLib.
Set orienteering (`.sop`): github.com/ctu-mrs/vns-sop.
Team orienteering (`.txt`): the instances of Chao, Golden and Wasil.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

import treasurehunt as th
from treasurehunt.arrays import Floats
from treasurehunt.planning.benefit import AdditiveBenefit


@dataclass(frozen=True)
class Instance:
    points: Floats
    distances: Floats
    sets: list[tuple[float, list[int]]]  # a score, and the points that earn it
    goal: int
    budget: float
    robots: int = 1

    def hunt(self) -> th.Hunt:
        count = len(self.points)
        tails, heads = np.nonzero(~np.eye(count, dtype=bool))
        arcs = sparse.csr_array((self.distances[tails, heads], (tails, heads)))
        sees = np.zeros((count, len(self.sets)), bool)
        for target, (_, members) in enumerate(self.sets):
            sees[members, target] = True
        scores = AdditiveBenefit.by_target({i: score for i, (score, _) in enumerate(self.sets)})
        return th.Hunt(
            range(count), range(len(self.sets)), arcs, sparse.csr_array(sees), scores,
            0, self.goal, th.Weights(1, 0, 0), self.budget, self.robots,
        )  # fmt: skip


def read_instance(path: Path) -> Instance:
    text = path.read_text()

    def number(key: str) -> float:
        return float(re.findall(rf"(?m)^{key}\s*:?\s*([\d.]+)", text)[0])

    def rows(after: str) -> list[list[float]]:
        block = re.findall(rf"(?m)^{after}.*\n((?:[ \t]*[-\d].*\n?)+)", text)[0]
        return [[float(word) for word in line.split()] for line in block.splitlines()]

    if path.suffix == ".txt":
        table = np.array(rows("tmax"))
        points, sets = table[:, :2], [(score, [i]) for i, score in enumerate(table[:, 2])]
        goal = len(points) - 1
        return Instance(points, cdist(points, points), sets, goal, number("tmax"), int(number("m")))
    points = np.array(rows("NODE_COORD_SECTION"))[:, 1:]
    if path.suffix == ".sop":
        sets = [(row[1], [int(node) - 1 for node in row[2:]]) for row in rows("GTSP_SET_SECTION")]
        return Instance(points, np.ceil(cdist(points, points)), sets, 0, number("TMAX"))
    sets = [(score, [int(node) - 1]) for node, score in rows("NODE_SCORE_SECTION")]
    return Instance(points, np.floor(cdist(points, points) + 0.5), sets, 0, number("COST_LIMIT"))
