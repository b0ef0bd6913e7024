import json

import netCDF4
import numpy as np
import pyogrio.raw
import pyproj
import pytest
import rasterio
import shapely
from examples import belief_on_grid
from pymavlink import mavwp
from sites import HOME, degrees, lon_lat
from typer.testing import CliRunner

from treasurehunt.cli import app
from treasurehunt.flight.belief import Belief
from treasurehunt.flight.coverage import coverage
from treasurehunt.flight.fleet import Fleet
from treasurehunt.flight.planner import plan_sortie
from treasurehunt.geometry.lines import along
from treasurehunt.maps.frame import LocalFrame

LAUNCH = f"{HOME[1]},{HOME[0]}"
FRAME, WALL = LocalFrame(*HOME), shapely.box(100, -150, 140, 250)
EVEN = belief_on_grid(np.full((50, 50), 1 / 2500), -500, 500, 20)


def geojson(path, *features):
    features = [
        {"type": "Feature", "properties": p, "geometry": degrees(s).__geo_interface__}
        for s, p in features
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def geotiff(path, crs="EPSG:32632", change=lambda values: values):
    """A hill of probability 300 m east of the launch point, with no data in a corner."""
    move = pyproj.Transformer.from_crs(4326, crs or 32632, always_xy=True).transform
    (west, north), (east, south) = move(*lon_lat(0, 300)), move(*lon_lat(600, -300))
    values = np.exp(-((np.indices((30, 30)) - 14.5) ** 2).sum(axis=0) / 60)
    values[:3, :3] = -9999
    place = rasterio.Affine((east - west) / 30, 0, west, 0, (south - north) / 30, north)
    with rasterio.open(path, "w", "GTiff", 30, 30, 1, crs, place, "float32", -9999) as file:
        file.write(change(values), 1)
    return path


@pytest.fixture
def fly(tmp_path):
    def fly(*options, status=0):
        command = ["search", "fly", "--launch", LAUNCH, "--range", "2500", "--sweep-width", "40"]
        command += [
            "--effort",
            "0.15",
            "--json",
            "--out",
            str(tmp_path / "out"),
            *map(str, options),
        ]
        result = CliRunner().invoke(app, command, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result.stderr if status else json.loads(result.stdout)

    return fly


def routes(tmp_path, name="routes.geojson", layer=None):
    return FRAME.to_metres(shapely.from_wkb(pyogrio.raw.read(tmp_path / "out" / name, layer)[2]))


def test_coverage_equals_the_area_swept_and_counts_each_pass():
    line = np.array([[0, 0], [300, 0], [300, 200], [-100, 300.0]])
    swept = shapely.LineString(line).buffer(20).area / 1e6
    assert coverage(EVEN, [line], 40, 1).detection == pytest.approx(swept, rel=0.01)
    assert coverage(EVEN, [line, line], 40, 0.6).detection == pytest.approx(0.84 * swept, rel=0.01)
    there_and_back = np.array([[-600, 0], [600, 0], [-600, 0.0]])
    assert coverage(EVEN, [there_and_back], 40, 0.6).detection == pytest.approx(
        0.84 * 0.04, rel=0.01
    )


@pytest.mark.parametrize("seed", range(16))
def test_no_leg_enters_a_zone_or_exceeds_the_range(seed):
    rng = np.random.default_rng(seed)
    zones = shapely.union_all(
        [
            shapely.MultiPoint(rng.uniform(-500, 500, 2) + rng.normal(0, 70, (4, 2))).convex_hull
            for _ in range(7)
        ]
    )
    zones = (zones | shapely.Point(250, 250).buffer(120).exterior.buffer(5)) - shapely.Point(
        0, 0
    ).buffer(3 + 10 * seed)
    drift = np.tile(rng.normal(0, 0.5, 2), (50, 50, 1)) if seed % 4 == 3 else None
    mass = rng.random((50, 50)) ** 6
    belief = Belief(mass / mass.sum(), EVEN.centres, EVEN.sides, drift)
    fleet = Fleet(
        1 + seed % 3, rng.uniform(500, 4000), 50, rng.choice([0.5, 1]), one_way=seed % 2 == 0
    )
    sortie = plan_sortie(belief, fleet, zones, effort=0.1)
    for line in sortie.lines:
        assert not zones.intersects(shapely.LineString(line)) and along(line)[-1] <= fleet.range
        assert not line[0].any() and (fleet.one_way or not line[-1].any())
    assert sortie.coverage.detection > 0.3 * min(
        1, fleet.pod * fleet.drones * fleet.range * 50 / 1e6
    )


def test_even_ground_is_swept_with_little_waste():
    sortie = plan_sortie(EVEN, Fleet(2, 5000, 40, pod=1, one_way=True), effort=0.3)
    assert sortie.coverage.detection > 0.95 * 2 * 5000 * 40 / 1e6


def test_any_coordinate_system_gives_the_same_chance(fly, tmp_path):
    found = [
        fly(geotiff(tmp_path / "p.tif", crs))["detection"]
        for crs in ("EPSG:32632", "EPSG:4326", "EPSG:3857")
    ]
    assert min(found) > 0.3 and np.ptp(found) < 0.03


def test_the_files_agree_and_the_posterior_starts_the_next_sortie(fly, tmp_path):
    prior, zone = geotiff(tmp_path / "p.tif"), geojson(tmp_path / "z.geojson", (WALL, {}))
    found = fly(prior, "--drones", 2, "--no-fly", zone, "--altitude", 40, "--pod", 1)
    lines, out = routes(tmp_path), tmp_path / "out"
    assert found["lengths"] == pytest.approx(shapely.length(lines), abs=0.1)
    assert shapely.distance(lines, WALL).min() > 15 and found["in_no_fly_zones"] > 0.01
    for others in routes(tmp_path, "routes.kml"), routes(tmp_path, "routes.gpx", "routes"):
        assert shapely.hausdorff_distance(lines, others).max() < 0.01
    for number, line in enumerate(lines):
        mission = mavwp.MAVWPLoader()
        mission.load(str(out / f"drone-{number + 1}.waypoints"))
        home, takeoff, _, *legs, land = mission.wpoints
        flown = FRAME.to_metres(shapely.LineString([(w.y, w.x) for w in (takeoff, *legs)]))
        assert flown.hausdorff_distance(line) < 0.01
        assert (home.command, takeoff.command, land.command) == (16, 22, 21)
        assert {(w.frame, w.z) for w in legs} == {(3, 40 + 10 * number)}
        plan = json.loads((out / f"drone-{number + 1}.plan").read_text())
        assert len(plan["mission"]["items"]) == mission.count() - 1
        assert len(plan["geoFence"]["polygons"]) == 1 and "rallyPoints" in plan

    assert "would replace an input" in fly(out / "posterior.tif", status=2)
    (out / "posterior.tif").rename(tmp_path / "left.tif")
    with rasterio.open(tmp_path / "left.tif") as left, rasterio.open(prior) as before:
        assert (left.transform, left.crs) == (before.transform, before.crs)
        assert left.read(1).sum() == pytest.approx(1)
    fly(tmp_path / "left.tif", "--pod", 1)
    assert (routes(tmp_path)[0] & shapely.union_all(lines).buffer(10)).length < 700
    assert not [*out.glob("*.waypoints"), *out.glob("*.plan")]


def test_polygons_are_weighted_and_what_is_out_of_range_is_told(fly, tmp_path):
    near, far = shapely.box(100, 0, 200, 100), shapely.box(3000, 0, 3400, 400)
    areas = geojson(tmp_path / "a.geojson", (near, {"POC": "30%"}), (far, {"POC": "70%"}))
    found = fly(areas, "--pod", 1)
    assert (found["detection"], found["out_of_range"]) == pytest.approx((0.3, 0.7), abs=0.005)


def test_the_gap_between_two_track_segments_is_not_searched(fly, tmp_path):
    def segment(*xs):
        points = (lon_lat(x, 0) for x in xs)
        return (
            "<trkseg>" + "".join(f'<trkpt lon="{x}" lat="{y}"/>' for x, y in points) + "</trkseg>"
        )

    track = (
        f'<gpx version="1.1" creator="t"><trk>{segment(-900, -100)}{segment(100, 900)}</trk></gpx>'
    )
    (tmp_path / "t.gpx").write_text(track)
    area = geojson(tmp_path / "a.geojson", (shapely.box(-500, -100, 500, 100), {}))
    found = fly(
        area, "--searched", tmp_path / "t.gpx", "--searched-width", 20, "--searched-pod", 0.5
    )
    assert "had a 4.1% chance" in found["notes"][0]


def test_particles_drift_during_the_search_and_stranded_ones_stay(fly, tmp_path):
    start = np.random.default_rng(0).normal(0, 15, (100, 2)) + np.array([200, 0])
    places = np.array([[lon_lat(x, y + 2 * t) for t in (0, 200, 400)] for x, y in start])
    places[:10, 1:], places[10:30, 1:], status = np.nan, np.nan, np.zeros((100, 3))
    status[:10, 0], status[10:30, 0] = 1, 2
    with netCDF4.Dataset(tmp_path / "d.nc", "w") as file:
        file.createDimension("trajectory", 100), file.createDimension("time", 3)
        for name, values in {
            "lon": places[..., 0],
            "lat": places[..., 1],
            "status": status,
        }.items():
            file.createVariable(name, "f8", ("trajectory", "time"))[:] = values
        file["status"].flag_meanings = "active stranded missing_data"
        file.createVariable("time", "f8", ("time",))[:] = 0, 200, 400
        file["time"].units = "seconds since 2027-01-01"
    assert "--start-time from 2027-01-01T00:00Z" in fly(tmp_path / "d.nc", status=2)
    found = fly(
        tmp_path / "d.nc", "--start-time", "2027-01-01T01:03:20+01:00", "--pod", 1, "--range", 4000
    )
    assert found["off_map"] == pytest.approx(0.2)
    line = np.array(routes(tmp_path)[0].coords)
    metres = np.arange(0, along(line)[-1])
    drone = np.column_stack([np.interp(metres, along(line), axis) for axis in line.T])
    rafts = start[30:, None] + np.c_[0 * metres, 400 + 0.2 * metres]
    assert (np.linalg.norm(rafts - drone, axis=-1).min(axis=1) < 20).mean() > 0.85
    assert 0.6 < found["detection"] <= 0.8


def test_the_example_and_an_endurance_with_its_reserve(tmp_path):
    command = [
        "search",
        "fly",
        "--endurance",
        "10",
        "--effort",
        "0.05",
        "--json",
        "--out",
        str(tmp_path),
    ]
    found = json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)
    assert len(found["lengths"]) == 3 and 4500 < max(found["lengths"]) <= 4800


def test_bad_input_names_the_cause(fly, tmp_path):
    prior, zone = (
        tmp_path / "p.tif",
        geojson(tmp_path / "z.geojson", (shapely.box(-9, -9, 9, 9), {})),
    )
    assert "no mass" in fly(geotiff(prior, change=lambda v: 0 * v), status=2)
    assert "not 0 or more" in fly(geotiff(prior, change=lambda v: v - 0.1), status=2)
    assert "no coordinate system" in fly(geotiff(prior, None), status=2)
    assert "launch point is in a no-fly zone" in fly(geotiff(prior), "--no-fly", zone, status=2)
    assert "in that order" in fly(prior, "--launch", f"{HOME[0]},{HOME[1]}", status=2)
    assert "--spread" in fly("--last-known", LAUNCH, status=2)
    assert "range" in fly("--last-known", "48.2,11.5", "--spread", 100, status=3)
    assert not (tmp_path / "out").exists()
