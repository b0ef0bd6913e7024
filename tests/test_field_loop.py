import csv
import json
import re
from xml.etree import ElementTree

import numpy as np
import pyproj
import pytest
import shapely
from oracles import at
from pymavlink import mavwp
from pymavlink.dialects.v20 import ardupilotmega as mavlink
from sites import (
    BOUNDARY,
    TARGETS,
    degrees,
    target_rows,
    typed,
    write_geojson,
    write_site,
    write_table,
)
from typer.testing import CliRunner

import treasurehunt as th
from demining.cli import app
from demining.evidence import default_model
from demining.rover import Rover, load_rover

HEADER = ["id", "gpr_mode", "gpr_depth_cm", "gpr_size_cm", "gpr_shape", "gpr_metal"]
FIRST = ["A1", "resolution-search", "5", "9.5", "cylinder", "low"]
SECOND = ["A1", "depth-search", "4", "11", "box", "low"]


def invoke(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def plan(folder, *words, **options):
    given = write_site(folder) | {"start": typed(3, 3), "out": folder / "s-1", "effort": 0.02}
    return invoke("plan", *(f"--{key}={value}" for key, value in (given | options).items()), *words)


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    assert plan(folder).exit_code == 0
    return folder / "s-1"


@pytest.fixture
def update(survey, tmp_path, monkeypatch):
    monkeypatch.setattr("demining.report.draw_site", lambda *_, **__: b"")

    def update(*rows, of=survey, out="s-2", separator=",", model="synthetic"):
        table = write_table(tmp_path / f"{out}.csv", rows, separator)
        words = ["update", of, "--readings", table, "--out", tmp_path / out, "--effort=0", "--json"]
        result = invoke(*words, *(["--model", model] if model else []))
        return (
            {r["id"]: r for r in json.loads(result.stdout)["ranked"]} if result.stdout else result
        )

    return update


def loaded(path):
    loader = mavwp.MAVWPLoader()
    return [loader.wp(number) for number in range(loader.load(str(path)))]


def drive(folder, robot=1):
    """The poses of a rover that obeys a mission as ArduPilot does, and where it measures."""
    document = json.loads((folder / "scenario.json").read_text())
    project, poses, stops, backwards = pyproj.Proj(document["crs"]), [document["start"]], [], 0

    def face(heading):
        poses.append([*poses[-1][:2], poses[-1][2] + (heading - poses[-1][2] + 180) % 360 - 180])

    for item in loaded(folder / f"robot-{robot}.waypoints")[1:]:
        if item.command == mavlink.MAV_CMD_NAV_WAYPOINT:
            assert item.param1 >= 1  # Or the corner would be cut.
            x, y = project(item.y, item.x)
            face(np.degrees(np.arctan2(y - poses[-1][1], x - poses[-1][0])) + 180 * backwards)
            poses.append([x, y, poses[-1][2]])
        elif item.command == mavlink.MAV_CMD_NAV_SET_YAW_SPEED:
            assert 0 <= item.param1 < 360 and item.param2 == item.param3 == 0
            face(90 - item.param1)
        elif item.command == mavlink.MAV_CMD_DO_SET_REVERSE:
            backwards = item.param1
        elif item.command == mavlink.MAV_CMD_DO_SEND_SCRIPT_MESSAGE:
            message = int(item.param3) - 1, int(item.param2) - 1
        else:
            assert item.command == mavlink.MAV_CMD_NAV_DELAY
            stops.append((*message, poses[-1]))
    return np.array(poses), stops


@pytest.mark.parametrize("seed", range(3))
def test_a_rover_that_obeys_the_mission_stays_clear_measures_all_and_comes_home(tmp_path, seed):
    assert invoke("plan", "--out", tmp_path, "--effort=0.02", "--seed", seed).exit_code == 0
    (poses, stops), world = drive(tmp_path), th.load_scenario(tmp_path / "scenario.json").world
    robot = th.Robot(Rover().body, Rover().field_of_view, clearance=0.43, drive="differential")
    th.verify(th.World(world.workspace, world.obstacles, {}, robot), poses)
    assert poses[-1, :2] == pytest.approx(poses[0, :2], abs=0.05)
    rows = list(csv.DictReader((tmp_path / "targets.csv").read_text().splitlines()))
    assert sorted(row for row, _, _ in stops) == list(range(40))
    for row, mode, pose in stops:
        assert default_model().modes[mode] == rows[row]["gpr_mode"]
        assert at(robot.field_of_view.buffer(-0.4), pose).contains(world.targets[rows[row]["id"]])


def test_both_mission_formats_agree_and_carry_the_fence_and_the_settings(survey):
    document, items = (
        json.loads((survey / "robot-1.plan").read_text()),
        loaded(survey / "robot-1.waypoints"),
    )
    assert document["mission"]["vehicleType"] == mavlink.MAV_TYPE_GROUND_ROVER
    assert [(i["command"], i["params"][0]) for i in document["mission"]["items"]] == [
        (item.command, pytest.approx(item.param1)) for item in items[1:]
    ]
    inside, outside = document["geoFence"]["polygons"]
    assert inside["inclusion"] and not outside["inclusion"] and "points" in document["rallyPoints"]
    fence = shapely.Polygon(np.array(inside["polygon"])[:, ::-1])
    assert fence.hausdorff_distance(degrees(BOUNDARY)) < 1e-7
    assert [item.command for item in loaded(survey / "fence.waypoints")[1:]] == [5001] * 4 + [
        5002
    ] * 4
    assert {"FS_ACTION,2", "WP_RADIUS,0.1"} < set((survey / "rover.param").read_text().splitlines())


def test_what_a_mission_cannot_express_is_not_written_and_an_old_one_is_retired(
    tmp_path, monkeypatch
):
    plan(tmp_path)
    (tmp_path / "r.toml").write_text('drive = "holonomic"')
    assert "drives sideways" in plan(tmp_path, robot=tmp_path / "r.toml").stdout
    assert {path.suffix for path in (tmp_path / "s-1").glob("robot-1*")} == {".outdated"}
    monkeypatch.setattr("treasurehunt.maps.missions.MAX_ITEMS", 5)
    assert "more than an autopilot holds" in plan(tmp_path).stdout
    assert not (tmp_path / "s-1/robot-1.plan").exists()


def test_names_stay_text_in_gpx_and_kml(tmp_path):
    rows = target_rows()
    rows[1][0] = "=<b>&amp;\x01]]>"
    plan(tmp_path, targets=write_table(tmp_path / "odd.csv", rows))
    for name, tag in (("route.gpx", "wpt"), ("route.kml", "Placemark")):
        marks = ElementTree.parse(tmp_path / "s-1" / name).findall(f".//{{*}}{tag}")
        told = {mark[0].text: mark[1].text for mark in marks}
        assert "GPR mode" in told["=<b>&amp; ]]>"]


def test_lanes_allow_a_start_outside_and_are_kept_to_on_request(tmp_path):
    lane = shapely.box(-8, 11.5, 11, 14.5)
    lanes = {"lanes": write_geojson(tmp_path / "l.json", [degrees(lane)]), "start": typed(-6, 13)}
    assert plan(tmp_path, start=lanes["start"]).exit_code == 3
    free = json.loads(plan(tmp_path, "--json", **lanes).stdout)
    assert free["measured"] == 3 and 12 < free["driven_m"] - free["unsensed_m"] < 40
    kept = json.loads(plan(tmp_path, "--json", "--stay-on-lanes", **lanes).stdout)
    assert (kept["measured"], kept["unsensed_m"]) == (1, 0)
    assert {s["reason"] for s in kept["skipped"]} == {"unreachable from the lanes"}
    assert "give them with --lanes" in plan(tmp_path, "--stay-on-lanes").stderr
    line = write_geojson(tmp_path / "line.json", [degrees(shapely.LineString([(0, 0), (9, 9)]))])
    assert "must be a polygon" in plan(tmp_path, lanes=line).stderr


def test_templates_are_the_defaults_can_be_filled_in_and_overwrite_nothing(tmp_path, update):
    invoke("init", "--out", tmp_path / "t")
    assert dict(load_rover(tmp_path / "t/robot.toml")) == dict(Rover()) | {"robot": None}
    with (tmp_path / "t/targets.csv").open("a") as file:
        file.write(f"B,{typed(8, 15)},22,cylinder,dry,sandy,yes,sparse,clear,low,surface-mine\n")
    assert "left as they are" in invoke("init", "--out", tmp_path / "t").stdout
    result = plan(tmp_path, targets=tmp_path / "t/targets.csv")
    assert "1 of 1 target" in result.stdout and "not used" not in result.stdout
    template = [[line] for line in (tmp_path / "t/readings.csv").read_text().splitlines()]
    assert update(*template, FIRST) == update(HEADER, FIRST)


def test_a_reading_gives_the_networks_posterior_and_the_unread_keep_their_prior(update):
    ranked, model = update(HEADER, FIRST), default_model()
    read = {
        "gpr_depth": "shallow-buried",
        "gpr_size": "small",
        "gpr_shape": "cylinder",
        "gpr_metal": "low",
    }
    cases = [{"ir_size": "small", "gpr_mode": "resolution-search", **read}, {"ir_size": "large"}]
    expected = model.posterior([case | {"soil_moisture": "wet"} for case in cases])[:, 0]
    assert [ranked[name]["mine_probability"] for name in ("A1", "A2")] == pytest.approx(
        expected, 1e-3
    )
    assert ranked["A2"]["mine_probability"] == ranked["A2"]["prior_probability"]
    assert [row["rank"] for row in ranked.values()] == [1, 2, 3] and next(iter(ranked)) == "A1"
    assert ranked["A2"]["next_sortie"] == "yes"


def test_readings_are_neither_lost_nor_counted_twice(update, tmp_path):
    once, together = update(HEADER, FIRST), update(HEADER, FIRST, SECOND, out="both")
    assert update(HEADER, FIRST, FIRST, of=tmp_path / "s-2", out="again") == once
    assert update(HEADER, SECOND, of=tmp_path / "s-2", out="s-3") == together != once
    assert update(HEADER, SECOND, FIRST, of=tmp_path / "s-3", out="s-4") == together
    assert "which this would lose" in update(HEADER, SECOND, out="s-3").stderr
    assert "which this would lose" in plan(tmp_path, out=tmp_path / "s-3").stderr
    assert "would replace an input" in update(HEADER, FIRST, of=tmp_path / "s-3", out="s-3").stderr


def test_repeats_in_one_mode_are_pooled(update):
    other = ["A1", "resolution-search", "0", "50", "irregular", "none"]
    odds = [
        1 / update(HEADER, *rows, out=f"o{number}")["A1"]["mine_probability"] - 1
        for number, rows in enumerate([[FIRST], [other], [other, FIRST]])
    ]
    assert odds[2] == pytest.approx(np.sqrt(odds[0] * odds[1]), rel=0.01)


def test_a_survey_with_nothing_in_doubt_has_no_sortie(update, tmp_path):
    rows = [[name, mode, *FIRST[2:]] for name in TARGETS for mode in default_model().modes]
    assert {row["next_sortie"] for row in update(HEADER, *rows).values()} == {"no"}
    assert not list((tmp_path / "s-2").glob("robot*"))


def test_readings_as_people_type_them_are_the_same(update):
    header = ["Metal ", "SHAPE", "Size (mm)", "Depth", "Mode", "Target ID"]
    row = ["Low", "Cylinder ", "95,0", "Shallow buried", "Resolution Search", " a1"]
    blank = ["", "", "", "", "depth-search", "A2"]
    assert update(["Day 1"], [], header, [], row, blank, separator=";", out="b") == update(
        HEADER, FIRST
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([HEADER, ["A9", *FIRST[1:]]], 'row 2: the survey has no target "A9"'),
        ([HEADER, ["A1", "", *FIRST[2:]]], "row 2: the column gpr_mode must give one of"),
        ([HEADER, [*FIRST[:5], "lots"]], 'row 2, column "gpr_metal": "lots" is not one of'),
        ([["id", "mode", "depth"], FIRST[:3]], "5 has no unit"),
        ([["id", "echo"], ["A1", "3"]], "no column is a reading"),
        ([HEADER, [*FIRST[:3], "0.3", *FIRST[4:]]], "is the column's unit right"),
        ([HEADER], "there is no reading"),
    ],
)
def test_bad_readings_are_refused(update, tmp_path, rows, message):
    assert message in update(*rows).stderr and not (tmp_path / "s-2").exists()


