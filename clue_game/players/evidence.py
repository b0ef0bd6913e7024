"""The paper's Bayesian network of the cards and its evidence tables (Cai 2008, 5.3.4 and 5.3.5)."""

import functools
from typing import TYPE_CHECKING

import numpy as np

from clue_game.events import Suggestion
from clue_game.notes import Notes
from treasurehunt.arrays import Floats, Ints
from treasurehunt.errors import InputError
from treasurehunt.information.entropy import entropy
from treasurehunt.information.network import Network

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

FLOOR = 1e-3  # Soft evidence must not pass for hard evidence, which is never taken back.


def card_network(cards: int) -> "DiscreteBayesianNetwork":
    """One kind's part of Figure 5.7: the hidden card y, then each card dealt to the others."""
    from pgmpy.factors.discrete import TabularCPD  # Slow to import.
    from pgmpy.models import DiscreteBayesianNetwork

    network, nodes = DiscreteBayesianNetwork(), ["y", *(f"C{n}" for n in range(1, cards))]
    network.add_nodes_from(nodes)
    for dealt, node in enumerate(nodes):
        network.add_edges_from((parent, node) for parent in nodes[:dealt])
        parents = np.indices([cards] * dealt, np.int8).reshape(dealt, cards**dealt)
        free = np.array([(parents != card).all(axis=0) for card in range(cards)])  # 5.12 to 5.14
        network.add_cpds(
            TabularCPD(node, cards, free / free.sum(0), nodes[:dealt], [cards] * dealt)
        )
    return network


@functools.cache
def _deals(cards: int) -> Ints:
    """Rows of the nodes' states that the network allows. Any row's last nodes determine its y."""
    network = Network.from_pgmpy(card_network(cards))
    return np.argwhere(network.joint(network.order, [{}])[0])


class Table:
    """For one kind: a row for each card that another player holds, and a column for each name."""

    def __init__(self, notes: Notes, kind: int) -> None:
        self.names = [card for card in notes.deck.kinds[kind] if card not in notes.hand]
        counts = [0 if seat == notes.me else shape[kind] for seat, shape in enumerate(notes.shapes)]
        self.holders = np.repeat(np.arange(len(counts)), counts)
        self.rows = np.full((len(self.holders), len(self.names)), 1 / len(self.names))

    def deals(self) -> tuple[Ints, Floats]:
        """Rows of the hidden card and each held one, and their chances by Jeffrey's rule (5.15)."""
        deals = _deals(len(self.names))
        chances = self.rows[np.arange(len(self.rows)), deals[:, 1:]].prod(axis=1)
        return deals, chances / chances.sum()

    def posterior(self) -> dict[str, float]:
        deals, chances = self.deals()
        return dict(zip(self.names, np.bincount(deals[:, 0], chances).tolist(), strict=True))

    def of(self, seat: int, card: str) -> Floats:
        """The chance that each of a player's cards is this one."""
        if card not in self.names:
            return np.zeros(1)
        return np.asarray(self.rows[self.holders == seat, self.names.index(card)])

    def lacks(self, seat: int, card: str) -> None:
        """Equation 5.17."""
        for row in np.flatnonzero(self.holders == seat).tolist() if card in self.names else ():
            self._set(row, self.names.index(card), 0.0)

    def has(self, seat: int, card: str, chance: float) -> None:
        """Equation 5.18 or, with a chance of 1, hard evidence."""
        rows, column = np.flatnonzero(self.holders == seat), self.names.index(card)
        rows = rows[self.rows[rows, column] > 0]
        if chance < 1:
            row = rows[self.rows[rows, column].argmax()]
            self._set(row, column, min(chance + self.rows[row, column] * (1 - chance), 1 - FLOOR))
        elif self.rows[rows, column].max() < 1:
            row = rows[entropy(self.rows[rows]).argmax()]
            self.rows[row] = np.arange(len(self.names)) == column
            for other in set(range(len(self.rows))) - {row}:
                self._set(other, column, 0.0)

    def _set(self, row: int, column: int, value: float) -> None:
        """Step II: the row's other entries that are not zero share the difference."""
        entries = self.rows[row]
        others = (entries > 0) & (np.arange(len(entries)) != column)
        if others.any():
            entries[others] = np.maximum(
                entries[others] + (entries[column] - value) / others.sum(), FLOOR
            )
            entries[others] = entries[others] / entries[others].sum() * (1 - value)
            entries[column] = value


def evidence_tables(notes: Notes) -> list[Table]:
    """The tables of suspects, weapons and rooms after all suggestions so far."""
    if not notes.shapes:
        raise InputError("bayes and icp assume the paper's deal, so they play thesis rules only")
    tables = [Table(notes, kind) for kind in range(3)]
    for event in notes.suggestions:
        _update(tables, event, notes)
    return tables


def _update(tables: list[Table], event: Suggestion, notes: Notes) -> None:
    named, refuter = list(zip(tables, event.cards, strict=True)), event.refuter
    for seat in event.passers(len(notes.players)):
        for table, card in named:
            table.lacks(seat, card)
    if refuter is None or refuter == notes.me:
        return
    free = [(table, card) for table, card in named if table.of(refuter, card).any()]
    if event.shown:
        free = [(table, card) for table, card in named if card == event.shown]
    elif any(table.of(refuter, card).max() == 1 for table, card in free):
        return  # The card that was shown may be one that is known already.
    for table, card in free:
        table.has(refuter, card, 1 / len(free))
