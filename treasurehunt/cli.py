"""The `treasurehunt` command. Heavy libraries are imported only once there is work for them."""

from pathlib import Path
from typing import Annotated

import typer

from treasurehunt import experiment_cli, search_cli, terminal

app = terminal.make_app("Decide where a sensor should go next.")
app.add_typer(search_cli.app, name="search")
app.add_typer(experiment_cli.app, name="experiment")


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
