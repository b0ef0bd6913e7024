"""Moving the waypoints by gradient, so that sweeps fit side by side and follow the belief.

The sweep's edge is blurred, to give a slope. A point counts its two nearest passes.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from treasurehunt.arrays import Bools, Floats, Ints
from treasurehunt.flight.airspace import Airspace, crosses
from treasurehunt.flight.fleet import Fleet
from treasurehunt.flight.lattice import EARLY
from treasurehunt.geometry.lines import along, points_at
from treasurehunt.jit import inline, kernel
from treasurehunt.progress import paced

ROUNDS, STEPS = 8, 80  # The waypoints are spaced evenly again before each round.
SMOOTH = 0.9  # pixels; less would let the routes chase the noise of sampling
PIXELS = 5  # per sweep width
MAX_PIXELS = 30_000_000
SPACING = 0.7  # sweep widths between waypoints
BLUR = 1.4, 0.3  # sweep widths, at first and at last
STRIDE = 0.18, 0.003  # sweep widths per step


class _Ground(NamedTuple):
    """Lengths are in pixels, from the raster's corner. `slot` is -1 but while a pixel is in use."""

    mass: Floats
    slot: Ints
    pixel: Ints  # per slot: its row and column
    legs: Ints  # per slot: the two nearest passes' legs
    gaps: Floats  # and their distances


def refined(
    lines: list[Floats], points: Floats, masses: Floats, fleet: Fleet, airspace: Airspace,
    effort: float, deadline: float,
) -> list[Floats]:  # fmt: skip
    """The lines keep their first points, and their last unless the flights are one way."""
    width, corners = fleet.sweep_width, np.concatenate(lines)
    low, high = corners.min(axis=0) - 4 * width, corners.max(axis=0) + 4 * width
    pixel = max(width / PIXELS, math.sqrt((high - low).prod() / MAX_PIXELS))
    if pixel > width / 2:
        return lines
    edges = [np.arange(a, b + pixel, pixel) for a, b in zip(low, high, strict=True)]
    mass = ndimage.gaussian_filter(np.histogramdd(points, edges, weights=masses)[0], SMOOTH)
    slots = min(
        mass.size,
        int(
            5 * (sum(along(line)[-1] for line in lines) + 9 * width * len(lines)) * width / pixel**2
        ),
    )
    ground = _Ground(
        mass,
        np.full(mass.shape, -1),
        np.empty((slots, 2), np.int64),
        np.empty((slots, 2), np.int64),
        np.empty((slots, 2)),
    )
    fences = (airspace.fences.edges - np.tile(low, 2)) / pixel - 0.5
    # A fixed wing will cut its draft's corners, and so get further along it.
    limit = fleet.range * (1 + min(0.03 * fleet.turn_radius / width, 0.1)) / pixel
    width, tolls = width / pixel, np.zeros(len(lines))
    lines, rounds = [(line - low) / pixel - 0.5 for line in lines], ROUNDS * effort
    for done in paced(rounds, 1, deadline):
        lines = [_respaced(line, SPACING * width, fences) for line in lines]
        begin, places = np.cumsum([0, *map(len, lines)]), np.concatenate(lines)
        blur, stride = (
            width * a * (b / a) ** min(1, done * rounds / max(rounds - 1, 1))
            for a, b in (BLUR, STRIDE)
        )
        state = np.zeros((3, len(places), 2)), np.zeros((2, len(places)))
        figures = width, blur, stride, limit, fleet.pod, EARLY, fleet.turn_radius / pixel
        _descend(ground, places, begin, fences, figures, fleet.one_way, STEPS, tolls, *state)
        lines = np.split(places, begin[1:-1])
    return [(line + 0.5) * pixel + low for line in lines]


