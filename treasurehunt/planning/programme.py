"""A hunt's integer programme, as a linear one that takes in links and cuts as they are needed.

There is a column for each node (is it visited?), for each target with several views (is it seen?)
and for each link (is it used?). Routes with no stop are left out: any known plan is as good.
"""

import math
from threading import Event
from typing import NamedTuple

import highspy
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from treasurehunt.arrays import Bools, Floats, Ints
from treasurehunt.planning import cuts
from treasurehunt.planning.closure import Closure
from treasurehunt.planning.worth import Worth
from treasurehunt.progress import time_left

FIRST_LINKS = 6  # per node
PATIENCE = 60  # solutions for which a cut may be slack before it is dropped

Limits = NDArray[np.int8]
"""The least or the most that each column may be."""


class Solution(NamedTuple):
    """A score that no route within the columns' bounds exceeds, and where it is reached."""

    score: float
    values: Floats
    losses: Floats  # of score, for each unit by which a column is raised


class OutOfWork(Exception):
    """The time or the steps are used up, or the solver has met numerical trouble."""


class Programme:
    def __init__(
        self, worth: Worth, closure: Closure, steps: float, deadline: float, stop: Event
    ) -> None:
        """`steps` limits the solver's iterations, summed over all solutions."""
        self.closure, self._worth, self.steps, self._deadline = closure, worth, steps, deadline
        self._stop = stop
        views, hunt, self._nodes = closure.views, worth.hunt, len(closure.cells)
        several = np.flatnonzero(np.diff(views.indptr) != 1)
        self._seen = np.r_[views.indices, 0][views.indptr[:-1]].astype(np.int64)  # its column
        self._seen[several] = self._nodes + np.arange(len(several))
        self.first_link = self._nodes + len(several)
        self._unit = float(closure.prizes.max())  # The solver works best with numbers near 1.
        self._span = float(closure.distance[closure.linked].max()) or 1.0

        self._highs = highspy.Highs()
        self._highs.silent()
        for option, value in {"presolve": "off", "dual_feasibility_tolerance": 1e-9}.items():
            self._highs.setOptionValue(option, value)
        self.low: Limits = np.zeros(self.first_link, np.int8)
        self.high: Limits = np.ones(self.first_link, np.int8)
        self.low[: closure.goal + 1], self.high[: closure.goal + 1] = 1, hunt.robots
        gains = np.bincount(self._seen, closure.prizes, self.first_link).astype(float)
        self._add_columns(gains, self.low, self.high, sparse.csc_array((0, len(gains))))
        self.ends = np.zeros((0, 2), np.int64)
        self._borders = np.zeros((0, self._nodes), bool)  # per row: the set whose border it counts
        self._idle = np.zeros(0, np.int64)

        # Rows: the budget; links in and out at each node; their balance; a view of each target.
        limit = hunt.robots * worth.reach.limit / self._span
        self._add_rows(np.zeros((1, self.first_link)), -math.inf, limit)
        own, at_end = np.eye(self._nodes, self.first_link), np.arange(self._nodes) <= closure.goal
        degree = 2 - closure.goal * at_end
        self._add_rows(-degree[:, None] * own, 0, 0, np.eye(self._nodes, dtype=bool))
        if closure.directed:
            surplus = closure.goal * at_end * (1 - 2 * np.arange(self._nodes))
            self._add_rows(-surplus[:, None] * own, 0, 0)
        self._add_rows(self._claims(several, np.zeros((len(several), self._nodes), bool)), 0)
        self._fixed_rows = len(self._idle)
        self._duals = np.zeros(self._fixed_rows)

        lengths = np.where(closure.linked | closure.linked.T, closure.distance, np.inf)
        near = np.zeros_like(closure.linked)
        np.put_along_axis(near, np.argsort(lengths, axis=1)[:, :FIRST_LINKS], True, axis=1)
        near[at_end] = True
        self._absent = closure.linked.copy()
        self.add_links(near | near.T)

    def solve(self, low: Limits, high: Limits, floor: float = -math.inf) -> Solution | None:
        """The best fractional route within these bounds; None if none scores above `floor`."""
        highs, statuses = self._highs, highspy.HighsModelStatus
        changed = np.flatnonzero((low != self.low) | (high != self.high))
        highs.changeColsBounds(len(changed), changed, low[changed], high[changed])
        self.low, self.high = low.copy(), high.copy()
        seconds = time_left(self._deadline)
        if self.steps <= 0 or seconds == 0 or self._stop.is_set():
            raise OutOfWork
        highs.setOptionValue("time_limit", highs.getRunTime() + (seconds or math.inf))
        highs.setOptionValue("objective_bound", (self.closure.certain - floor) / self._unit)
        highs.run()
        if highs.getModelStatus() in (statuses.kUnknown, statuses.kSolveError):
            highs.clearSolver()  # A long run of warm starts can leave a poor basis.
            highs.run()
        info = highs.getInfo()
        self.steps -= 10 + info.simplex_iteration_count
        if highs.getModelStatus() in (statuses.kInfeasible, statuses.kObjectiveBound):
            return None
        if highs.getModelStatus() != statuses.kOptimal:
            raise OutOfWork
        found = highs.getSolution()
        self._duals = np.array(found.row_dual)
        self._idle = (self._idle + 1) * (self._duals == 0)
        score = self.closure.certain - self._unit * info.objective_function_value
        values, losses = np.array(found.col_value), self._unit * np.array(found.col_dual)
        return Solution(score, values, losses) if score > floor else None

    def link_losses(self) -> Floats:
        """Nodes by nodes: what the last solution would lose by each link that it lacks."""
        duals, distance = self._duals, np.where(self._absent, self.closure.distance, 0.0)
        borders = self._borders[duals != 0].astype(float)
        weighted = duals[duals != 0, None] * borders
        each = weighted.sum(axis=0)
        gains = each[:, None] + each - 2 * weighted.T @ borders + duals[0] * distance / self._span
        if self.closure.directed:
            balance = duals[1 + self._nodes : 1 + 2 * self._nodes]
            gains += balance[:, None] - balance
        price = self._worth.hunt.weights.distance
        return np.where(self._absent, price * distance - self._unit * gains, np.inf)

    def add_links(self, chosen: Bools) -> None:
        """Give these links a column. No cuts but those of `add_cuts` may have been added."""
        tails, heads = np.nonzero(chosen & self._absent)
        self._absent[tails, heads] = False
        lengths, link = self.closure.distance[tails, heads], np.arange(len(tails))
        row, column = np.nonzero(self._borders[:, tails] != self._borders[:, heads])
        parts = [(np.ones(len(row)), row, column), (lengths / self._span, 0 * link, link)]
        if self.closure.directed:
            for sign, node in ((1.0, tails), (-1.0, heads)):
                parts.append((np.full(len(link), sign), 1 + self._nodes + node, link))
        entry, row, column = map(np.concatenate, zip(*parts, strict=True))
        matrix = sparse.csc_array((entry, (row, column)), (len(self._idle), len(link)))
        # A closed route with one stop goes out and back by the same link.
        twice = (tails == 0) & (self.closure.goal == 0) & (not self.closure.directed)
        low, high = np.zeros(len(link), np.int8), (1 + twice).astype(np.int8)
        self._add_columns(-self._worth.hunt.weights.distance * lengths, low, high, matrix)
        self.ends = np.r_[self.ends, np.c_[tails, heads]]
        self.low, self.high = np.r_[self.low, low], np.r_[self.high, high]

    def add_cuts(self, values: Floats) -> bool:
        """Cut off a solution whose route is not joined up, if it is one."""
        self._drop_idle_cuts()
        used, visited, seen = values[self.first_link :], values[: self._nodes], values[self._seen]
        views, goal = self.closure.views, self.closure.goal
        targets, sets = cuts.cut_off_sets(self.ends, used, views, visited, seen, goal)
        # Of the targets cut off by the same set, the one most surely seen gives the deepest cut.
        best = {sets[at].tobytes(): at for at in np.argsort(seen[targets], kind="stable")}
        targets, sets = targets[list(best.values())], sets[list(best.values())]
        across = sets[:, self.ends[:, 0]] != sets[:, self.ends[:, 1]]
        self._add_rows(np.c_[self._claims(targets, sets), across], 0, borders=sets)
        return len(targets) > 0

    def add_blossoms(self, values: Floats) -> bool:
        """Cut off a solution that crosses some border an odd number of times, if one is found."""
        found = list(
            cuts.odd_borders(self.ends, values[self.first_link :], self._nodes, self.closure.goal)
        )
        rows = np.zeros((len(found), len(values)))
        for row, (across, teeth) in zip(rows, found, strict=True):
            row[self.first_link + across], row[self.first_link + teeth] = 1, -1
        self._add_rows(rows, 1 - (rows < 0).sum(axis=1))
        return len(found) > 0

    def forbid(self, links: list[int]) -> None:
        """Rule out the route along these links."""
        row = -np.bincount(self.first_link + np.array(links), minlength=len(self.low))
        self._add_rows(row[None].astype(float), 1 - len(links))

    def _claims(self, targets: Ints, sets: Bools) -> Floats:
        """Rows of twice the visits to a target's views outside a set, less twice its being seen."""
        rows = np.zeros((len(targets), self.first_link))
        rows[:, : self._nodes] = 2 * (self.closure.views[targets].toarray() * ~sets)
        rows[np.arange(len(targets)), self._seen[targets]] -= 2
        return rows

    def _add_columns(
        self, gains: Floats, low: Limits, high: Limits, matrix: sparse.csc_array
    ) -> None:
        entries = matrix.nnz, matrix.indptr, matrix.indices, matrix.data
        self._highs.addCols(len(gains), -gains / self._unit, low, high, *entries)

    def _add_rows(
        self, rows: Floats, low: float | Ints, high: float = math.inf, borders: Bools | None = None
    ) -> None:
        if not len(rows):
            return
        row, column = np.nonzero(rows)
        entries = len(row), np.searchsorted(row, np.arange(len(rows))), column, rows[row, column]
        self._highs.addRows(len(rows), np.full(len(rows), low), np.full(len(rows), high), *entries)
        borders = np.zeros((len(rows), self._nodes), bool) if borders is None else borders
        self._borders = np.concatenate([self._borders, borders])
        self._idle = np.concatenate([self._idle, np.zeros(len(rows), np.int64)])

    def _drop_idle_cuts(self) -> None:
        stale = (self._idle > PATIENCE) & (np.arange(len(self._idle)) >= self._fixed_rows)
        if stale.sum() > 10:
            self._highs.deleteRows(stale.sum(), np.flatnonzero(stale))
            self._borders, self._idle = self._borders[~stale], self._idle[~stale]
