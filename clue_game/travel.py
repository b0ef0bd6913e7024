"""Planning moves over the dice: what a place is worth, given what the next ones are."""

import functools
from collections import Counter
from itertools import product

import numpy as np

from clue_game.board import Board, Place
from clue_game.rules import Rules
from clue_game.view import View
from treasurehunt.arrays import Floats, Ints


class Travel:
    """Moves on the empty board. Values are arrays over the board's places.

    Attributes
    ----------
    turns
        Rooms by places: the expected number of turns until the pawn next enters the room.
    """

    def __init__(self, board: Board, rules: Rules) -> None:
        self._board, self._whole_roll = board, rules.whole_roll
        rolls = Counter(map(sum, product(range(1, 7), repeat=rules.dice)))
        self._rolls, self._chances = list(rolls), np.array([*rolls.values()]) / rolls.total()
        ends = [ends for place in board.places for ends in self._ends(place, ())]
        self._ends_of, self._begin = np.concatenate(ends), np.cumsum([0, *map(len, ends[:-1])])
        pairs = [[board.number[room] for room in pair] for pair in board.passages.items()]
        self._passages = np.array(pairs, np.int64).reshape(-1, 2).T

        self.turns = np.zeros((len(board.rooms), len(board.places)))
        for room, turns in enumerate(self.turns):
            for _ in range(500):
                before = turns.copy()
                turns[:] = 1 - self.one_turn_from(
                    np.where(np.arange(len(turns)) == room, 0, -turns)
                )
                if (turns - before).max() < 1e-4:
                    break

    def one_turn_from(self, values: Floats) -> Floats:
        """For each place, the expected value of the best move from it."""
        best = np.maximum.reduceat(values[self._ends_of], self._begin)
        expected: Floats = best.reshape(len(values), -1) @ self._chances
        here, there = self._passages
        expected[here] = np.maximum(expected[here], values[there])
        return expected

    def of_rolling(self, view: View, values: Floats) -> float:
        """The expected value of the best move after a roll, with the other pawns in the way."""
        ends = self._ends(view.place, tuple(view.places.values()))
        return float(self._chances @ [values[e].max() if len(e) else values.min() for e in ends])

    def _ends(self, place: Place, occupied: tuple[Place, ...]) -> list[Ints]:
        board = self._board
        walks = board.walks(place, max(self._rolls), occupied)
        return [board.reachable(walks, roll, self._whole_roll).nonzero()[0] for roll in self._rolls]


travel_on = functools.cache(Travel)


def nearness(view: View, rooms: list[str]) -> Floats:
    """For each place, the turns from it to the nearest of these rooms, negated."""
    numbers = [view.board.number[room] for room in rooms]
    values: Floats = -travel_on(view.board, view.setup.rules).turns[numbers].min(axis=0)
    values[numbers] = 0.0
    return values