def test_synthetic_tables_must_be_asked_for_by_name(update):
    result = update(HEADER, FIRST, model=None)
    assert result.exit_code == 2 and "--model synthetic" in result.stderr


def test_nothing_is_called_safe_or_cleared(survey, tmp_path):
    table = write_table(
        tmp_path / "r.csv", [HEADER, ["A1", FIRST[1], "0", "50", "irregular", "none"]]
    )
    result = invoke("update", survey, "--readings", table, "--model=synthetic", "--effort=0")
    folder = survey.with_name("s-2")
    texts = [path.read_text() for path in folder.iterdir() if path.suffix != ".png"]
    assert "ground that nothing has sensed" in result.stdout
    assert not re.search(r"\b(safe|cleared)\b", "".join([result.stdout, *texts]), re.IGNORECASE)


def trials(path, count=1500):
    """Four in five are mines. The echo is normal, 2 higher for a mine and 1 higher in wet soil."""
    rng = np.random.default_rng(0)
    mine, wet = rng.random(count) < 0.8, rng.random(count) < 0.5
    echo = rng.normal(2 * mine + wet)
    rows = zip(
        np.where(mine, "AP", "Stone"), np.where(wet, "wet", "dry"), echo.round(4), strict=True
    )
    body = [[kind, soil, f"{value:.4f}", f"{value + 0.0001:.4f}"] for kind, soil, value in rows]
    return write_table(path, [["What", "soil_moisture", "Echo", "Twin"], *body])


