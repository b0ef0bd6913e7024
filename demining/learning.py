"""A sensor model from a user's own labelled table, and how well it does on rows it has not seen."""

import itertools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from demining.evidence import UNKNOWN, category
from demining.nodes import CLUTTER, MINE
from treasurehunt import InputError, SensorModel
from treasurehunt.arrays import Bools, Floats, Ints
from treasurehunt.documents import plain
from treasurehunt.files import blaming
from treasurehunt.information.calibration import calibration_error, reliability
from treasurehunt.information.entropy import entropy
from treasurehunt.maps import numbers
from treasurehunt.maps.features import Record
from treasurehunt.maps.sources import Source
from treasurehunt.maps.tables import Header

FOLDS = 5
TOTALS = ("total", "totals", "grandtotal", "sum", "mean", "average")
FEW_VALUES = 6  # A column with no more different numbers gets a state for each.
MAX_STATES, MAX_COLUMNS, MAX_OUTCOMES = 30, 30, 100_000
HYPOTHESIS, KIND = "is a", "kind of object"  # unlike the names of columns


@dataclass(frozen=True)
class Roles:
    """The table's columns, and the labels of what is no mine.

    Attributes
    ----------
    readings
        What a look gives.
    conditions
        What is known before, and affects the readings: soil, weather, height.
    evidence
        What is known before, and tells of the object: another sensor's readings.
    """

    label: str
    not_mine: Sequence[str]
    readings: Sequence[str]
    conditions: Sequence[str] = ()
    evidence: Sequence[str] = ()
    mode: str | None = None

    @property
    def columns(self) -> list[str]:
        return [*self.readings, *self.conditions, *self.evidence, *filter(None, [self.mode])]


@dataclass(frozen=True)
class Trials:
    """A table by column: numbers, with NaN for a blank; or the numbers of `states`, or -1."""

    roles: Roles
    values: dict[str, Any]
    states: dict[str, list[Hashable]]
    mine: Bools

    @property
    def mine_labels(self) -> list[str]:
        return [str(self.states[KIND][kind]) for kind in np.unique(self.values[KIND][self.mine])]


def read_trials(name: str | Path, roles: Roles) -> Trials:
    wanted = [roles.label, *roles.columns]
    if len({plain(column) for column in wanted}) < len(wanted) or len(wanted) > MAX_COLUMNS:
        raise InputError(f"a column has one role only, and there are at most {MAX_COLUMNS}")
    sought = Header(
        lambda cells: plain(roles.label) in map(plain, cells) and len(cells) > 1,
        f'no header row has the column "{roles.label}"',
    )
    header, rows = Source.named(name).table(sought)
    with blaming(name):
        named, values = {plain(column): column for column in header}, {}
        states: dict[str, list[Hashable]] = {}
        for column in wanted:
            if plain(column) not in named:
                raise InputError(f'there is no column "{column}", only {", ".join(header)}')
            node = KIND if column == roles.label else column
            values[node], found = _column(
                rows, named[plain(column)], column in (roles.label, roles.mode)
            )
            states |= {node: found} if found else {}
        for row in np.flatnonzero(values[KIND] < 0):
            raise InputError(f"{rows[row].place}: the label is missing")
        for place in (
            r.place for r in rows if plain(r.values[named[plain(roles.label)]]) in TOTALS
        ):
            raise InputError(f"{place} sums up the others, and is no trial; remove it")
        labels = [category(label) for label in states[KIND]]
        for label in (label for label in roles.not_mine if category(label) not in labels):
            raise InputError(f'no label is "{label}", only {", ".join(map(str, states[KIND]))}')
        mine = ~np.isin(labels, [*map(category, roles.not_mine)])[values[KIND]]
        if min(mine.sum(), (~mine).sum()) < 2 * FOLDS:
            raise InputError(
                f"there are {mine.sum()} mines and {(~mine).sum()} other objects; "
                f"learning needs at least {2 * FOLDS} of each"
            )
    return Trials(roles, values, states, mine)


