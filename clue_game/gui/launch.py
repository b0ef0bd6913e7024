"""Opening the game or the companion in a window."""

from pathlib import Path

from clue_game.editions import Edition
from clue_game.gui.assist import Assist, blank_table
from clue_game.gui.start import Start, warm_up
from clue_game.gui.window import Window
from clue_game.records import load_record
from clue_game.storage import data_folder, set_aside
from treasurehunt.errors import InputError


def open_game(
    edition: Edition,
    saved: Path | None = None,
    seed: int | None = None,
    size: tuple[int, int] | None = None,
) -> Window:
    """The start screen or, given a saved game, that game. Its file is left as it is."""
    window = Window(size)
    start = Start(window, edition, data_folder() / "game.json", seed)
    window.show(start)
    window.step()  # First, since importing would hold the picture up.
    window.later(warm_up, lambda _: None)
    if saved:
        start.resume(saved)
    return window


def open_assist(
    edition: Edition, record: Path | None = None, size: tuple[int, int] | None = None
) -> Window:
    path, notes, notice = record or data_folder() / "table.json", blank_table(edition.deck), ""
    try:
        notes = load_record(path) if path.exists() else notes
    except InputError as error:
        if record:
            raise
        kept = set_aside(path, "damaged").name
        notice = f"The last record cannot be opened: {error}. It is kept as {kept}."
    window = Window(size)
    Assist(window, notes, path).open()
    window.tell(notice)
    return window
