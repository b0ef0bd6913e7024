"""What seeing targets is worth, once the best looks at them are chosen."""

import itertools
import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy import sparse

from treasurehunt.arrays import Floats, Ints
from treasurehunt.planning.benefit import AdditiveBenefit, Look
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.reach import Reach

MAX_CHOICES = 5_000  # sets of looks that are tried one by one for a benefit that does not add up


class Worth:
    """The test decisions of a hunt: which look to take at each target seen, if any.

    `prizes` has a net value per target for the searches to maximise. It is exact for an
    additive benefit, and otherwise a guide.
    """

    def __init__(self, hunt: Hunt) -> None:
        """Raises `NoRouteError` where the goal is out of reach."""
        self.hunt, self.reach = hunt, (reach := Reach.of(hunt))
        self.additive = isinstance(hunt.benefit, AdditiveBenefit)
        self._best = [max(looks, key=lambda look: self._net([look])) for looks in hunt.looks]
        net = np.array([self._net([look]) for look in self._best], float)
        in_range = np.flatnonzero(reach.in_range)
        if not self.additive:
            net[in_range] = np.maximum(net[in_range], self._last_added(in_range))
        # A bonus per target that outweighs any detour and any look makes all of them worth it.
        self.bonus = 0.0
        if hunt.measure_all and len(in_range):
            detours = 2 * hunt.weights.distance * reach.detour[in_range].sum()
            self.bonus = 1.0 + detours + np.abs(net).sum()
        self.prizes: Floats = np.where(reach.in_range, np.maximum(net + self.bonus, 0.0), 0.0)
        self.wanted: Ints = np.flatnonzero(self.prizes) if self.additive else in_range

    def score(self, looks: Iterable[Look]) -> float:
        """What the searches maximise, before the cost of distance."""
        chosen = list(looks)
        return self._net(chosen) + self.bonus * len(chosen)

    def exact_for(self, targets: Iterable[int]) -> bool:
        """Whether `choose` is sure to be right for these targets."""
        choices = math.prod(1 + len(self.hunt.looks[target]) for target in targets)
        return self.additive or choices <= MAX_CHOICES

    def choose(self, seen: list[int]) -> dict[int, Look]:
        """The looks to take when these targets are in view."""
        if self.additive:
            return {target: self._best[target] for target in seen if self.prizes[target] > 0}
        if self.exact_for(seen):
            options = itertools.product(*([None, *self.hunt.looks[target]] for target in seen))
            best = max(options, key=lambda option: self.score(filter(None, option)))
            return {target: look for target, look in zip(seen, best, strict=True) if look}
        chosen = {target: self._best[target] for target in seen}
        for target in seen:
            others = {other: look for other, look in chosen.items() if other != target}
            variants = [others, *({**others, target: look} for look in self.hunt.looks[target])]
            chosen = max(variants, key=lambda looks: self.score(looks.values()))
        return chosen if self.score(chosen.values()) > self.score([]) else {}

    def scores(self, masks: Ints) -> Floats:
        """The score of the best looks at each subset of the wanted targets, given as bits."""
        bits = (masks[:, None] >> np.arange(len(self.wanted)) & 1).astype(bool)
        if self.additive:
            return np.asarray(bits @ self.prizes[self.wanted])
        if self.exact_for(self.wanted):
            return self._table[masks]
        return np.array(
            [self.score(self.choose(self.wanted[row].tolist()).values()) for row in bits]
        )

    @cached_property
    def _table(self) -> Floats:
        bits, scores = range(len(self.wanted)), np.empty(2 ** len(self.wanted))
        for mask in range(len(scores)):
            seen = [bit for bit in bits if mask >> bit & 1]
            options = itertools.product(*(self.hunt.looks[self.wanted[bit]] for bit in seen))
            scores[mask] = max([*map(self.score, options), *(scores[mask ^ 1 << b] for b in seen)])
        return scores

    @cached_property
    def entries(self) -> sparse.csr_array:
        """Cells by wanted targets: where a route can first see one that the start does not."""
        hunt = self.hunt
        sees = hunt.sees[:, self.wanted].astype(np.int32)
        into = hunt.arcs.T.tocsr()
        into.data = np.ones(into.nnz, np.int32)
        seeing = sees.multiply(into @ sees + sees).tocoo()  # 1 + the cells before that see it too
        cell, target = seeing.row, seeing.col
        first = (seeing.data <= np.diff(into.indptr)[cell]) & self.reach.usable[cell]
        first &= ~np.isin(target, sees[[hunt.start]].indices)
        return sparse.csr_array((first[first], (cell[first], target[first])), sees.shape)

    def ceiling(self) -> float:
        """A score that no choice of looks exceeds."""
        looks = frozenset(look for target in self.wanted for look in self.hunt.looks[target])
        most = self.hunt.weights.benefit * self.hunt.benefit.bound(looks)
        return most + self.bonus * len(self.wanted)

    def _net(self, looks: list[Look]) -> float:
        benefit = self.hunt.benefit.value(frozenset(looks))
        return self.hunt.weights.profit(benefit, sum(look.cost for look in looks), 0.0)

    def _last_added(self, targets: Ints) -> list[float]:
        """What each look adds to all the others: readings can be decisive only together."""
        looks = [self._best[target] for target in targets]
        whole = self._net(looks)
        return [whole - self._net(looks[:i] + looks[i + 1 :]) for i in range(len(looks))]