def learn(folder, *words):
    roles = "--label=what", "--not-mine=stone", "--reading=echo", "--condition=soil_moisture"
    table = trials(folder / "trials.csv")
    return invoke(
        "learn", table, *roles, "--share=0.1", "--out", folder / "m.json", "--json", *words
    )


def test_a_learned_model_takes_the_sites_prior_and_serves_plan_and_update(tmp_path, update):
    found = json.loads(learn(tmp_path).stdout)
    assert found["accuracy"] == pytest.approx(0.930, abs=0.02)  # the best possible
    assert found["calibration_error"] < 0.03
    assert "synthetic" not in plan(tmp_path, model=tmp_path / "m.json").stdout
    ranked = update(["id", "echo"], ["A1", "2.9"], of=tmp_path / "s-1", model=None)
    odds = np.exp(2 * (2.9 - 1) - 2) / 9
    assert ranked["A1"]["mine_probability"] == pytest.approx(odds / (1 + odds), abs=0.15)
    assert ranked["A2"]["mine_probability"] == 0.1
    result = update(["id", "echo"], ["A1", "2900"], of=tmp_path / "s-1", model=None, out="x")
    assert "is it in another unit" in result.stderr


def test_a_reading_that_repeats_another_does_not_count_twice(tmp_path):
    alone, twice = (json.loads(learn(tmp_path, *more).stdout) for more in ([], ["--reading=twin"]))
    assert twice["bits_gained"] == pytest.approx(alone["bits_gained"], abs=0.02)


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("--reading=volts", 'there is no column "volts"'),
        ("--not-mine=rock", 'no label is "rock", only AP, Stone'),
        ("--not-mine=AP", "there are 0 mines"),
        ("--share=10", "below 1"),
        ("--evidence=Echo", "one role only"),
    ],
)
def test_bad_learning_is_refused(tmp_path, word, message):
    assert message in learn(tmp_path, word).stderr


