"""The connectivity tree of a hunt (Cai 2008, Definition 4.2.1), pruned by a choice of rules."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from treasurehunt.arrays import Ints
from treasurehunt.errors import InputError, non_negative
from treasurehunt.planning import printed
from treasurehunt.planning.evaluate import score_of
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.labels import MAX_TARGETS, Ending, Growth, Labels, Rule
from treasurehunt.planning.rules import Equivalence, ProfitBound, no_idle_loops
from treasurehunt.planning.worth import Worth

if TYPE_CHECKING:
    import networkx as nx

DEFAULT_RULES = ("equivalence", "bounds", "dominance")
LOSSY_RULES = ("appendix-c", "end-at-goal", "no-step-back", "one-label-per-void-cell")
MAX_LABELS = 5_000_000


@dataclass(frozen=True, eq=False)
class ConnectivityTree:
    """The branches from the start that the pruning rules have left.

    Attributes
    ----------
    labels
        Every label that was stored, parents before children.
    ending
        Whether the tree is complete, or what stopped it.
    lossless
        Whether none of its rules can lose the best plan.
    """

    worth: Worth
    labels: Labels
    ending: Ending
    lossless: bool

    @property
    def hunt(self) -> Hunt:
        return self.worth.hunt

    @property
    def proves(self) -> bool:
        """Whether a best plan is sure to be among the branches."""
        return self.lossless and self.ending == "complete"

    @cached_property
    def leaves(self) -> Ints:
        """The labels at the goal, shortest first: the shortest for each set of targets seen."""
        leaves = np.flatnonzero(self.labels.cell == self.hunt.goal)
        leaves = leaves[np.argsort(self.labels.distance[leaves], kind="stable")]
        return leaves[np.sort(np.unique(self.labels.seen[leaves], return_index=True)[1])]

    def path(self, label: int) -> list[int]:
        """The labels from the root to this one."""
        path = []
        while label >= 0:
            path.append(int(label))
            label = self.labels.parent[label]
        return path[::-1]

    def walk(self, label: int) -> list[int]:
        """The cells from the start to a label, as indices into the hunt's."""
        return list(self.labels.cell[self.path(label)].tolist())

    def seen(self, label: int) -> list[int]:
        """The targets that could pay and that a label has seen, as indices into the hunt's."""
        mask = self.labels.seen[label]
        return [int(target) for bit, target in enumerate(self.worth.wanted) if mask >> bit & 1]

    def branches(self) -> list[tuple[Hashable, ...]]:
        """The cells of each branch from the start to the goal, as in Table 5.1."""
        return [tuple(self.hunt.cells[cell] for cell in self.walk(leaf)) for leaf in self.leaves]

    def to_networkx(self) -> "nx.DiGraph":
        """The branches that reach the goal. Nodes are label numbers."""
        import networkx as nx  # Solving does without it, and it is slow to import.

        graph, labels, hunt = nx.DiGraph(), self.labels, self.hunt
        observes = np.diff(hunt.sees.indptr) > 0
        for label in sorted({label for leaf in self.leaves for label in self.path(leaf)}):
            cell, parent = labels.cell[label], int(labels.parent[label])
            graph.add_node(
                label,
                label=str(hunt.cells[cell]),
                kind="observation" if observes[cell] else "void",
                cell=hunt.cells[cell],
                seen=frozenset(hunt.targets[target] for target in self.seen(label)),
                distance=float(labels.distance[label]),
            )
            if parent >= 0:
                step = float(labels.distance[label] - labels.distance[parent])
                graph.add_edge(parent, label, distance=step)
        return graph


def connectivity_tree(
    hunt: Hunt,
    rules: Sequence[str | Rule] = DEFAULT_RULES,
    *,
    distance_limit: float | None = None,
    max_labels: int = MAX_LABELS,
    seed: int = 0,
) -> ConnectivityTree:
    """Grow a hunt's tree. With no rules, the search is exhaustive.

    Parameters
    ----------
    rules
        Names from `DEFAULT_RULES` and `LOSSY_RULES`, and functions of your own. Yours counts as
        lossy unless it has a true attribute `lossless`.
    distance_limit
        The paper's d_M, which is lossy.
    max_labels
        A tree that would outgrow this stops, and its `ending` says so.
    seed
        For the first plan, which "bounds" needs.
    """
    return grow_tree(Worth(hunt), rules, distance_limit, max_labels, seed)


def grow_tree(
    worth: Worth,
    rules: Sequence[str | Rule],
    distance_limit: float | None = None,
    max_labels: int = MAX_LABELS,
    seed: int = 0,
    floor: float | None = None,
    deadline: float = math.inf,
) -> ConnectivityTree:
    """`connectivity_tree`, for a caller that may know the score of a plan, `floor`."""
    hunt, rules = worth.hunt, [rules] if isinstance(rules, str) else rules
    if len(worth.wanted) > MAX_TARGETS:
        raise InputError(f"a tree holds up to {MAX_TARGETS} targets, not {len(worth.wanted)}")
    names = {rule for rule in rules if isinstance(rule, str)}
    for name in names - {*DEFAULT_RULES, *LOSSY_RULES}:
        raise InputError(f"{name!r} is no rule; use {', '.join(DEFAULT_RULES + LOSSY_RULES)}")
    own = [rule for rule in rules if not isinstance(rule, str)]
    lossless = all(getattr(rule, "lossless", False) for rule in own) and names <= {*DEFAULT_RULES}

    # Rules that remember the labels they keep come last, so as not to remember dropped ones.
    chain: list[Rule] = own
    if distance_limit is not None:
        chain.append(printed.DistanceLimit(hunt, non_negative(distance_limit, "d_M")))
    if names & {"appendix-c", "end-at-goal"}:
        chain.append(printed.end_at_goal)
    if names & {"appendix-c", "no-step-back"}:
        chain.append(printed.no_step_back)
    if "appendix-c" in names:
        chain.append(printed.OneLabelPerSetOfCells(hunt))
    if "one-label-per-void-cell" in names:
        chain.append(printed.OneLabelPerVoidCell())
    if not names & {"appendix-c", "equivalence", "dominance", "one-label-per-void-cell"}:
        chain.append(no_idle_loops)
    if "equivalence" in names:
        chain.append(Equivalence())
    if "bounds" in names and hunt.robots == 1 and len(worth.wanted):
        chain.append(
            ProfitBound(worth, _first_score(worth, seed) if floor is None else floor, deadline)
        )
    if "dominance" in names:
        from treasurehunt.planning.dominance import Dominance  # Tiny hunts need no numba.

        chain.append(Dominance(len(hunt.cells)))
    growth = Growth(worth)
    ending = growth.grow(chain, max_labels, deadline)
    return ConnectivityTree(worth, growth.stored, ending, lossless and distance_limit is None)


def _first_score(worth: Worth, seed: int) -> float:
    from treasurehunt.planning.search import Search  # Tiny hunts need no numba.

    search = Search(worth, seed)
    search.run(effort=1.0)
    return score_of(worth, search.walks())
