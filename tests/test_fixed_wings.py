import json

import numpy as np
import pytest
import shapely
from examples import belief_on_grid
from pymavlink import mavwp
from typer.testing import CliRunner

from treasurehunt import NoRouteError
from treasurehunt.cli import app
from treasurehunt.flight.fleet import Fleet
from treasurehunt.flight.planner import plan_sortie


def blobs(rng):
    x, y = np.meshgrid(*[np.linspace(-1200, 1200, 40)] * 2)
    mass = sum(
        np.exp(-((x - a) ** 2 + (y - b) ** 2) / 8e4) for a, b in rng.uniform(-700, 700, (3, 2))
    )
    return belief_on_grid(mass / mass.sum(), -1200, 1200, 60)


@pytest.mark.parametrize("seed", range(12))
def test_routes_keep_the_turn_radius_the_zones_and_the_range(seed):
    rng = np.random.default_rng(seed)
    centres = rng.uniform(350, 900, 4) * np.exp(2j * np.pi * rng.random(4))
    zones = shapely.union_all(
        shapely.buffer(
            shapely.points(centres.real, centres.imag), rng.uniform(40, 200, 4), quad_segs=1
        )
    )
    fleet = Fleet(
        1 + seed % 2, 6000, 80, one_way=seed % 3 == 0, turn_radius=(15, 60, 110, 200)[seed % 4]
    )
    sortie = plan_sortie(blobs(rng), fleet, zones, effort=0.05)
    assert sortie.coverage.detection > 0.1
    for line in sortie.lines:
        legs = np.diff(line, axis=0) @ [1, 1j]
        assert (
            abs(np.angle(legs[1:] / legs[:-1])) * fleet.turn_radius
            <= (abs(legs[1:]) + abs(legs[:-1])) / 2
        ).all()
        assert abs(legs).sum() <= 6000 and shapely.LineString(line).distance(zones) > 15
        assert not line[0].any() and (fleet.one_way or not line[-1].any())


def test_a_pen_too_small_to_turn_in_has_no_route():
    pen = shapely.box(-300, -300, 300, 300) - shapely.box(-150, -150, 150, 150)
    with pytest.raises(NoRouteError, match="turn radius of 200 m"):
        plan_sortie(
            blobs(np.random.default_rng(0)), Fleet(1, 5000, 60, turn_radius=200), pen, effort=0.05
        )


def test_the_command_writes_an_aeroplanes_mission(tmp_path):
    words = ["search", "fly", "--turn-radius=70", "--drones=1", "--range=5000", "--effort=0.05"]
    CliRunner().invoke(app, [*words, "--altitude=90", f"--out={tmp_path}"], catch_exceptions=False)
    assert json.loads((tmp_path / "drone-1.plan").read_text())["mission"]["vehicleType"] == 1
    loader = mavwp.MAVWPLoader()
    last = loader.wp(loader.load(str(tmp_path / "drone-1.waypoints")) - 1)
    assert (last.command, last.param3, last.z) == (17, 70, 90)
