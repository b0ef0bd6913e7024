import itertools

import numpy as np
import pytest
import shapely
from examples import BODY, FORK, VIEW, free_poses, random_poses, random_world, robot
from oracles import at, densely, room
from shapely import LineString, Point, Polygon, box

import treasurehunt as th
from treasurehunt.files import asset
from treasurehunt.geometry import collision
from treasurehunt.geometry.boxes import Boxes
from treasurehunt.geometry.layout import layout_of
from treasurehunt.geometry.sight import seen_from
from treasurehunt.geometry.steering import linear_path
from treasurehunt.geometry.world import to_degrees, to_radians


def in_view(world, pose):
    return shapely.intersects(at(world.robot.field_of_view, pose), world.target_shapes)


@pytest.mark.parametrize("seed", range(12))
def test_property_1_every_pose_in_a_cell_is_free_and_sees_its_targets(seed):
    world, rng = random_world(seed, side=8, obstacles=3, targets=3), np.random.default_rng(seed)
    cells = th.decompose(world, resolution=0.3, headings=32)
    observing = np.flatnonzero(cells.sees.sum(axis=1))
    assert len(observing)
    chosen = np.r_[rng.choice(observing, 300), rng.integers(len(cells), size=2000)]
    shares = np.clip(rng.uniform(-0.7, 1.7, (len(chosen), 3)), 0, 1)  # Often a corner.
    poses = cells.low[chosen] + shares * (cells.high - cells.low)[chosen]
    assert room(world, poses).min() > world.robot.clearance
    for pose, promised in zip(poses[:300], cells.sees[chosen[:300]].toarray(), strict=True):
        assert in_view(world, pose)[promised].all()


@pytest.mark.parametrize("seed", range(12))
def test_no_free_pose_lies_in_a_box_called_blocked(seed):
    world, rng = random_world(seed), np.random.default_rng(seed)
    poses = random_poses(world, rng, 3000)
    boxes = Boxes(world, to_radians(poses))
    for _ in range(24):
        boxes.split(np.isin(np.arange(len(boxes)), boxes.holder), boxes.widths().argmax(axis=1))
    free = room(world, poses) > world.robot.clearance
    assert (boxes.holder[free] >= 0).all()
    assert (boxes.holder[~free] < 0).mean() > 0.8


def test_cells_that_share_a_face_are_neighbours_also_round_the_circle():
    cells = th.decompose(random_world(1, side=6, obstacles=1, targets=1), 0.8, 8)
    overlap = np.minimum(cells.high[:, None], cells.high) - np.maximum(
        cells.low[:, None], cells.low
    )
    seam = np.isclose(np.abs(cells.high[:, None, 2] - cells.low[:, 2]), 360)
    overlap[..., 2] = np.where(seam | seam.T, np.maximum(overlap[..., 2], 0), overlap[..., 2])
    faces = np.sign(overlap.round(7)).sum(axis=-1) == 2
    assert sorted(np.sort(cells.pairs).tolist()) == np.argwhere(np.triu(faces)).tolist()
    assert (faces & seam).any()


def test_open_ground_takes_few_cells_that_span_all_headings():
    cells = th.decompose(th.World(box(0, 0, 100, 100), [], {}, robot()), 1.0, 4)
    middle = cells.at((40, 40, 123))
    assert (cells.high - cells.low)[middle].tolist() == pytest.approx([32, 32, 360])


@pytest.mark.parametrize("seed", range(10))
def test_minkowski_sums_agree_with_placing_the_robot(seed):
    world, rng = random_world(seed), np.random.default_rng(seed)
    poses = random_poses(world, rng, 300)
    poses[:, 2] = heading = rng.uniform(0, 360)
    gaps = room(world, poses) - world.robot.clearance
    sure = (np.abs(gaps) > 1e-3) | (gaps == 0)
    inside = shapely.contains_xy(th.c_free(world, heading), *poses[:, :2].T)
    assert (inside == (gaps > 0))[sure].all()
    regions = np.array(list(th.c_targets(world, heading).values()))
    for pose in poses:
        assert (shapely.contains_xy(regions, *pose[:2]) == in_view(world, pose)).all()


@pytest.mark.parametrize("seed", range(15))
def test_compiled_poses_and_views_agree_with_shapely(seed):
    world = random_world(seed)
    poses, layout = random_poses(world, np.random.default_rng(seed), 300), layout_of(world)
    gaps = room(world, poses) - world.robot.clearance
    free = collision.free_poses(layout.solids, to_radians(poses))
    assert (free == (gaps > layout.solids.standoff)).all()
    seen = seen_from(layout.sights, to_radians(poses)).toarray()
    assert (seen == [in_view(world, pose) for pose in poses]).all()


