"""A good first plan for one aircraft: a beam search over five turn rates.

It runs on maps of what a look from each cell is worth, given the other aircraft. Two of its own
looks overlap by a known amount, and a backward pass over the maps draws it on to distant ground.
"""

import math
from typing import NamedTuple

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.continuous.kinematics import FADE, HEADING, PEAK, SPEED, TURN, X, Y, stepped
from treasurehunt.jit import helper, inline, kernel

RATES = 5
VALUE, SCORE = 3, 4  # a node's columns, after those of its state


class _Beam(NamedTuple):
    nodes: Floats  # steps + 1 by slots by 5
    options: Floats  # the next step's candidates
    chosen: Ints  # steps by slots: the number of the option, which tells its parent and its rate
    gains: Floats  # steps by rows by columns
    ahead: Floats  # the same and one more: what may yet be gained after each step
    line: Floats


def beam_start(
    fields: Floats, shape: tuple[int, ...], craft: Floats, log_beta: float, width: int, trust: float
) -> Floats:
    """`fields` are a `Valuer`'s, and `craft` a row of its table. `trust` weighs what is ahead."""
    steps, turns = len(fields) - 1, np.empty(len(fields) - 1)
    beam = _Beam(
        np.zeros((steps + 1, width, 5)), np.empty((RATES * width, 5)),
        np.empty((steps, width), np.int64), np.zeros((steps, *shape)),
        np.zeros((steps + 1, *shape)), np.empty(max(shape)),
    )  # fmt: skip
    _search(beam, fields.reshape(-1, *shape), craft, log_beta, trust, turns)
    return turns


@inline
def _at(grid: Floats, x: float, y: float) -> float:
    """Between the cells; beyond the edge, it fades."""
    rows, columns = grid.shape
    inner_x, inner_y = min(max(x, 0.0), columns - 1.0), min(max(y, 0.0), rows - 1.0)
    left, top = int(inner_x), int(inner_y)
    right, bottom, a, b = (
        min(left + 1, columns - 1),
        min(top + 1, rows - 1),
        inner_x - left,
        inner_y - top,
    )
    upper = grid[top, left] * (1 - a) + grid[top, right] * a
    lower = grid[bottom, left] * (1 - a) + grid[bottom, right] * a
    return float((upper * (1 - b) + lower * b) / (1 + (x - inner_x) ** 2 + (y - inner_y) ** 2))


@helper
def _blur(b: _Beam, field: Floats, craft: Floats, step: int) -> None:
    """What a look from each cell within reach gains, at most."""
    (rows, columns), gains = field.shape, b.gains[step]
    span, reach = int(math.sqrt(4 / craft[FADE])), (step + 1) * craft[SPEED] + 1
    left, right = max(0, int(craft[X] - reach)), min(columns, int(craft[X] + reach) + 2)
    for row in range(max(0, int(craft[Y] - reach)), min(rows, int(craft[Y] + reach) + 2)):
        low, high = max(0, left - span), min(columns, right + span)
        for column in range(low, high):
            b.line[column] = 0.0
        for other in range(max(0, row - span), min(rows, row + span + 1)):
            weight = craft[PEAK] * math.exp(-craft[FADE] * (other - row) ** 2)
            line, source = b.line[low:high], field[other, low:high]
            for column in range(high - low):
                line[column] += weight * source[column]
        for shift in range(-span, span + 1):
            weight, first, last = (
                math.exp(-craft[FADE] * shift**2),
                max(left, -shift),
                min(right, columns - shift),
            )
            line, source = gains[row, first:last], b.line[first + shift :]
            for column in range(last - first):
                line[column] += weight * source[column]


@helper
def _spread(b: _Beam, source: Floats, out: Floats, fading: float) -> None:
    """Along each row, the sum of all cells, fading with their distance."""
    for row in range(len(out)):
        total = 0.0
        for column in range(out.shape[1]):
            b.line[column] = total = fading * total + source[row, column]
        total = 0.0
        for column in range(out.shape[1] - 1, -1, -1):
            own = source[row, column]
            out[row, column], total = b.line[column] + total, fading * (total + own)


