"""Flight at a constant speed with a turn rate for each step (Lanillos 2013, 5.2.1), in radians.

A step is the chord of its arc, which unlike equation 5.2 also holds in straight flight.
"""

import math

from treasurehunt.arrays import Floats
from treasurehunt.jit import inline, kernel

X, Y, HEADING, SPEED, TURN, PEAK, FADE = range(7)  # the columns of a table of aircraft


@inline
def chord(turn: float) -> float:
    """Of an arc of length 1."""
    return 2 * math.sin(turn / 2) / turn if abs(turn) > 1e-4 else 1 - turn * turn / 24


@inline
def stepped(
    x: float, y: float, heading: float, speed: float, turn: float
) -> tuple[float, float, float]:
    length, bearing = speed * chord(turn), heading + turn / 2
    return x + length * math.cos(bearing), y + length * math.sin(bearing), heading + turn


@kernel
def fly(table: Floats, turns: Floats, states: Floats) -> None:
    """Fill in aircraft by steps + 1 by x, y and heading."""
    for craft in range(len(table)):
        x, y, heading = table[craft, X], table[craft, Y], table[craft, HEADING]
        for step in range(turns.shape[1] + 1):
            if step:
                x, y, heading = stepped(x, y, heading, table[craft, SPEED], turns[craft, step - 1])
            states[craft, step, X], states[craft, step, Y], states[craft, step, HEADING] = (
                x,
                y,
                heading,
            )


@kernel
def pull_back(turns: Floats, states: Floats, pulls: Floats, slopes: Floats) -> None:
    """From the slopes by the place after each step, those by the turns."""
    for craft in range(len(turns)):
        x, y, torque = 0.0, 0.0, 0.0
        for step in range(turns.shape[1] - 1, -1, -1):
            x, y, turn = x + pulls[craft, step, X], y + pulls[craft, step, Y], turns[craft, step]
            dx = states[craft, step + 1, X] - states[craft, step, X]
            dy = states[craft, step + 1, Y] - states[craft, step, Y]
            # A turn swings its own chord by half as much as the later ones, and shortens it.
            shrink = 0.5 / math.tan(turn / 2) - 1 / turn if abs(turn) > 1e-4 else -turn / 12
            swing = y * dx - x * dy
            slopes[craft, step] = torque + swing / 2 + shrink * (x * dx + y * dy)
            torque += swing
