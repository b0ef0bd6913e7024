"""The objectives of the grid search for fixed-wing plans, and their gradients.

The belief goes forward through the looks. What each unit of it that is still unfound will yet be
worth goes backward, through the target's motion too, and gives every slope in one pass.
"""

import math
from typing import NamedTuple

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.continuous.kinematics import FADE, PEAK, SPEED, TURN, X, Y, fly, pull_back
from treasurehunt.continuous.model import FAINT, MAX_TABLE, FlightSearch
from treasurehunt.errors import InputError
from treasurehunt.jit import helper, inline, kernel
from treasurehunt.search.grid import Lists
from treasurehunt.search.objectives import Objective, motion_lists


class Problem(NamedTuple):
    prior: Floats
    columns: int
    table: Floats
    motion: Lists
    moved: Ints
    weights: Floats
    log_beta: float
    strength: float  # of the heuristic, or 0
    others: Floats  # looks + 1 by cells: the chance that other aircraft miss; or no rows


class Scratch(NamedTuple):
    states: Floats
    pulls: Floats
    beliefs: Floats  # two rows that take turns
    worths: Floats
    tape: Floats  # aircraft by looks by the belief in the cells that the look takes in
    across: Floats  # the sensor's fading along a row
    found: Floats
    far: Floats  # per aircraft, for one cell: the heuristic's slope


class Valuer:
    """An objective on one search. `others` is the product of other aircraft's `misses`."""

    def __init__(
        self, search: FlightSearch, objective: Objective | None = None, others: Floats | None = None
    ) -> None:
        objective, cells, looks = objective or Objective(), search.prior.size, search.horizon
        table, self.search, self.objective = search.table, search, objective
        side = 2 * int(math.sqrt(-math.log(FAINT) / table[:, FADE].min())) + 2
        window = min(side, len(search.prior)) * min(side, search.prior.shape[1])
        if looks * max(cells, len(table) * window) > MAX_TABLE:
            raise InputError(f"a plan may have {MAX_TABLE:,} cells times looks; use `receding`")
        beta, count = objective.heuristic, len(table)
        self.problem = Problem(
            search.prior.ravel(), search.prior.shape[1], table, motion_lists(search.motion),
            search.moved, objective.weights(looks), math.log(beta or 1),
            float(objective.strength * (beta > 0)),
            np.zeros((0, cells)) if others is None else others,
        )  # fmt: skip
        self.scratch = Scratch(
            np.empty((count, looks + 1, 3)), np.empty((count, looks, 2)), np.empty((2, cells)),
            np.empty((2, cells)), np.empty((count, looks, window)), np.empty(side),
            np.empty(looks), np.empty(count),
        )  # fmt: skip
        self._shape = count, looks
        self._no_fields, self._all = np.zeros((0, cells)), np.full(count, looks)

    def __call__(self, turns: Floats) -> tuple[float, Floats]:
        """The value, and its slopes, in the shape of the turns."""
        slopes = np.empty(self._shape)
        value = _value(
            self.problem,
            self.scratch,
            turns.reshape(self._shape),
            slopes,
            self._no_fields,
            self._all,
        )
        return value, slopes.reshape(turns.shape)

    def fields(self, turns: Floats, until: Ints) -> Floats:
        """Looks + 1 by cells: what a sure look would add, if each aircraft looks only `until`."""
        fields = np.empty((self._shape[1] + 1, len(self.problem.prior)))
        _value(self.problem, self.scratch, turns, np.empty(self._shape), fields, until)
        return fields

    def ascend(self, turns: Floats, steps: int, stride: float) -> float:
        """Improve some turns in place by a few quick steps, and return their value."""
        state = np.zeros((4, *self._shape))
        return _ascend(
            self.problem, self.scratch, turns, state, self._no_fields, self._all, steps, stride
        )

    def unfound(self, turns: Floats) -> Floats:
        """Where the target may be, unfound, for the look after the last."""
        self(np.ascontiguousarray(turns, float))
        moved = self.problem.moved
        belief, motion = self.scratch.beliefs[moved[-2] % 2].copy(), self.search.motion
        return (
            np.asarray(belief @ motion.transitions) if motion and moved[-1] > moved[-2] else belief
        )

    def misses(self, turns: Floats) -> Floats:
        """Looks + 1 by cells: the chance that all my aircraft miss. The last is the heuristic's."""
        shape, misses = (
            self.search.prior.shape,
            np.ones((self._shape[1] + 1, len(self.problem.prior))),
        )
        rows, columns = np.indices(shape).reshape(2, -1)
        for craft, states in zip(self.search.aircraft, self.search.states(turns), strict=True):
            squares = (columns - states[1:, X, None]) ** 2 + (rows - states[1:, Y, None]) ** 2
            misses[:-1] *= 1 - craft.peak * np.exp(-craft.row[FADE] * squares)
            far = np.exp(self.problem.log_beta * np.sqrt(squares[-1]) / craft.speed)
            misses[-1] *= 1 - self.problem.strength * far
        return misses