def _respaced(line: Floats, spacing: float, fences: Floats) -> Floats:
    """Evenly; but near a zone by adding points only, so that no corner is cut."""
    metres = along(line)
    marks = np.linspace(0, metres[-1], int(metres[-1] / spacing) + 2)
    even, cut = points_at(line, marks), np.zeros(len(marks) - 1, bool)
    _mark_cuts(fences, even, cut)
    kept = cut[np.searchsorted(marks, metres).clip(1, len(cut)) - 1]
    return points_at(line, np.union1d(marks, metres[kept]))


@kernel
def _mark_cuts(fences: Floats, line: Floats, cut: Bools) -> None:
    for leg in range(len(cut)):
        cut[leg] = crosses(fences, line[leg, 0], line[leg, 1], line[leg + 1, 0], line[leg + 1, 1])


@inline
def _nearest(places: Floats, leg: int, x: float, y: float) -> tuple[float, float, float]:
    """How far along a leg is nearest a point, and the point's offset from there."""
    dx, dy = places[leg + 1, 0] - places[leg, 0], places[leg + 1, 1] - places[leg, 1]
    x, y = x - places[leg, 0], y - places[leg, 1]
    share = min(1.0, max(0.0, (x * dx + y * dy) / (dx * dx + dy * dy + 1e-12)))
    return share, x - share * dx, y - share * dy


@inline
def _claim(g: _Ground, places: Floats, leg: int, reach: float, count: int) -> int:
    """Note a leg in the pixels within its reach. Returns the number of slots in use."""
    (x0, x1), (y0, y1) = (places[leg, 0], places[leg + 1, 0]), (places[leg, 1], places[leg + 1, 1])
    for x in range(
        max(0, math.ceil(min(x0, x1) - reach)), min(len(g.mass), int(max(x0, x1) + reach) + 1)
    ):
        for y in range(
            max(0, math.ceil(min(y0, y1) - reach)),
            min(g.mass.shape[1], int(max(y0, y1) + reach) + 1),
        ):
            _, dx, dy = _nearest(places, leg, x, y)
            gap, slot = dx * dx + dy * dy, g.slot[x, y]
            if gap >= reach * reach or (slot < 0 and count == len(g.legs)):
                continue
            if slot < 0:
                slot, g.slot[x, y], count = count, count, count + 1
                g.pixel[slot, 0], g.pixel[slot, 1] = x, y
                g.legs[slot, 0], g.legs[slot, 1], g.gaps[slot, 0], g.gaps[slot, 1] = (
                    -9,
                    -9,
                    reach * reach,
                    reach * reach,
                )
            # A leg close behind belongs to the same pass. Otherwise the further pass may give way.
            which = 1 if g.gaps[slot, 1] > g.gaps[slot, 0] else 0
            which = 0 if leg - g.legs[slot, 0] <= 2 else 1 if leg - g.legs[slot, 1] <= 2 else which
            if gap < g.gaps[slot, which]:
                g.legs[slot, which], g.gaps[slot, which] = leg, gap
    return count


@inline
def _eased(places: Floats, at: int, x: float, y: float, radius: float) -> tuple[float, float]:
    """A waypoint, no further from the line between its neighbours than a turn's radius allows."""
    dx, dy = places[at + 1, 0] - places[at - 1, 0], places[at + 1, 1] - places[at - 1, 1]
    length = math.sqrt(dx * dx + dy * dy) + 1e-9
    aside = ((y - places[at - 1, 1]) * dx - (x - places[at - 1, 0]) * dy) / length
    excess = math.copysign(max(abs(aside) - length**2 / (8.8 * radius), 0.0), aside) / length
    return x + excess * dy, y - excess * dx


