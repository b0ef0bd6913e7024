"""The influence diagram that a connectivity tree folds into (Cai 2008, Figure 5.3)."""

import itertools
import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from treasurehunt.errors import InputError, NoRouteError
from treasurehunt.planning.benefit import Look
from treasurehunt.planning.decisions import decision_name
from treasurehunt.planning.tree import ConnectivityTree

if TYPE_CHECKING:
    import networkx as nx

MAX_STATES = 500_000
STOP = -1
State = tuple[int, frozenset[Look]]  # a label, and the looks so far that matter to what follows


@dataclass(frozen=True, slots=True)
class Step:
    """One time slice of a policy: the cell, the looks taken there, and the reward R of 2.1."""

    cell: Hashable
    looks: tuple[Look, ...]
    reward: float


class InfluenceDiagram:
    """The tree's labels folded into a slice per time step, for one robot.

    Slice k has the cell x, the test decision u, its outcome z, the belief y, the move a and the
    reward R. It is solved backwards, slice by slice, on the incremental benefit of each test.
    """

    def __init__(self, tree: ConnectivityTree) -> None:
        if not len(tree.leaves):
            raise NoRouteError("no branch of the tree reaches the goal", proven=False)
        self.tree = tree
        self._moves: dict[int, dict[int, None]] = {}  # ordered sets of labels, or STOP
        self.slices: list[dict[int, None]] = []
        for leaf in tree.leaves:
            for time, (label, move) in enumerate(itertools.pairwise([*tree.path(leaf), STOP])):
                self._moves.setdefault(label, {})[move] = None
                self.slices += [{}] * (time == len(self.slices))
                self.slices[time][label] = None

    @property
    def value(self) -> float:
        """The expected profit of the best policy."""
        return self._solution[0, frozenset()][0]

    def policy(self) -> list[Step]:
        """What the best policy does at each time step."""
        hunt, steps = self.tree.hunt, []
        state: State = (0, frozenset())
        while state[0] != STOP:
            _, looks, reward, following = self._solution[state]
            steps.append(Step(hunt.cells[self.tree.labels.cell[state[0]]], looks, reward))
            state = following
        return steps

    def to_networkx(self) -> "nx.DiGraph":
        """The diagram. Nodes are named like "x3", and those of x, u and a have their "domain"."""
        import networkx as nx  # Solving does without it, and it is slow to import.

        graph, hunt, cell = nx.DiGraph(), self.tree.hunt, self.tree.labels.cell

        def cells(labels: list[int]) -> tuple[Hashable, ...]:
            return tuple(
                dict.fromkeys("stop" if i == STOP else hunt.cells[cell[i]] for i in labels)
            )

        for k, labels in enumerate(self.slices):
            looks = dict.fromkeys(look for i in labels for test in self._tests(i) for look in test)
            tests = [f"{look.target}: {decision_name(look)}" for look in looks]
            domains = {
                "x": cells(list(labels)),
                "u": (*tests, decision_name(None)),
                "a": cells([move for label in labels for move in self._moves[label]]),
            }
            for row, (name, kind) in enumerate(_NODES.items()):
                extra = {"domain": domains[name]} if name in domains else {}
                place = (2 * k + (name in "aR"), -row)
                graph.add_node(f"{name}{k}", label=f"{name}{k}", kind=kind, place=place, **extra)
            graph.add_edges_from((f"{a}{k}", f"{b}{k}") for a, b in map(list, _ARCS))
            if k:
                graph.add_edges_from((f"{a}{k - 1}", f"{b}{k}") for a, b in map(list, _ARCS_ONWARD))
        return graph

    def _tests(self, label: int) -> list[tuple[Look, ...]]:
        """Each way to look, or not to, at the targets that first come into view at a label."""
        tree, parent = self.tree, self.tree.labels.parent[label]
        new = sorted(set(tree.seen(label)) - set(tree.seen(parent) if parent >= 0 else ()))
        if math.prod(1 + len(tree.hunt.looks[target]) for target in new) > MAX_STATES:
            raise InputError(f"a cell has more than {MAX_STATES:,} test decisions")
        options = itertools.product(*([None, *tree.hunt.looks[target]] for target in new))
        return [tuple(look for look in option if look) for option in options]

    def _after(self, taken: frozenset[Look], test: tuple[Look, ...]) -> frozenset[Look]:
        return taken if self.tree.worth.additive else taken.union(test)

    @cached_property
    def _solution(self) -> dict[State, tuple[float, tuple[Look, ...], float, State]]:
        """Per state: the profit to come, the best test, its reward and the next state."""
        worth, distance = self.tree.worth, self.tree.labels.distance
        histories: dict[int, set[frozenset[Look]]] = {0: {frozenset()}}
        count = 0
        for label in itertools.chain(*self.slices):
            later = {self._after(h, test) for h in histories[label] for test in self._tests(label)}
            histories |= dict.fromkeys(self._moves[label], later)
            count += len(later)
            if count > MAX_STATES:
                raise InputError(f"the diagram has more than {MAX_STATES:,} states")

        solution: dict[State, tuple[float, tuple[Look, ...], float, State]] = {}
        for label in itertools.chain(*reversed(self.slices)):
            for taken in histories[label]:
                choices = []
                for test, move in itertools.product(self._tests(label), self._moves[label]):
                    reward = worth.score([*taken, *test]) - worth.score(taken)
                    following, to_come = (move, self._after(taken, test)), 0.0
                    if move != STOP:
                        reward -= self.tree.hunt.weights.distance * (
                            distance[move] - distance[label]
                        )
                        to_come = solution[following][0]
                    choices.append((float(reward + to_come), test, float(reward), following))
                solution[label, taken] = max(choices, key=lambda choice: choice[0])
        return solution


_NODES = {
    "a": "decision",
    "x": "chance",
    "u": "decision",
    "z": "chance",
    "y": "chance",
    "R": "utility",
}
_ARCS = ("xa", "xu", "uz", "zy", "yR", "uR", "aR")
_ARCS_ONWARD = ("ax", "xx", "yy")
