"""What the columns of a table say, in a sensor network's terms."""

import bisect
import functools
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path

from demining.nodes import BINS, MINE, SIZES_CM
from treasurehunt import InputError, SensorModel, load_model
from treasurehunt.documents import plain
from treasurehunt.files import asset, blaming
from treasurehunt.maps import numbers
from treasurehunt.maps.features import Record

SYNTHETIC = "synthetic"  # the name by which to ask for the bundled tables
UNKNOWN = {"", "na", "nan", "null", "unknown", "nodata", "notmeasured"}
CENTIMETRES = {"mm": 0.1, "cm": 1.0, "m": 100.0}
MIN_SIZE_CM, MAX_SIZE_CM = 1, SIZES_CM[-1]
# Where a size is not given in numbers: the upper end of its class or, unknown, a large mine's.
CLASS_SIZES_CM = {"small": 13, "medium": 24, "large": 40, "extra-large": 80, None: 40}
ID_COLUMNS = ("id", "targetid", "anomalyid", "name", "target", "anomaly", "label", "no", "number")

# Other names that a node's column goes by. A shapefile cuts them to ten letters.
ALIASES = {
    "ir_size": ("size", "diameter"),
    "ir_shape": ("shape",),
    "soil_moisture": ("moisture", "soilmoist"),
    "soil_composition": ("soil", "soiltype", "soilcompo"),
    "soil_uniformity": ("uniformity", "soilunifo"),
    "illumination": ("illuminati",),
}
SYNONYMS = {
    "vegetation": {"none": "novegetation", "no": "novegetation", "bare": "novegetation"},
    "soil_uniformity": {"true": "yes", "y": "yes", "uniform": "yes", "false": "no", "n": "no"},
    "soil_composition": {"sand": "sandy"},
    "weather": {"rain": "raining"},
}

Columns = dict[str, tuple[str, str]]
"""For each column that is evidence, its node and the unit in its name."""


@functools.cache
def default_model() -> SensorModel:
    """The bundled GPR and IR network. Its tables are synthetic."""
    return load_model(asset("networks/gpr-ir.json"))


def named_model(name: str | Path) -> SensorModel:
    """The model in a file, or the bundled one if it is asked for as `SYNTHETIC`."""
    if str(name).lower() == SYNTHETIC:
        return default_model()
    model = load_model(name)
    if MINE not in model.classes or len(model.classes) != 2:
        raise InputError(f'{name}: the hypothesis must have two classes, one of them "{MINE}"')
    return model


def id_column(columns: Iterable[str]) -> str | None:
    named = {plain(name): name for name in columns}
    return next((named[name] for name in ID_COLUMNS if name in named), None)


def match_columns(columns: Iterable[str], nodes: Mapping[str, Sequence[str]]) -> Columns:
    """`nodes` has the other names of each."""
    found: Columns = {}
    for column in dict.fromkeys(columns):
        own = [node for node in nodes if plain(node) == plain(column)]
        for node in own or nodes:
            units = "(?:in)?(mm|cm|m|pct|percent)?" if node in BINS else "()"
            if match := re.fullmatch(
                f"({'|'.join([plain(node), *nodes[node]])}){units}", plain(column)
            ):
                for other in (other for other, (used, _) in found.items() if used == node):
                    raise InputError(f'the columns "{other}" and "{column}" both give {node}')
                found[column] = node, match[2] or ""
    return found


def target_columns(records: Sequence[Record], model: SensorModel) -> Columns:
    """Those for what is known before a look: the conditions, and other sensors' readings."""
    nodes, roles = model.network.nodes, (model.hypothesis, model.mode, *model.readings)
    causes = {parent for node in nodes.values() for parent in node.parents}
    known = [n for n in nodes if n not in roles and not (nodes[n].parents and n in causes)]
    names = {str(node): ALIASES.get(str(node), ()) for node in known}
    return match_columns((column for record in records for column in record.values), names)


