"""The pruning study: what each rule saves, and what it loses."""

import functools
import time
import tracemalloc
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from treasurehunt.experiments.fields import random_field
from treasurehunt.experiments.runner import Row, Study, digest
from treasurehunt.geometry.cells import decompose
from treasurehunt.geometry.shapes import edges_of
from treasurehunt.geometry.world import Robot
from treasurehunt.planar.scenario import Scenario
from treasurehunt.planning.decisions import DecisionTree
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.tree import DEFAULT_RULES, MAX_LABELS, connectivity_tree
from treasurehunt.scenario_file import scenario_document

RULES = {
    "none": (),
    "appendix C": ("appendix-c",),
    "appendix C by target": ("end-at-goal", "no-step-back", "one-label-per-void-cell"),
    "equivalence": ("equivalence",),
    "dominance": ("equivalence", "dominance"),
    "bounds": ("equivalence", "bounds"),
    "default": DEFAULT_RULES,
}
LIMITED = ("appendix C by target + d_M", "equivalence + d_M")
# Small, and sees all round, so that one slice of headings does and the weak rules can finish.
SCOUT = Robot(
    shapely.box(-0.25, -0.25, 0.25, 0.25), shapely.Point(0, 0).buffer(1.5, quad_segs=4), True
)
# These seldom end in such worlds and are slow for each label, so they get the fewest targets only.
LABEL_LIMITS = {"none": 100_000, "appendix C": 100_000}
MAX_UNBOUNDED = 12  # targets, beyond which rules without bounds would only meet the limit, slowly


