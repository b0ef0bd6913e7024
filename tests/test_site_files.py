import re
import zipfile

import numpy as np
import openpyxl
import pyproj
import pytest
import shapely
from sites import (
    BOUNDARY,
    SHED,
    SIZES,
    TARGETS,
    degrees,
    target_rows,
    write_geojson,
    write_layer,
    write_site,
    write_table,
)

import treasurehunt as th
from demining.site import read_site
from treasurehunt.maps import numbers

POINTS = [degrees(shapely.Point(spot)) for spot in TARGETS.values()]
FIELDS = {"name": list(TARGETS), "size_cm": SIZES, "moisture": ["wet"] * 3}
HEADER, *ROWS = target_rows()


@pytest.fixture
def read(tmp_path):
    clean = write_site(tmp_path)

    def read(crs=None, **files):
        files = clean | files
        return read_site(files["boundary"], files["targets"], [files["obstacles"]], crs)

    return read


def assert_is_the_site(site, evidence=True):
    corner = np.array(site.boundary.bounds[:2])
    assert site.boundary.area == pytest.approx(BOUNDARY.area, rel=1e-4)
    (shed,) = site.obstacles.values()
    assert shed.area == pytest.approx(SHED.area, rel=1e-3)
    assert shed.bounds[:2] - corner == pytest.approx(SHED.bounds[:2], abs=2e-3)
    assert [anomaly.name for anomaly in site.anomalies] == list(TARGETS)
    spots = np.array([anomaly.centre.coords[0] for anomaly in site.anomalies]) - corner
    assert spots == pytest.approx(np.array(list(TARGETS.values())), abs=2e-3)
    if evidence:
        assert tuple(anomaly.size_cm for anomaly in site.anomalies) == SIZES
        assert site.evidence == [
            {"ir_size": size, "soil_moisture": "wet"} for size in ("small", "large", "extra-large")
        ]


def zipped(path, members, inside=""):
    with zipfile.ZipFile(path, "w") as archive:
        for member in members:
            archive.write(member, inside + member.name)
    return path


@pytest.mark.parametrize(
    ("suffix", "crs"),
    [("geojson", "EPSG:4326"), ("geojson", "EPSG:3857"), ("gpkg", "EPSG:25832"),
     ("gpkg", "EPSG:3035"), ("zip", "EPSG:32632"), ("kml", "EPSG:4326"), ("kmz", "EPSG:4326")],
)  # fmt: skip
def test_every_gis_format_and_system_gives_the_same_site(read, tmp_path, suffix, crs):
    def write(name, shapes, fields=None):
        inner = {"zip": "shp", "kmz": "kml"}.get(suffix, suffix)
        path = write_layer(tmp_path / f"{name}.{inner}", shapes, fields, crs)
        members = list(tmp_path.glob(f"{name}.*"))
        folder = "export/" * (suffix == "zip")
        return path if inner == suffix else zipped(tmp_path / f"{name}.{suffix}", members, folder)

    site = read(
        boundary=write("b", [degrees(BOUNDARY)]),
        obstacles=write("o", [degrees(SHED)]),
        targets=write("t", POINTS, FIELDS),
    )
    assert_is_the_site(site)


def test_gpx_walks_become_areas_and_waypoints_targets(read, tmp_path):
    def gpx(name, body):
        head = '<gpx version="1.1" creator="test" xmlns="http://www.topografix.com/GPX/1/1">'
        (tmp_path / name).write_text(f"{head}{body}</gpx>", encoding="utf-8")
        return tmp_path / name

    def points(tag, corners):
        return "".join(f'<{tag} lat="{y}" lon="{x}"/>' for x, y in corners)

    walk = f"<trk><trkseg>{points('trkpt', degrees(SHED).exterior.coords)}</trkseg></trk>"
    marks = "".join(
        f'<wpt lat="{p.y}" lon="{p.x}"><name>{name}</name></wpt>'
        for name, p in zip(TARGETS, POINTS, strict=True)
    )
    route = f"<rte>{points('rtept', degrees(BOUNDARY).exterior.coords[:-1])}</rte>"
    files = gpx("b.gpx", route), gpx("o.gpx", walk), gpx("t.gpx", marks + walk)
    assert_is_the_site(read(boundary=files[0], obstacles=files[1], targets=files[2]), False)


