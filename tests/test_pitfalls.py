"""Ways in which tools like this one go wrong, beyond those that other tests cover."""

import errno
import json
import os
from pathlib import Path

import numpy as np
import pytest
import shapely
from examples import belief_on_grid, robot
from shapely import Polygon, box
from sites import HOME, degrees, lon_lat, write_geojson

import treasurehunt as th
from treasurehunt import files
from treasurehunt.flight.fleet import Fleet
from treasurehunt.flight.planner import Sortie, plan_sortie
from treasurehunt.maps import missions
from treasurehunt.maps.fences import fences_for
from treasurehunt.maps.frame import LocalFrame
from treasurehunt.prior_files import load_tracks, load_zones
from treasurehunt.sortie_missions import launch_times

FRAME, FIELD = LocalFrame(*HOME), box(0, 0, 14, 8)
SPECK = th.Robot(box(-0.01, -0.01, 0.01, 0.01), box(0, -1, 1, 1))


@pytest.mark.parametrize(
    ("workspace", "obstacles"),
    [
        (FIELD, [box(5, 0, 7, 4), box(7, 4, 9, 8)]),  # touching at a corner
        (FIELD, [box(5, 0, 7, 5), box(6, 3, 8, 8)]),  # overlapping
        (Polygon(FIELD.exterior, [[(7, 0), (8, 4), (7, 8), (6, 4)]]), []),  # a hole, edge to edge
        (FIELD - box(6, 0, 8, 7.99), []),  # a concave boundary
        (FIELD, [shapely.LineString([(7, 0), (7, 8)])]),  # a wall of no thickness
    ],
)
def test_not_even_a_speck_slips_through(workspace, obstacles):
    with pytest.raises(th.NoRouteError):
        th.plan(th.Scenario(th.World(workspace, obstacles, {}, SPECK), {}, (2, 4, 0), (12, 4, 0)))


def test_a_diagonal_costs_its_length():
    plan = th.plan(th.Scenario(th.World(FIELD, [], {}, robot()), {}, (2, 2, 0), (6, 6, 0)))
    assert plan.distance == pytest.approx(32**0.5, abs=1e-3)
    corner = np.zeros((9, 9))
    corner[0, -1] = 1  # 800 m east and 800 m north
    with pytest.raises(th.NoRouteError):
        plan_sortie(belief_on_grid(corner, -50, 850, 100), Fleet(1, 900, 50, one_way=True))


def test_waypoints_keep_their_millimetres_and_their_decimal_points():
    route = FRAME.to_degrees(np.array([[0.0, 0.0], [12.345, 6.789]]))
    items = missions.flight_items(route, 30.5, 5.5, land=True)
    row = missions.waypoint_file(items, route[0]).decode().splitlines()[4].split("\t")
    step = json.loads(missions.ground_control_plan(items, route[0], 5.5, [], (0, 2)))["mission"]
    for latitude, longitude in (map(float, row[8:10]), step["items"][2]["params"][4:6]):
        assert FRAME.to_metres(shapely.Point(longitude, latitude)).coords[0] == pytest.approx(
            (12.345, 6.789), abs=2e-3
        )


def write_track(path, points):
    marks = (
        '<trkpt lon="{}" lat="{}">'.format(*lon_lat(*point))
        + f"<time>2027-01-01T10:0{number}:00Z</time>" * (number % 2)
        + "</trkpt>"
        for number, point in enumerate(points)
    )
    path.write_text(
        f'<gpx version="1.1" creator="t"><trk><trkseg>{"".join(marks)}</trkseg></trk></gpx>'
    )
    return str(path)


def test_a_track_with_some_times_missing_is_whole_and_a_walk_round_a_zone_closes_it(tmp_path):
    walk = write_track(tmp_path / "t.gpx", [(100, 0), (900, 0), (900, 800), (100, 800), (100, 90)])
    assert len(load_tracks(walk, FRAME)[0]) == 5
    assert load_zones([walk], FRAME).area == pytest.approx(800**2, rel=1e-3)


def test_degrees_are_not_taken_for_metres_nor_metres_for_degrees(tmp_path):
    zone = write_geojson(tmp_path / "z.json", [degrees(box(100, 0, 200, 50))])
    assert load_zones([str(zone)], FRAME).area == pytest.approx(5000, rel=1e-3)
    with pytest.raises(th.InputError, match="declare the coordinate system"):
        load_zones([str(write_geojson(zone, [box(686000, 5330000, 686100, 5330100)]))], FRAME)


def test_a_fence_fits_an_autopilot_and_says_what_it_leaves_out():
    ground, route = shapely.Point(0, 0).buffer(200, 64), shapely.LineString([(0, 0), (150, 0)])
    ponds = shapely.buffer(shapely.points(np.arange(0, 150, 10), 8), 3)
    fences, notes = fences_for(route, ponds, 0.15, FRAME, ground)
    assert sum(len(fence.ring) - 1 for fence in fences) <= 70 and "leaves out" in notes[-1]
    assert FRAME.to_metres(Polygon(fences[0].ring)).covers(ground.buffer(-0.01))


def test_drones_take_off_and_land_one_at_a_time():
    lines = [np.array([[0, 0], [metres / 2, 0], [0, 0]]) for metres in (6000, 5400, 6000, 600)]
    times = launch_times(Sortie(None, Fleet(4, 6000, 50), lines, None))
    events = np.sort([*times, *np.add(times, [600, 540, 600, 60])])
    assert np.diff(events).min() >= 60


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_full_disk_or_ctrl_c_leaves_the_earlier_results(tmp_path, monkeypatch, fault):
    paths, calls = [tmp_path / name for name in "abc"], []
    files.write_files(dict.fromkeys(paths, b"old"))

    def fail_second(_):
        calls.append(1)
        if len(calls) == 2:
            raise fault

    monkeypatch.setattr(os, "fsync", fail_second)
    with pytest.raises(type(fault)):
        files.write_files(dict.fromkeys(paths, b"new"))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"] * 3


def test_ctrl_c_between_two_moves_does_not_mix_two_plans(tmp_path, monkeypatch):
    paths, replace = [tmp_path / name for name in "abc"], Path.replace

    def interrupted(draft, path):
        replace(draft, path)
        if path.name == "b":
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        files.write_files(dict.fromkeys(paths, b"new"))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"] * 3
