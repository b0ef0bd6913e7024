"""First routes for the drones, over spots on a spiral whose arms are a sweep width apart."""

import numpy as np
import shapely
from scipy import optimize
from scipy.spatial import KDTree

from treasurehunt.arrays import Floats
from treasurehunt.flight import tours
from treasurehunt.flight.airspace import Airspace
from treasurehunt.flight.fleet import Fleet
from treasurehunt.flight.tours import Spots, Tours
from treasurehunt.progress import paced

STEP = 1.2  # sweep widths between the spots of an arm
ARM = 10**9  # A spot's lane is its arm times this, plus its place along the arm.
TURNING = 0.25  # of a spot's value, lost by a change of lane
SWING = 0.5  # and more for each sweep width of turn radius
SPARE_SPOTS = 2.2  # times as many as the drones can visit
MOVES_PER_SPOT = 30_000
MAX_MOVES = 1e8
HOT, WARM, COLD = 0.6, 0.25, 0.03  # of a typical spot's value
EARLY = 2.0  # A find at launch is worth this, and one at the end of the range 1 less.


def lattice_routes(
    spots: Spots, fleet: Fleet, along_arms: bool, rng: np.random.Generator, effort: float,
    deadline: float,
) -> list[Floats]:  # fmt: skip
    """The spots that each drone flies over. They may overrun the range a little.

    Where the belief is round, nothing beats following the arms, and chance seldom finds that. So
    the routes may begin `along_arms`, and are then warmed only a little.
    """
    visits, table = int(fleet.range / spots.step) + 1, spots.table
    used, typical = min(visits * fleet.drones, len(table)), spots.typical
    moves, batch = effort * min(MOVES_PER_SPOT * max(used, 100), MAX_MOVES), 100 * used
    first, hot = 1 + np.flatnonzero(table[1:, tours.LAYER] == 0), WARM if along_arms else HOT
    arms = [first[table[first, tours.LANE] // ARM == arm] for arm in range(fleet.drones)]
    room = min(2 * visits + 20, len(table))
    t = Tours.of(spots, [arm[: visits * along_arms] for arm in arms], room)
    for done in paced(moves, batch, deadline):
        heat, toll = typical * hot * (COLD / hot) ** done, typical * (0.3 + done)
        tours.anneal(spots, t, batch, heat, toll, int(rng.integers(2**32)))
    tours.anneal(spots, t, batch, 0.0, 1.3 * typical, 0)
    routes = zip(t.spots, t.sizes, strict=True)
    return [table[route[:size], :2] for route, size in routes if size > 1]


def _middle(points: Floats, masses: Floats) -> Floats:
    """The centre round which the belief is most nearly the same in each ring."""
    start, some = np.average(points, 0, masses), slice(None, None, 1 + len(points) // 4_000)
    points, masses = points[some], masses[some]
    size = float(points.std(axis=0).mean()) + 1.0

    def unevenness(shift: Floats) -> float:
        order = np.argsort(np.hypot(*(points - start - size * shift).T))
        return float(np.abs(np.diff(masses[order])).sum() / masses.sum() + 1e-3 * shift @ shift)

    options = {"initial_simplex": [[0, 0], [0.3, 0], [0, 0.3]], "xatol": 2e-3, "maxfev": 120}
    best = optimize.minimize(unevenness, np.zeros(2), method="Nelder-Mead", options=options)
    return np.asarray(start + size * best.x)


def spots_for(points: Floats, masses: Floats, fleet: Fleet, airspace: Airspace) -> Spots:
    """The spots most worth a visit, given points with their probabilities."""
    width, middle, rows = fleet.sweep_width, _middle(points, masses), []
    step, offsets = STEP * width, (points - middle) @ np.array([1, 1j])
    # An arm for each drone. Involutes of a circle keep exactly a sweep width apart.
    base, turn = fleet.drones * width / (2 * np.pi), 2 * np.pi / fleet.drones
    unwound = np.sqrt(np.maximum(np.abs(offsets / base) ** 2 - 1, 0))
    phase = np.angle(offsets) - unwound + np.arctan(unwound)
    for layer in range(1 if fleet.pod == 1 else 3):  # for a second and a third pass
        shift = (0.0, 0.5, 0.25)[layer]
        arm = np.round(phase / turn - shift)
        out = np.round(
            base * np.maximum(unwound + phase - (arm + shift) * turn, 0) ** 2 / (2 * step)
        )
        arm %= fleet.drones
        lane, first, spot = np.unique(arm * ARM + out, return_index=True, return_inverse=True)
        angle = np.sqrt(2 * step * out[first] / base)
        places = base * np.exp(1j * (angle + (arm[first] + shift) * turn)) * (1 - 1j * angle)
        part = np.zeros((len(first), 7))
        part[:, :2], part[:, tours.LANE] = middle + np.c_[places.real, places.imag], lane
        part[:, tours.VALUE] = np.bincount(spot, masses) * fleet.pod * (1 - fleet.pod) ** layer
        part[:, tours.LAYER] = layer
        rows.append(part)
    table = np.concatenate(rows)
    table = table[airspace.open_at(table[:, :2])]

    def best(table: Floats, away: Floats, count: float) -> Floats:
        spare = 1 - away / fleet.reach
        worth = np.where(spare > 0, table[:, tours.VALUE] * np.sqrt(np.maximum(spare, 0)), 0)
        order = np.argsort(-worth)[: int(count)]
        return np.asarray(table[np.sort(order[worth[order] > 0])])

    count = SPARE_SPOTS * fleet.drones * fleet.range / step + 200
    table = best(table, np.hypot(*table[:, :2].T), 2 * count)
    table = np.r_[np.zeros((1, 7)), best(table, airspace.way_home(table[:, :2]), count)]
    straight = airspace.straight(table[:, :2])
    roundabout = airspace.roundabout(straight)
    table[:, tours.HOME] = 0.0 if fleet.one_way else roundabout[:, 0]
    table[:, tours.ROOM] = np.nan_to_num(
        shapely.distance(airspace.closed, shapely.points(table[:, :2])), nan=np.inf
    )
    typical = float(np.sort(table[:, tours.VALUE])[-int(count / SPARE_SPOTS) :].mean())
    near = KDTree(table[:, :2]).query(table[:, :2], range(2, 26))[1] % len(table)
    return Spots(
        table,
        near,
        airspace.fences.edges,
        straight,
        roundabout,
        step,
        float(fleet.range),
        EARLY,
        TURNING + SWING * max(fleet.turn_radius / width - 0.5, 0),
        typical,
    )