@helper
def _look_ahead(b: _Beam, craft: Floats, trust: float) -> None:
    """As if the aircraft could turn at will, and its looks did not overlap."""
    (steps, rows, columns), speed = b.gains.shape, craft[SPEED]
    for step in range(steps - 1, 0, -1):
        later, reach, slant = b.ahead[step + 1], step * speed + 2, speed * 0.5**0.5
        for row in range(rows):
            for column in range(columns):
                later[row, column] += trust * b.gains[step, row, column]
        for row in range(max(0, int(craft[Y] - reach)), min(rows, int(craft[Y] + reach) + 2)):
            for column in range(
                max(0, int(craft[X] - reach)), min(columns, int(craft[X] + reach) + 2)
            ):
                best = later[row, column]
                for sign in (-1, 1):
                    best = max(
                        best,
                        _at(later, column + sign * speed, row),
                        _at(later, column, row + sign * speed),
                    )
                    best = max(
                        best,
                        _at(later, column + sign * slant, row + slant),
                        _at(later, column + sign * slant, row - slant),
                    )
                b.ahead[step, row, column] = best


@helper
def _branch(b: _Beam, craft: Floats, step: int, option: int, trust: float) -> None:
    (slot, rate), node = divmod(option, RATES), b.options[option]
    parent, speed, turn = b.nodes[step, slot], craft[SPEED], craft[TURN] * (rate - 2) / 2
    x, y, heading = stepped(parent[X], parent[Y], parent[HEADING], speed, turn)
    gain = _at(b.gains[step], x, y)
    for earlier in range(step, 0, -1):
        other = b.nodes[earlier, slot]
        fade = craft[FADE] * ((x - other[X]) ** 2 + (y - other[Y]) ** 2) / 2
        if fade < 4:
            gain *= 1 - craft[PEAK] / 2 * (1 - fade / 8) ** 8  # near enough to the exponential
        slot = b.chosen[earlier - 1, slot] // RATES
    node[X], node[Y], node[HEADING], node[VALUE] = x, y, heading, parent[VALUE] + gain
    if step + 1 < len(b.gains):
        x, y = x + speed * math.cos(heading), y + speed * math.sin(heading)
        node[SCORE] = node[VALUE] + _at(b.ahead[step + 2], x, y)
    else:
        node[SCORE] = (
            node[VALUE]
            + _at(b.ahead[step + 1], x, y)
            - trust * _at(b.gains[step], x, y) * (step > 0)
        )
    node[SCORE] -= 1e-15 * abs(rate - 2)


@kernel
def _search(
    b: _Beam, fields: Floats, craft: Floats, log_beta: float, trust: float, turns: Floats
) -> None:
    steps, width, count = len(turns), b.chosen.shape[1], 1
    for step in range(steps):
        _blur(b, fields[step], craft, step)
    # The heuristic's look from each cell, nearly: its distances are taken along the axes.
    far, fading = b.ahead[steps], math.exp(0.78 * log_beta / craft[SPEED])
    _spread(b, fields[steps], far, fading)
    _spread(b, far.T, far.T, fading)
    _look_ahead(b, craft, trust)
    for axis in range(3):
        b.nodes[0, 0, axis] = craft[axis]
    near = (0.7 * craft[SPEED]) ** 2 * min(1.0, craft[TURN]) ** 2
    for step in range(steps):
        options = b.options[: count * RATES]
        for option in range(len(options)):
            _branch(b, craft, step, option, trust)
        count = 0
        while count < width:
            best = 0
            for option in range(len(options)):
                best = option if options[option, SCORE] > options[best, SCORE] else best
            if options[best, SCORE] == -math.inf:
                break
            node, b.chosen[step, count] = b.nodes[step + 1, count], best
            for column in range(5):
                node[column] = options[best, column]
            count += 1
            for other in options:  # Those much like it give way, so that the beam stays varied.
                apart = (other[X] - node[X]) ** 2 + (other[Y] - node[Y]) ** 2
                if apart <= near and abs(other[HEADING] - node[HEADING]) < 0.4 * craft[TURN]:
                    other[SCORE] = -math.inf
    slot = 0
    for step in range(steps - 1, -1, -1):
        slot, rate = divmod(b.chosen[step, slot], RATES)
        turns[step] = craft[TURN] * (rate - 2) / 2
