"""What all the commands share: common options, progress, and exit statuses."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from treasurehunt.errors import InputError, NoRouteError
from treasurehunt.files import check_outputs, write_files
from treasurehunt.progress import Progress, silent

if TYPE_CHECKING:
    from PIL.Image import Image

    from treasurehunt.experiments.runner import Row, Study
    from treasurehunt.planar.scenario import PlanarRoute

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
TimeLimit = Annotated[
    float | None,
    typer.Option(min=0, metavar="SECONDS", help="Stop improving the routes after this long."),
]
EFFORT = typer.Option(min=0, max=1000, help="Search this many times as long as usual.")
Effort = Annotated[float, EFFORT]
StudyFolder = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")]
Quick = Annotated[bool, typer.Option("--quick", help="A small version, in about a minute.")]
Jobs = Annotated[int, typer.Option(min=-1, metavar="N", help="Processes; -1 is one per core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run the trials on this Dask cluster.")
]


Picture = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Draw the plan: .png, .svg or .pdf.")
]
Watch = Annotated[bool, typer.Option("--watch", help="Play it in a window.")]
Gif = Annotated[Path | None, typer.Option(metavar="FILE", help="Save it as an animation.")]


def option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def picture_kind(picture: Path | None, source: Path) -> str:
    """The format to draw in. Refuses a picture that could not be written."""
    if picture:
        if picture.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise InputError(f"{picture}: a picture must be a .png, .svg or .pdf file")
        check_outputs([picture], [source])
    return picture.suffix[1:].lower() if picture else ""


def check_animation(watch: bool, gif: Path | None, inputs: Sequence[Path]) -> None:
    if gif:
        if gif.suffix.lower() != ".gif":
            raise InputError(f"{gif}: an animation must be a .gif file")
        check_outputs([gif], inputs)
    if watch:
        from treasurehunt.drawing.animation import check_screen

        check_screen()


def animate(
    frames: Callable[[], Iterable["Image"]], per_second: float, watch: bool, gif: Path | None
) -> None:
    from treasurehunt.drawing import animation

    if gif:
        with reporting() as progress:
            progress("Drawing")
            write_files({gif: animation.gif_bytes(frames(), per_second)})
    if watch:
        animation.watch(frames(), per_second, "treasurehunt")


def make_app(summary: str) -> typer.Typer:
    """A command with subcommands."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback(help=summary)(lambda: None)
    return app


@contextlib.contextmanager
def reporting() -> Iterator[Progress]:
    """As `refusing`, and show progress on a terminal."""
    shown = _spinner() if sys.stderr.isatty() else contextlib.nullcontext(silent)
    with refusing(), shown as progress:
        yield progress


@contextlib.contextmanager
def refusing() -> Iterator[None]:
    """Turn expected errors into a message and an exit status."""
    try:
        yield
    except InputError as error:
        _stop(f"Error: {error}", 2)
    except OSError as error:
        _stop(f"Error: {error.filename or 'cannot write'}: {error.strerror or error}", 2)
    except NoRouteError as error:
        _stop(f"No route: {error}", 3)


def _stop(message: str, status: int) -> None:
    typer.echo(message, err=True)
    raise typer.Exit(status)


@contextlib.contextmanager
def _spinner() -> Iterator[Progress]:
    from rich.console import Console

    console = Console(stderr=True)
    with console.status("Starting") as status:
        from numba.core import event

        class Compiling(event.Listener):  # type: ignore[misc]
            told = False

            def on_start(self, _: Any) -> None:
                if not self.told:
                    console.print("Compiling: about half a minute, this once.")
                self.told = True

            def on_end(self, _: Any) -> None:
                pass

        with event.install_listener("numba:compile", Compiling()):
            yield status.update


def conclude(document: dict[str, Any], lines: Sequence[str], as_json: bool) -> None:
    """Print a command's result, for programs or for people."""
    from treasurehunt.documents import json_bytes

    typer.echo(json_bytes(document) if as_json else "\n".join([*lines, ""]), nl=False)


def conduct(
    study: "Study", warm_up: Callable[[], None], report: Callable[[list["Row"], Path], list[str]],
    out: Path, jobs: int, scheduler: str | None, as_json: bool,
) -> None:  # fmt: skip
    """Run a study, write its report and print its findings."""
    from treasurehunt.experiments.runner import run_study

    with reporting() as progress:
        if scheduler is None:
            warm_up()  # Here, so that the workers do not each compile.
        rows = run_study(study, out, jobs, scheduler, progress)
        progress("Writing the report")
        findings = report(rows, out)
    failed = sum(row["status"] != "ok" for row in rows)
    summary = {"out": str(out), "trials": len(rows), "failed": failed, "findings": findings}
    conclude(summary, [*findings, f"In {out}: report.md, results.csv and the figures"], as_json)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def team(routes: Sequence["PlanarRoute"]) -> list[str]:
    """A line for each robot, if there are several."""
    lines = [
        f"  Robot {robot}: {counted(len(route.measurements), 'target')}, {route.distance:,.0f} m"
        for robot, route in enumerate(routes, 1)
    ]
    caution = "The robots' routes are not timed against each other, and may cross."
    return [*lines, caution] if len(routes) > 1 else []


def not_measured(reasons: dict[Any, str]) -> list[str]:
    """A line for each reason, with the first few targets that it applies to."""
    lines = []
    for reason in dict.fromkeys(reasons.values()):
        names = [str(name) for name, why in reasons.items() if why == reason]
        lines.append(f"Not measured ({reason}): {first_few(names)}")
    return lines


def first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:6]) + (f" and {len(names) - 6:,} more" if len(names) > 6 else "")
