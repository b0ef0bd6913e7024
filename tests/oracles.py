"""Independent answers: brute force on graphs, and plain shapely in the plane."""

import heapq
import itertools
import math

import networkx as nx
import numpy as np
import pytest
import shapely
from shapely import affinity


def shortest_per_set(graph, start, goal):
    """For each set of targets that a walk can see, the length of the shortest such walk."""
    tie = itertools.count()
    queue, done = [(0.0, next(tie), start, frozenset(graph.nodes[start].get("sees", ())))], {}
    while queue:
        distance, _, cell, seen = heapq.heappop(queue)
        if (cell, seen) not in done:
            done[cell, seen] = distance
            for other, edge in graph.adj[cell].items():
                more = seen.union(graph.nodes[other].get("sees", ()))
                heapq.heappush(queue, (distance + edge["distance"], next(tie), other, more))
    return {seen: distance for (cell, seen), distance in done.items() if cell == goal}


def best_profit(graph, worth, start, goal, price, budget=None, robots=1):
    """The optimum, or None. `worth` gives the net value of a set of targets in view."""
    walks = shortest_per_set(graph, start, goal)
    walks = [walk for walk in walks.items() if budget is None or walk[1] <= budget + 1e-9]
    teams = (t for size in range(robots) for t in itertools.combinations(walks, size + 1))
    profits = (
        worth(frozenset().union(*(seen for seen, _ in team))) - price * sum(d for _, d in team)
        for team in teams
    )
    return max(profits, default=None)


def additive(benefits, weights):
    net = {t: max(0, weights.benefit * b - weights.measurement) for t, b in benefits.items()}
    return lambda seen: sum(net.get(target, 0) for target in seen)


def check_graph_plan(graph, plan, benefits, start, goal, weights, budget=None, robots=1):
    assert 1 <= len(plan.routes) <= robots
    measured = []
    for route in plan.routes:
        assert (route.cells[0], route.cells[-1]) == (start, goal)
        assert route.distance == pytest.approx(nx.path_weight(graph, list(route.cells), "distance"))
        assert budget is None or route.distance <= budget + 1e-9
        for taken in route.measurements:
            assert taken.target in graph.nodes[route.cells[taken.step]]["sees"]
            measured.append(taken.target)
    assert sorted([*measured, *plan.skipped]) == sorted(benefits)
    distance = sum(route.distance for route in plan.routes)
    profit = weights.benefit * sum(benefits[target] for target in measured)
    profit -= weights.measurement * len(measured) + weights.distance * distance
    assert (plan.distance, plan.profit) == pytest.approx((distance, profit))
    assert plan.bound >= plan.profit


def at(polygon, pose):
    turned = affinity.rotate(polygon, pose[2], origin=(0, 0))
    return affinity.translate(turned, pose[0], pose[1])


def solids_of(world):
    return [*world.obstacles, *([] if world.robot.overpass else world.targets.values())]


def room(world, poses):
    """The body's distance from everything at each pose in degrees; zero if it is outside."""
    poses = np.asarray(poses, float)
    ring, angle = np.array(world.robot.body.exterior.coords), np.radians(poses[:, 2:])
    x = poses[:, :1] + ring[:, 0] * np.cos(angle) - ring[:, 1] * np.sin(angle)
    y = poses[:, 1:2] + ring[:, 0] * np.sin(angle) + ring[:, 1] * np.cos(angle)
    bodies = shapely.polygons(np.stack([x, y], axis=-1))
    tree = shapely.STRtree([world.workspace.boundary, *solids_of(world)])
    _, gaps = tree.query_nearest(bodies, return_distance=True, all_matches=False)
    return gaps * shapely.covers(world.workspace, bodies)


def densely(world, poses, step=0.01):
    """Poses along a linear path, no further apart than `step`, and the path's length."""
    poses = np.asarray(poses, float)
    radius = max(math.hypot(*corner) for corner in world.robot.body.exterior.coords)
    legs = np.diff(poses, axis=0)
    along = np.r_[0, np.cumsum(np.hypot(*legs[:, :2].T) + radius * np.radians(abs(legs[:, 2])))]
    places = np.union1d(np.arange(0, along[-1], step), along)
    return np.stack([np.interp(places, along, column) for column in poses.T], axis=1), along[-1]


def check_planar_plan(scenario, plan):
    """Assert all that a plan promises, and return the targets that it measures."""
    world, robot, measured, distance = scenario.world, scenario.world.robot, [], 0
    assert 1 <= len(plan.routes) <= scenario.robots
    for route in plan.routes:
        for pose, end in zip(route.poses[[0, -1]], scenario.ends, strict=True):
            assert math.dist(pose[:2], end[:2]) < 1e-7
            assert abs((pose[2] - end[2] + 180) % 360 - 180) < 1e-6
        poses, length = densely(world, route.poses)
        assert room(world, poses).min() > robot.clearance
        assert scenario.budget is None or length <= scenario.budget + 1e-6
        distance += length
        for a, b in itertools.pairwise(route.poses if robot.drive == "differential" else []):
            move = complex(*(b - a)[:2]) * np.exp(-1j * np.radians(a[2]))
            assert abs(move.imag) < 1e-6
            assert abs(move) < 1e-6 or abs(b[2] - a[2]) < 1e-4
            assert robot.reverse or move.real > -1e-6
        for taken in route.measurements:
            view = at(robot.field_of_view, route.poses[taken.step])
            assert view.intersects(world.targets[taken.target])
            measured.append(taken.target)
    assert sorted([*measured, *plan.skipped]) == sorted(world.targets)
    weights, benefit = scenario.weights, sum(scenario.best_looks[name][1] for name in measured)
    profit = weights.benefit * benefit - weights.measurement * len(measured)
    assert plan.distance == pytest.approx(distance)
    assert plan.profit == pytest.approx(profit - weights.distance * distance)
    assert plan.graph_bound >= plan.profit
    return set(measured)
