"""Redraw the pictures in the docs: python scripts/make_pictures.py"""

import contextlib
import re
import shlex
import shutil
import tempfile
from pathlib import Path

import clue_game.cli
import demining.cli
import treasurehunt.cli

DOCS = Path(__file__).resolve().parent.parent / "docs"
COMMANDS = {
    "clue-game": clue_game.cli.app,
    "demining": demining.cli.app,
    "treasurehunt": treasurehunt.cli.app,
}


def run_examples(page: Path, folder: Path) -> dict[str, object]:
    """Run a page's `python` and `sh` blocks in a folder, and give the names that they define."""
    names: dict[str, object] = {}
    text = page.read_text(encoding="utf-8").replace("\\\n", "")
    with contextlib.chdir(folder):
        for language, block in re.findall(r"(?s)```(python|sh)\n(.*?)```", text):
            if language == "python":
                exec(block, names)
                continue
            for command, *words in (
                shlex.split(line, comments=True) for line in block.splitlines()
            ):
                status = COMMANDS[command](words, standalone_mode=False)
                assert not status, f"{page.name}: {command} {' '.join(words)} fails"
    return names


if __name__ == "__main__":
    run_examples(DOCS / "tutorial.md", DOCS / "images")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        run_examples(DOCS / "demining.md", Path())
        COMMANDS["demining"](["plan", "--out", "demo"], standalone_mode=False)
        COMMANDS["demining"](
            ["simulate", "--seed=5", "--gif", "simulate.gif"], standalone_mode=False
        )
        COMMANDS["treasurehunt"](["search", "fly"], standalone_mode=False)
        COMMANDS["treasurehunt"](["search", "track"], standalone_mode=False)
        for name in ("demo/plan.png", "sortie-2/ranked.png", "simulate.gif", "track.gif"):
            shutil.copy(name, DOCS / "images")
        shutil.copy("sortie/map.png", DOCS / "images/sortie.png")
