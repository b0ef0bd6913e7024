"""What the columns of a target file say about each target, in the sensor network's terms."""

import bisect
import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from treasurehunt import InputError, SensorModel, load_model
from treasurehunt.documents import plain
from treasurehunt.files import asset, blaming
from treasurehunt.maps import numbers
from treasurehunt.maps.features import Feature

UNKNOWN = {"", "na", "nan", "null", "unknown", "nodata", "notmeasured"}
SIZES_CM = (13, 24, 40)  # the upper ends of the classes of Table 6.1
MOISTURES = (10, 40)  # per cent
CENTIMETRES = {"mm": 0.1, "cm": 1.0, "m": 100.0}
MAX_SIZE_CM = 1000

# For each node, the names that its column goes by.
COLUMNS = {
    "ir_size": ("size", "irsize", "diameter"),
    "ir_shape": ("shape", "irshape"),
    "ir_mode": ("irmode",),
    "soil_moisture": ("soilmoisture", "moisture", "soilmoist"),
    "soil_composition": ("soilcomposition", "soil", "soiltype", "soilcompo"),
    "soil_uniformity": ("soiluniformity", "uniformity", "soilunifo"),
    "vegetation": ("vegetation",),
    "weather": ("weather",),
    "illumination": ("illumination", "illuminati"),
}
SYNONYMS = {
    "vegetation": {"none": "novegetation", "no": "novegetation", "bare": "novegetation"},
    "soil_uniformity": {"true": "yes", "y": "yes", "uniform": "yes", "false": "no", "n": "no"},
    "soil_composition": {"sand": "sandy"},
    "weather": {"rain": "raining"},
}


@functools.cache
def default_model() -> SensorModel:
    """The bundled GPR and IR network. Its tables are synthetic."""
    return load_model(asset("networks/gpr-ir.json"))


@dataclass
class Observations:
    """One target's evidence, and its size where that is known."""

    evidence: dict[str, str] = field(default_factory=dict)
    size_cm: float | None = None


def columns_of(features: Sequence[Feature]) -> dict[str, tuple[str, str]]:
    """For each column that is evidence, its node and the unit in its name."""
    found: dict[str, tuple[str, str]] = {}
    for column in dict.fromkeys(name for feature in features for name in feature.values):
        for node, names in COLUMNS.items():
            pattern = rf"({'|'.join(names)})(?:in)?(mm|cm|m|pct|percent)?"
            if match := re.fullmatch(pattern, plain(column)):
                for other in (other for other, (used, _) in found.items() if used == node):
                    raise InputError(f'the columns "{other}" and "{column}" both give {node}')
                found[column] = node, match[2] or ""
    return found


def observe(features: Sequence[Feature]) -> list[Observations]:
    """Raises `InputError` for a value that is neither blank nor understood."""
    observed = [Observations() for _ in features]
    for column, (node, unit) in columns_of(features).items():
        states = [str(state) for state in default_model().network.nodes[node].states]
        by_name = {plain(state): state for state in states}
        texts = [feature.values.get(column, "") for feature in features]
        amounts = [_split_unit(text) for text in texts]
        mark = numbers.decimal_mark([digits for digits, _ in amounts])
        largest = max((v for d, _ in amounts for v in numbers.readings(d).values()), default=0)
        for feature, target, text, (digits, own_unit) in zip(
            features, observed, texts, amounts, strict=True
        ):
            word = SYNONYMS.get(node, {}).get(plain(text), plain(text))
            with blaming(f'{feature.place}, column "{column}"'):
                if word in by_name:
                    target.evidence[node] = by_name[word]
                elif word in UNKNOWN:
                    continue
                elif node == "ir_size" and numbers.readings(digits):
                    target.size_cm = _size(numbers.number(digits, mark), own_unit or unit)
                    target.evidence[node] = states[bisect.bisect_left(SIZES_CM, target.size_cm)]
                elif node == "soil_moisture" and numbers.readings(digits):
                    share = _moisture(numbers.number(digits, mark), own_unit or unit, largest)
                    target.evidence[node] = states[bisect.bisect_left(MOISTURES, share)]
                else:
                    raise InputError(f'"{text}" is not one of {", ".join(states)}, or blank')
    return observed


def _split_unit(text: str) -> tuple[str, str]:
    match = re.fullmatch(r"(.*?)\s*(mm|cm|m|%)?", text, re.IGNORECASE | re.DOTALL)
    assert match is not None
    return match[1], (match[2] or "").lower()


def _size(value: float, unit: str) -> float:
    if unit not in CENTIMETRES:
        raise InputError(f"{value:g} has no unit; name the column size_cm, size_mm or size_m")
    size = round(value * CENTIMETRES[unit], 6)
    if not 0 < size <= MAX_SIZE_CM:
        raise InputError(f"a size must be above 0 and at most {MAX_SIZE_CM} cm, not {size:g} cm")
    return size


def _moisture(value: float, unit: str, largest: float) -> float:
    if not 0 <= value <= 100:
        raise InputError(f"moisture must be from 0 to 100 per cent, not {value:g}")
    if not unit and value > 0 and largest <= 1:
        raise InputError(f"{value:g} could be a fraction or per cent; write it with a % sign")
    return value