def pruning_study(
    scenario: Scenario | None = None, quick: bool = False, seed: int = 0, worlds: int | None = None
) -> Study:
    """Rules against targets, obstacles, resolution and d_M, and the time to decompose.

    A scenario's own worlds are random subsets of its targets and obstacles.
    """
    counts = [3, 6, 12, 24] if quick else [3, 8, 12, 16, 24]
    unit, covers, sizes = 0.5, [0.0, 0.1, 0.2], [8, 32, 128] if quick else [8, 32, 128, 512, 2048]
    base = {"targets": counts[1], "obstacles": covers[1], "resolution": unit, "d_M": None}
    if scenario is not None:
        available, unit = len(scenario.world.targets), round(2 * scenario.world.robot.radius, 2)
        counts, covers = sorted({min(count, available) for count in counts}), [0.0, 0.5, 1.0]
        base |= {"targets": min(4, available), "obstacles": 1.0, "resolution": unit}
    sweeps: dict[str, list[Any]] = {
        "targets": counts,
        "obstacles": covers,
        "resolution": [round(unit * factor, 3) for factor in (1.5, 1, 0.7)],
        "d_M": [unit * factor for factor in (2, 8, 16, 32)],
    }
    trials: list[Row] = []
    for replicate in range(worlds or (3 if quick else 30)):
        for sweep, values in sweeps.items():
            for value in values:
                trial = {"sweep": sweep, "replicate": replicate, **base, sweep: value}
                rules = list(LIMITED if sweep == "d_M" else RULES)
                if sweep != "targets" or value != counts[0]:
                    rules = [rule for rule in rules if rule not in LABEL_LIMITS]
                if trial["targets"] > (MAX_UNBOUNDED // 2 if quick and scenario else MAX_UNBOUNDED):
                    rules = [rule for rule in rules if rule not in ("equivalence", "dominance")]
                    rules = [rule for rule in rules if not (quick and rule == "bounds")]
                trials += [{**trial, "rules": rule} for rule in rules]
        if replicate < 5:
            trials += [
                {"sweep": "decomposition", "replicate": replicate, "targets": n} for n in sizes
            ]
    settings = {"quick": quick, "scenario": _fingerprint(scenario)}
    return Study("pruning", _Trial(scenario), trials, seed, settings)


@functools.cache
def warm_up() -> None:
    """Compile or load all kernels, so that no trial's time includes that."""
    connectivity_tree(_hunt(None, 0, 8, 0.1, 1.0)[0])


@dataclass(frozen=True)
class _Trial:
    scenario: Scenario | None

    def __call__(self, trial: Row, seed: int) -> Row:
        warm_up()
        if trial["sweep"] == "decomposition":
            return self._decompose(trial["targets"], seed)
        hunt, optimum = _hunt(
            self.scenario, seed, trial["targets"], trial["obstacles"], trial["resolution"]
        )
        name = trial["rules"].removesuffix(" + d_M")

        def search() -> DecisionTree:
            limit = LABEL_LIMITS.get(name, MAX_LABELS)
            tree = connectivity_tree(
                hunt, RULES[name], distance_limit=trial["d_M"], max_labels=limit
            )
            decisions = DecisionTree(tree)
            decisions.utilities  # noqa: B018  Choosing the best branch is part of the time.
            return decisions

        # Tracing memory slows a search down, so it is run once for each figure.
        tracemalloc.start()
        search()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        began = time.process_time()
        decisions = search()
        seconds, tree = time.process_time() - began, decisions.tree
        profit = decisions.plan().profit if len(tree.leaves) and tree.ending == "complete" else None
        return {
            "cells": len(hunt.cells),
            "targets_that_pay": len(tree.worth.wanted),
            "ending": "no branch" if tree.ending == "complete" and profit is None else tree.ending,
            "branches": len(tree.leaves),
            "labels": len(tree.labels.cell),
            "seconds": round(seconds, 5),
            "peak_mb": round(peak / 1e6, 3),
            "profit": profit,
            "optimum": optimum,
            "regret": None
            if profit is None or optimum is None
            else round(optimum - profit, 7) + 0.0,
            "proven": tree.proves,
        }

    def _decompose(self, targets: int, seed: int) -> Row:
        world = random_field(targets, seed, SCOUT).world
        began = time.process_time()
        cells = decompose(world, 0.5, 4)
        seconds = time.process_time() - began
        edges = len(edges_of([*world.obstacles, *world.target_shapes])[0])
        return {"cells": len(cells), "edges": edges, "seconds": round(seconds, 5)}


def _fingerprint(scenario: Scenario | None) -> str | None:
    return None if scenario is None else digest(scenario_document(scenario))


def _hunt(
    scenario: Scenario | None, seed: int, targets: int, obstacles: float, resolution: float
) -> tuple[Hunt, float | None]:
    """A world's hunt on its cells, for one robot, and its optimum if that can be proven."""
    key = _fingerprint(scenario), seed, targets, obstacles, resolution
    if key not in _last:
        if scenario is None:
            world, headings = random_field(targets, seed, SCOUT, cover=obstacles), 1
        else:
            world, headings = _part_of(scenario, seed, targets, obstacles), 4
        cells = decompose(world.world, resolution, headings, *world.ends)
        ends = map(cells.at, world.ends)
        hunt = Hunt.from_networkx(cells.graph(), world.benefits, *ends)  # type: ignore[arg-type]
        hunt = replace(
            hunt, weights=world.weights, budget=world.budget, measure_all=world.measure_all
        )
        tree = connectivity_tree(hunt)
        _last.clear()
        _last[key] = hunt, DecisionTree(tree).plan().profit if tree.proves else None
    return _last[key]


_last: dict[object, tuple[Hunt, float | None]] = {}  # Trials on one world follow each other.


def _part_of(scenario: Scenario, seed: int, targets: int, share: float) -> Scenario:
    """Only some targets are worth anything, and the others are left out of the world."""
    rng, world = np.random.default_rng(seed), scenario.world
    names = [list(world.targets)[i] for i in np.sort(rng.permutation(len(world.targets))[:targets])]
    kept = rng.permutation(len(world.obstacles))[: round(share * len(world.obstacles))]
    shapes = {name: world.targets[name] for name in names}
    world = replace(
        world, obstacles=[world.obstacles[i] for i in kept], obstacle_names=(), targets=shapes
    )
    benefits = {name: dict([scenario.best_looks[name]]) for name in names}
    return replace(scenario, world=world, benefits=benefits)
