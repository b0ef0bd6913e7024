import numpy as np
import pytest
from examples import DRIVES, random_scenario, robot
from oracles import check_planar_plan, densely
from shapely import LineString, MultiPolygon, Point, Polygon, affinity, box

import treasurehunt as th
from treasurehunt.files import asset
from treasurehunt.geometry import roadmap

FIELD = box(0, 0, 14, 8)


def scenario(obstacles=(), targets=None, workspace=FIELD, machine=None, **options):
    world = th.World(workspace, obstacles, targets or {}, machine or robot())
    ends = {"start": (2, 4, 0), "goal": (12, 4, 0)}
    return th.Scenario(world, dict.fromkeys(world.targets, 1.0), **ends | options)


def planned(problem):
    plan = th.plan(problem, effort=0.1)
    check_planar_plan(problem, plan)
    return plan


def wall(gap, middle=6.0, thickness=2.0):
    return [box(6, 0, 6 + thickness, middle - gap / 2), box(6, middle + gap / 2, 6 + thickness, 8)]


def test_random_awkward_worlds_give_valid_plans():
    solved = 0
    for seed in range(40):
        problem = random_scenario(seed)
        try:
            plan = th.plan(problem, effort=0.02)
        except th.NoRouteError:
            continue
        check_planar_plan(problem, plan)
        solved += 1
    assert solved >= 37


@pytest.mark.parametrize(
    ("name", "trial_profit"),
    [("dead-end", -10.076), ("narrow-passage", 3.395), ("field-12", 23.593)],
)
def test_the_bundled_scenarios_match_the_trial_planner(name, trial_profit):
    problem = th.load_scenario(asset(f"scenarios/{name}.json"))
    plan = th.plan(problem)
    check_planar_plan(problem, plan)
    assert plan.profit >= trial_profit - 0.01 * abs(trial_profit)


def test_a_seed_repeats_exactly():
    one, two = (th.plan(random_scenario(5), seed=3, effort=0.05) for _ in range(2))
    assert th.plan_document(one) == th.plan_document(two)


@pytest.mark.parametrize("drive", DRIVES)
def test_open_ground_is_crossed_in_a_straight_line(drive):
    assert planned(scenario(machine=robot(**drive))).distance == pytest.approx(10)


@pytest.mark.parametrize("drive", DRIVES)
@pytest.mark.parametrize("angle", [0, 37])
def test_a_passage_two_centimetres_wider_than_the_turned_robot_is_found(drive, angle):
    def turned(shape):
        return affinity.rotate(shape, angle, origin=(0, 0))

    start, goal = ((*turned(Point(x, 2)).coords[0], 90 + angle) for x in (2, 12))
    obstacles = [turned(part) for part in wall(0.84)]
    planned(scenario(obstacles, None, turned(FIELD), robot(**drive), start=start, goal=goal))


@pytest.mark.parametrize("drive", DRIVES)
def test_cells_alone_find_a_passage_and_a_view(drive, monkeypatch):
    nothing = np.zeros((0, 3))
    monkeypatch.setattr(roadmap, "ways_round", lambda *_: (nothing, np.zeros((0, 2), int)))
    monkeypatch.setattr(roadmap, "viewpoints", lambda *_: (nothing, np.zeros(0, int)))
    assert not planned(scenario(wall(1.0), {"A": Point(12, 7)}, machine=robot(**drive))).skipped


def test_a_tight_bend_is_found_by_refining_cells():
    corridor = LineString([(4, 2), (7, 2), (7, 6), (10, 6)]).buffer(0.58, join_style="mitre")
    planned(scenario([box(5, 0, 9, 8) - corridor]))


@pytest.mark.parametrize(
    ("obstacles", "workspace"),
    [
        ([box(7, 0, 7.001, 8)], FIELD),
        ([LineString([(7, -1), (7, 9)])], FIELD),
        ([box(6, 0, 7, 4), box(7, 4, 8, 8)], FIELD),
        ([box(6, 0, 7, 5), box(6.5, 3, 8, 8)], FIELD),
        ([MultiPolygon(wall(0.7))], FIELD),
        ([Polygon([(6, -1), (8, 9), (6, 9), (8, -1)])], FIELD),
        ([Point(7, y) for y in np.arange(0.3, 8, 0.3)], FIELD),
        ([], Polygon(FIELD.exterior, [[(7, 0), (8, 4), (7, 7.5), (6, 4)]])),
    ],
    ids=["thin", "line", "touching", "overlapping", "narrow", "bow-tie", "posts", "hole"],
)
def test_a_wall_from_side_to_side_is_proven_to_block(obstacles, workspace):
    with pytest.raises(th.NoRouteError, match="blocked") as error:
        th.plan(scenario(obstacles, workspace=workspace))
    assert error.value.proven


