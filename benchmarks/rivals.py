"""The rivals: PyVRP on published instances, and PyVRP between a roadmap and path polishing."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyvrp
from scipy.sparse.csgraph import dijkstra

import treasurehunt as th
from benchmarks.instances import Instance
from treasurehunt.arrays import Floats, Ints
from treasurehunt.geometry.shorten import polish
from treasurehunt.planning.evaluate import evaluate
from treasurehunt.planning.worth import Worth

MAX_VIEWS = 4_000  # PyVRP needs all distances between them.
VIEWS_PER_TARGET = 20


def pyvrp_routes(
    distances: Ints,
    groups: Sequence[tuple[int, list[int]]],
    goal: int,
    budget: float | None,
    robots: int,
    seconds: float,
    seed: int,
) -> list[list[int]]:
    """Each robot's points, from 0 to the goal. A group is a prize and the points that earn it."""
    ends = list(dict.fromkeys([0, goal]))
    clients, exclusive = list[pyvrp.Client](), list[pyvrp.ClientGroup]()
    for prize, points in groups:
        if set(points) & set(ends):
            continue
        group = len(exclusive) if len(points) > 1 else None
        if group is not None:
            members = list(range(len(clients), len(clients) + len(points)))
            exclusive.append(pyvrp.ClientGroup(members, required=False))
        clients += [pyvrp.Client(at, prize=prize, required=False, group=group) for at in points]
    if goal:  # Or staying at home would save the way there.
        clients.append(pyvrp.Client(goal))
    limit = {} if budget is None else {"max_distance": math.floor(budget)}
    data = pyvrp.ProblemData(
        [pyvrp.Location(0, 0) for _ in distances],
        clients,
        [pyvrp.Depot(end) for end in ends],
        [pyvrp.VehicleType(robots, end_depot=len(ends) - 1, **limit)],
        [distances],
        [np.zeros_like(distances)],
        exclusive,
    )
    best = pyvrp.solve(data, pyvrp.stop.MaxRuntime(seconds), seed, collect_stats=False).best
    routes = [
        [0, *(clients[visit.idx].location for visit in route if visit.is_client()), goal]
        for route in best.routes()
    ]
    return routes if routes and best.is_feasible() else [[0, goal]]


def pyvrp_score(instance: Instance, seconds: float, seed: int) -> float:
    """Prizes are score x (budget + 1), so that no saving of distance outweighs a point."""
    scale = 1 if (instance.distances % 1 == 0).all() else 10_000
    distances, budget = (
        np.ceil(instance.distances * scale).astype(np.int64),
        instance.budget * scale,
    )
    groups = [(round(score * (budget + 1)), points) for score, points in instance.sets]
    routes = pyvrp_routes(distances, groups, instance.goal, budget, instance.robots, seconds, seed)
    visited = {point for route in routes for point in route}
    return sum(score for score, points in instance.sets if visited.intersection(points))


def roadmap_profit(scenario: th.Scenario, seconds: float, seed: int) -> float:
    """Our own roadmap and polishing, with PyVRP to choose among each target's sampled views.

    Whatever the routes see on the way counts too.
    """
    world, rng, roadmap = scenario.world, np.random.default_rng(seed), th.roadmap(scenario, seed)

    def worth() -> Worth:
        graph = range(len(roadmap.poses)), list(world.targets), roadmap.arcs, roadmap.sees
        limits = scenario.weights, scenario.budget, scenario.robots
        return Worth(th.Hunt(*graph, scenario.benefit, 0, 1, *limits))

    first, views = worth(), roadmap.sees.T.tocsr()
    metres = first.prizes / scenario.weights.distance  # that each target is worth going
    each = min(VIEWS_PER_TARGET, max(1, MAX_VIEWS // max(len(first.wanted), 1)))
    stops, groups = [0, 1], []
    for target in first.wanted:
        usable = [view for view in views[[target]].indices if first.reach.usable[view]]
        chosen = rng.permutation(usable)[:each].tolist()
        groups.append(
            (round(1000 * metres[target]), [*range(len(stops), len(stops) + len(chosen))])
        )
        stops += chosen
    lengths: Floats = np.array([dijkstra(roadmap.arcs, indices=stop)[stops] for stop in stops])
    millimetres = np.ceil(1000 * lengths.clip(max=1e6)).astype(np.int64)
    budget = None if scenario.budget is None else 1000 * scenario.budget

    paths = []
    for route in pyvrp_routes(millimetres, groups, 1, budget, scenario.robots, seconds, seed):
        walk = [1]
        for head, tail in pairwise(reversed(route)):
            limit = lengths[tail, head] + 1e-6
            parent = dijkstra(roadmap.arcs, True, stops[tail], True, limit=limit)[1]
            while walk[-1] != stops[tail]:
                walk.append(parent[walk[-1]])
        paths.append(roadmap.poses[walk[::-1]])
    paths = polish(world, paths, metres, rng, 300, scenario.budget or math.inf)
    roadmap, walks = roadmap.with_paths(paths)
    return evaluate(worth(), walks).profit
