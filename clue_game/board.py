"""The board, and where a roll of the dice can take a pawn."""

from collections.abc import Collection, Sequence

import numpy as np

from clue_game.marks import ARROWS, Square, is_corridor, marks_of
from treasurehunt.arrays import Bools, Ints
from treasurehunt.errors import InputError
from treasurehunt.jit import kernel

Place = Square | str
"""A corridor square as (row, column), or a room's name."""

MAX_ROLL = 12
MAX_SIDE = 40


class Board:
    """Read from a grid: "." is a corridor, a digit a pawn's start, a letter a room, and an arrow
    the square before a door. Anything else is a wall.

    Attributes
    ----------
    places
        The rooms, then the squares. Arrays over places are in this order.
    doors
        The room that each square before a door leads into.
    """

    def __init__(
        self, grid: Sequence[str], letters: str, rooms: Sequence[str], passages: Sequence[str]
    ) -> None:
        if len(set(letters) - set(ARROWS)) != len(rooms) or len(letters) != len(rooms):
            raise InputError(
                f"the board has {len(letters)} rooms, but there are {len(rooms)} cards"
            )
        if max(len(grid), *map(len, grid)) > MAX_SIDE:
            raise InputError(f"a board has at most {MAX_SIDE} rows and columns")
        self.grid, self.rooms = tuple(grid), tuple(rooms)
        room_of = dict(zip(letters, rooms, strict=True))
        marks = marks_of(grid)
        self.floor = {square: room_of[mark] for square, mark in marks.items() if mark in room_of}
        self.squares = [square for square, mark in marks.items() if is_corridor(mark)]
        self.starts = sorted((s for s in self.squares if marks[s].isdigit()), key=marks.__getitem__)
        self.places: list[Place] = [*rooms, *self.squares]
        self.number = {place: index for index, place in enumerate(self.places)}
        self.doors: dict[Square, str] = {}
        self.neighbours: dict[Place, list[Place]] = {place: [] for place in self.places}
        for square in self.squares:
            for arrow, (down, across) in ARROWS.items():
                beside = square[0] + down, square[1] + across
                if marks[square] == arrow:
                    if beside not in self.floor:
                        raise InputError(f"the door at row and column {square} leads into no room")
                    self.doors[square] = self.floor[beside]
                    self.neighbours[square].append(self.floor[beside])
                    self.neighbours[self.floor[beside]].append(square)
                elif beside in self.number:
                    self.neighbours[square].append(beside)
        self.passages: dict[str, str] = {}
        for pair in passages:
            if len(pair) != 2 or len(set(pair) & set(letters)) != 2:
                raise InputError(f'the passage "{pair}" must be the letters of two rooms')
            self.passages |= {room_of[a]: room_of[b] for a, b in (list(pair), list(pair)[::-1])}
        lists = [[self.number[other] for other in self.neighbours[place]] for place in self.places]
        self._begin = np.cumsum([0, *map(len, lists)])
        self._heads = np.array([head for heads in lists for head in heads], np.int64)
        self._check_joined()

    def walks(self, start: Place, roll: int, occupied: Collection[Place] = ()) -> Ints:
        """Per place, bit k is set if a walk of k steps, at most the roll, can end there."""
        return self._search(start, roll, occupied, -1)[0]

    def reachable(self, walks: Ints, roll: int, whole_roll: bool) -> Bools:
        """Where a move may end. One who cannot use the whole roll goes as far as possible."""
        ends: Bools = walks & (2 << roll) - 1 != 0
        if whole_roll and ends.any():
            rooms = len(self.rooms)
            steps = roll if ends[:rooms].any() else min(roll, int(walks.max()).bit_length() - 1)
            ends[rooms:] = walks[rooms:] >> steps & 1
        return ends

    def path(
        self, start: Place, end: Place, roll: int, whole_roll: bool, occupied: Collection[Place]
    ) -> tuple[Place, ...]:
        """The places from start to end of a legal move: the shortest, where the rules allow."""
        lengths = int(self.walks(start, roll, occupied)[self.number[end]])
        steps = (
            lengths if whole_roll and end not in self.rooms else lengths & -lengths
        ).bit_length()
        trail = self._search(start, steps - 1, occupied, self.number[end])[1]
        return tuple(self.places[place] for place in trail[:steps])

    def _search(
        self, start: Place, roll: int, occupied: Collection[Place], goal: int
    ) -> tuple[Ints, Ints]:
        taken, lengths = np.zeros(len(self.places), bool), np.zeros(len(self.places), np.int64)
        taken[[self.number[place] for place in occupied if not isinstance(place, str)]] = True
        stack = np.zeros((2, MAX_ROLL + 1), np.int64)
        stack[0, 0] = self.number[start]
        _walk(self._begin, self._heads, len(self.rooms), roll, goal, taken, stack, lengths)
        return lengths, stack[0]

    def _check_joined(self) -> None:
        reached: list[Place] = [self.rooms[0]]
        for place in reached:
            reached += [other for other in self.neighbours[place] if other not in reached]
        for place in set(self.places).difference(reached):
            raise InputError(f"on the board, no way leads from {self.rooms[0]} to {place}")


@kernel
def _walk(
    begin: Ints, heads: Ints, rooms: int, roll: int, goal: int, taken: Bools, stack: Ints,
    lengths: Ints,
) -> None:  # fmt: skip
    """Try every walk that visits no place twice; stop at one that takes the roll to the goal."""
    trail, onward, depth = stack[0], stack[1], 0
    taken[trail[0]], onward[0] = True, begin[trail[0]]
    while depth >= 0:
        if onward[depth] == begin[trail[depth] + 1]:
            taken[trail[depth]] = False
            depth -= 1
            continue
        place = heads[onward[depth]]
        onward[depth] += 1
        if not taken[place]:
            lengths[place] |= 2 << depth
            trail[depth + 1] = place
            if depth + 1 == roll and place == goal:
                return
            if depth + 1 < roll and place >= rooms:
                depth += 1
                taken[place], onward[depth] = True, begin[place]
