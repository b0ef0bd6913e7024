"""The `treasurehunt experiment` commands. Each resumes if it is run again."""

from pathlib import Path
from typing import Annotated

import typer

from treasurehunt import terminal

app = terminal.make_app("Run one of the library's studies.")
Runs = Annotated[
    int | None, typer.Option(min=1, max=10_000, metavar="N", help="Of each random method.")
]


@app.command()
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
    """Measure what each pruning rule saves and what it loses."""
    with terminal.refusing():
        from treasurehunt import scenario_file
        from treasurehunt.experiments import pruning, pruning_report

        scenario = scenario_file.load_scenario(scenario_path) if scenario_path else None
        study = pruning.pruning_study(scenario, quick, seed, worlds)
    terminal.conduct(
        study, pruning.warm_up, pruning_report.write_report, out, jobs, scheduler, as_json
    )


@app.command()
def search(
    out: terminal.StudyFolder,
    runs: Runs = None,
    quick: terminal.Quick = False,
    jobs: terminal.Jobs = -1,
    scheduler: terminal.Scheduler = None,
    seed: terminal.Seed = 0,
    as_json: terminal.Json = False,
) -> None:
    """Compare the planners and objectives for a lost target on a grid."""
    from treasurehunt.experiments import search, search_report

    study = search.search_study(quick, seed, runs)
    terminal.conduct(
        study, search.warm_up, search_report.write_report, out, jobs, scheduler, as_json
    )


@app.command()
def continuous(
    out: terminal.StudyFolder,
    runs: Runs = None,
    quick: terminal.Quick = False,
    jobs: terminal.Jobs = -1,
    scheduler: terminal.Scheduler = None,
    seed: terminal.Seed = 0,
    as_json: terminal.Json = False,
) -> None:
    """Compare the planners for fixed wings, and negotiation over failing channels."""
    from treasurehunt.experiments import continuous, continuous_report

    study = continuous.continuous_study(quick, seed, runs)
    terminal.conduct(
        study, continuous.warm_up, continuous_report.write_report, out, jobs, scheduler, as_json
    )


@app.command()
def tracking(
    out: terminal.StudyFolder,
    runs: Runs = None,
    quick: terminal.Quick = False,
    jobs: terminal.Jobs = -1,
    scheduler: terminal.Scheduler = None,
    seed: terminal.Seed = 0,
    as_json: terminal.Json = False,
) -> None:
    """Compare the filters and strategies for tracking with late measurements."""
    from treasurehunt.experiments import tracking

    study = tracking.tracking_study(quick, seed, runs)
    terminal.conduct(study, tracking.warm_up, tracking.write_report, out, jobs, scheduler, as_json)
