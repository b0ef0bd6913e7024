"""Routes for fixed-wing drones, which turn no tighter than a radius.

A stretch is flown only if, from its end, a way home is known that keeps off the zones and within
the range. Whatever guides the drone, it so always has one.
"""

import math
from collections.abc import Iterator

import numpy as np
import shapely
from shapely import Geometry

from treasurehunt.arrays import Bools, Floats
from treasurehunt.continuous.kinematics import stepped
from treasurehunt.flight.airspace import Airspace
from treasurehunt.flight.fleet import Fleet
from treasurehunt.geometry.lines import along, points_at, straightened
from treasurehunt.geometry.steering import wrap
from treasurehunt.jit import kernel

SLACK = 1.03  # times the radius, so that the chords of an arc turn no tighter than it either
STRETCHES = (200, 30, 6, 1)  # steps
ORIGIN = np.zeros((1, 2))


def widened(zones: Geometry, radius: float) -> Geometry:
    """With room to turn beside them, but for the ground round the launch point."""
    room = zones.buffer(radius / 2, quad_segs=2) - shapely.Point(0, 0).buffer(radius + 60, 4)
    return room | zones if radius else zones


class Wings:
    """`airspace` must be kept to. `roomy` is one with wider zones, to find ways in."""

    def __init__(self, fleet: Fleet, airspace: Airspace, roomy: Airspace, limit: float) -> None:
        self.fleet, self.airspace, self.roomy, self.limit = fleet, airspace, roomy, limit
        radius, width = SLACK * fleet.turn_radius, fleet.sweep_width
        self.step = max(min(0.4 * radius, width), width / 8)
        self.turn = min(self.step / radius, 0.4)
        self.radius = self.step / self.turn

    def flown(self, draft: Floats) -> Floats | None:
        """A line that follows a draft as nearly as it can, if the drone can set out at all."""
        guide = self._dense(draft)
        if not self.fleet.one_way:  # The last of the way home is better found afresh.
            guide = guide[: max(len(guide) - int(8 / self.turn), len(guide) // 2 + 1)]
        x, y = guide[min(int(4 * self.radius / self.step), len(guide) - 1)]
        for turned in (0, 1, -1, 2, -2, 3, -3, 4):
            start = np.array([[0, 0, math.atan2(y, x) + turned * math.pi / 4]])
            if (line := self._following(guide, start)) is not None:
                return self._thinned(line)
        return None

    def _thinned(self, line: Floats) -> Floats:
        """With as few waypoints as keep it off the zones and its turns wide enough."""
        for tolerance in min(self.fleet.sweep_width / 25, self.radius / 10) / 2.0 ** np.arange(6):
            fewer = straightened(line, tolerance)
            legs = np.diff(fewer, axis=0) @ np.array([1, 1j])
            turns = np.abs(np.angle(legs[1:] * legs[:-1].conj()))
            room = (np.abs(legs[1:]) + np.abs(legs[:-1])) / 2
            if (turns * self.fleet.turn_radius <= room).all() and self._free(fewer):
                return fewer
        return line

    def _following(self, guide: Floats, states: Floats) -> Floats | None:
        way_out, skip = None, 0
        while len(guide) > 1:
            for steps in STRETCHES:
                steps = min(steps, int(self.limit / self.step) + 1 - len(states))
                stretch, passed = self._pursued(guide, states[-1], steps, False)
                longer = np.r_[states, stretch]
                if len(stretch) and self._free(longer[len(states) - 1 :]):
                    found = self._way_out(longer[-1], self.limit - self.step * (len(longer) - 1))
                    if found is not None:
                        states, way_out, guide = longer, found, guide[passed:]
                        skip = 0 if len(stretch) > STRETCHES[2] else skip
                        break
            else:
                if way_out is None or len(way_out) < 6 or passed == len(guide) - 1:
                    break
                # Turn away along the way out, and take up the draft ever further on.
                skip += int(2 / self.turn)
                states, way_out, guide = np.r_[states, way_out[:3]], way_out[3:], guide[skip:]
                if len(guide):
                    guide = np.r_[
                        self._dense(self._route(self.roomy, states[-1], guide[0]))[:-1], guide
                    ]
        return None if way_out is None else np.r_[states, way_out][:, :2]

    def _way_out(self, state: Floats, spare: float) -> Floats | None:
        """Home or, one way, to where the drone can circle."""
        if self.fleet.one_way and self._can_circle(state[None])[0]:
            return np.zeros((0, 3))
        for guide in self._guides_home(state):
            way, passed = self._pursued(guide, state, int(spare / self.step) - 1, True)
            arrived = passed == len(guide)
            if self.fleet.one_way and len(roomy := np.flatnonzero(self._can_circle(way))):
                way, arrived = way[: roomy[0] + 1], True
            if arrived and self._free(np.r_[state[None], way]):
                return way
        return None

    def _guides_home(self, state: Floats) -> Iterator[Floats]:
        yield ORIGIN
        for airspace in () if self.airspace.closed.is_empty else (self.roomy, self.airspace):
            yield self._dense(self._route(airspace, state, ORIGIN[0]))

    def _route(self, airspace: Airspace, state: Floats, end: Floats) -> Floats:
        start, corners = state[None, :2], airspace.fences.corners
        if not airspace.open_at(start)[0]:
            start = corners[None, np.hypot(*(corners - start).T).argmin()]
        return np.vstack([airspace.route(np.vstack([start, end])), end])

    def _can_circle(self, states: Floats) -> Bools:
        points = shapely.points(states[:, :2])
        return np.asarray(~shapely.dwithin(self.airspace.closed, points, 2 * self.radius))

    def _free(self, states: Floats) -> bool:
        return not self.airspace.closed.intersects(shapely.linestrings(states[:, :2]))

    def _dense(self, line: Floats) -> Floats:
        length = along(line)[-1]
        return points_at(line, np.r_[np.arange(0, length, self.step / 2), length])

    def _pursued(self, guide: Floats, state: Floats, steps: int, land: bool) -> tuple[Floats, int]:
        states = np.empty((max(steps, 0), 3))
        count, passed = _pursue(guide, state, self.step, self.turn, land, states)
        return states[:count], passed


@kernel
def _pursue(
    guide: Floats, state: Floats, step: float, limit: float, land: bool, states: Floats
) -> tuple[int, int]:
    """Steer for the first point of the guide that can be reached, and with `land` on to the last.

    Returns how many states it wrote, and how many of the guide's points are behind.
    """
    x, y, heading, at, radius = state[0], state[1], state[2], 0, step / limit
    for count in range(len(states)):
        while True:
            away = math.hypot(guide[at, 0] - x, guide[at, 1] - y)
            off = wrap(math.atan2(guide[at, 1] - y, guide[at, 0] - x) - heading)
            missed = away < 1.05 * radius and (
                abs(off) > 1.5 or away < 2 * radius * abs(math.sin(off))
            )
            if at == len(guide) - 1 or not (missed or away < 1.5 * step):
                break
            at += 1
        if at < len(guide) - 1:
            turn = 2 * step * math.sin(off) / away if abs(off) < 1.5 else off
        elif not land:
            return count, at
        elif step <= away < 2.01 * step and abs(off) <= limit / 2:
            states[count, 0], states[count, 1], states[count, 2] = (
                guide[at, 0],
                guide[at, 1],
                heading,
            )
            return count + 1, len(guide)
        else:  # A point inside the turning circle can only be reached by flying on first.
            turn = off * (away > 2.05 * radius * abs(math.sin(off)) + step)
        x, y, heading = stepped(x, y, heading, step, min(limit, max(-limit, turn)))
        states[count, 0], states[count, 1], states[count, 2] = x, y, heading
    return len(states), at
