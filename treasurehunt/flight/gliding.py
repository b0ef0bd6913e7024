"""First routes for fixed wings, by the continuous planner under a receding horizon."""

import math

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.continuous.model import Aircraft, FlightSearch
from treasurehunt.continuous.planner import TRUST, replanned
from treasurehunt.continuous.value import Valuer
from treasurehunt.flight.airspace import Airspace
from treasurehunt.flight.fleet import Fleet
from treasurehunt.geometry.lines import along
from treasurehunt.progress import time_left
from treasurehunt.search.horizon import receding
from treasurehunt.search.objectives import Objective

STEP = 1.5  # cells; a step is a sweep width unless the ground needs too many cells for that
MAX_CELLS, MAX_STEPS = 12_000, 1_500
SPARE = 1.1  # times the range, since smoothing will shorten the routes
SHUN = 1.5  # A cell in a zone costs this many times what the best cell gains.
KEPT = 0.998  # of the probability, along each axis
PEAK, REACH = 0.9, 0.9  # of the smooth sensor that stands for the sweep; the reach in cells


def gliding_routes(
    points: Floats, masses: Floats, fleet: Fleet, airspace: Airspace, deadline: float
) -> list[Floats]:
    """From points with their probabilities. The routes shun the zones, but may yet cross them."""
    room = fleet.sweep_width + 2 * fleet.turn_radius
    shares = [(1 - KEPT) / 2, (1 + KEPT) / 2]
    low, high = np.quantile(points, shares, axis=0, weights=masses, method="inverted_cdf")
    low, high = np.minimum(low, 0) - room, np.maximum(high, 0) + room
    cell = max(
        fleet.sweep_width / STEP,
        math.sqrt((high - low).prod() / MAX_CELLS * max(fleet.drones / 5, 1)),
        fleet.range / STEP / MAX_STEPS,
    )
    edges = [np.arange(a, b + cell, cell) for a, b in zip(low, high, strict=True)]
    prior = np.histogramdd(points, edges, weights=masses)[0].T
    centres = low + cell * (np.indices(prior.shape)[::-1].reshape(2, -1).T + 0.5)
    closed = ~airspace.open_at(centres)
    step, (x, y) = STEP * cell, -low / cell - 0.5
    turn = min(step / (1.1 * fleet.turn_radius), 1.5)
    peak, towards = (
        PEAK * fleet.pod * fleet.sweep_width / step,
        float(np.angle(masses @ points @ [1, 1j], deg=True)),
    )
    aircraft = [
        Aircraft(x, y, towards + 360 * n / fleet.drones, STEP, math.degrees(turn), peak, REACH, 1)
        for n in range(fleet.drones)
    ]
    search = FlightSearch(prior, aircraft, max(int(SPARE * fleet.range / step), 2))
    ahead = int(np.clip(1.3 * math.tau / turn, 24, 60))

    def planner(part: FlightSearch, objective: Objective) -> Floats:
        if time_left(deadline) == 0:  # Circle on the spot.
            return np.full((fleet.drones, part.horizon), turn)
        valuer = Valuer(part, objective)
        belief = valuer.problem.prior
        valuer.problem = valuer.problem._replace(
            prior=np.where(closed, -SHUN * belief.max(), belief)
        )
        turns, anew = np.zeros((fleet.drones, part.horizon)), dict.fromkeys(range(fleet.drones), 0)
        return replanned(valuer, turns, anew, TRUST)[1]

    turns = receding(search, Objective("let", heuristic=0.95), planner, ahead, ahead // 3)
    lines = low + cell * (search.states(turns)[..., :2] + 0.5)
    lines[:, 0] = 0
    home = 0 if fleet.one_way else 1
    return [line[along(line) + home * np.hypot(*line.T) <= SPARE * fleet.range] for line in lines]