@inline
def _window(p: Problem, s: Scratch, craft: int, look: int) -> tuple[int, int, int, int]:
    """The rows and columns that a look takes in. Also fills in `across`."""
    x, y, fade = s.states[craft, look + 1, X], s.states[craft, look + 1, Y], p.table[craft, FADE]
    reach = math.sqrt(-math.log(FAINT) / fade)
    left, right = max(0, math.ceil(x - reach)), min(p.columns, math.floor(x + reach) + 1)
    for column in range(left, right):
        s.across[column - left] = p.table[craft, PEAK] * math.exp(-fade * (column - x) ** 2)
    top = max(0, math.ceil(y - reach))
    return top, min(len(p.prior) // p.columns, math.floor(y + reach) + 1), left, max(left, right)


@helper
def _forward(p: Problem, s: Scratch, fields: Floats, until: Ints) -> float:
    belief, total = s.beliefs[0], 0.0
    for cell in range(len(belief)):
        belief[cell] = p.prior[cell]
    for look in range(len(s.found)):
        found = 0.0
        if look and p.moved[look] > p.moved[look - 1]:
            old, belief = belief, s.beliefs[p.moved[look] % 2]
            for cell in range(len(belief)):
                belief[cell] = 0.0
            for cell in range(len(belief)):
                for at in range(p.motion.begin[cell], p.motion.begin[cell + 1]):
                    belief[p.motion.cells[at]] += old[cell] * p.motion.values[at]
        for cell in range(len(belief) if len(p.others) else 0):
            found += belief[cell] * (1 - p.others[look, cell])
            belief[cell] *= p.others[look, cell]
        for craft in range(len(until)):
            if look >= until[craft]:
                continue
            (top, bottom, left, right), at = _window(p, s, craft, look), 0
            for row in range(top, bottom):
                down = math.exp(-p.table[craft, FADE] * (row - s.states[craft, look + 1, Y]) ** 2)
                cells, tape = belief[row * p.columns + left :], s.tape[craft, look, at:]
                for column in range(right - left):
                    hit = cells[column] * down * s.across[column]
                    tape[column], cells[column], found = (
                        cells[column],
                        cells[column] - hit,
                        found + hit,
                    )
                at += right - left
        for cell in range(len(belief) if len(fields) else 0):
            fields[look, cell] = belief[cell]
        s.found[look], total = found, total + p.weights[look] * found
    return total


@helper
def _far_sight(p: Problem, s: Scratch, fields: Floats, until: Ints) -> float:
    """The heuristic's look (equation 5.6), which begins the backward pass."""
    looks, total = len(s.found), 0.0
    belief, worth = s.beliefs[p.moved[looks - 1] % 2], s.worths[p.moved[looks - 1] % 2]
    for cell in range(len(belief)):
        missed, (row, column) = 1.0, (0, 0)
        if p.strength and belief[cell] > 0:
            missed, (row, column) = (
                p.others[looks, cell] if len(p.others) else 1.0,
                divmod(cell, p.columns),
            )
            for craft in range(len(until)):
                dx, dy = column - s.states[craft, looks, X], row - s.states[craft, looks, Y]
                away, rate = (
                    math.sqrt(dx * dx + dy * dy + 1e-12),
                    p.log_beta / p.table[craft, SPEED],
                )
                chance = min(p.strength * math.exp(rate * away), 1 - 1e-12) * (
                    until[craft] == looks
                )
                missed *= 1 - chance
                s.far[craft] = -rate * chance / (1 - chance) / away
            for craft in range(len(until)):
                pull = p.weights[looks] * belief[cell] * missed * s.far[craft]
                s.pulls[craft, looks - 1, X] += pull * (column - s.states[craft, looks, X])
                s.pulls[craft, looks - 1, Y] += pull * (row - s.states[craft, looks, Y])
        worth[cell] = p.weights[looks] * (1 - missed)
        total += worth[cell] * belief[cell]
        if len(fields):
            fields[looks, cell] = p.weights[looks] * p.strength * belief[cell] * missed
    return total


@helper
def _backward(p: Problem, s: Scratch, fields: Floats, until: Ints) -> None:
    for look in range(len(s.found) - 1, -1, -1):
        worth, weight = s.worths[p.moved[look] % 2], p.weights[look]
        for cell in range(len(worth) if len(fields) else 0):
            fields[look, cell] *= weight - worth[cell]
        for craft in range(len(until) - 1, -1, -1):
            if look >= until[craft]:
                continue
            (top, bottom, left, right), at = _window(p, s, craft, look), 0
            x, y, fade = (
                s.states[craft, look + 1, X],
                s.states[craft, look + 1, Y],
                p.table[craft, FADE],
            )
            for row in range(top, bottom):
                down, total, moment = math.exp(-fade * (row - y) ** 2), 0.0, 0.0
                cells, tape = worth[row * p.columns + left :], s.tape[craft, look, at:]
                for column in range(right - left):
                    gain = down * s.across[column] * (weight - cells[column])
                    cells[column] += gain
                    total, moment = (
                        total + gain * tape[column],
                        moment + gain * tape[column] * column,
                    )
                s.pulls[craft, look, X] += 2 * fade * (moment + total * (left - x))
                s.pulls[craft, look, Y] += 2 * fade * total * (row - y)
                at += right - left
        for cell in range(len(worth) if len(p.others) else 0):
            worth[cell] += (1 - p.others[look, cell]) * (weight - worth[cell])
        for cell in range(len(worth) if look and p.moved[look] > p.moved[look - 1] else 0):
            total = 0.0
            for at in range(p.motion.begin[cell], p.motion.begin[cell + 1]):
                total += worth[p.motion.cells[at]] * p.motion.values[at]
            s.worths[p.moved[look - 1] % 2, cell] = total


@kernel
def _value(
    p: Problem, s: Scratch, turns: Floats, slopes: Floats, fields: Floats, until: Ints
) -> float:
    fly(p.table, turns, s.states)
    for craft in range(len(turns)):
        for look in range(turns.shape[1]):
            s.pulls[craft, look, X], s.pulls[craft, look, Y] = 0.0, 0.0
    value = _forward(p, s, fields, until) + _far_sight(p, s, fields, until)
    _backward(p, s, fields, until)
    pull_back(turns, s.states, s.pulls, slopes)
    return value


@kernel
def _ascend(
    p: Problem, s: Scratch, turns: Floats, state: Floats, no_fields: Floats, until: Ints,
    steps: int, stride: float,
) -> float:  # fmt: skip
    """Adam's steps on the headings, each of which lies between two turns."""
    now, slopes, mean, square, best = state[0], state[1], state[2], state[3], -math.inf
    looks = turns.shape[1]
    for craft in range(len(until)):
        for look in range(looks):
            now[craft, look] = turns[craft, look]
    for step in range(steps + 1):
        value = _value(p, s, now, slopes, no_fields, until)
        size = stride * (1 - step / (steps + 1)) * math.sqrt(1 - 0.9 ** (step + 1))
        for craft in range(len(until)):
            limit, moved = p.table[craft, TURN], 0.0
            for look in range(looks):
                if value > best:
                    turns[craft, look] = now[craft, look]
                slope = slopes[craft, look] - (slopes[craft, look + 1] if look + 1 < looks else 0.0)
                mean[craft, look] = 0.6 * mean[craft, look] + 0.4 * slope
                square[craft, look] = 0.9 * square[craft, look] + 0.1 * slope * slope
                shift = size * limit * mean[craft, look] / (math.sqrt(square[craft, look]) + 1e-300)
                turn = min(limit, max(-limit, now[craft, look] + shift - moved))
                now[craft, look], moved = turn, moved + turn - now[craft, look]
        best = max(best, value)
    return best
