"""Rows and points from CSV and xlsx files, as people save them."""

import csv
import io
import itertools
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyproj
import shapely

from treasurehunt.documents import plain
from treasurehunt.errors import InputError
from treasurehunt.files import blaming, check_archive, check_file, read_text
from treasurehunt.maps import numbers
from treasurehunt.maps.features import Feature, Record, check_count, coordinate_system, to_degrees

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")
HEADER_WITHIN = 50  # rows
_UNIT = r"(dd|deg|degrees|decimal|decimaldegrees|wgs84|m|metres|meters)*"
_DEGREES = (
    re.compile(rf"(gps)?(lon|lng|long|longitude)[ew]?{_UNIT}"),
    re.compile(rf"(gps)?(lat|latitude)[ns]?{_UNIT}"),
)
_GRID = (
    re.compile(rf"(utm|point)?(x|e|east|easting)(coord|coordinate)?{_UNIT}"),
    re.compile(rf"(utm|point)?(y|n|north|northing)(coord|coordinate)?{_UNIT}"),
)

Row = tuple[int, list[str]]  # its number in the file, and its cells


class Header(NamedTuple):
    """How to know a table's header row, and what to say of a file that has none."""

    fits: Callable[[list[str]], object]
    missing: str


def read_table(path: Path, sheet: str | None, sought: Header) -> tuple[list[str], list[Record]]:
    """The columns' names, and a record for each row below them."""
    is_workbook = path.suffix.lower().startswith(".xl")
    rows = _sheet_rows(path, sheet, sought) if is_workbook else _text_rows(path, sought)
    header = next((cells for _, cells in rows if _is_header(cells, sought)), None)
    if header is None:
        raise InputError(sought.missing)
    names = [plain(name) for name in header]
    for column, name in enumerate(names):
        if name and name in names[:column]:
            raise InputError(f'the column "{header[column]}" is there twice')

    records: list[Record] = []
    width = max(column for column, name in enumerate(header) if name) + 1
    for row, cells in rows:
        if not any(cells) or cells == header or _is_comment(cells):
            continue
        if any(cells[len(header) if is_workbook else width :]) and len(cells) > len(header):
            raise InputError(
                f"row {row} has more cells than the header; "
                "is a decimal comma taken for a separator?"
            )
        check_count(len(records) + 1)
        named = itertools.zip_longest(header, cells, fillvalue="")
        records.append(Record(f"row {row}", {name: cell for name, cell in named if name}))
    return [name for name in header if name], records


def read_points(path: Path, sheet: str | None, system: pyproj.CRS | None) -> list[Feature]:
    """A point for each row below the header. `system` is for columns of x and y."""
    missing = "no header row names the position: use columns lat and lon, or x and y"
    header, records = read_table(path, sheet, Header(_position_columns, missing))
    found = _position_columns(header)
    assert found is not None
    in_degrees, x, y = found
    for axis in _DEGREES:
        for name in [name for name in header if axis.fullmatch(plain(name))][1:]:
            raise InputError(f'the column "{name}" is there twice')

    if not in_degrees and system is None:
        raise InputError(
            f'the columns "{x}" and "{y}" need a coordinate system, such as '
            "--crs EPSG:32635; or name them lon and lat if they are degrees"
        )
    system = coordinate_system("EPSG:4326") if in_degrees or system is None else system
    mark = numbers.decimal_mark([row.values[column] for row in records for column in (x, y)])
    points, geographic = np.zeros((len(records), 2)), system.is_geographic
    for index, (place, values) in enumerate(records):
        for part, (column, sides) in enumerate([(x, "EW"), (y, "NS")]):
            with blaming(f'{place}, column "{column}"'):
                if not (text := values[column]):
                    raise InputError("the position is missing")
                points[index, part] = (
                    numbers.degrees(text, sides) if geographic else numbers.number(text, mark)
                )
    shapes = to_degrees(shapely.points(points), system, [place for place, _ in records])
    return [
        Feature(place, shape, {name: text for name, text in values.items() if name not in (x, y)})
        for (place, values), shape in zip(records, shapes, strict=True)
    ]


def _position_columns(cells: list[str]) -> tuple[bool, str, str] | None:
    """Whether a header has degrees, and its columns for east and for north."""
    for patterns in (_DEGREES, _GRID):
        x, y = ([cell for cell in cells if p.fullmatch(plain(cell))] for p in patterns)
        if x and y:
            return patterns is _DEGREES, x[0], y[0]
    return None


def _is_comment(cells: list[str]) -> bool:
    return bool(cells) and cells[0].startswith("#") and not any(cells[1:])


def _is_header(cells: list[str], sought: Header) -> bool:
    return not _is_comment(cells) and bool(sought.fits(cells))


def _has_header(rows: Iterable[Row], sought: Header) -> bool:
    return any(_is_header(cells, sought) for _, cells in itertools.islice(rows, HEADER_WITHIN))


def _text_rows(path: Path, sought: Header) -> Iterator[Row]:
    text = read_text(path)

    def rows(separator: str) -> Iterator[Row]:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                if sum(cell.count(separator) for cell in cells if "\n" in cell) >= len(cells) > 0:
                    raise csv.Error("a quotation mark is not closed, and swallows the next rows")
                yield line, [cell.strip() for cell in cells]
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"row {line}: {error}") from None

    # The separator is the one with which a header appears.
    for separator in ",;\t|":
        lines = csv.reader(text[:100_000].splitlines(), delimiter=separator)
        if _has_header(enumerate(lines), sought):
            return rows(separator)
    raise InputError(sought.missing)


def _sheet_rows(path: Path, wanted: str | None, sought: Header) -> Iterator[Row]:
    import openpyxl  # Slow to import.

    check_file(path)
    check_archive(path)
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles, which do not matter here.
            book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), True, data_only=True)
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise InputError(f"this is not a valid xlsx workbook: {error}") from None

    def rows(name: str) -> Iterator[Row]:
        book[name].reset_dimensions()  # Some programs state too few rows.
        for row, cells in enumerate(book[name].iter_rows(), 1):
            yield row, [_cell_text(cell.value, cell.number_format) for cell in cells]

    names = [sheet.title for sheet in book.worksheets]
    if wanted is not None and wanted not in names:
        raise InputError(f'there is no sheet "{wanted}", only {", ".join(names)}')
    tables = [name for name in names if wanted in (None, name) and _has_header(rows(name), sought)]
    if not tables:
        raise InputError(sought.missing)
    if len(tables) > 1:
        raise InputError(
            f"the sheets {', '.join(tables)} all have such a table; "
            f'choose one, as in "{path.name}#{tables[0]}"'
        )
    return rows(tables[0])


def _cell_text(value: object, style: str | None) -> str:
    if isinstance(value, int | float) and "%" in (style or ""):
        return f"{100 * value:.10g}%"
    return numbers.as_text(value)
