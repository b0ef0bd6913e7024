"""Scenarios A to E of Lanillos 2013, 5.3.4: the beliefs of chapter 4, with aircraft."""

import numpy as np

from treasurehunt.continuous.model import Aircraft, FlightSearch
from treasurehunt.errors import InputError
from treasurehunt.search import scenarios

# The dissertation gives the teams' sizes and the horizons, but their places in pictures only.
TEAMS = {
    "A": (20, [(10, 10, -90)]),
    "B": (20, [(7, 16, 180), (8, 15, 180)]),
    "C": (20, [(10, 10, 0), (10, 10, 180)]),
    "D": (20, [(10, 10, -90), (10, 10, 30), (10, 10, 150)]),
    "E": (15, [(4, 4, 45), (16, 4, 135), (4, 16, -45), (16, 16, -135)]),
}


def scenario(name: str, horizon: int | None = None) -> FlightSearch:
    if name not in TEAMS:
        raise InputError(f"the scenario is one of {', '.join(TEAMS)}, not {name!r}")
    aircraft = [Aircraft(*start) for start in TEAMS[name][1]]
    return FlightSearch(scenarios.scenario(name).prior, aircraft, horizon or TEAMS[name][0])


def random_search(count: int, seed: int, horizon: int = 20) -> FlightSearch:
    """Aircraft that differ in speed and sensor, over ground that grows with their number."""
    rng, side = np.random.default_rng(seed), round(14 * count**0.5)
    prior, aircraft = np.zeros((side, side)), []
    for row, column, spread, weight in rng.uniform(
        [2, 2, 1.5, 0.3], [side - 2, side - 2, 3.5, 1], (2 * count, 4)
    ):
        prior += weight * scenarios.blob((side, side), row, column, spread)
    for x, y, heading, speed, peak, reach in rng.uniform(
        [0, 0, 0, 0.8, 0.6, 0.8], [side, side, 360, 1.4, 0.9, 1.3], (count, 6)
    ).tolist():
        aircraft.append(Aircraft(x, y, heading, speed, peak=peak, reach=reach))
    return FlightSearch(prior, aircraft, horizon)
