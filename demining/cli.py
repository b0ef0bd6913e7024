"""The `demining` command. Heavy libraries are imported only once there is work for them."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from treasurehunt import terminal
from treasurehunt.errors import InputError
from treasurehunt.files import asset, blaming, check_outputs
from treasurehunt.maps import numbers
from treasurehunt.terminal import option

if TYPE_CHECKING:
    from treasurehunt import Weights

app = terminal.make_app("Plan ground-penetrating radar routes over suspected minefields.")


@app.command()
def plan(
    boundary: Annotated[str | None, option("FILE", "The area that the robot stays in.")] = None,
    obstacles: Annotated[list[str] | None, option("FILE", "What to keep off; may repeat.")] = None,
    targets: Annotated[str | None, option("FILE", "The anomalies to measure.")] = None,
    start: Annotated[str | None, option("LAT,LON", "Where the robot sets out.")] = None,
    out: Annotated[Path, option("DIR", "The folder for the results.")] = Path("gpr-plan"),
    goal: Annotated[str | None, option("LAT,LON", "Where it ends, if not at the start.")] = None,
    heading: Annotated[float | None, option("DEGREES", "Its compass heading at the start.")] = None,
    budget: Annotated[float | None, option("METRES", "Gain most within this, per robot.")] = None,
    robots: Annotated[int, option("N", "How many robots there are.")] = 1,
    robot: Annotated[Path | None, option("FILE.toml", "Its body, sensor and errors.")] = None,
    weights: Annotated[
        str | None, option("B,M,D", "Maximise B x bits - M x measurements - D x metres.")
    ] = None,
    crs: Annotated[str | None, option("EPSG:N", "For files that declare no system.")] = None,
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
