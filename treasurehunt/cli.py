"""The `treasurehunt` command. Heavy libraries are imported only once there is work for them."""

from pathlib import Path
from typing import Annotated

import typer

from treasurehunt import terminal
from treasurehunt.errors import InputError

app = terminal.make_app("Decide where a sensor should go next.")


@app.command()
def plan(
    scenario_path: Annotated[Path, typer.Argument(metavar="SCENARIO.json", show_default=False)],
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the plan: .png, .svg or .pdf.")
    ] = None,
    seed: terminal.Seed = 0,
    time_limit: terminal.TimeLimit = None,
    effort: terminal.Effort = 1.0,
    as_json: terminal.Json = False,
) -> None:
    """Plan the most profitable route through a scenario in the plane."""
    with terminal.reporting() as progress:
        from treasurehunt import documents, files, scenario_file

        scenario = scenario_file.load_scenario(scenario_path)
        if picture:
            if picture.suffix.lower() not in (".png", ".svg", ".pdf"):
                raise InputError(f"{picture}: a picture must be a .png, .svg or .pdf file")
            files.check_outputs([picture], [scenario_path])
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
            from treasurehunt import drawing

            figure = drawing.draw_plan(scenario, found, scenario_path.stem, headline)
            files.write_files({picture: drawing.picture_bytes(figure, picture.suffix[1:].lower())})
    if as_json:
        typer.echo(documents.json_bytes(scenario_file.plan_document(found)), nl=False)
    else:
        typer.echo("\n".join([headline, *terminal.not_measured(dict(found.skipped))]))
