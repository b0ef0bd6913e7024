"""Proven optimal routes for small hunts, read off the connectivity tree."""

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.planning import labels
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.reach import Reach
from treasurehunt.planning.worth import Worth

MAX_LABELS = 3_000_000  # tried, not stored
MAX_CELLS_BY_TARGETS = 2_000_000
MAX_TEAM_TARGETS = 12


def is_tiny(hunt: Hunt, worth: Worth) -> bool:
    """Whether the whole tree is quicker to grow than a first plan is to search for."""
    return may_be_provable(hunt, worth) and hunt.arcs.nnz << len(worth.wanted) <= 100_000


def may_be_provable(hunt: Hunt, worth: Worth) -> bool:
    targets, simple = len(worth.wanted), worth.additive and hunt.robots == 1
    return (
        targets <= (labels.MAX_TARGETS if simple else MAX_TEAM_TARGETS)
        and len(hunt.cells) * targets <= MAX_CELLS_BY_TARGETS
        and worth.exact_for(worth.wanted)
    )


def optimal_walks(
    hunt: Hunt, reach: Reach, worth: Worth, floor: float, deadline: float
) -> list[list[int]] | None:
    """Each robot's cells in a best plan, or None where the hunt is too large.

    `floor` is the score of a known plan.
    """
    targets, price = worth.wanted, hunt.weights.distance
    simple = worth.additive and hunt.robots == 1
    rules: list[labels.Rule] = [labels.WithinBudget(reach), labels.Equivalence()]
    if simple and len(targets):
        rules.append(labels.ProfitBound(hunt, reach, targets, worth.prizes, floor))
    tree = labels.grow_tree(hunt, targets, rules, MAX_LABELS, deadline)
    if tree is None:
        return None

    # The shortest branch to the goal for each set of targets, shortest first.
    leaves = np.flatnonzero(tree.cell == hunt.goal)
    leaves = leaves[np.argsort(tree.distance[leaves], kind="stable")]
    leaves = leaves[np.sort(np.unique(tree.seen[leaves], return_index=True)[1])]
    seen, distance = tree.seen[leaves], tree.distance[leaves]
    if simple:
        earned = (seen[:, None] >> np.arange(len(targets)) & 1) @ worth.prizes[targets]
        chosen = [int(np.argmax(earned - price * distance))]
    else:
        chosen = _best_team(seen, distance, worth.table(), price, hunt.robots)
    return [labels.branch(tree, leaves[leaf]) for leaf in chosen]


def _best_team(seen: Ints, distance: Floats, scores: Floats, price: float, robots: int) -> list[int]:
    """Up to `robots` of the branches, together scoring most."""
    masks = np.arange(len(scores))
    rest = np.where(masks == 0, 0.0, np.inf)  # the least distance in which the others see a set
    choices = []
    for _ in range(min(robots, len(scores).bit_length())):
        least, choice = np.full(len(masks), np.inf), np.zeros(len(masks), int)
        for leaf, (mask, length) in enumerate(zip(seen, distance, strict=True)):
            total = length + rest[masks & ~mask]
            choice[total < least] = leaf
            least = np.minimum(least, total)
        choices.append(choice)
        rest = np.where(masks == 0, 0.0, least)
    possible = masks[least < np.inf]
    possible = possible[np.argsort(least[possible], kind="stable")]
    left = possible[np.argmax(scores[possible] - price * least[possible])]
    team: list[int] = []
    while left or not team:
        team.append(int(choices.pop()[left]))
        left &= ~seen[team[-1]]
    return team
