"""The `demining` command. Heavy libraries are imported only once there is work for them."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from demining import options, simulation_cli
from demining.nodes import MINE, MISS_COST
from treasurehunt import terminal
from treasurehunt.errors import InputError
from treasurehunt.files import asset, blaming, check_outputs, write_files
from treasurehunt.maps import numbers
from treasurehunt.terminal import option

if TYPE_CHECKING:
    from treasurehunt import Weights

app = terminal.make_app("Plan ground-penetrating radar routes over suspected minefields.")
TEMPLATES = ("robot.toml", "targets.csv", "readings.csv")
EXAMPLE = ("boundary.geojson", "obstacles.geojson", "lanes.geojson", "targets.csv", "readings.csv")


@app.command()
def init(
    out: Annotated[Path, option("DIR", "The folder for the files.")] = Path(),
    example: Annotated[bool, typer.Option("--example", help="A made-up site, filled in.")] = False,
) -> None:
    """Write commented templates for the robot, the targets and the readings."""
    with terminal.refusing():
        sources = {name: asset(f"templates/{name}") for name in TEMPLATES}
        sources |= {name: asset(f"minefield/{name}") for name in EXAMPLE if example}
        kept = [name for name in sources if (out / name).exists()]
        new = {out / name: path.read_bytes() for name, path in sources.items() if name not in kept}
        check_outputs(new, [])
        write_files(new)
    if new:
        typer.echo(f"In {out}: {', '.join(path.name for path in new)}")
    if kept:
        typer.echo(f"Already there, and left as they are: {', '.join(kept)}")


@app.command()
def plan(
    boundary: Annotated[str | None, option("FILE", "The area that the robot stays in.")] = None,
    obstacles: Annotated[list[str] | None, option("FILE", "What to keep off; may repeat.")] = None,
    targets: Annotated[str | None, option("FILE", "The anomalies to measure.")] = None,
    start: Annotated[str | None, option("LAT,LON", "Where the robot sets out.")] = None,
    out: Annotated[Path, option("DIR", "The folder for the results.")] = Path("gpr-plan"),
    goal: Annotated[str | None, option("LAT,LON", "Where it ends, if not at the start.")] = None,
    heading: Annotated[float | None, option("DEGREES", "Its compass heading at the start.")] = None,
    lanes: Annotated[list[str] | None, option("FILE", "Proven ground; may repeat.")] = None,
    stay_on_lanes: Annotated[
        bool, typer.Option("--stay-on-lanes", help="Drive on proven ground only.")
    ] = False,
    budget: options.Budget = None,
    robots: Annotated[int, option("N", "How many robots there are.")] = 1,
    robot: Annotated[Path | None, option("FILE.toml", "Its body, sensor and errors.")] = None,
    weights: Annotated[
        str | None, option("B,M,D", "Maximise B x bits - M x measurements - D x metres.")
    ] = None,
    model: Annotated[str | None, option("FILE", "A sensor model from `demining learn`.")] = None,
    measure: options.Measure = "entropy",
    alpha: options.Alpha = 0.5,
    miss_cost: options.MissCost = MISS_COST,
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
        from demining import evidence, report, rover, site, survey, survey_file
        from treasurehunt.maps.sources import Source

        names = boundary, targets, *(obstacles or ()), *(lanes or ()), robot, model
        check_outputs(
            [out / name for name in report.OUTPUTS], [Source.named(n).path for n in names if n]
        )
        survey_file.check_nothing_is_lost(out, [])
        orders = survey.Orders(
            first, last, heading, rover.load_rover(robot) if robot else rover.Rover(), budget,
            robots, _weights(weights) if weights else None, stay_on_lanes,
            survey.measure_named(measure, alpha, miss_cost),
        )  # fmt: skip
        sensor = evidence.named_model(model or evidence.SYNTHETIC)
        ground = site.read_site(boundary, targets, obstacles or (), crs, lanes or (), sensor)
        planned = survey.plan_survey(
            ground, orders, seed=seed, time_limit=time_limit, effort=effort, progress=progress
        )
        progress("Drawing the map")
        notes = report.write_survey(planned, survey_file.survey_files(ground, orders, []), out)
    found = report.figures(planned) | {"notes": ground.notes + notes[:-1], "out": str(out)}
    terminal.conclude(found, [*report.summary(planned), *ground.notes, *notes], as_json)


@app.command()
def update(
    folder: Annotated[Path, typer.Argument(metavar="SURVEY", help="The last sortie's folder.")],
    readings: Annotated[list[str], option("FILE", "A table of GPR readings; may repeat.")],
    model: Annotated[
        str | None, option("FILE", "From `demining learn`; or synthetic, for the bundled tables.")
    ] = None,
    out: Annotated[Path | None, option("DIR", "By default, SURVEY with the next number.")] = None,
    budget: options.Budget = None,
    robots: Annotated[int | None, option("N", "How many robots there are.")] = None,
    start: Annotated[str | None, option("LAT,LON", "Where to set out and end.")] = None,
    measure: options.Measure = "cost",
    alpha: options.Alpha = 0.5,
    miss_cost: Annotated[float | None, options.MISS] = None,
    seed: terminal.Seed = 0,
    time_limit: terminal.TimeLimit = None,
    effort: terminal.Effort = 1.0,
    as_json: terminal.Json = False,
) -> None:
    """Rank the targets by the readings so far, and plan a sortie for those still in doubt.

    The site, the robot, the budget and the miss cost stay as they were, unless given.
    """
    with terminal.reporting() as progress:
        progress("Reading the survey")
        from demining import evidence, ranking, report, survey, survey_file
        from demining.readings import add_logs, knowledge
        from treasurehunt.maps.sources import Source

        folder = folder.parent if folder.name == survey_file.NAME else folder
        site, orders, logs = survey_file.load_survey(folder)
        if model is None and site.synthetic:
            raise InputError(
                "the bundled sensor tables are synthetic, and would make up probabilities for "
                "real readings. Give --model FILE from `demining learn`; or, to try them, "
                "--model synthetic"
            )
        site = replace(site, model=evidence.named_model(model)) if model else site
        miss_cost = miss_cost or orders.measure.costs[MINE]
        changes: dict[str, Any] = {"measure": survey.measure_named(measure, alpha, miss_cost)}
        changes |= {k: v for k, v in {"budget": budget, "robots": robots}.items() if v is not None}
        with blaming("--start"):
            if start:
                changes |= {"start": numbers.position(start), "goal": None, "heading": None}
        orders, out = replace(orders, **changes), out or _next_folder(folder)
        logs, looks, notes = add_logs(logs, readings, site)
        inputs = [Source.named(n).path for n in (*readings, model, folder / survey_file.NAME) if n]
        check_outputs([out / name for name in report.OUTPUTS], inputs)
        survey_file.check_nothing_is_lost(out, logs)
        with blaming("the targets"):
            known = knowledge(site, looks)
        planned = survey.plan_survey(
            site, orders, known, seed=seed, time_limit=time_limit, effort=effort, progress=progress
        )
        progress("Drawing the maps")
        rows = ranking.ranked(planned, known)
        files = ranking.ranking_files(planned, rows) | survey_file.survey_files(site, orders, logs)
        written = report.write_survey(planned, files, out)
    found = {"ranked": rows, "notes": notes + written[:-1], "out": str(out)}
    lines = [*ranking.summary(planned, rows), *notes, "Next sortie:", *report.summary(planned)]
    terminal.conclude(report.figures(planned) | found, lines + written, as_json)


@app.command()
def learn(
    table: Annotated[str, typer.Argument(metavar="TABLE", help="A row for each trial look.")],
    label: Annotated[str, option("COLUMN", "What the object really was.")],
    not_mine: Annotated[list[str], option("LABEL", "A label that is no mine; may repeat.")],
    reading: Annotated[list[str], option("COLUMN", "What the sensor read; may repeat.")],
    share: Annotated[float, option("P", "The share of mines among the site's targets: 0.1.")],
    condition: Annotated[
        list[str] | None, option("COLUMN", "Such as soil, which affects readings; may repeat.")
    ] = None,
    evidence: Annotated[
        list[str] | None, option("COLUMN", "An earlier sensor's reading; may repeat.")
    ] = None,
    mode: Annotated[str | None, option("COLUMN", "The setting that the operator chose.")] = None,
    out: Annotated[Path, option("FILE", "Where to save the model.")] = Path("model.json"),
    miss_cost: options.MissCost = MISS_COST,
    seed: terminal.Seed = 0,
    as_json: terminal.Json = False,
) -> None:
    """Fit a sensor model to a table of trials over known objects, for plan and update."""
    with terminal.reporting() as progress:
        from demining import learning
        from treasurehunt import save_model
        from treasurehunt.maps.sources import Source

        if not 0 < share < 1:
            raise InputError(f"--share is above 0 and below 1, such as 0.1, not {share:g}")
        check_outputs([out], [Source.named(table).path])
        roles = learning.Roles(label, not_mine, reading, condition or (), evidence or (), mode)
        trials = learning.read_trials(table, roles)
        progress("Cross-validating")
        found = learning.cross_validate(trials, share, miss_cost, seed)
        rows, mines = len(trials.mine), int(trials.mine.sum())
        save_model(learning.learn(trials, share), out, f"Learned from {rows:,} trials")
    lines = [
        f"{rows:,} trials, {mines:,} of them mines ({', '.join(trials.mine_labels)}).",
        f"On rows held out {learning.FOLDS} ways, weighted to a site with {100 * share:g}% mines:",
        f"  Accuracy {found['accuracy']:.1%}, against {found['accuracy_of_guessing']:.1%} "
        f"with no sensor. A look gains {found['bits_gained']:.3f} bits.",
        f"  Calibration error {found['calibration_error']:.3f}.",
        f"  If a missed mine weighs {miss_cost:g} false alarms, {found['mines_flagged']:.1%} of "
        f"the mines and {found['others_flagged']:.1%} of the rest are to be investigated.",
        f"Saved as {out}",
    ]
    terminal.conclude({"rows": rows, "mines": mines, **found, "out": str(out)}, lines, as_json)


app.command()(simulation_cli.simulate)
app.command()(simulation_cli.experiment)


def _next_folder(folder: Path) -> Path:
    """After sortie-1 comes sortie-2, and after survey, survey-2."""
    folder = folder if folder.name not in ("", "..") else folder.resolve()
    match = re.fullmatch(r"(.*-)(\d{1,2})", folder.name)
    return folder.with_name(f"{match[1]}{int(match[2]) + 1}" if match else f"{folder.name}-2")


def _weights(text: str) -> "Weights":
    from treasurehunt import Weights

    with blaming("--weights"):
        words = re.split(r"[,;\s]+", text.strip())
        if len(words) != 3:
            raise InputError("give three numbers, for benefit, measurement and distance: 20,1,1")
        return Weights(*(numbers.number(word, ".") for word in words))
