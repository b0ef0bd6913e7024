"""Where games and table records are kept between sittings."""

import itertools
import os
import time
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    return Path(os.environ.get("CLUE_GAME_DATA") or platformdirs.user_data_path("clue-game", False))


def set_aside(path: Path, why: str) -> Path:
    """Free a file's name by giving it another, so that nothing is ever overwritten."""
    stamp = time.strftime("%Y-%m-%d-%H%M")
    names = (path.with_stem(f"{path.stem}-{why}-{stamp}-{n}") for n in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))
