"""Seeded random graphs and worlds, awkward ones included, and a few plain parts."""

import networkx as nx
import numpy as np
import shapely
from oracles import room
from shapely import LineString, Point, Polygon, affinity, box

import treasurehunt as th
from treasurehunt.flight.belief import Belief

BODY = box(-0.6, -0.4, 0.6, 0.4)
VIEW = Polygon([(0.6, 0), (2.2, -0.7), (2.2, 0.7)])
FORK = box(-0.6, -0.45, 0.7, 0.45) - box(0.1, -0.2, 1, 0.2)
BODIES = [BODY, FORK, Polygon([(0.8, 0), (-0.4, 0.4), (-0.4, -0.4)]), box(0.1, -0.2, 0.9, 0.4)]
VIEWS = [
    VIEW,
    Polygon([(0, 0.45), (0.7, 2), (-0.7, 2)]),
    Polygon([(1, -1), (2.4, 0), (1, 1), (1.6, 0)]),
    Point(0, 0).buffer(2, quad_segs=3) - box(-1, -1, 1, 1),
]
DRIVES = [{}, {"drive": "differential"}, {"drive": "differential", "reverse": False}]


def robot(**options):
    return th.Robot(BODY, VIEW, **options)


def random_graph(seed, cells=9, targets=5):
    """A sparse graph with dead ends, perhaps one-way or with arcs of no length, and benefits."""
    rng = np.random.default_rng(seed)
    graph = nx.DiGraph() if rng.random() < 0.4 else nx.Graph()
    graph.add_nodes_from(range(cells))
    edges = [(int(rng.integers(max(0, cell - 8), cell)), cell) for cell in range(1, cells)]
    if graph.is_directed():
        edges += [(b, a) for a, b in edges if rng.random() < 0.8]
    edges += rng.integers(cells, size=(cells // 2, 2)).tolist()
    whole = rng.random() < 0.3
    for a, b in edges:
        graph.add_edge(a, b, distance=int(rng.integers(4)) if whole else rng.uniform(0.2, 4))
    benefits = {f"T{i}": rng.uniform(0, 0.5) for i in range(targets)}
    for target in benefits:
        for cell in rng.integers(cells, size=rng.integers(1, 4)):
            graph.nodes[cell].setdefault("sees", set()).add(target)
    return graph, benefits


def random_shape(rng, size):
    kind = rng.integers(6)
    if kind == 0:
        return Point(0, 0)
    if kind == 1:
        return LineString(rng.uniform(-size, size, (3, 2)))
    if kind == 2:
        return box(-size, -size, size, size) - box(-size / 2, -size / 2, size, size / 2)
    if kind == 3:
        return Polygon(rng.uniform(-size, size, (5, 2)))  # Often crosses itself.
    if kind == 4:
        return box(-size, -0.002, size, 0.002)
    return shapely.MultiPoint(rng.uniform(-size, size, (6, 2))).convex_hull


def random_world(seed, obstacles=5, targets=5, side=12.0):
    rng = np.random.default_rng(seed)

    def scatter(count, size):
        shapes = [
            affinity.rotate(random_shape(rng, size), rng.uniform(0, 360)) for _ in range(count)
        ]
        return [affinity.translate(shape, *rng.uniform(0, side, 2)) for shape in shapes]

    workspace = box(0, 0, side, side)
    if rng.random() < 0.5:
        workspace -= Point(side, side).buffer(side / 3, quad_segs=2) | box(3, 4, 5, 5)
    body, view, drive = (parts[rng.integers(len(parts))] for parts in (BODIES, VIEWS, DRIVES))
    machine = th.Robot(body, view, rng.random() < 0.3, rng.choice([0, 0, 0.15]), **drive)
    names = [f"T{i}" for i in range(targets)]
    shapes = dict(zip(names, scatter(targets, 0.3), strict=True))
    return th.World(workspace, scatter(obstacles, 1.5), shapes, machine)


def random_poses(world, rng, count):
    left, bottom, right, top = world.workspace.bounds
    return rng.uniform([left, bottom, -360], [right, top, 360], (count, 3))


def free_poses(world, rng, count):
    poses = random_poses(world, rng, 50 * count + 200)
    return poses[room(world, poses) > world.robot.clearance + 0.005][:count]


def random_scenario(seed, **sizes):
    world, rng = random_world(seed, **sizes), np.random.default_rng([seed, 1])
    start, goal = map(tuple, free_poses(world, rng, 2))
    return th.Scenario(
        world,
        {name: rng.uniform(0, 1) for name in world.targets},
        start,
        goal if rng.random() < 0.7 else None,
        budget=rng.uniform(15, 40) if rng.random() < 0.3 else None,
        robots=int(rng.choice([1, 1, 1, 2])),
        measure_all=rng.random() < 0.3,
    )


def belief_on_grid(mass, west, north, side):
    """With square cells, the first row in the north."""
    row, column = np.indices(mass.shape) + 0.5
    centres = np.stack([west + side * column, north - side * row], axis=-1)
    return Belief(mass, centres, np.array([[0.0, -side], [side, 0.0]]))
