"""The decision tree of a connectivity tree (Cai 2008, Table 4.1), and the plan it gives."""

from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.errors import InputError, NoRouteError
from treasurehunt.planning.benefit import Look
from treasurehunt.planning.evaluate import evaluate
from treasurehunt.planning.plan import Plan, StoppedBy
from treasurehunt.planning.tree import ConnectivityTree

if TYPE_CHECKING:
    import networkx as nx

MAX_TEAM_TARGETS = 12


def decision_name(look: Look | None) -> str:
    return "do not measure" if look is None else "measure" if look.mode is None else str(look.mode)


class DecisionTree:
    """Each branch to the goal, with a test decision wherever a target first comes into view.

    Table 4.1 takes the best decision at each cell by itself. That is right where benefits add up;
    where they do not, a branch's decisions are taken together.
    """

    def __init__(self, tree: ConnectivityTree) -> None:
        self.tree, self._worth = tree, tree.worth

    @cached_property
    def utilities(self) -> Floats:
        """The utility at each of the tree's leaves."""
        leaves = self.tree.labels.take(self.tree.leaves)
        return self._worth.scores(leaves.seen) - self.tree.hunt.weights.distance * leaves.distance

    @property
    def value(self) -> float:
        """The highest utility, which is the profit of one robot's best branch."""
        return float(self.utilities.max(initial=-np.inf))

    def plan(self) -> Plan:
        """The best branch or, for a team, the best set of branches."""
        proven = self.tree.proves and self._worth.exact_for(self._worth.wanted)
        ending: StoppedBy = "proof" if proven else "pruning"
        return evaluate(self._worth, self.walks(), ending, may_prove=proven)

    def walks(self) -> list[list[int]]:
        """The cells of the plan's branches, as indices into the hunt's."""
        tree = self.tree
        if not len(tree.leaves):
            why = (
                "the rules left none" if tree.ending == "complete" else f"it met its {tree.ending}"
            )
            raise NoRouteError(f"no branch of the tree reaches the goal: {why}", proven=False)
        chosen = [int(np.argmax(self.utilities))] if tree.hunt.robots == 1 else self._best_team()
        return [tree.walk(tree.leaves[leaf]) for leaf in chosen]

    def to_networkx(self) -> "nx.DiGraph":
        """Branches merged as far as they agree. A node's "kind" is chance, decision or utility.

        A chance node is a cell. A decision node has the "options" for its target, and the arc
        out of it the one that is taken.
        """
        import networkx as nx  # Solving does without it, and it is slow to import.

        tree, hunt, graph = self.tree, self.tree.hunt, nx.DiGraph()
        numbers: dict[Hashable, int] = {}
        best = int(np.argmax(self.utilities)) if len(tree.leaves) else -1
        for index, leaf in enumerate(tree.leaves):
            looks, decided = self._worth.choose(tree.seen(leaf)), set[int]()
            steps: list[tuple[dict[str, object], str]] = []  # a node, and the arc out of it
            for cell in tree.walk(leaf):
                name = hunt.cells[cell]
                steps.append(({"kind": "chance", "label": str(name), "cell": name}, ""))
                for target in sorted(set(hunt.sees[[cell]].indices.tolist()) - decided):
                    options = tuple(map(decision_name, [*hunt.looks[target], None]))
                    node = {"kind": "decision", "label": f"{hunt.targets[target]}?"}
                    steps.append(({**node, "options": options}, decision_name(looks.get(target))))
                    decided.add(target)
            utility = float(self.utilities[index])
            steps.append(({"kind": "utility", "label": f"{utility:.2f}", "utility": utility}, ""))
            parent, arc = -1, ""
            for attributes, following in steps:
                number = numbers.setdefault((parent, arc, *attributes.values()), len(numbers))
                graph.add_node(number, **attributes)
                if parent >= 0:
                    graph.add_edge(
                        parent, number, label=arc, **({"best": True} if index == best else {})
                    )
                parent, arc = number, following
        return graph

    def _best_team(self) -> list[int]:
        """Up to a branch per robot, together scoring most."""
        if len(self._worth.wanted) > MAX_TEAM_TARGETS:
            raise InputError(f"a team's tree is solved for up to {MAX_TEAM_TARGETS} targets")
        hunt, leaves = self.tree.hunt, self.tree.labels.take(self.tree.leaves)
        masks: Ints = np.arange(2 ** len(self._worth.wanted))
        rest = np.where(masks == 0, 0.0, np.inf)  # the least distance in which the others see a set
        choices = []
        for _ in range(min(hunt.robots, len(masks).bit_length())):
            least, choice = np.full(len(masks), np.inf), np.zeros(len(masks), int)
            for leaf, (seen, length) in enumerate(zip(leaves.seen, leaves.distance, strict=True)):
                total = length + rest[masks & ~seen]
                choice[total < least] = leaf
                least = np.minimum(least, total)
            choices.append(choice)
            rest = np.where(masks == 0, 0.0, least)
        possible = masks[least < np.inf]
        possible = possible[np.argsort(least[possible], kind="stable")]
        profits = self._worth.scores(possible) - hunt.weights.distance * least[possible]
        left = possible[np.argmax(profits)]
        team: list[int] = []
        while left or not team:
            team.append(int(choices.pop()[left]))
            left &= ~leaves.seen[team[-1]]
        return team
