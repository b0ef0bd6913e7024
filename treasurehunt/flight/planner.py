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
from treasurehunt.flight.coverage import Coverage, along, cells_near, coverage, points_at
from treasurehunt.flight.fleet import Fleet
from treasurehunt.flight.lattice import EARLY, lattice_routes, spots_for
from treasurehunt.flight.refine import refined
from treasurehunt.jit import side_by_side
from treasurehunt.progress import Progress, deadline_after, silent, time_left

ROUGH = 0.01  # sweep widths by which a route may be straightened, to need fewer waypoints
MARGIN = 20.0  # metres kept from no-fly zones
SHORT_BY = 5e-4  # of the range, so that no map projection makes a route seem longer
ORIGIN = np.zeros((1, 2))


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
    seconds = fleet.range / fleet.speed
    reach = fleet.range if fleet.one_way else fleet.range / 2
    zones = (no_fly or shapely.Polygon()) & shapely.box(
        *[-1.1 * reach - 100] * 2, *[1.1 * reach + 100] * 2
    )
    airspace = planning = Airspace(zones, MARGIN)

    # A drifting belief is planned on in a frame that drifts with it.
    cells = belief.live
    drift = np.average(belief.drift(cells), 0, belief.mass.ravel()[cells])
    cells = cells[
        np.hypot(*belief.places(cells, seconds / 3).T)
        < reach + fleet.sweep_width + belief.cell_size + np.hypot(*drift) * seconds
    ]
    if drift.any():
        shifted = shapely.transform(zones, lambda points: points - drift * seconds / 2)
        planning = Airspace(shifted - shapely.Point(0, 0).buffer(3 * MARGIN), MARGIN)

    def scattered(cells: Ints, spacing: float) -> tuple[Floats, Floats]:
        points, masses, owner = belief.scatter(cells, spacing, np.random.default_rng(seed))
        return points + (belief.drift(owner) - drift) * seconds / 2, masses

    progress("Laying out the routes")
    deadline, home = deadline_after(time_limit), ORIGIN[: not fleet.one_way]
    if not len(cells):
        raise NoRouteError("none of the probability lies within the drones' range")
    spots = spots_for(*scattered(cells, fleet.sweep_width / 10), fleet, planning)

    def draft(along_arms: bool, until: float) -> list[Floats]:
        rng = np.random.default_rng([seed, along_arms])
        return lattice_routes(spots, fleet, along_arms, rng, effort, until)

    drafts = [
        [planning.route(np.r_[line, home - drift * seconds]) for line in lines]
        for lines in side_by_side(draft, [True, False], time_left(deadline, 0.7))
        if lines
    ]
    if not drafts:
        raise NoRouteError(
            "none of the probability lies within the drones' range, outside the no-fly zones"
        )
    progress("Refining the routes")
    if belief.velocity is None:
        cells = cells_near(belief, [*chain(*drafts)], 3 * fleet.sweep_width)
    ground = scattered(cells, fleet.sweep_width / 16)

    def refine(lines: list[Floats], until: float) -> list[Floats]:
        return refined(lines, *ground, fleet, planning, effort, until)

    sorties = []
    for lines in side_by_side(refine, drafts, time_left(deadline)):
        lines = [
            _flyable(line + along(line)[:, None] * drift / fleet.speed, fleet, airspace)
            for line in lines
        ]
        for line in lines:
            assert not zones.intersects(shapely.LineString(line)), "a route enters a no-fly zone"
            assert along(line)[-1] <= fleet.range, "a route is beyond the range"
        found = coverage(belief, lines, fleet.sweep_width, fleet.pod, fleet.speed)
        sorties.append(Sortie(belief, fleet, lines, found))
    return max(
        sorties, key=lambda s: s.coverage.chances @ (EARLY - s.coverage.metres / fleet.range)
    )


def _flyable(line: Floats, fleet: Fleet, airspace: Airspace) -> Floats:
    """With few waypoints, round the zones, and turning back or ending where the range is up."""
    line[0], limit = 0.0, fleet.range * (1 - SHORT_BY)
    line = shapely.get_coordinates(
        shapely.simplify(shapely.LineString(line), fleet.sweep_width * ROUGH)
    )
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
