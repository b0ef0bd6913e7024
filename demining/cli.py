"""The `demining` command. Heavy libraries are imported only once there is work for them."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from treasurehunt import terminal
from treasurehunt.errors import InputError
from treasurehunt.files import asset, blaming, check_outputs
from treasurehunt.maps import numbers

if TYPE_CHECKING:
    from treasurehunt import Weights

app = terminal.make_app("Plan ground-penetrating radar routes over suspected minefields.")


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


@app.command()
def plan(
    boundary: Annotated[str | None, _option("FILE", "The area that the robot stays in.")] = None,
    obstacles: Annotated[list[str] | None, _option("FILE", "What to keep off; may repeat.")] = None,
    targets: Annotated[str | None, _option("FILE", "The anomalies to measure.")] = None,
    start: Annotated[str | None, _option("LAT,LON", "Where the robot sets out.")] = None,
    out: Annotated[Path, _option("DIR", "The folder for the results.")] = Path("gpr-plan"),
    goal: Annotated[str | None, _option("LAT,LON", "Where it ends, if not at the start.")] = None,
    heading: Annotated[
        float | None, _option("DEGREES", "Its compass heading at the start.")
    ] = None,
    budget: Annotated[float | None, _option("METRES", "Gain most within this, per robot.")] = None,
    robots: Annotated[int, _option("N", "How many robots there are.")] = 1,
    robot: Annotated[Path | None, _option("FILE.toml", "Its body, sensor and errors.")] = None,
    weights: Annotated[
        str | None, _option("B,M,D", "Maximise B x bits - M x measurements - D x metres.")
    ] = None,
    crs: Annotated[str | None, _option("EPSG:N", "For files that declare no system.")] = None,
    seed: terminal.Seed = 0,
    time_limit: terminal.TimeLimit = None,
    effort: terminal.Effort = 1.0,
    as_json: terminal.Json = False,
) -> None:
    """Plan a route that measures a site's targets. With no files, plans the bundled minefield.

    Files may be GeoJSON, KML, KMZ, GeoPackage, shapefile (zipped too), GPX, CSV or xlsx.
    FILE#NAME picks one layer or sheet.
    """
    with terminal.reporting() as progress:
        if not (boundary or obstacles or targets):
            boundary = str(asset("minefield/boundary.geojson"))
            obstacles = [str(asset("minefield/obstacles.geojson"))]
            targets = str(asset("minefield/targets.csv"))
            start = start or asset("minefield/start.txt").read_text()
        if not (boundary and targets and start):
            raise InputError("a site of your own needs --boundary, --targets and --start")
        with blaming("--start"):
            first = numbers.position(start)
        with blaming("--goal"):
            last = numbers.position(goal) if goal else None

        progress("Reading the site")
        from demining import report, rover, site, survey
        from treasurehunt.documents import json_bytes
        from treasurehunt.maps.sources import Source

        inputs = [Source.named(name).path for name in (boundary, targets, *(obstacles or ()))]
        check_outputs([out / name for name in report.FILES], inputs)
        planned = survey.plan_survey(
            site.read_site(boundary, targets, obstacles or (), crs),
            first,
            last,
            heading=heading,
            rover=rover.load_rover(robot) if robot else None,
            budget=budget,
            robots=robots,
            weights=_weights(weights) if weights else None,
            seed=seed,
            time_limit=time_limit,
            effort=effort,
            progress=progress,
        )
        progress("Drawing the map")
        report.write_survey(planned, out)
    if as_json:
        typer.echo(json_bytes(report.figures(planned) | {"out": str(out)}), nl=False)
    else:
        typer.echo("\n".join([*report.summary(planned), f"In {out}: {', '.join(report.FILES)}"]))


def _weights(text: str) -> "Weights":
    from treasurehunt import Weights

    with blaming("--weights"):
        words = re.split(r"[,;\s]+", text.strip())
        if len(words) != 3:
            raise InputError("give three numbers, for benefit, measurement and distance: 20,1,1")
        return Weights(*(numbers.number(word, ".") for word in words))
