"""Proving a plan best by branch and cut on the hunt's integer programme."""

import contextlib
import heapq
import itertools
import math
from threading import Event
from typing import NamedTuple

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.planning.closure import Closure
from treasurehunt.planning.evaluate import Walks, score_of
from treasurehunt.planning.programme import Limits, OutOfWork, Programme, Solution
from treasurehunt.planning.worth import Worth

MAX_LINKS = 40_000  # that might be in a better plan; with more, branching is hopeless
MAX_BYTES = 300_000_000  # of branches waiting
TRIALS = 6  # columns that are tried out before a branching, if their effect is not yet known
ROUNDS = 9  # of cuts, after which to branch if they have hardly lowered the bound
WHOLE = 1e-6


class _Branch(NamedTuple):
    rank: float  # the bound, negated for the heap
    number: int
    low: Limits
    high: Limits
    column: int = -1  # that was last branched on, and how far it was pushed
    push: float = 0.0


class Proof:
    """A search that improves on some `walks` until none are better. The benefit must add up."""

    def __init__(self, worth: Worth, walks: Walks) -> None:
        self._worth, self.walks = worth, walks
        self._score, self._highest = score_of(worth, walks), math.inf
        self._closure = closure = Closure.of(worth)
        # Where all scores are multiples of some amount, a better plan is better by that much.
        costs = worth.hunt.weights.distance * closure.distance[closure.linked]
        amounts = np.r_[closure.prizes, costs]
        whole = (amounts == amounts.round()).all() and amounts.max(initial=0) < 2**40
        self._grain = int(np.gcd.reduce(amounts.astype(np.int64))) if whole else 0

    @property
    def complete(self) -> bool:
        """Whether `walks` are proven to be the best."""
        return self._highest <= self._floor()

    @property
    def ceiling(self) -> float:
        """No plan scores more than this."""
        return max(self._score, self._rounded_down(self._highest))

    def run(self, steps: float, deadline: float, stop: Event) -> None:
        """Go on until the proof is complete, or these simplex steps or the time are used up."""
        if not self._closure.linked.any():
            self._highest = -math.inf
            return
        self._programme = Programme(self._worth, self._closure, steps, deadline, stop)
        with contextlib.suppress(OutOfWork):
            if self._gather_links():
                self._branch_and_cut()

    def _rounded_down(self, score: float) -> float:
        """The highest score that a route with stops can have, up to this one."""
        certain, grain = self._closure.certain, self._grain
        return certain + grain * np.floor((score - certain) / grain + 1e-4) if grain else score

    def _floor(self) -> float:
        """A branch whose bound is no higher than this holds no better plan."""
        next_up = self._rounded_down(self._score) + self._grain * (1 - 2e-4)
        return max(next_up, self._score + 1e-9 * (1 + abs(self._score)))

    def _gather_links(self) -> bool:
        """Bound the whole hunt, and take in each link that a better plan could use."""
        programme = self._programme
        while True:
            found = programme.solve(programme.low, programme.high)
            if found is None:
                raise OutOfWork  # A route with one stop is always there, so this is rounding.
            losses = programme.link_losses()
            gaining = losses < -1e-9 * self._closure.prizes.max()
            self._highest = min(self._highest, found.score - losses[losses < 0].sum())
            if self.complete:
                return False
            if programme.add_cuts(found.values) | gaining.any():
                best = np.sort(losses[gaining])[: len(losses)].max(initial=-np.inf)
                programme.add_links(losses <= best)
                continue
            possible = found.score - losses > self._floor()
            if possible.sum() > MAX_LINKS:
                return False
            programme.add_links(possible)
            return True

    def _branch_and_cut(self) -> None:
        programme, numbers = self._programme, itertools.count()
        waiting = [_Branch(-self._highest, next(numbers), programme.low, programme.high)]
        self._drops = np.zeros((2, len(programme.low)))  # of the bound per unit, down and up
        self._counts = np.zeros_like(self._drops)
        while waiting and not self.complete and 2 * len(waiting) * len(programme.low) < MAX_BYTES:
            # Follow the best branch to its end, since each solution starts from the last.
            branch = heapq.heappop(waiting)
            while (found := self._bound(branch)) is not None:
                gap = found.score - self._floor()
                low = np.where(-found.losses > gap, branch.high, branch.low)
                high = np.where(found.losses > gap, branch.low, branch.high)
                column = self._choose(found, low, high)
                halves = [
                    _Branch(-found.score, next(numbers), least, most, column, push)
                    for least, most, push in _halves(low, high, column, found.values[column])
                ]
                branch = min(halves, key=lambda half: self._drop(column, half.push))
                heapq.heappush(waiting, halves[branch is halves[0]])
            self._highest = min(self._highest, -waiting[0].rank if waiting else -math.inf)

    def _bound(self, branch: _Branch) -> Solution | None:
        """The branch's fractional solution after cutting, unless the branch is done with."""
        programme, scores = self._programme, list[float]()
        while True:
            found = programme.solve(branch.low, branch.high, self._floor())
            if branch.column >= 0 and not scores:
                self._learn(branch.column, branch.push, -branch.rank, found)
            if found is None:
                return None
            scores.append(found.score)
            whole = (abs(found.values - found.values.round()) < WHOLE).all()
            gain = scores[-ROUNDS] - found.score if len(scores) >= ROUNDS else math.inf
            if gain < 0.02 * (found.score - self._floor()) and not whole:
                return found
            if programme.add_cuts(found.values):
                continue
            if whole and self._accept(found.values):
                return None
            if not whole and not programme.add_blossoms(found.values):
                return found

    def _choose(self, found: Solution, low: Limits, high: Limits) -> int:
        """The fractional column whose two halves promise to lower the bound most."""
        share = found.values % 1
        columns = np.flatnonzero(abs(share - 0.5) <= 0.5 - WHOLE)
        if columns[0] < self._programme.first_link:
            columns = columns[columns < self._programme.first_link]
        unknown = columns[~self._counts[:, columns].all(axis=0)]
        for column in unknown[np.argsort(abs(share[unknown] - 0.5), kind="stable")][:TRIALS]:
            for least, most, push in _halves(low, high, column, found.values[column]):
                trial = self._programme.solve(least, most, self._floor())
                self._learn(column, push, found.score, trial)
        down, up = (self._drop(columns, push) for push in (-share[columns], 1 - share[columns]))
        little = 1e-3 * (found.score - self._floor())
        return int(columns[np.argmax((down + little) * (up + little))])

    def _learn(self, column: int, push: float, before: float, after: Solution | None) -> None:
        drop = before - (self._floor() if after is None else after.score)
        self._drops[int(push > 0), column] += max(drop, 0.0) / abs(push)
        self._counts[int(push > 0), column] += 1

    def _drop(self, column: int | Ints, push: float | Floats) -> Floats:
        side = np.asarray(push > 0, int)
        mean = self._drops[side, column] / np.maximum(self._counts[side, column], 1)
        return np.asarray(mean * np.abs(push))

    def _accept(self, values: Floats) -> bool:
        """Take a whole solution's routes as a plan or, if one is over the budget, forbid that."""
        programme, closure = self._programme, self._closure
        times = values[programme.first_link :].round().astype(int)
        left, walks = np.repeat(np.arange(len(times)), times).tolist(), []
        for _ in range(round(values[0])):
            nodes, links = [0], list[int]()
            while not links or nodes[-1] != closure.goal:
                leaving = programme.ends[left, : 1 if closure.directed else 2] == nodes[-1]
                links.append(left.pop(int(leaving.any(axis=1).argmax())))
                nodes.append(int(programme.ends[links[-1]].sum()) - nodes[-1])
            walks.append(closure.walk(nodes))
            if self._worth.hunt.legs(walks[-1]).sum() > self._worth.reach.limit:
                programme.forbid(links)
                return False
        if (score := score_of(self._worth, walks)) > self._score:
            self._score, self.walks = score, walks
        return True


def _halves(
    low: Limits, high: Limits, column: int, value: float
) -> list[tuple[Limits, Limits, float]]:
    """Bounds with the column below and above a fractional value, and how far each moves it."""
    lower, higher = high.copy(), low.copy()
    lower[column], higher[column] = math.floor(value), math.ceil(value)
    return [(low, lower, -(value % 1)), (higher, high, 1 - value % 1)]