def test_a_totals_row_is_not_taken_for_a_mine(tmp_path):
    table = trials(tmp_path / "t.csv", 200)
    table.write_text(table.read_text() + "Total,,412.5,412.5\n")
    result = invoke(
        "learn", table, "--label=what", "--not-mine=stone", "--reading=echo", "--share=0.1"
    )
    assert "row 202 sums up the others" in result.stderr


def test_the_miss_cost_stays_and_what_is_pooled_or_blank_is_told(survey, tmp_path):
    rows = [HEADER, FIRST, [*FIRST[:5], "high"], ["A2", "depth-search", "", "", "", ""]]
    words = "--readings", write_table(tmp_path / "r.csv", rows), "--model=synthetic", "--effort=0"
    invoke("update", survey, *words, "--miss-cost=200", "--out", tmp_path / "s-2")
    told = invoke("update", tmp_path / "s-2", *words).stdout
    assert "weighs 200 false alarms" in told and "are pooled, for A1" in told
    assert "nothing learned, in row 4 (A2)" in told


def test_a_lane_that_stops_short_of_the_site_is_pointed_out(tmp_path):
    lanes = write_geojson(tmp_path / "l.json", [degrees(shapely.box(-9, 0, -1, 6))])
    assert "1 lane out of touch" in plan(tmp_path, lanes=lanes, start=typed(-5, 3)).stdout
