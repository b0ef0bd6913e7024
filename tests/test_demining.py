import csv
import json

import numpy as np
import pytest
import shapely
from oracles import at, check_planar_plan, densely
from sites import (
    BOUNDARY,
    SHED,
    degrees,
    lon_lat,
    target_rows,
    typed,
    write_geojson,
    write_site,
    write_table,
)
from typer.testing import CliRunner

import treasurehunt as th
from demining.cli import app
from demining.report import FILES
from demining.site import read_site
from demining.survey import Orders, plan_survey
from treasurehunt.files import asset
from treasurehunt.maps.numbers import position


@pytest.fixture
def run(tmp_path):
    clean = write_site(tmp_path) | {"start": typed(3, 3), "out": tmp_path / "out", "effort": 0.05}

    def run(*flags, **options):
        words = [
            f"--{key}={value}" for key, value in (clean | options).items() if value is not None
        ]
        return CliRunner().invoke(app, ["plan", *words, *flags], catch_exceptions=False)

    return run


def rows_of(folder):
    with (folder / "targets.csv").open(encoding="utf-8-sig") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def test_the_bundled_minefield_is_measured_whole_despite_the_stated_errors():
    folder = asset("minefield")
    site = read_site(
        folder / "boundary.geojson", folder / "targets.csv", [folder / "obstacles.geojson"]
    )
    survey = plan_survey(site, Orders(position((folder / "start.txt").read_text())), effort=0.2)
    assert len(check_planar_plan(survey.scenario, survey.plan)) == len(site.anomalies) == 40

    rover, (route,), rng = survey.orders.rover, survey.plan.routes, np.random.default_rng(0)

    def off_course(poses):
        way, turn = rng.uniform(0, 2 * np.pi, len(poses)), rng.choice([-1, 1], len(poses))
        shift = rover.position_error * np.c_[np.cos(way), np.sin(way)]
        return poses + np.c_[shift, rover.heading_error * turn]

    anomalies = {anomaly.name: anomaly for anomaly in site.anomalies}
    for taken in route.measurements:
        for pose in off_course(np.tile(route.poses[taken.step], (20, 1))):
            assert at(rover.field_of_view, pose).contains(anomalies[taken.target].centre)
    mines = [a.centre.buffer(a.size_cm / 200) for a in site.anomalies]
    hazards = shapely.union_all([*mines, *site.obstacles.values(), site.boundary.boundary])
    poses = densely(survey.scenario.world, route.poses, 0.1)[0]
    assert shapely.distance([at(rover.body, pose) for pose in poses], hazards).min() >= 0.5
    assert (
        shapely.distance([at(rover.body, pose) for pose in off_course(poses)], hazards).min() > 0.2
    )


def test_the_files_agree_with_each_other_and_with_the_ground(run, tmp_path):
    result, out = run("--json", goal=typed(27, 9)), tmp_path / "out"
    assert {path.name for path in out.iterdir()} > set(FILES)
    printed, plan = json.loads(result.stdout), json.loads((out / "plan.json").read_text())
    assert (printed["measured"], printed["routes"]) == (3, plan["routes"])
    scenario = th.load_scenario(out / "scenario.json")
    assert (scenario.world.robot.drive, scenario.world.robot.clearance) == ("differential", 0.5)
    th.verify(scenario.world, plan["routes"][0]["poses"])
    (feature,) = json.loads((out / "route.geojson").read_text())["features"]
    line = shapely.geometry.shape(feature["geometry"])
    assert [*line.coords[0], *line.coords[-1]] == pytest.approx(
        [*lon_lat(3, 3), *lon_lat(27, 9)], abs=1e-8
    )
    assert degrees(BOUNDARY.buffer(-0.89) - SHED.buffer(0.89)).contains(line)
    rows = rows_of(out)
    assert sorted(row["order"] for row in rows.values()) == ["1", "2", "3"]
    assert float(rows["Ü3"]["lat"]) == pytest.approx(lon_lat(25, 16)[1], abs=1e-8)


