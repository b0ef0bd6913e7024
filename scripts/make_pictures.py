"""Redraw the pictures in the docs: python scripts/make_pictures.py"""

import contextlib
import re
import shutil
import tempfile
from pathlib import Path

from demining.cli import app

DOCS = Path(__file__).resolve().parent.parent / "docs"


def run_examples(page: Path, folder: Path) -> dict[str, object]:
    """Run a page's Python blocks in a folder, and give the names that they define."""
    names: dict[str, object] = {}
    with contextlib.chdir(folder):
        for block in re.findall(r"(?s)```python\n(.*?)```", page.read_text(encoding="utf-8")):
            exec(block, names)
    return names


if __name__ == "__main__":
    run_examples(DOCS / "tutorial.md", DOCS / "images")
    with tempfile.TemporaryDirectory() as out:
        app(["plan", "--out", out], standalone_mode=False)
        shutil.copy(Path(out) / "plan.png", DOCS / "images")
