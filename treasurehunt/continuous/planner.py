"""Planning fixed-wing flights: ours, and the dissertation's steepest descent."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from treasurehunt.arrays import Floats
from treasurehunt.continuous.kinematics import TURN
from treasurehunt.continuous.model import FlightSearch
from treasurehunt.continuous.starts import beam_start
from treasurehunt.continuous.value import Valuer
from treasurehunt.errors import non_negative
from treasurehunt.search.objectives import Detections, Objective

WIDTH, TRUST = 5, 0.25  # of the beams
GENTLE = 0.15, 0.3  # of the turn rate
TRIES = 1  # fresh plans, after each aircraft's has been redone from part of the way
ASCENT, STRIDE = 20, 0.5  # steps, and their size as a share of the turn rate
ITERATIONS = 16  # of L-BFGS-B
SAMPLES, STEP = 200, 0.3  # for steepest descent; its best step of those from 0.1 to 8

Function = Callable[[Floats], tuple[float, Floats]]
"""From turns to a value and its slopes."""


@dataclass(frozen=True, eq=False)
class FlightPlan(Detections):
    """`turns` is aircraft by steps, in radians, and `curve` the detection by each look.

    `paths` is aircraft by steps + 1 by x, y and the heading in degrees.
    """

    turns: Floats
    paths: Floats
    curve: Floats
    value: float

    @classmethod
    def of(cls, search: FlightSearch, objective: Objective, turns: Floats) -> "FlightPlan":
        return _plan(Valuer(search, objective), np.ascontiguousarray(turns, float))


def plan_flight(
    search: FlightSearch,
    objective: Objective = Objective(),  # noqa: B008
    *,
    seed: int = 0,
    effort: float = 1.0,
) -> FlightPlan:
    """Beam searches for each aircraft around the others, then L-BFGS-B on the best of those."""
    non_negative(effort, "the effort")
    valuer, rng = Valuer(search, objective), np.random.default_rng(seed)
    count = len(search.aircraft)
    best = replanned(
        valuer, np.zeros((count, search.horizon)), dict.fromkeys(range(count), 0), TRUST
    )
    if count > 1 and effort:
        # The first beam takes the best ground for itself. Gentle curves share it out evenly.
        turns = np.repeat(
            search.table[:, [TURN]] * rng.uniform(*GENTLE) * rng.choice([-1, 1]),
            search.horizon,
            axis=1,
        )
        best = max(best, (valuer.ascend(turns, ASCENT, STRIDE), turns), key=lambda plan: plan[0])
    for number in range(round(effort * (TRIES + count))):
        # A beam's guide does not know what the aircraft has just swept, until that part is kept.
        cuts = {number % count: int(search.horizon * rng.uniform(0.2, 0.6))}
        if number >= count:
            cuts = dict.fromkeys(rng.permutation(count)[: rng.integers(1, 4)].tolist(), 0)
        found = replanned(valuer, best[1].copy(), cuts, rng.uniform(0.2, 1.0))
        best = max(best, found, key=lambda plan: plan[0])
    return _plan(
        valuer, climb(valuer, best[1], search.table, round(ITERATIONS * max(effort, 1)))[1]
    )


def steepest_descent(
    search: FlightSearch, objective: Objective, seed: int = 0, iterations: int = 5_000
) -> Floats:
    """Equation 5.11, from the best of some sampled plans. Returns the best turns that it met."""
    valuer, rng, limit = (
        Valuer(search, objective),
        np.random.default_rng(seed),
        search.table[:, [TURN]],
    )
    held = np.arange(search.horizon) // 4  # A sample holds each turn rate for some steps.
    samples = limit * rng.uniform(-1, 1, (SAMPLES, len(limit), held[-1] + 1))[..., held] ** 3
    turns = max(np.ascontiguousarray(samples), key=lambda sample: valuer(sample)[0])
    best, kept, step = -np.inf, turns, STEP / valuer.problem.weights[0]
    for _ in range(iterations):
        value, slopes = valuer(turns)
        if value > best:
            best, kept = value, turns
        turns = np.minimum(np.maximum(turns + step * slopes, -limit), limit)
    return np.asarray(kept)


def replanned(
    valuer: Valuer, turns: Floats, cuts: Mapping[int, int], trust: float
) -> tuple[float, Floats]:
    """New turns for some aircraft from some step on, one by one, and a quick ascent of them all."""
    problem, (count, steps) = valuer.problem, turns.shape
    until = np.array([cuts.get(craft, steps) for craft in range(count)])
    for craft, cut in cuts.items():
        fields, row = valuer.fields(turns, until)[cut:], problem.table[craft].copy()
        fields[-1] *= trust**2
        row[:3], until[craft] = valuer.scratch.states[craft, cut], steps
        turns[craft, cut:] = beam_start(
            fields, valuer.search.prior.shape, row, problem.log_beta, WIDTH, trust
        )
    return valuer.ascend(turns, ASCENT, STRIDE), turns


def climb(
    function: Function, turns: Floats, table: Floats, iterations: int
) -> tuple[float, Floats]:
    """Maximise within each aircraft's turn rate.

    An early turn swings the whole path, which makes turns poor variables. So the optimiser moves
    headings instead, whose differences a sine bends into the limits.
    """
    limits, scale, (count, steps) = table[:, [TURN]], 0.0, turns.shape
    differences = np.eye(steps) - np.eye(steps, k=1)
    first = np.arcsin(np.clip(turns / limits, -0.98, 0.98))

    def cost(shift: Floats) -> tuple[float, Floats]:
        nonlocal scale
        angles = first + shift.reshape(count, steps) @ differences
        value, slopes = function(limits * np.sin(angles))
        slopes = (slopes * limits * np.cos(angles)) @ differences.T
        scale = scale or -1 / max(float(np.abs(slopes).max()), 1e-200)
        return scale * value, scale * slopes.ravel()

    shift, least, _ = optimize.fmin_l_bfgs_b(
        cost, np.zeros(turns.size), maxfun=iterations, factr=1e8
    )
    return least / scale, limits * np.sin(first + shift.reshape(count, steps) @ differences)


def _plan(valuer: Valuer, turns: Floats) -> FlightPlan:
    value, scratch = valuer(turns)[0], valuer.scratch
    return FlightPlan(turns, scratch.states * [1, 1, 180 / np.pi], np.cumsum(scratch.found), value)
