"""The problem: a graph, what can be seen from its cells, and what that is worth."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from treasurehunt.arrays import Floats
from treasurehunt.errors import InputError, non_negative
from treasurehunt.planning.benefit import AdditiveBenefit, Benefit, Look

if TYPE_CHECKING:
    import networkx as nx

MAX_ROBOTS = 100
MAX_TARGETS = 20_000


@dataclass(frozen=True, slots=True)
class Weights:
    """Profit is the weighted benefit, less the cost of looks and distance (Cai 2008, 2.1)."""

    benefit: float = 20.0
    measurement: float = 1.0
    distance: float = 1.0

    def __post_init__(self) -> None:
        for name in self.__slots__:
            non_negative(getattr(self, name), f"the {name} weight")

    def profit(self, benefit: float, look_cost: float, distance: float) -> float:
        return self.benefit * benefit - self.measurement * look_cost - self.distance * distance


def check_team(budget: float | None, robots: int) -> None:
    """Refuse a budget or a number of robots that makes no sense."""
    if budget is not None:
        non_negative(budget, "the budget")
    if not isinstance(robots, Integral) or not 1 <= robots <= MAX_ROBOTS:
        raise InputError(f"robots must be a whole number from 1 to {MAX_ROBOTS}, not {robots!r}")


def check_targets(count: int) -> None:
    if count > MAX_TARGETS:
        raise InputError(f"{count:,} targets are over the limit of {MAX_TARGETS:,}")


@dataclass(frozen=True, eq=False)
class Hunt:
    """A treasure hunt on a directed graph. Cells may be revisited, and a target counts once.

    Attributes
    ----------
    cells, targets
        The names behind the indices used below.
    arcs
        Cells by cells: the distance of each arc. A stored zero is an arc.
    sees
        Cells by targets.
    budget
        The most that each robot may travel.
    measure_all
        Measure as many targets as possible, and only then care for profit.
    """

    cells: Sequence[Hashable]
    targets: Sequence[Hashable]
    arcs: sparse.csr_array
    sees: sparse.csr_array
    benefit: Benefit
    start: int
    goal: int
    weights: Weights = field(default_factory=Weights)
    budget: float | None = None
    robots: int = 1
    measure_all: bool = False

    def __post_init__(self) -> None:
        check_team(self.budget, self.robots)
        check_targets(len(self.targets))

    @classmethod
    def from_networkx(
        cls,
        graph: "nx.Graph",
        benefits: Mapping[Any, Any] | Benefit,
        start: Hashable,
        goal: Hashable | None = None,
        weights: Weights | None = None,
        budget: float | None = None,
        robots: int = 1,
        measure_all: bool = False,
    ) -> "Hunt":
        """A hunt on a graph whose edges carry "distance" and whose nodes may carry "sees".

        `benefits` is `{target: benefit}`, `{target: {mode: benefit}}` or a `Benefit`; targets
        that it does not name are ignored. The goal defaults to the start.
        """
        goal = start if goal is None else goal
        for role, cell in (("start", start), ("goal", goal)):
            if cell not in graph:
                raise InputError(f"the {role}, {cell!r}, is not a node of the graph")
        benefit = benefits if isinstance(benefits, Benefit) else AdditiveBenefit.by_target(benefits)
        cells = {cell: index for index, cell in enumerate(graph)}
        targets = list(dict.fromkeys(look.target for look in benefit.looks))
        return cls(
            list(cells),
            targets,
            _arcs(graph, cells),
            _sees(graph, targets),
            benefit,
            cells[start],
            cells[goal],
            weights or Weights(),
            budget,
            robots,
            measure_all,
        )

    @cached_property
    def looks(self) -> list[list[Look]]:
        """The looks on offer at each target."""
        by_target: dict[Hashable, list[Look]] = {target: [] for target in self.targets}
        for look in self.benefit.looks:
            by_target[look.target].append(look)
        return list(by_target.values())

    def legs(self, walk: Sequence[int]) -> Floats:
        """The length of each arc along some cells, given as indices."""
        if len(walk) < 2:
            return np.zeros(0)
        return np.asarray(self.arcs[list(walk[:-1]), list(walk[1:])], float)


def _arcs(graph: "nx.Graph", cells: dict[Hashable, int]) -> sparse.csr_array:
    begins, heads, lengths = [0], [], []
    for tail in cells:
        for head, edge in graph.adj[tail].items():
            parallel = edge.values() if graph.is_multigraph() else (edge,)
            for data in parallel:
                length = data.get("distance")
                if type(length) not in (int, float) or not 0 <= length < np.inf:
                    non_negative(length, f'the "distance" of edge {tail!r} to {head!r}')
            heads.append(cells[head])
            lengths.append(length if len(parallel) == 1 else min(d["distance"] for d in parallel))
        begins.append(len(heads))
    shape = (len(cells), len(cells))
    arcs = sparse.csr_array((np.array(lengths, float), np.array(heads, int), begins), shape)
    arcs.sort_indices()
    return arcs


def _sees(graph: "nx.Graph", targets: list[Hashable]) -> sparse.csr_array:
    number = {target: index for index, target in enumerate(targets)}
    begins, seen = [0], []
    for cell, names in graph.nodes(data="sees"):
        names = [names] if isinstance(names, str) else () if names is None else names
        try:
            seen += sorted({number[name] for name in names if name in number})
        except TypeError:
            raise InputError(
                f'"sees" of node {cell!r} must be a collection of target names, not {names!r}'
            ) from None
        begins.append(len(seen))
    shape = (len(graph), len(targets))
    return sparse.csr_array((np.ones(len(seen), bool), np.array(seen, int), begins), shape)