def learn(trials: Trials, share: float, rows: Ints | None = None) -> SensorModel:
    """`share` is that of mines among the site's targets. It replaces the table's own."""
    from treasurehunt.information.learning import choose_parents, learn_tables  # Slow to import.
    from treasurehunt.information.network import Network, Node

    roles, rows = trials.roles, np.arange(len(trials.mine)) if rows is None else rows
    count = int(np.clip(len(rows) ** (1 / 3), 2, 10))
    count = max(2, min(count, int(MAX_OUTCOMES ** (1 / len(roles.readings)))))
    bins = {
        name: _edges(values[rows], 3 if name in roles.conditions else count)
        for name, values in trials.values.items()
        if name not in trials.states
    }
    states = trials.states | {
        name: [f"bin {n}, to {high:.6g}" for n, high in enumerate(edges[1:], 1)]
        for name, edges in bins.items()
    }
    cases = {name: codes[rows] for name, codes in _coded(trials, bins).items()}
    mode = [roles.mode] if roles.mode else []
    parents: dict[str, list[str]] = {name: [] for name in (*roles.conditions, *mode)}
    # Readings that repeat each other must not count twice, so each may depend on earlier ones.
    for names, given in ((roles.evidence, [KIND]), (roles.readings, [KIND, *mode])):
        for number, name in enumerate(names):
            others = [*roles.conditions, *(names[:number] if names is roles.readings else ())]
            parents[name] = choose_parents(name, given, others, states, cases)
    nodes = dict(learn_tables({KIND: []} | parents, states, cases).nodes)
    kinds = np.array([
        np.bincount(trials.values[KIND][side], minlength=len(states[KIND]))
        for side in (trials.mine, ~trials.mine)
    ])  # fmt: skip
    nodes[HYPOTHESIS] = Node((MINE, CLUTTER), (), np.array([share, 1 - share]))
    nodes[KIND] = Node(nodes[KIND].states, (HYPOTHESIS,), kinds / kinds.sum(axis=1, keepdims=True))
    return SensorModel(Network(nodes), HYPOTHESIS, roles.readings, roles.mode, bins)


def cross_validate(trials: Trials, share: float, miss_cost: float, seed: int) -> dict[str, float]:
    """Bins, arcs and tables are all learned anew for each fold. Rows weigh as on the site."""
    mine, rng = trials.mine, np.random.default_rng(seed)
    folds, chances = np.empty(len(mine), int), np.zeros(len(mine))
    folds[np.lexsort((rng.random(len(mine)), trials.values[KIND]))] = np.arange(len(mine)) % FOLDS
    for fold in range(FOLDS):
        model = learn(trials, share, np.flatnonzero(folds != fold))
        cases, nodes = _coded(trials, model.bins), model.network.nodes
        evidence = [
            {n: nodes[n].states[cases[n][row]] for n in trials.roles.columns if cases[n][row] >= 0}
            for row in np.flatnonzero(folds == fold)
        ]
        chances[folds == fold] = model.posterior(evidence)[:, 0]
    weights = np.where(mine, share / mine.sum(), (1 - share) / (~mine).sum())
    flagged = miss_cost * chances >= 1 - chances
    surprise = -np.log2(np.where(mine, chances, 1 - chances))
    return {
        "accuracy": float(weights @ ((chances > 0.5) == mine)),
        "accuracy_of_guessing": max(share, 1 - share),
        "calibration_error": calibration_error(reliability(chances, mine, weights)),
        "bits_gained": float(entropy(np.array([share, 1 - share])) - weights @ surprise),
        "mines_flagged": float(flagged[mine].mean()),
        "others_flagged": float(flagged[~mine].mean()),
    }


def _column(rows: list[Record], column: str, as_labels: bool) -> tuple[Any, list[Hashable]]:
    texts = [row.values[column] for row in rows]
    keys = {text: category(text) for text in texts}
    filled = [text for text in keys if keys[text] not in UNKNOWN]
    if not filled:
        raise InputError(f'the column "{column}" is empty')
    if not as_labels and 2 * sum(bool(numbers.readings(text)) for text in filled) > len(filled):
        mark, values = numbers.decimal_mark(filled), np.full(len(rows), np.nan)
        for number, (row, text) in enumerate(zip(rows, texts, strict=True)):
            if keys[text] not in UNKNOWN:
                with blaming(f'{row.place}, column "{column}"'):
                    values[number] = numbers.number(text, mark)
        return values, []
    spelling = dict(sorted({keys[text]: text for text in reversed(filled)}.items()))
    if len(spelling) > MAX_STATES:
        raise InputError(f'the column "{column}" has more than {MAX_STATES} different labels')
    number_of = {key: number for number, key in enumerate(spelling)}
    return np.array([number_of.get(keys[text], -1) for text in texts]), list(spelling.values())


def _edges(values: Floats, count: int) -> list[float]:
    """Of bins with about as many values each. Every inner edge lies between two values."""
    values = np.sort(values[~np.isnan(values)])
    distinct = np.unique(values)
    if not len(distinct):
        return [0.0, 0.0]
    lower = np.arange(len(distinct) - 1)
    if len(distinct) > FEW_VALUES:
        quantiles = values[np.arange(1, count) * len(values) // count]
        lower = np.unique(np.searchsorted(distinct, quantiles).clip(1)) - 1
    cuts = (distinct[lower] + distinct[lower + 1]) / 2
    return [float(edge) for edge in itertools.chain(distinct[:1], cuts, distinct[-1:])]


def _coded(trials: Trials, bins: dict[str, Any]) -> dict[str, Ints]:
    return trials.values | {
        name: np.where(
            np.isnan(trials.values[name]), -1, np.searchsorted(edges[1:-1], trials.values[name])
        )
        for name, edges in bins.items()
    }
