"""What the studies' reports share: tables in Markdown, and the file that holds them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from treasurehunt.drawing.plans import picture_bytes
from treasurehunt.experiments.runner import Row
from treasurehunt.files import write_files


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> list[str]:
    lines = [f"| {' | '.join(map(str, cells))} |" for cells in (header, *rows)]
    return ["", lines[0], "|---" * len(header) + "|", *lines[1:]]


def failures(rows: Sequence[Row]) -> list[str]:
    errors = [row["error"] for row in rows if row["status"] != "ok"]
    return [f"{len(errors)} trials failed, the first with {errors[0]}"] if errors else []


def write(
    out: Path, title: str, findings: Sequence[str], body: Sequence[str],
    figures: Mapping[str, Figure],
) -> None:  # fmt: skip
    """`report.md`, and each figure under its name."""
    lines = [f"# {title}", "", *(f"- {finding}" for finding in findings), "", *body, ""]
    pictures = {out / name: picture_bytes(figure) for name, figure in figures.items()}
    write_files(pictures | {out / "report.md": "\n".join(lines).encode()})