def test_every_target_has_a_row_and_a_reason_and_names_stay_text(run, tmp_path):
    extra = {"=1+1": (-5, 5), "in shed": (14, 9), "in yard": (4, 30)}
    rows = [[name, *typed(*spot).split(","), "", ""] for name, spot in extra.items()]
    table = write_table(tmp_path / "more.csv", [*target_rows(), *rows])
    boundary = write_geojson(tmp_path / "b.json", [degrees(BOUNDARY | shapely.box(0, 26, 9, 34))])
    assert run(targets=table, boundary=boundary, budget=30).exit_code == 0
    assert {name: row["reason"] for name, row in rows_of(tmp_path / "out").items()} == {
        "A1": "",
        "A2": "over budget",
        "Ü3": "over budget",
        "'=1+1": "outside the boundary",
        "in shed": "unreachable, inside an obstacle",
        "in yard": "unreachable",
    }


def test_weights_give_the_papers_profit(run):
    plan = json.loads(run("--json", weights="300,1,2").stdout)
    assert plan["measured"] > 0
    assert plan["profit"] == pytest.approx(
        300 * plan["benefit"] - plan["measured"] - 2 * plan["distance"]
    )
    assert "costs more than it gives" in run(weights="1,1,1").stdout


def test_a_team_gets_a_line_each_and_a_warning(run, tmp_path):
    result = run(robots=3, budget=55)
    assert "3 of 3 targets" in result.stdout and "not timed against each other" in result.stdout
    assert len(json.loads((tmp_path / "out/route.geojson").read_text())["features"]) > 1


def test_a_robot_file_sets_the_drive_and_margins(run, tmp_path):
    (tmp_path / "r.toml").write_text(
        '[robot]\nDrive = "Holonomic"\nposition_error = 0.1\nclearance = 0.8'
    )
    run(robot=tmp_path / "r.toml", heading=90)
    scenario = th.load_scenario(tmp_path / "out/scenario.json")
    assert (scenario.world.robot.drive, scenario.world.robot.clearance) == ("holonomic", 0.8)
    assert scenario.start[2] == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clearance = 2.5", "beyond the sensor's reach"),
        ("clearance = 0.1", "by which the body may be off"),
        ("position_error = 1.0", "field of view is too small"),
        ('drive = "ackermann"', 'the drive "ackermann" cannot be planned for'),
        ("clearence = 1", 'did you mean "clearance"'),
        ("clearance = 0,8", "not valid TOML"),
    ],
)
def test_bad_robots_are_refused(run, tmp_path, text, message):
    (tmp_path / "r.toml").write_text(text)
    result = run(robot=tmp_path / "r.toml")
    assert result.exit_code == 2
    assert "r.toml: " in result.stderr and message in result.stderr


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (
            {"start": typed(14, 9)},
            3,
            "start is blocked: the robot overlaps shed.geojson, feature 1",
        ),
        ({"start": typed(8, 15)}, 3, "overlaps target A1"),
        ({"goal": typed(-9, 3)}, 3, "goal is blocked"),
        ({"start": "11.50004,48.10003"}, 2, "swapped"),
        ({"start": "here"}, 2, "--start"),
        ({"start": None}, 2, "needs --boundary, --targets and --start"),
        ({"targets": "nothing.csv"}, 2, "nothing.csv: no such file"),
        ({"weights": "1,2"}, 2, "three numbers"),
        ({"budget": -5}, 2, "budget"),
        ({"heading": "nan"}, 2, "start"),
    ],
)
def test_failures_are_reported_and_write_nothing(run, tmp_path, options, status, message):
    result = run(**options)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_the_input_table_is_never_overwritten(run, tmp_path):
    before = (tmp_path / "targets.csv").read_bytes()
    assert "would replace an input" in run(out=tmp_path).stderr
    assert (tmp_path / "targets.csv").read_bytes() == before
