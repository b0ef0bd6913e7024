"""The routes that ours is compared with (Cai 2008, 6.3), and nearest target first.

All run on our roadmap, are shortened as ours are, and measure whatever then comes into view.
"""

import math
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra

import treasurehunt as th
from treasurehunt.arrays import Floats, Ints
from treasurehunt.geometry.layout import layout_of
from treasurehunt.geometry.shorten import polish
from treasurehunt.geometry.sight import seen_from
from treasurehunt.geometry.verify import verify_path
from treasurehunt.geometry.world import to_degrees

BASELINES = ("shortest path", "complete coverage", "random coverage", "fixed grid")
NEAREST = "nearest first"
FIXED_MODE = "depth-search"  # of the shortest path and the fixed grid, as in the dissertation
SWEEPS = 300
START, GOAL = 0, 1


def baseline(name: str, scenario: th.Scenario, seed: int = 0) -> th.PlanarRoute:
    """Under a budget, each goes from the start as far as it can and still reach the goal.

    Without one, the two coverages begin and end wherever they like, as in the dissertation.
    """
    world, rng = scenario.world, np.random.default_rng(seed)
    ways = _Ways(scenario, seed)
    places = shapely.get_coordinates(world.target_shapes)
    order = lanes(places, 2 * world.robot.reach)
    first, last = (
        int(np.hypot(*(places[order] - end[:2]).T).argmin()) if order else 0
        for end in scenario.ends
    )
    if name == "shortest path":
        order = []
    elif name == "random coverage":
        order = rng.permutation(order)[: len(order) // 2].tolist()
    elif name == "fixed grid":
        order = order[first : last + 1] if first <= last else order[last : first + 1][::-1]
    elif scenario.budget is not None and first > len(order) / 2:
        order = order[::-1]
    start = START
    if "coverage" in name and scenario.budget is None:
        start = next(ways.visiting(order, START), [START])[-1]
    stages = [[start], *ways.visiting(None if name == NEAREST else order, start)]

    def shortened(count: int) -> Floats:
        walk = [node for stage in stages[: count + 1] for node in stage]
        if start == START or len(walk) == 1:
            walk += ways.to(walk[-1], np.array([GOAL]))
        kept = ways.roadmap.sees[walk].sum(axis=0) > 0
        worth = np.where(kept & (name != "shortest path"), math.inf, 1e-9)
        return polish(world, [ways.roadmap.poses[walk]], worth, rng, SWEEPS)[0]

    fits, fails = 0, len(stages)
    path = shortened(0 if scenario.budget is not None else len(stages) - 1)
    while scenario.budget is not None and fails - fits > 1:
        middle = (fits + fails) // 2
        if world.robot.distance(longer := shortened(middle)) <= scenario.budget:
            fits, path = middle, longer
        else:
            fails = middle
    fixed = name in ("shortest path", "fixed grid") and scenario.budget is None
    return _route(scenario, path, FIXED_MODE if fixed else None)


def lanes(places: Floats, width: float) -> list[int]:
    """Back and forth, beginning in the north-east."""
    lane = (places[:, 1].max(initial=0) - places[:, 1]) // width
    return list(np.lexsort((np.where(lane % 2, 1, -1) * places[:, 0], lane)).tolist())


class _Ways:
    def __init__(self, scenario: th.Scenario, seed: int) -> None:
        self.roadmap = th.roadmap(scenario, seed)
        self._views = self.roadmap.sees.T.tocsr()

    def to(self, node: int, ends: Ints) -> list[int]:
        """The nodes after this one on the shortest way to any of the ends, if there is a way."""
        away, before = dijkstra(self.roadmap.arcs, indices=node, return_predecessors=True)
        if away[ends].min(initial=math.inf) == math.inf:
            return []
        way = [int(ends[away[ends].argmin()])]
        while way[-1] != node:
            way.append(int(before[way[-1]]))
        return way[-2::-1]

    def visiting(self, order: Sequence[int] | None, node: int) -> Iterator[list[int]]:
        """The way to each target that has not yet been in view: in order, or else the nearest."""
        unseen = self.roadmap.sees[[node]].sum(axis=0) == 0
        for target in range(len(unseen)) if order is None else order:
            wanted = np.flatnonzero(unseen) if order is None else [target] * int(unseen[target])
            if len(wanted) and (way := self.to(node, self._views[wanted].indices)):
                node, unseen = way[-1], unseen & (self.roadmap.sees[way].sum(axis=0) == 0)
                yield way


def _route(scenario: th.Scenario, path: Floats, mode: Hashable) -> th.PlanarRoute:
    verify_path(scenario.world, path)
    sees = seen_from(layout_of(scenario.world).sights, path).T.tocsr()
    looks = [
        th.Measurement(name, mode or scenario.best_looks[name][0], int(sees.indices[begin]))
        for name, begin, end in zip(
            scenario.world.targets, sees.indptr, sees.indptr[1:], strict=False
        )
        if end > begin
    ]
    looks.sort(key=lambda look: look.step)
    return th.PlanarRoute(to_degrees(path), tuple(looks), scenario.world.robot.distance(path))
