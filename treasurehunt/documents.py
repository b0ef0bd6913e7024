"""JSON and TOML files, checked against a description of their keys."""

import difflib
import json
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import pydantic
import shapely

from treasurehunt.errors import InputError
from treasurehunt.files import read_text

FOR_PEOPLE = ("name", "note", "notes", "comment", "comments", "remarks", "description")


def plain(name: object) -> str:
    """A key, a column or a category without the case, spaces and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


class Section(pydantic.BaseModel):
    """Keys are matched whatever their case. One that looks misspelt is refused, never ignored."""

    model_config = pydantic.ConfigDict(
        allow_inf_nan=False, arbitrary_types_allowed=True, coerce_numbers_to_str=True
    )
    allow_other_keys: ClassVar[bool] = False

    @pydantic.model_validator(mode="before")
    @classmethod
    def _match_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("this must be a set of keys and values")
        fields, matched = cls.model_fields, {}
        for key, value in given.items():
            name = key if key in fields else next((f for f in fields if plain(f) == plain(key)), "")
            if name in matched:
                raise ValueError(f'"{name}" is given twice')
            if name:
                if value is not None:
                    matched[name] = value
            elif like := difflib.get_close_matches(key.lower(), fields, 1, 0.75):
                raise ValueError(f'unknown key "{key}"; did you mean "{like[0]}"?')
            elif not cls.allow_other_keys and plain(key) not in FOR_PEOPLE:
                raise ValueError(f'unknown key "{key}"; the keys are {", ".join(fields)}')
        return matched


def _shape(text: object) -> shapely.Geometry:
    try:
        return shapely.from_wkt(text) if isinstance(text, str) else shapely.Polygon(text)
    except (shapely.errors.ShapelyError, NotImplementedError, TypeError, ValueError) as error:
        raise ValueError(f"this is neither WKT nor a list of corners ({error})") from None


Shape = Annotated[Any, pydantic.BeforeValidator(_shape)]
Amount = Annotated[float, pydantic.Field(ge=0)]
Word = Annotated[str, pydantic.AfterValidator(lambda word: word.strip().lower())]
Kind = TypeVar("Kind", bound=Section)


def read_document(path: Path, kind: type[Kind]) -> Kind:
    """Read a TOML file or, with any other suffix, a JSON file."""
    text, is_toml = read_text(path), path.suffix.lower() == ".toml"
    try:
        data = tomllib.loads(text) if is_toml else json.loads(text, object_pairs_hook=_no_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid {'TOML' if is_toml else 'JSON'}: {error}") from None
    try:
        return kind.model_validate(data)
    except pydantic.ValidationError as errors:
        raise InputError(_described(errors.errors()[0])) from None


def _described(error: Mapping[str, Any]) -> str:
    place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in error["loc"])
    cause = "this key is missing" if error["type"] == "missing" else error["msg"]
    cause = cause.removeprefix("Value error, ")
    if error["type"] not in ("missing", "value_error"):
        cause = f"{cause[0].lower()}{cause[1:]}, not {error['input']!r:.40}"
    return f"{place[1:]}: {cause}" if place else str(cause)


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for key, value in pairs:
        if keys.setdefault(key, value) is not value and keys[key] != value:
            raise ValueError(f'"{key}" is given twice')
    return keys


def json_bytes(document: dict[str, Any]) -> bytes:
    """JSON with a line for each entry of the top-level lists."""
    lines = []
    for key, value in document.items():
        text = json.dumps(value, allow_nan=False)
        if isinstance(value, list) and value and isinstance(value[0], dict | str):
            text = "[\n  " + ",\n  ".join(map(json.dumps, value)) + "\n ]"
        lines.append(f" {json.dumps(key)}: {text}")
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()
