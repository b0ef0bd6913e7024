"""The `treasurehunt` command. Heavy libraries are imported only once there is work for them."""

from pathlib import Path
from typing import Annotated

import typer

from treasurehunt import search_cli, terminal

app = terminal.make_app("Decide where a sensor should go next.")
experiment = terminal.make_app("Run one of the library's studies.")
app.add_typer(search_cli.app, name="search")
app.add_typer(experiment, name="experiment")


@app.command()
def plan(
    scenario_path: Annotated[Path, typer.Argument(metavar="SCENARIO.json", show_default=False)],
    picture: terminal.Picture = None,
    seed: terminal.Seed = 0,
    time_limit: terminal.TimeLimit = None,
    effort: terminal.Effort = 1.0,
    as_json: terminal.Json = False,
) -> None:
    """Plan the most profitable route through a scenario in the plane."""
    with terminal.reporting() as progress:
        from treasurehunt import files, scenario_file

        scenario = scenario_file.load_scenario(scenario_path)
        kind = terminal.picture_kind(picture, scenario_path)
        from treasurehunt.planar import planner

        found = planner.plan(
            scenario, seed=seed, time_limit=time_limit, effort=effort, progress=progress
        )
        total = len(scenario.world.targets)
        headline = (
            f"Measures {total - len(found.skipped):,} of {terminal.counted(total, 'target')} in "
            f"{found.distance:,.1f} m, for a profit of {found.profit:,.2f}."
        )
        if picture:
            progress("Drawing")
            from treasurehunt.drawing import plans

            figure = plans.draw_plan(scenario, found, scenario_path.stem, headline)
            files.write_files({picture: plans.picture_bytes(figure, kind)})
    lines = [headline, *terminal.team(found.routes), *terminal.not_measured(dict(found.skipped))]
    terminal.conclude(scenario_file.plan_document(found), lines, as_json)


@experiment.command()
def pruning(
    out: terminal.StudyFolder,
    scenario_path: Annotated[
        Path | None,
        typer.Option("--scenario", metavar="FILE", help="Use parts of this, not generated worlds."),
    ] = None,
    worlds: Annotated[
        int | None, typer.Option(min=1, max=10_000, help="For each setting: 30, or 3 if quick.")
    ] = None,
    quick: terminal.Quick = False,
    jobs: terminal.Jobs = -1,
    scheduler: terminal.Scheduler = None,
    seed: terminal.Seed = 0,
    as_json: terminal.Json = False,
) -> None:
    """Measure what each pruning rule saves and what it loses. Run it again to resume."""
    with terminal.reporting() as progress:
        from treasurehunt import scenario_file
        from treasurehunt.experiments import pruning, runner

        scenario = scenario_file.load_scenario(scenario_path) if scenario_path else None
        study = pruning.pruning_study(scenario, quick, seed, worlds)
        if scheduler is None:
            pruning.warm_up()  # Here, so that the workers do not each compile.
        rows = runner.run_study(study, out, jobs, scheduler, progress)
        progress("Writing the report")
        from treasurehunt.experiments.pruning_report import write_report

        findings = write_report(rows, out)
    terminal.conclude_study(rows, findings, out, as_json)


@experiment.command()
def search(
    out: terminal.StudyFolder,
    runs: Annotated[
        int | None,
        typer.Option(min=1, max=10_000, help="Of each random method: 30, or 6 if quick."),
    ] = None,
    quick: terminal.Quick = False,
    jobs: terminal.Jobs = -1,
    scheduler: terminal.Scheduler = None,
    seed: terminal.Seed = 0,
    as_json: terminal.Json = False,
) -> None:
    """Compare the planners and objectives for a lost target. Run it again to resume."""
    with terminal.reporting() as progress:
        from treasurehunt.experiments import runner, search

        if scheduler is None:
            search.warm_up()
        rows = runner.run_study(
            search.search_study(quick, seed, runs), out, jobs, scheduler, progress
        )
        progress("Writing the report")
        from treasurehunt.experiments.search_report import write_report

        findings = write_report(rows, out)
    terminal.conclude_study(rows, findings, out, as_json)