@pytest.mark.parametrize("seed", range(15))
def test_swept_legs_agree_with_dense_sampling_and_with_the_verifier(seed):
    world, rng = random_world(seed), np.random.default_rng(seed)
    poses, (solids, _, drive) = to_radians(free_poses(world, rng, 40)), layout_of(world)
    pairs = np.array(list(itertools.permutations(range(len(poses)), 2)))
    pairs = pairs[np.argsort(np.hypot(*(poses[pairs[:, 0]] - poses[pairs[:, 1]])[:, :2].T))[:60]]
    for pair, length in zip(pairs, collision.leg_lengths(solids, drive, poses, pairs), strict=True):
        path = to_degrees(linear_path(drive, poses[pair]))
        samples, measured = densely(world, path)
        gap = room(world, samples).min() - world.robot.clearance
        if length < np.inf:
            assert gap > 0
            assert length == pytest.approx(measured)
            th.verify(world, path)
        else:
            assert gap < 0.007
        if gap <= 0:
            with pytest.raises(th.PathError):
                th.verify(world, path)


def test_a_corner_that_clips_a_point_between_any_samples_is_caught():
    post = Point(0.72105 * np.cos(1), 0.72105 * np.sin(1))  # 0.06 mm inside the corner's circle
    world = th.World(box(-5, -5, 5, 5), [post], {}, robot())
    with pytest.raises(th.PathError, match="leg 0"):
        th.verify(world, [(0, 0, 0), (0, 0, 50)])
    th.verify(world, [(0, -0.001, 0), (0, -0.001, 50)])


@pytest.mark.parametrize(
    ("options", "path", "message"),
    [
        ({"drive": "differential"}, [(0, 0, 0), (1, 1, 0)], "neither a turn"),
        ({"drive": "differential"}, [(0, 0, 0), (1, 0, 20)], "neither a turn"),
        ({"drive": "differential", "reverse": False}, [(0, 0, 0), (-1, 0, 0)], "reverses"),
        ({}, [(0, 0, 0), (0, 4.7, 0)], "too close"),
        ({"clearance": 0.5}, [(0, 0, 0), (2, 0, 0)], "too close"),
        ({}, [(9, 9, 0)], "not wholly inside"),
    ],
)
def test_the_verifier_names_each_fault(options, path, message):
    world = th.World(box(-5, -5, 5, 5), [LineString([(3, -1), (3, 1)])], {}, robot(**options))
    with pytest.raises(th.PathError, match=message):
        th.verify(world, path)


@pytest.mark.parametrize("drive", ["holonomic", "differential"])
def test_the_papers_pipeline_runs_step_by_step(drive):
    targets = {"A": box(6, 6, 6.5, 6.5), "B": Point(2, 6)}
    world = th.World(box(0, 0, 9, 8), [box(4, 0, 4.5, 3.5)], targets, robot(drive=drive))
    start, goal = (1.5, 1.5, 0), (7.5, 1.5, 90)
    cells = th.decompose(world, resolution=0.4, headings=32)
    graph = cells.graph()
    hunt = th.Hunt.from_networkx(graph, {"A": 1, "B": 1}, cells.at(start), cells.at(goal))
    plan = th.solve(hunt)
    assert plan.optimal and not plan.skipped
    poses = th.channel_poses(world, graph, plan.routes[0].cells, start, goal)
    shorter = th.shorten(world, poses)
    assert densely(world, shorter)[1] < 0.85 * densely(world, poses)[1]
    assert room(world, densely(world, shorter)[0]).min() > 0
    assert np.any([in_view(world, pose) for pose in shorter], axis=0).all()
    assert shorter[[0, -1]] % 360 == pytest.approx(np.array([start, goal]))


def test_cells_are_refined_through_a_narrow_passage():
    scenario = th.load_scenario(asset("scenarios/narrow-passage.json"))
    cells = th.decompose(scenario.world, 1.0, 8, *scenario.ends)
    hunt = th.Hunt.from_networkx(cells.graph(), scenario.benefits, *map(cells.at, scenario.ends))
    assert "unreachable" not in th.solve(hunt).skipped.values()
    assert len(cells) < 20_000


def test_a_robot_that_cannot_reverse_has_a_directed_graph():
    world = th.World(box(0, 0, 5, 5), [], {}, robot(drive="differential", reverse=False))
    assert th.decompose(world, 1.0, 4).graph().is_directed()
    assert th.roadmap(th.Scenario(world, {}, (2, 2, 0))).graph().is_directed()


def test_a_self_crossing_obstacle_keeps_all_that_it_goes_round():
    star = Polygon([(np.cos(a), np.sin(a)) for a in np.arange(5) * 4 * np.pi / 5])
    assert th.World(box(-5, -5, 5, 5), [star], {}, robot()).obstacles[0].contains(Point(0, 0))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: th.Robot(Point(0, 0), VIEW), "body must be one polygon"),
        (lambda: th.Robot(BODY, VIEW, drive="car"), "not 'car'"),
        (lambda: th.Robot(FORK, VIEW, clearance=-1), "clearance"),
        (lambda: th.World(LineString([(0, 0), (1, 1)]), [], {}, robot()), "no area"),
        (lambda: th.World(BODY, [Point(np.inf, 0)], {}, robot()), "obstacle 1 has a coordinate"),
        (lambda: th.World(BODY, [], {"A": Point()}, robot()), "target A has an empty"),
    ],
)
def test_bad_worlds_are_refused(make, message):
    with pytest.raises(th.InputError, match=message):
        make()
