"""The `demining` commands that work on simulated fields."""

from pathlib import Path
from typing import Annotated

import typer

from demining import options
from demining.nodes import MISS_COST
from treasurehunt import terminal
from treasurehunt.terminal import option


def simulate(
    objects: Annotated[
        int, typer.Option(min=1, max=5000, metavar="N", help="Mines and clutter in the field.")
    ] = 170,
    budget: options.Budget = None,
    robots: Annotated[int, option("N", "How many robots there are.")] = 1,
    robot: Annotated[Path | None, option("FILE.toml", "Its body, sensor and errors.")] = None,
    replan: Annotated[
        bool, typer.Option(help="Look again where that pays, and go round new finds.")
    ] = True,
    fusion: Annotated[str, option("NAME", "bayes or dempster-shafer.")] = "bayes",
    measure: options.Measure = "entropy",
    alpha: options.Alpha = 0.5,
    miss_cost: options.MissCost = MISS_COST,
    watch: terminal.Watch = False,
    gif: terminal.Gif = None,
    seed: terminal.Seed = 0,
    effort: terminal.Effort = 1.0,
    as_json: terminal.Json = False,
) -> None:
    """Survey a simulated minefield, and report what was found and what was missed."""
    with terminal.reporting() as progress:
        terminal.check_animation(watch, gif, [robot] if robot else [])
        from demining.rover import Rover, load_rover
        from demining.simulation import minefield, run, scores
        from demining.survey import measure_named

        rover, fusion = load_rover(robot) if robot else Rover(), fusion.strip().lower()
        scores.fused([], fusion)  # Refuses a wrong name before the work is done.
        area = max(minefield.AREA * objects / minefield.OBJECTS, 500)
        done = run.simulate(
            minefield.random_minefield(seed, objects, area), rover,
            measure_named(measure, alpha, miss_cost), budget=budget, robots=robots, replan=replan,
            seed=seed, effort=effort, progress=progress,
        )  # fmt: skip
        found = scores.figures(done, fusion, miss_cost)
    terminal.conclude(found, scores.summary(found, miss_cost), as_json)
    if watch or gif:
        from demining.simulation import pictures

        terminal.animate(lambda: pictures.frames(done, fusion), pictures.PER_SECOND, watch, gif)


def experiment(
    name: Annotated[
        str,
        typer.Argument(
            help="measures, fusion, influences, efficiency, budgets, density, overpass or all."
        ),
    ],
    out: terminal.StudyFolder,
    fields: Annotated[
        int | None, typer.Option(min=1, max=10_000, help="For each setting: 30, or 2 if quick.")
    ] = None,
    quick: terminal.Quick = False,
    jobs: terminal.Jobs = -1,
    scheduler: terminal.Scheduler = None,
    seed: terminal.Seed = 0,
    as_json: terminal.Json = False,
) -> None:
    """Repeat the dissertation's experiments on simulated fields. Run it again to resume."""
    with terminal.refusing():
        from demining.experiments import report, studies

        study = studies.demining_study(name.strip().lower(), quick, seed, fields)
    terminal.conduct(study, studies.warm_up, report.write_report, out, jobs, scheduler, as_json)
