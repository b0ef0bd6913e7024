"""The `clue-game` command. Heavy libraries are imported only once there is work for them."""

import contextlib
import os
import re
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from treasurehunt import terminal
from treasurehunt.files import blaming, check_outputs, write_files

app = terminal.make_app("")
app.info.no_args_is_help = False
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

EditionFile = Annotated[
    Path | None, typer.Option("--edition", metavar="FILE", help="Other card names, or a board.")
]


@app.callback(invoke_without_command=True)
def main(context: typer.Context) -> None:
    """Play CLUE against the computer, or get its help at a real table. Alone, opens the game."""
    if context.invoked_subcommand is None:
        play()


@app.command()
def play(
    saved: Annotated[
        Path | None, typer.Argument(metavar="[SAVED.json]", help="A game to open.")
    ] = None,
    edition_file: EditionFile = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Fixes the first deal and its dice.")
    ] = None,
) -> None:
    """Open the game."""
    with terminal.refusing():
        from clue_game.editions import load_edition
        from clue_game.gui.launch import open_game

        edition = load_edition(edition_file)
        if edition_file:
            with blaming(edition_file):
                edition.board  # noqa: B018  A faulty board is refused before a window opens.
        open_game(edition, saved, seed).run()


@app.command()
def assist(
    record: Annotated[
        Path | None, typer.Argument(metavar="[RECORD.json]", help="To go on with, or to begin.")
    ] = None,
    edition_file: EditionFile = None,
) -> None:
    """Open the companion for a game at a real table."""
    with terminal.refusing():
        from clue_game.editions import load_edition
        from clue_game.gui.launch import open_assist

        check_outputs([record] if record else [], [])
        open_assist(load_edition(edition_file), record).run()


@app.command()
def solve(
    record: Annotated[Path, typer.Argument(metavar="RECORD.json", show_default=False)],
    as_json: terminal.Json = False,
) -> None:
    """Print who may hold each card, and the best suggestions."""
    with terminal.reporting():
        from clue_game.records import load_record
        from treasurehunt.documents import json_bytes

        notes = load_record(record)
        from clue_game.advice import advice_document, advice_text
        from clue_game.belief import Belief

        with blaming(record):
            belief = Belief(notes)
        text = (
            json_bytes(advice_document(belief)).decode().strip() if as_json else advice_text(belief)
        )
    typer.echo(text)


@app.command()
def tournament(
    players: Annotated[
        str | None,
        typer.Option(metavar="A,B,C", help="Names or package.module:Class; else the usual tables."),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(min=1, max=1_000_000, help="For each table: 1,500, or 12 if quick."),
    ] = None,
    rules: Annotated[str | None, typer.Option(help="classic, one-die or thesis.")] = None,
    edition_file: EditionFile = None,
    face_up: Annotated[int, typer.Option(min=0, help="Cards laid out for all to see.")] = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep each game's result here, and resume.")
    ] = None,
    quick: terminal.Quick = False,
    jobs: terminal.Jobs = -1,
    scheduler: terminal.Scheduler = None,
    seed: terminal.Seed = 0,
    as_json: terminal.Json = False,
) -> None:
    """Let computer players play: random, csp, bayes, icp, neural, logician, bluffer, detective."""
    with terminal.reporting() as progress, contextlib.ExitStack() as stack:
        from clue_game import tournament as t
        from clue_game.editions import load_edition
        from treasurehunt.documents import json_bytes

        tables = dict.fromkeys(t.TABLES, rules) | dict.fromkeys(t.PAPER_TABLES, "thesis")
        if players:
            names = re.split(r"[,;\s]+", players.strip(",; "))
            tables = {tuple(name if ":" in name else name.lower() for name in names): rules}
        folder, summaries = out or Path(stack.enter_context(tempfile.TemporaryDirectory())), []
        for table, rule_set in tables.items():
            summary = t.run_tournament(
                table,
                games or (12 if quick else 1_500),
                folder if players else folder / "-".join(table),
                seed=seed,
                rules=rule_set,
                edition=load_edition(edition_file),
                face_up=face_up,
                jobs=jobs,
                scheduler=scheduler,
                progress=progress,
            )
            summaries.append(summary)
    if as_json:
        typer.echo(json_bytes(summaries[0] if players else {"tables": summaries}), nl=False)
    else:
        typer.echo("\n".join(map(t.report, summaries)), nl=False)


@app.command()
def paths(
    start: Annotated[str, typer.Argument(metavar="FROM")] = "Lounge",
    goal: Annotated[str, typer.Argument(metavar="TO")] = "Billiard Room",
    seed: terminal.Seed = 0,
) -> None:
    """Show the icp player's connectivity tree between two rooms, and its paths by weight."""
    with terminal.reporting():
        from clue_game.cards import match_name
        from clue_game.editions import load_edition
        from clue_game.paths import describe_paths

        start, goal = (
            match_name(room, load_edition().deck.rooms, "room") for room in (start, goal)
        )
        lines = describe_paths(start, goal, seed)
    typer.echo("\n".join(lines))


@app.command()
def train(
    out: Annotated[Path, typer.Option(metavar="FILE.json", help="For the weights.")],
    games: Annotated[int, typer.Option(min=10, max=1_000_000)] = 4_000,
    seed: terminal.Seed = 0,
) -> None:
    """Train the neural player's network."""
    with terminal.reporting() as progress:
        from clue_game import training
        from treasurehunt.documents import json_bytes

        check_outputs([out], [])
        write_files({out: json_bytes(training.train(games, seed, progress))})
    typer.echo(f"Wrote {out}")
