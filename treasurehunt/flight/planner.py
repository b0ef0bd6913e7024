"""Planning a sortie: routes on a lattice, refined, then held to the airspace and the range."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import shapely
from shapely import Geometry

from treasurehunt.arrays import Floats, Ints
from treasurehunt.errors import NoRouteError, non_negative
from treasurehunt.flight.airspace import Airspace
from treasurehunt.flight.belief import Belief
from treasurehunt.flight.coverage import Coverage, cells_near, coverage
from treasurehunt.flight.fleet import Fleet
from treasurehunt.flight.gliding import gliding_routes
from treasurehunt.flight.lattice import EARLY, lattice_routes, spots_for
from treasurehunt.flight.refine import refined
from treasurehunt.flight.wings import ORIGIN, Wings, widened
from treasurehunt.geometry.lines import along, points_at, straightened
from treasurehunt.jit import side_by_side
from treasurehunt.progress import Progress, deadline_after, silent, time_left

ROUGH = 0.01  # sweep widths by which a route may be straightened, to need fewer waypoints
MARGIN = 20.0  # metres kept from no-fly zones
SHORT_BY = 5e-4  # of the range, so that no map projection makes a route seem longer


@dataclass(frozen=True, eq=False)
class Sortie:
    """A line in metres for each drone that is needed, and what they are expected to find."""

    belief: Belief
    fleet: Fleet
    lines: list[Floats]
    coverage: Coverage

    @property
    def seconds(self) -> float:
        return max(float(along(line)[-1]) for line in self.lines) / self.fleet.speed

    @property
    def posterior(self) -> Floats:
        """The belief in each cell when the drones have found nothing and are done."""
        left = self.belief.drifted(self.coverage.left, self.seconds)
        return left / max(1 - self.coverage.detection, 1e-12)


def plan_sortie(
    belief: Belief,
    fleet: Fleet,
    no_fly: Geometry | None = None,
    *,
    seed: int = 0,
    time_limit: float | None = None,
    effort: float = 1.0,
    progress: Progress = silent,
) -> Sortie:
    """Routes that find the target soonest and most surely. The drones launch from the origin."""
    non_negative(effort, "the effort")
    non_negative(time_limit or 0, "the time limit")
    reach = 1.1 * fleet.reach + 100 + 4 * fleet.turn_radius
    zones = (no_fly or shapely.Polygon()) & shapely.box(-reach, -reach, reach, reach)
    airspace, roomy = Airspace(zones, MARGIN), widened(zones, fleet.turn_radius)
    planning = Airspace(roomy, MARGIN) if fleet.turn_radius else airspace
    drafts = _drafts(belief, fleet, planning, seed, effort, deadline_after(time_limit), progress)
    sorties, limit = [], fleet.range * (1 - SHORT_BY)
    for draft in drafts:
        if fleet.turn_radius:
            flown = map(Wings(fleet, airspace, planning, limit).flown, draft)
            lines = [line for line in flown if line is not None]
        else:
            lines = [_flyable(line, fleet, airspace, limit) for line in draft]
        for line in lines:
            assert not zones.intersects(shapely.LineString(line)), "a route enters a no-fly zone"
            assert along(line)[-1] <= fleet.range, "a route is beyond the range"
        if lines:
            found = coverage(belief, lines, fleet.sweep_width, fleet.pod, fleet.speed)
            sorties.append(Sortie(belief, fleet, lines, found))
    if not sorties:
        raise NoRouteError(
            f"with a turn radius of {fleet.turn_radius:g} m, no way was found out and back between "
            "the no-fly zones",
            proven=False,
        )
    return max(
        sorties, key=lambda s: s.coverage.chances @ (EARLY - s.coverage.metres / fleet.range)
    )


def _drafts(
    belief: Belief, fleet: Fleet, airspace: Airspace, seed: int, effort: float, deadline: float,
    progress: Progress,
) -> list[list[Floats]]:  # fmt: skip
    """Some plans, each with a line for each drone, that keep to the zones and the range nearly."""
    # A drifting belief is planned on in a frame that drifts with it.
    cells, seconds, width = belief.live, fleet.range / fleet.speed, fleet.sweep_width
    drift = np.average(belief.drift(cells), 0, belief.mass.ravel()[cells])
    within = fleet.reach + width + belief.cell_size + np.hypot(*drift) * seconds
    cells = cells[np.hypot(*belief.places(cells, seconds / 3).T) < within]
    if not len(cells):
        raise NoRouteError("none of the probability lies within the drones' range")
    if drift.any():
        shifted = shapely.transform(airspace.zones, lambda points: points - drift * seconds / 2)
        airspace = Airspace(shifted - shapely.Point(0, 0).buffer(3 * MARGIN), MARGIN)

    def scattered(cells: Ints, spacing: float) -> tuple[Floats, Floats]:
        points, masses, owner = belief.scatter(cells, spacing, np.random.default_rng(seed))
        return points + (belief.drift(owner) - drift) * seconds / 2, masses

    progress("Laying out the routes")
    points, masses = scattered(cells, width / 10)
    spots, home = spots_for(points, masses, fleet, airspace), ORIGIN[: not fleet.one_way]
    if len(spots.table) == 1:
        raise NoRouteError(
            "none of the probability lies within the drones' range, outside the no-fly zones"
        )
    masses = masses * airspace.open_at(points) if fleet.turn_radius else masses

    def draft(kind: str, until: float) -> list[Floats]:
        if kind == "gliding":
            return gliding_routes(points, masses, fleet, airspace, until)
        rng = np.random.default_rng([seed, kind == "along arms"])
        return lattice_routes(spots, fleet, kind == "along arms", rng, effort, until)

    kinds = ["along arms", "afresh", *["gliding"] * bool(fleet.turn_radius and masses.any())]
    drafts = [
        [airspace.route(np.r_[line, home - drift * seconds]) for line in lines]
        for lines in side_by_side(draft, kinds, time_left(deadline, 0.7))
        if lines
    ]
    if not drafts:
        raise NoRouteError("no probability was found that is worth a flight", proven=False)
    progress("Refining the routes")
    if belief.velocity is None:
        cells = cells_near(belief, [*chain(*drafts)], 3 * width)
    ground = scattered(cells, width / 16)

    def refine(lines: list[Floats], until: float) -> list[Floats]:
        return refined(lines, *ground, fleet, airspace, effort, until)

    return [
        [line + along(line)[:, None] * drift / fleet.speed for line in lines]
        # Refining shortens tight loops, so for fixed wings it is not always a gain.
        for lines in side_by_side(refine, drafts, time_left(deadline)) + drafts[2:]
    ]


def _flyable(line: Floats, fleet: Fleet, airspace: Airspace, limit: float) -> Floats:
    """With few waypoints, round the zones, and turning back or ending where the range is up."""
    line[0] = 0.0
    line = straightened(line, fleet.sweep_width * ROUGH)
    line = airspace.route(np.r_[line, ORIGIN[: not fleet.one_way]])
    line = line[np.r_[True, np.diff(along(line)) > 1e-3]]
    metres = along(line)
    if metres[-1] > limit:
        marks = np.arange(0, limit, fleet.sweep_width / 10)
        back = 0.0 if fleet.one_way else airspace.way_home(points_at(line, marks))
        last = marks[marks + back <= limit].max()
        line = points_at(line, np.r_[metres[metres < last], last])
        line = airspace.route(np.r_[line, ORIGIN[: not fleet.one_way]])
    return line if len(line) > 1 else np.r_[line, line]
