"""Reading users' files within a size limit, and writing results whole or not at all."""

import contextlib
import csv
import io
import os
import re
import tempfile
import zipfile
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from importlib import resources
from pathlib import Path

from treasurehunt.errors import InputError

MAX_BYTES = 200_000_000


def asset(name: str) -> Path:
    """A file that ships with the library."""
    return Path(str(resources.files("treasurehunt.assets"))) / name


@contextlib.contextmanager
def blaming(place: object) -> Iterator[None]:
    """Put a place in front of the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def check_file(path: Path) -> None:
    """Refuse what is not a file of a sensible size."""
    if not path.is_file():
        raise InputError("this is a folder, not a file" if path.is_dir() else "no such file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"the file is over the limit of {MAX_BYTES // 10**6} MB")
    if path.stat().st_size == 0:
        raise InputError("the file is empty")


def check_archive(path: Path) -> None:
    """Refuse a zip file that is damaged, or too large once unpacked."""
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except zipfile.BadZipFile:
        raise InputError(f"the file is damaged, or is not really a {path.suffix} file") from None
    if size > 5 * MAX_BYTES:
        raise InputError(f"unpacked, the file is over the limit of {5 * MAX_BYTES // 10**6} MB")


def read_text(path: Path) -> str:
    check_file(path)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """A table for spreadsheets, in which text that looks like a formula stays text."""

    def inert(cell: object) -> object:
        risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if risky else cell

    text = io.StringIO()
    csv.writer(text).writerows(map(inert, row) for row in rows)
    # Excel needs the mark to read accents, and other readers are spared it where there are none.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def check_outputs(outputs: Iterable[Path], inputs: Sequence[Path]) -> None:
    """Refuse, before any work is done, results that would replace an input or have no place."""
    for output in outputs:
        if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
            raise InputError(f"{output}: writing here would replace an input; choose another place")
        folder = next(parent for parent in output.absolute().parents if parent.exists())
        if output.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(f"{output}: cannot write a file here")


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write all the files beside their places first, so that a failure spoils no earlier ones."""
    with contextlib.ExitStack() as stack:
        drafts = {}
        for path, data in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix=".", dir=path.parent))
            drafts[path] = Path(folder) / path.name
            with drafts[path].open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        # Once they begin to take their places, even Ctrl-C lets them all.
        with contextlib.ExitStack() as moves:
            for path, draft in drafts.items():
                moves.callback(draft.replace, path)


def retire(folder: Path, pattern: str, current: Container[str]) -> list[str]:
    """Rename an earlier plan's files, lest they be taken for this one's. Returns what to tell."""
    old = [
        p
        for p in sorted(folder.iterdir())
        if re.fullmatch(pattern, p.name) and p.name not in current
    ]
    for path in old:
        path.replace(path.with_name(f"{path.name}.outdated"))
    return ["An earlier plan's mission files were renamed .outdated."] if old else []