def observe(
    records: Sequence[Record], columns: Columns, model: SensorModel
) -> list[dict[str, Hashable]]:
    """Each row's evidence. Raises `InputError` for a value that is neither blank nor understood."""
    observed: list[dict[str, Hashable]] = [{} for _ in records]
    for column, (node, unit) in columns.items():
        for evidence, value in zip(
            observed, _values(records, column, node, unit, model), strict=True
        ):
            if isinstance(value, float):
                value = model.network.nodes[node].states[
                    bisect.bisect_left(model.bins[node][1:-1], value)
                ]
            if value is not None:
                evidence[node] = value
    return observed


def sizes(records: Sequence[Record]) -> list[float]:
    """The centimetres across that the robot must keep off, whichever model is in use."""
    names = (column for record in records for column in record.values)
    values: Sequence[Hashable] = [None] * len(records)
    for column, (node, unit) in match_columns(names, {"ir_size": ALIASES["ir_size"]}).items():
        values = _values(records, column, node, unit, default_model())
    return [v if isinstance(v, float) else CLASS_SIZES_CM[v] for v in values]  # type: ignore[index]


def category(text: object) -> str:
    """What two spellings of a label have in common: 1.0 is 1, and "Dry " is "dry"."""
    values = set(numbers.readings(str(text)).values())
    return repr(values.pop()) if len(values) == 1 else plain(text)


def _values(
    records: Sequence[Record], column: str, node: str, unit: str, model: SensorModel
) -> list[Hashable]:
    """Each row's state; or its number, in the unit of the node's bins; or None."""
    states, edges = model.network.nodes[node].states, model.bins.get(node)
    by_name = {category(state): state for state in states}
    texts = [record.values.get(column, "") for record in records]
    amounts = {text: _split_unit(text) for text in texts}
    mark = numbers.decimal_mark([digits for digits, _ in amounts.values()])
    largest = max((v for d, _ in amounts.values() for v in numbers.readings(d).values()), default=0)

    @functools.cache
    def value(text: str) -> Hashable:
        word, (digits, own_unit) = category(text), amounts[text]
        if word in by_name or (word := SYNONYMS.get(node, {}).get(word, word)) in by_name:
            return by_name[word]
        if word in UNKNOWN:
            return None
        if not (edges and numbers.readings(digits)):
            expected = f"one of {', '.join(map(str, states))}" + ", a number" * bool(edges)
            raise InputError(f'"{text}" is not {expected}, or blank')
        if edges != BINS.get(node):
            return _in_range(numbers.number(text, mark), edges)
        if node == "soil_moisture":
            return _moisture(numbers.number(digits, mark), own_unit or unit, largest)
        return _length(numbers.number(digits, mark), own_unit or unit, node.partition("_")[2])

    values = []
    for record, text in zip(records, texts, strict=True):
        with blaming(f'{record.place}, column "{column}"'):
            values.append(value(text))
    return values


def _split_unit(text: str) -> tuple[str, str]:
    match = re.fullmatch(r"(.*?)\s*(mm|cm|m|%)?", text, re.IGNORECASE | re.DOTALL)
    assert match is not None
    return match[1], (match[2] or "").lower()


def _length(value: float, unit: str, what: str) -> float:
    if unit not in CENTIMETRES:
        raise InputError(f"{value:g} has no unit; end the column's name with _cm, _mm or _m")
    length = round(value * CENTIMETRES[unit], 6)
    least = MIN_SIZE_CM if what == "size" else 0
    if not least <= length <= MAX_SIZE_CM:
        raise InputError(
            f"a {what} must be from {least} to {MAX_SIZE_CM} cm, not {length:g} cm; "
            "is the column's unit right?"
        )
    return length


def _moisture(value: float, unit: str, largest: float) -> float:
    if not 0 <= value <= 100:
        raise InputError(f"moisture must be from 0 to 100 per cent, not {value:g}")
    if not unit and value > 0 and largest <= 1:
        raise InputError(f"{value:g} could be a fraction or per cent; write it with a % sign")
    return value


def _in_range(value: float, edges: Sequence[float]) -> float:
    low, high = edges[0], edges[-1]
    if not 2 * low - high <= value <= 2 * high - low:
        raise InputError(
            f"{value:g} is far outside the {low:g} to {high:g} that the model was learned on; "
            "is it in another unit?"
        )
    return value
