"""The GPR readings that a team brings back, and what they make of each target."""

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from demining.evidence import UNKNOWN, category, id_column, match_columns, observe
from demining.nodes import MINE
from demining.site import Site
from treasurehunt import InputError, SensorModel
from treasurehunt.arrays import Floats
from treasurehunt.documents import plain
from treasurehunt.files import blaming
from treasurehunt.maps.features import Record
from treasurehunt.maps.sources import Source
from treasurehunt.maps.tables import Header
from treasurehunt.terminal import first_few


class Log(NamedTuple):
    """One table of readings as it was typed, so that any later model can read it again."""

    file: str
    rows: list[Record]


class Look(NamedTuple):
    target: int
    mode: Hashable
    read: tuple[tuple[str, Hashable], ...]


class Knowledge(NamedTuple):
    """For each anomaly: the evidence to plan on, its chance of being a mine, and its looks."""

    cases: list[dict[Any, Hashable]]
    chances: Floats
    looks: list[int]


def add_logs(
    logs: Sequence[Log], files: Sequence[str | Path], site: Site
) -> tuple[list[Log], list[Look], list[str]]:
    """The earlier logs and those in some files; all their looks; and what to tell of the files."""
    logs, notes = list(logs), []
    looks = [look for log in logs for look in _looks_in(log, site)[0]]
    header = Header(
        lambda cells: id_column(cells) and sum(map(bool, cells)) > 1,
        "no header row has a column id, beside those for the readings",
    )
    for name in files:
        log, before = Log(str(name), Source.named(name).table(header)[1]), len(set(looks))
        found, unused, blank = _looks_in(log, site)
        looks += found
        logs += [] if log.rows in [other.rows for other in logs] else [log]
        if repeats := len(found) - (len(set(looks)) - before):
            notes.append(f"{name}: {repeats:,} of its readings repeat others, and count once.")
        if blank:
            notes.append(f"{name}: no reading, so nothing learned, in {first_few(blank)}.")
        if unused:
            notes.append(f"{name}: columns not used: {', '.join(unused)}.")
    counts = Counter(look[:2] for look in set(looks))
    if pooled := sorted(
        {site.anomalies[target].name for (target, _), n in counts.items() if n > 1}
    ):
        notes.append(
            f"Readings in one mode differ, and are pooled, for {first_few(pooled)}. To withdraw a "
            "mistake, update the folder from before it with the corrected table."
        )
    return logs, looks, notes


def _looks_in(log: Log, site: Site) -> tuple[list[Look], list[str], list[str]]:
    """A look for each row that has a reading; the columns that were not used; the other rows."""
    model, names = site.model, list(log.rows[0].values) if log.rows else []
    with blaming(log.file):
        columns = match_columns(names, _reading_names(model, names))
        if log.rows and not {node for node, _ in columns.values()} & set(model.readings):
            raise InputError(f"no column is a reading: {', '.join(map(str, model.readings))}")
        looks, blank, key, find = [], [], id_column(names) or "", _Targets(site)
        for row, seen in zip(log.rows, observe(log.rows, columns, model), strict=True):
            mode = seen.pop(str(model.mode), None)
            if seen:
                with blaming(row.place):
                    if mode is None and model.mode is not None:
                        modes = ", ".join(map(str, model.modes))
                        raise InputError(f"the column {model.mode} must give one of {modes}")
                    looks.append(Look(find(row.values[key]), mode, tuple(sorted(seen.items()))))
            else:
                blank.append(f"{row.place} ({row.values[key]})")
        if not looks:
            raise InputError("there is no reading in this file")
    return looks, [name for name in names if name not in columns and name != key], blank


def knowledge(site: Site, looks: Sequence[Look]) -> Knowledge:
    """Looks that are alike count once. A target with none keeps its prior.

    Looks in one mode see the same ground in the same way, so they are pooled to weigh as one.
    """
    by_mode: dict[int, dict[Hashable, list[Look]]] = defaultdict(lambda: defaultdict(list))
    for look in dict.fromkeys(looks):
        by_mode[look.target][look.mode].append(look)
    cases: list[dict[Any, Hashable]] = [dict(evidence) for evidence in site.evidence]
    variants, weights = [], []
    owners: list[int] = []
    for target, case in enumerate(cases):
        groups = list(by_mode[target].values())
        for group in groups:
            case |= _evidence(max(group, key=lambda look: (len(look.read), str(look.read))))
        # Each repeat in turn takes its mode's place, and the log odds are averaged.
        variants.append(case)
        weights.append(1.0 - sum(len(group) > 1 for group in groups))
        for group in (group for group in groups if len(group) > 1):
            others = {k: v for k, v in case.items() if k[1:] != (group[0].mode,)}
            variants += [others | _evidence(look) for look in group]
            weights += [1 / len(group)] * len(group)
        owners += [target] * (len(variants) - len(owners))
    mine = site.model.posterior(variants)[:, site.model.classes.index(MINE)].clip(1e-12, 1 - 1e-12)
    odds = np.exp(np.bincount(owners, np.log(mine / (1 - mine)) * weights))
    counts = [sum(map(len, by_mode[target].values())) for target in range(len(cases))]
    return Knowledge(cases, odds / (1 + odds), counts)


def _evidence(look: Look) -> dict[Any, Hashable]:
    return {(node, look.mode): state for node, state in look.read}


def _reading_names(model: SensorModel, columns: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The "gpr_" may be left off; but where others have it, a plain size is another sensor's."""
    nodes = [str(node) for node in model.readings]
    prefixed = any(plain(c).startswith(plain(node)) for c in columns for node in nodes)
    names = {n: () if prefixed else (plain(n.removeprefix("gpr_")),) for n in nodes}
    return names | ({} if model.mode is None else {str(model.mode): ("mode", "gprmode")})


class _Targets:
    """Finds an anomaly by its id, as typed or as a spreadsheet has changed it."""

    def __init__(self, site: Site) -> None:
        self._exact = {anomaly.name: number for number, anomaly in enumerate(site.anomalies)}
        self._alike = defaultdict(list)
        for name in self._exact:
            self._alike[self._loosely(name)].append(name)

    def __call__(self, name: str) -> int:
        alike = [name] if name in self._exact else self._alike[self._loosely(name)]
        if len(alike) > 1:
            raise InputError(f'the id "{name}" could be {" or ".join(alike[:4])}')
        if category(name) in UNKNOWN and not alike:
            raise InputError("the id is missing")
        if not alike:
            close = difflib.get_close_matches(name.upper(), self._exact, 1, 0.75)
            hint = f'; did you mean "{close[0]}"?' if close else ""
            raise InputError(f'the survey has no target "{name}"{hint}')
        return self._exact[alike[0]]

    @staticmethod
    def _loosely(name: str) -> str:
        name = " ".join(name.removeprefix("'").casefold().split())
        return re.sub(r"^0*(\d+)(\.0)?$", r"\1", name)