@kernel
def _descend(
    g: _Ground, places: Floats, begin: Ints, fences: Floats,
    figures: tuple[float, float, float, float, float, float, float], one_way: bool, steps: int,
    tolls: Floats, adam: Floats, totals: Floats,
) -> None:  # fmt: skip
    """Adam's steps. Each drone's toll on length is adjusted to hold it to the limit."""
    width, blur, stride, limit, pod, early, radius = figures
    slope, metres, found = adam[0], totals[0], totals[1]
    for step in range(steps):
        count = 0
        for drone in range(len(tolls)):
            for at in range(begin[drone], begin[drone + 1]):
                slope[at, 0], slope[at, 1], found[at] = 0.0, 0.0, 0.0
                if at > begin[drone]:
                    metres[at] = metres[at - 1] + math.hypot(
                        places[at, 0] - places[at - 1, 0], places[at, 1] - places[at - 1, 1]
                    )
                    count = _claim(g, places, at - 1, (width + blur) / 2, count)
        for slot in range(count):
            x, y = g.pixel[slot, 0], g.pixel[slot, 1]
            g.slot[x, y] = -1
            a = int(
                g.legs[slot, 0] < 0
                or (g.legs[slot, 1] >= 0 and metres[g.legs[slot, 1]] < metres[g.legs[slot, 0]])
            )
            first, second = g.legs[slot, a], max(g.legs[slot, 1 - a], 0)
            one = min(1.0, 0.5 + (width / 2 - math.sqrt(g.gaps[slot, a])) / blur)
            two = min(1.0, 0.5 + (width / 2 - math.sqrt(g.gaps[slot, 1 - a])) / blur)
            mass, lost = g.mass[x, y] * pod, pod * (one + two > 1)  # Sweeps overlap only beyond 1.
            found[first] += mass * one
            found[second] += mass * (two - lost * (one + two - 1))
            late = early - metres[second] / limit
            for leg, share, gain in (
                (first, one, early - metres[first] / limit - lost * late),
                (second, two, (1 - lost) * late),
            ):
                if 1e-9 < share < 1:
                    part, dx, dy = _nearest(places, leg, x, y)
                    pull = mass * gain / blur / (math.sqrt(dx * dx + dy * dy) + 1e-9)
                    for at, weight in ((leg, pull * (1 - part)), (leg + 1, pull * part)):
                        slope[at, 0] += weight * dx
                        slope[at, 1] += weight * dy
        for drone in range(len(tolls)):
            start, end, later = begin[drone], begin[drone + 1] - 1, 0.0
            for at in range(start, end):
                later += found[at]
            mean, over = later / (metres[end] + 1e-9), (metres[end] - limit) / width
            tolls[drone] = (
                min(
                    2 * mean,
                    max(
                        0.0, (tolls[drone] or 0.6 * mean) + 0.003 * mean * min(3.0, max(-3.0, over))
                    ),
                )
                + 1e-300
            )
            toll = max(0.0, tolls[drone] + 0.05 * mean * min(4.0, max(-4.0, over)))
            for at in range(start, end):
                later -= found[at]
                pull = (toll + later / limit) / (metres[at + 1] - metres[at] + 1e-9)
                for axis in range(2):
                    slope[at, axis] += pull * (places[at + 1, axis] - places[at, axis])
                    slope[at + 1, axis] -= pull * (places[at + 1, axis] - places[at, axis])
            for at in range(start + 1, end + one_way):
                adam[2, at, 0] = 0.95 * adam[2, at, 0] + 0.05 * (
                    slope[at, 0] ** 2 + slope[at, 1] ** 2
                )
                scale = stride / (math.sqrt(adam[2, at, 0] / (1 - 0.95 ** (step + 1))) + 1e-300)
                for axis in range(2):
                    adam[1, at, axis] = 0.8 * adam[1, at, axis] + 0.2 * slope[at, axis]
                x, y = (
                    places[at, 0] + scale * adam[1, at, 0],
                    places[at, 1] + scale * adam[1, at, 1],
                )
                after = min(at + 1, end)
                if radius and at < end:
                    x, y = _eased(places, at, x, y, radius)
                if not (
                    crosses(fences, places[at - 1, 0], places[at - 1, 1], x, y)
                    or crosses(fences, x, y, places[after, 0], places[after, 1])
                ):
                    places[at, 0], places[at, 1] = x, y
