"""Numbers and coordinates as people type them."""

import math
import re
from unicodedata import normalize

from treasurehunt.errors import InputError

_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_PART = r"(\d+(?:[.,]\d+)?)"
_ANGLE = re.compile(
    rf"([NSEW])?\s*([-+])?\s*{_PART}\s*[°º]?"
    rf"(?:(?<=[°º\s])\s*{_PART}\s*['\u2032\u2019]?"
    rf"(?:(?<=['\u2032\u2019\s])\s*{_PART}\s*(?:[\"\u2033\u201d]|'')?)?)?\s*([NSEW])?"
)


def _tidy(text: str) -> str:
    return text.strip().replace("\u2212", "-")


def readings(text: str) -> dict[str, float]:
    """What the text means with a decimal point, and with a decimal comma, where it can be read."""
    text = re.sub(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))", "", _tidy(normalize("NFKC", text)))
    values = {}
    for mark, other in (".,", ",."):
        digits = text.replace(other, "") if _GROUPED[mark].fullmatch(text) else text
        if other not in digits and _PLAIN.fullmatch(digits := digits.replace(mark, ".")):
            values[mark] = float(digits)
    return {mark: value for mark, value in values.items() if math.isfinite(value)}


def decimal_mark(column: list[str]) -> str | None:
    """The decimal mark that some numbers of a column must have, if they agree."""
    marks = {mark for text in column if len(found := readings(text)) == 1 for mark in found}
    return marks.pop() if len(marks) == 1 else None


def number(text: str, mark: str | None = None) -> float:
    """`mark` settles whether 1,234 and 1.234 are about one or about a thousand."""
    values = readings(text)
    if not values:
        raise InputError(f'"{text}" is not a number')
    if len(set(values.values())) == 1:
        return next(iter(values.values()))
    if mark is None:
        raise InputError(
            f'"{text}" could be {" or ".join(f"{value:g}" for value in values.values())}; '
            "write it without a thousands separator, or with another decimal"
        )
    return values[mark]


def degrees(text: str, hemispheres: str) -> float:
    """A latitude, for `hemispheres` "NS", or a longitude, for "EW": decimal, or with minutes."""
    name, limit = ("latitude", 90) if hemispheres == "NS" else ("longitude", 360)
    tidy = _tidy(text).upper()
    if _PLAIN.fullmatch(tidy.replace(",", ".")):
        value = float(tidy.replace(",", "."))
    elif match := _ANGLE.fullmatch(tidy):
        before, sign, *digits, after = match.groups()
        parts = [float(part.replace(",", ".")) for part in digits if part]
        side = (before or "") + (after or "")
        if side not in ("", *hemispheres) or (side and sign) or max(parts[1:], default=0) >= 60:
            raise InputError(f'"{text}" is not a {name}')
        value = sum(part / 60**place for place, part in enumerate(parts))
        value *= -1 if sign == "-" or side == hemispheres[1] else 1
    else:
        raise InputError(f'"{text}" is not a {name}')
    if abs(value) > limit:
        raise InputError(f"{text} is not a {name}, which is at most {limit} degrees")
    return value


def position(text: str) -> tuple[float, float]:
    """The longitude and latitude of "LAT,LON", as map apps show it."""
    text = text.strip().strip("()")
    for separator in (";", r",\s+", ",", r"(?<=[NSns])\s+", r"\s+"):
        halves = re.split(separator, text)
        if len(halves) == 2:
            return degrees(halves[1], "EW"), degrees(halves[0], "NS")
    raise InputError(f'"{text}" is not a position; write LAT,LON, such as 48.1372,11.5756')


def as_text(value: object) -> str:
    """A stored value as text. A number is written so that it can be read in one way only."""
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        text = repr(float(value)).removesuffix(".0")
        return text + "0" if len(readings(text)) > 1 and "." in text else text
    return str(value).strip()