def test_one_geopackage_holds_all_three_or_asks_which_layer(read, tmp_path):
    path = tmp_path / "all.gpkg"
    write_layer(path, [degrees(BOUNDARY)], layer="Boundary")
    write_layer(path, [degrees(SHED)], layer="buildings", append=True)
    write_layer(path, POINTS, FIELDS, layer="targets", append=True)
    assert_is_the_site(read(boundary=path, obstacles=path, targets=path))
    other = write_layer(tmp_path / "two.gpkg", POINTS, FIELDS, layer="may")
    write_layer(other, POINTS[:1], layer="june", append=True)
    with pytest.raises(th.InputError, match="several layers, may, june"):
        read(targets=other)
    assert_is_the_site(read(targets=f"{other}#may"))


def test_a_shapefile_without_its_system_needs_one(read, tmp_path):
    path = write_layer(tmp_path / "o.shp", [degrees(SHED)], crs="EPSG:32632")
    (tmp_path / "o.prj").unlink()
    with pytest.raises(th.InputError, match=r"o\.shp: no coordinate system"):
        read(obstacles=path)
    assert_is_the_site(read("EPSG:32632", obstacles=path))
    with pytest.raises(th.InputError, match="km or more from the boundary"):
        read("EPSG:32633", obstacles=path)


def minutes(text, side):
    value = float(text)
    return f"{int(value)}° {int(value % 1 * 60)}' {value * 3600 % 60:.6f}'' {side}"


def commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


TABLES = {
    "semicolons": ([HEADER, *commas(ROWS)], ";"),
    "tabs": ([HEADER, *ROWS], "\t"),
    "quoted commas": ([HEADER, *([f'"{c}"' for c in row] for row in commas(ROWS))], ","),
    "title": ([["\ufeffSurvey, north; 2"], [], HEADER, ROWS[0], [""] * 5, HEADER, *ROWS[1:]], ","),
    "case": ([["ID", " Latitude (°)", "LONG", "Size (cm)", "Soil Moisture"], *ROWS], ", "),
    "reordered": ([row[::-1] for row in (HEADER, *ROWS)], "|"),
    "units": (
        [[*HEADER[:3], "size", "moisture"], *([*r[:3], f"{r[3]} cm", "25%"] for r in ROWS)],
        ";",
    ),
    "minutes": (
        [HEADER, *([r[0], minutes(r[1], "N"), minutes(r[2], "E"), *r[3:]] for r in ROWS)],
        ";",
    ),
}


@pytest.mark.parametrize("style", TABLES)
def test_tables_as_people_save_them(read, tmp_path, style):
    assert_is_the_site(read(targets=write_table(tmp_path / "t.csv", *TABLES[style])))


def test_a_workbook_with_a_cover_sheet(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Finds")
    for row in (["Finds"], [], HEADER, *([r[0], *map(float, r[1:4]), 0.25] for r in ROWS)):
        sheet.append(row)
    for cell in sheet["E"]:
        cell.number_format = "0%"
    book.save(tmp_path / "t.xlsx")
    assert_is_the_site(read(targets=tmp_path / "t.xlsx"))


def test_eastings_and_northings_need_their_system(read, tmp_path):
    utm = pyproj.Proj("EPSG:32632")
    rows = [[r[0], *(f"{v:,.3f}" for v in utm(float(r[2]), float(r[1]))), *r[3:]] for r in ROWS]
    path = write_table(tmp_path / "t.csv", [["id", "Easting", "Northing", *HEADER[3:]], *rows], ";")
    with pytest.raises(th.InputError, match="need a coordinate system"):
        read(targets=path)
    assert_is_the_site(read("EPSG:32632", targets=path))


def changed(column, value):
    return [HEADER, ROWS[0], [value if i == column else cell for i, cell in enumerate(ROWS[1])]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (changed(1, ""), 'row 3, column "lat": the position is missing'),
        (changed(1, "north"), 'row 3, column "lat": "north" is not a latitude'),
        (changed(1, "5330000"), "at most 90 degrees"),
        (changed(1, "48,1"), "row 3 has more cells than the header"),
        (changed(0, "A1"), 'row 3: the id "A1" is also that of row 2'),
        ([*changed(0, '"A2'), ROWS[2]], "row 3: a quotation mark is not closed"),
        (changed(3, "-4"), 'row 3, column "size_cm": a size must be from 1'),
        (changed(3, '"1,200"'), "could be 1200 or 1.2"),
        (changed(4, "damp"), '"damp" is not one of dry, wet, saturated'),
        (changed(4, "0.3"), "fraction or per cent"),
        ([[*HEADER[:3], "size", "x"], *ROWS], "has no unit"),
        ([["id", "lon", "lat", *HEADER[3:]], *ROWS], "seem to be swapped"),
        ([[*HEADER[:4], "Latitude"], *ROWS], '"Latitude" is there twice'),
        (ROWS, "no header row"),
        ([HEADER], "no target"),
    ],
)
def test_bad_tables_name_the_file_the_row_and_the_cause(read, tmp_path, rows, message):
    with pytest.raises(th.InputError, match=rf"t\.csv: .*{re.escape(message)}"):
        read(targets=write_table(tmp_path / "t.csv", rows))


