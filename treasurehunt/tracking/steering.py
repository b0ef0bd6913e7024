"""How the agents choose their turns: the three strategies of Lanillos 2013, 5.4.4, and ours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize

from treasurehunt.arrays import Floats
from treasurehunt.continuous import kinematics
from treasurehunt.continuous.kinematics import HEADING, TURN
from treasurehunt.continuous.model import Aircraft, FlightSearch
from treasurehunt.continuous.planner import ITERATIONS, climb, plan_flight
from treasurehunt.search.objectives import Objective
from treasurehunt.tracking.model import Gaussian, Target

HORIZON = 8
NOISE_SCALE = 10.0  # K of equation 5.23, which the dissertation does not give
STAND_OFF = 0.55  # of the sensor's reach
LEAD = 8  # steps
SPREAD = 1.25  # half turns
MAX_SIDE = 60  # cells


@dataclass(frozen=True, eq=False)
class Situation:
    """All that the agents know. `turns` is what is left of their last plan."""

    aircraft: Sequence[Aircraft]
    belief: Gaussian
    target: Target
    reach: float
    turns: Floats

    @property
    def table(self) -> Floats:
        return np.array([craft.row for craft in self.aircraft])


Strategy = Callable[[Situation], Floats]
"""Gives agents by `HORIZON` turns."""

Reward = Callable[[Floats], tuple[float, Floats]]
"""From agents by steps by x and y, to a value and its slopes."""


def surround(now: Situation) -> Floats:
    """Each agent makes for its own place on a ring round the target, so that the ranges cross."""
    count, table = len(now.aircraft), now.table
    ahead = now.belief.mean + now.target.velocity * LEAD
    places = (table[:, :2] - ahead) @ np.array([1, 1j])
    # Ranges from opposite sides tell the same, so the bearings share about half a turn.
    bearings = np.angle(places.sum()) + np.pi * ((np.arange(count) + 0.5) / count - 0.5) * SPREAD
    ring = STAND_OFF * now.reach * np.exp(1j * bearings)
    ways = ring[optimize.linear_sum_assignment(np.abs(ring - places[:, None]) ** 2)[1]] - places
    wanted = np.angle(ways * np.exp(-1j * table[:, HEADING]))[:, None]
    limits = table[:, [TURN]] * np.arange(HORIZON + 1)
    return np.asarray(np.diff(np.clip(wanted, -limits, limits)))


def maximum_slope(now: Situation) -> Floats:
    """Equation 5.20, by its logarithm, since far from the target it has no slope to speak of."""
    return _optimised(now, slope_reward(now))


def minimum_entropy(now: Situation) -> Floats:
    """Equations 5.21 to 5.23 and Algorithm 12, whose first line needs the inverse."""
    return _optimised(now, entropy_reward(now))


def non_detection(now: Situation) -> Floats:
    """Equation 5.24, with the heuristic applied once, on a grid that holds the belief."""
    half = 3.5 * np.sqrt(np.linalg.eigvalsh(now.belief.covariance).max())
    cell = max(0.5, 2 * half / MAX_SIDE)
    offsets = cell * np.arange(-np.ceil(half / cell), np.ceil(half / cell) + 1)
    points = now.belief.mean + np.stack(np.meshgrid(offsets, offsets), axis=-1)
    x, y = points[0, 0]
    aircraft = [
        replace(
            a, x=(a.x - x) / cell, y=(a.y - y) / cell, speed=a.speed / cell, reach=a.reach / cell
        )
        for a in now.aircraft
    ]
    search = FlightSearch(np.exp(-now.belief.surprise(points) / 2), aircraft, HORIZON)
    return plan_flight(search, Objective("detection", heuristic=0.8), effort=0).turns


STRATEGIES: dict[str, Strategy] = {
    "surround": surround,
    "maximum-slope": maximum_slope,
    "minimum-entropy": minimum_entropy,
    "non-detection": non_detection,
}


def slope_reward(now: Situation) -> Reward:
    beliefs = [now.target.predicted(now.belief, step + 1) for step in range(HORIZON)]
    means, inverses = (
        np.array([b.mean for b in beliefs]),
        np.linalg.inv([b.covariance for b in beliefs]),
    )

    def reward(places: Floats) -> tuple[float, Floats]:
        pulls = np.einsum("sij,asj->asi", inverses, means - places)
        logs = (pulls * (places - means)).sum(axis=-1) / 2
        totals = np.logaddexp.reduce(logs, axis=1, keepdims=True)
        return float(totals.sum()), pulls * np.exp(logs - totals)[..., None]

    return reward


def entropy_reward(now: Situation) -> Reward:
    means = now.belief.mean + np.outer(np.arange(HORIZON) + 1, now.target.velocity)

    def reward(places: Floats) -> tuple[float, Floats]:
        away = places - means
        squares = (away**2).sum(axis=-1) + 0.01  # On the very spot, a range would be perfect.
        gained = NOISE_SCALE * np.einsum("asi,asj,as->sij", away, away, squares**-2)
        inverses, covariances = [], [now.belief.covariance]
        for information in gained:
            inverses.append(np.linalg.inv(covariances[-1] + now.target.noise))
            covariances.append(np.linalg.inv(inverses[-1] + information))
        by_covariance, by_information = np.linalg.inv(covariances[-1]) / 2, np.empty_like(gained)
        for step in reversed(range(HORIZON)):
            by_information[step] = covariances[step + 1] @ by_covariance @ covariances[step + 1]
            by_covariance = inverses[step] @ by_information[step] @ inverses[step]
        turned = np.einsum("sij,asj->asi", by_information, away)
        inward = 2 * ((turned * away).sum(axis=-1) / squares)[..., None] * away
        slopes = 2 * NOISE_SCALE * (turned - inward) / squares[..., None] ** 2
        return -Gaussian(means[-1], covariances[-1]).entropy, slopes

    return reward


def _optimised(now: Situation, reward: Reward) -> Floats:
    table, states = now.table, np.empty((len(now.aircraft), HORIZON + 1, 3))

    def function(turns: Floats) -> tuple[float, Floats]:
        kinematics.fly(table, turns, states)
        (value, pulls), slopes = reward(states[:, 1:, :2]), np.empty_like(turns)
        kinematics.pull_back(turns, states, np.ascontiguousarray(pulls), slopes)
        return value, slopes

    return climb(function, now.turns, table, ITERATIONS)[1]