def test_a_gap_of_just_the_robots_width_is_not_called_blocked():
    with pytest.raises(th.NoRouteError, match="at this resolution") as error:
        th.plan(scenario(wall(0.8, thickness=0.2)))
    assert not error.value.proven


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"obstacles": [box(1, 1, 3, 7)]}, "start is blocked: the robot overlaps obstacle 1"),
        ({"targets": {"A": Point(12, 4)}}, "goal is blocked: the robot overlaps target A"),
        ({"start": (0.2, 4, 0)}, "not wholly inside"),
        ({"machine": robot(clearance=1.5)}, "1.40 m from the boundary"),
        ({"budget": 9}, "budget is 9 m"),
    ],
)
def test_impossible_ends_are_named(options, message):
    with pytest.raises(th.NoRouteError, match=message):
        th.plan(scenario(**options))


@pytest.mark.parametrize("drive", DRIVES)
def test_ends_that_touch_a_wall_are_not_refused(drive):
    problem = scenario(machine=robot(**drive), start=(0.6, 4, 0), goal=(13.4, 4, 0))
    assert th.plan(problem, effort=0.1).distance == pytest.approx(12.8, abs=1e-3)


def test_a_start_that_fits_only_at_its_exact_heading_is_left():
    slot = affinity.rotate(box(1, 3, 3, 5) - box(1.3, 3.59, 3, 4.41), 13.7, origin=(2, 4))
    planned(scenario([slot], start=(2, 4, 13.7)))


def test_a_budget_that_only_the_shortened_way_fits_is_enough():
    free = planned(scenario([box(6, 0, 8, 6)])).distance
    assert planned(scenario([box(6, 0, 8, 6)], budget=1.01 * free)).distance <= 1.01 * free


def test_only_a_robot_that_may_overpass_drives_over_targets():
    strip = {"A": box(6.8, 1.5, 7.2, 6.5)}
    assert planned(scenario(targets=strip, machine=robot(overpass=True))).distance == pytest.approx(
        10
    )
    assert planned(scenario(targets=strip)).distance > 11


def test_walled_in_targets_are_unreachable_and_dull_ones_say_so():
    walls = box(3, 5, 11, 13) - box(3.2, 5.2, 10.8, 12.8)
    targets = {"inside": Point(7, 9), "dull": Point(7, 1), "outside": Point(40, 40)}
    problem = scenario([walls], targets, box(0, 0, 14, 15), weights=th.Weights(1, 2, 1))
    assert planned(problem).skipped == {
        "inside": "unreachable",
        "dull": "costs more than it gives",
        "outside": "unreachable",
    }


def test_robots_share_targets_that_one_budget_cannot_cover():
    targets = {"west": Point(0.5, 4), "east": Point(13.5, 4)}
    options = {"start": (7, 4, 90), "goal": None, "budget": 12}
    assert len(planned(scenario(targets=targets, **options)).skipped) == 1
    team = planned(scenario(targets=targets, robots=3, **options))
    assert [len(route.measurements) for route in team.routes] == [1, 1]


def test_coordinates_far_from_the_origin_work():
    def moved(shape):
        return affinity.translate(shape, 5e5, 67e5)

    ends = {"start": (5e5 + 2, 67e5 + 4, 0), "goal": (5e5 + 12, 67e5 + 4, 0)}
    obstacles, machine = [moved(part) for part in wall(1.0)], robot(drive="differential")
    plan = planned(scenario(obstacles, {"A": moved(Point(10, 1))}, moved(FIELD), machine, **ends))
    assert not plan.skipped


def test_a_robot_with_nothing_to_do_stays():
    problem = scenario(goal=None)
    assert densely(problem.world, planned(problem).routes[0].poses)[1] == 0