@pytest.mark.parametrize(
    "suffix", ["geojson", "kml", "kmz", "gpkg", "zip", "gpx", "xlsx", "pdf", "csv"]
)
def test_a_damaged_file_is_named(read, tmp_path, suffix):
    (tmp_path / f"o.{suffix}").write_bytes(b"\xff\x00 not this")
    with pytest.raises(th.InputError, match=rf"o\.{suffix}: "):
        read(obstacles=tmp_path / f"o.{suffix}")


def test_awkward_obstacles_are_repaired_and_empty_ones_reported(read, tmp_path):
    unclosed = {"type": "Polygon", "coordinates": [degrees(SHED).exterior.coords[:-1]]}
    bow_tie = degrees(shapely.Polygon([(1, 1), (3, 3), (3, 1), (1, 3)]))
    fence = degrees(BOUNDARY.buffer(1).exterior)
    site = read(obstacles=write_geojson(tmp_path / "o.geojson", [unclosed, None, bow_tie, fence]))
    assert [shape.area for shape in site.obstacles.values()] == pytest.approx([24, 2, 0], abs=0.01)
    assert "o.geojson has no shape for feature 2." in site.notes


@pytest.mark.parametrize(
    ("role", "shapes", "message"),
    [
        (
            "obstacles",
            [degrees(SHED), {"type": "Polygon", "coordinates": [[["a", 1]]]}],
            "feature 2",
        ),
        ("obstacles", [shapely.box(5e5, 5e6, 6e5, 6e6)], "feature 1: .*declare the coordinate"),
        ("obstacles", [shapely.transform(degrees(SHED), lambda p: p[:, ::-1])], "swapped"),
        ("boundary", [BOUNDARY], "km wide"),
        ("boundary", POINTS[:2], "do not go round an area"),
        ("boundary", [degrees(BOUNDARY), degrees(SHED)], "feature 2 lies inside feature 1"),
        ("targets", [POINTS[0], degrees(BOUNDARY)], "feature 2: a target must be a point"),
        ("targets", [POINTS[0], None], "feature 2: the position is missing"),
    ],
)
def test_bad_layers_name_the_feature(read, tmp_path, role, shapes, message):
    with pytest.raises(th.InputError, match=rf"bad\.geojson: .*{message}"):
        read(**{role: write_geojson(tmp_path / "bad.geojson", shapes)})


@pytest.mark.parametrize("home", [(179.9998, -16.5), (11.9998, 48), (-70, -33), (-0.0002, -0.0001)])
def test_sites_across_the_date_line_a_zone_and_the_equator(tmp_path, home):
    files = write_site(tmp_path, home)
    rows = target_rows(home)
    for row in rows[1:]:
        row[2] = f"{float(row[2]) % 360:.9f}"
    write_table(files["targets"], rows)
    assert_is_the_site(read_site(files["boundary"], files["targets"], [files["obstacles"]]))


@pytest.mark.parametrize(
    "text", ["-33.5,70.25", "-33.5, 70.25", "(-33.5 70.25)", "-33,5; 70,25", "33°30'S 70°15'0\"E"]
)
def test_positions_as_map_apps_show_them(text):
    assert numbers.position(text) == (70.25, -33.5)
