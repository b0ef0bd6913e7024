"""The exact method that suits a hunt and the time there is: the tree, or branch and cut."""

import functools
import math
from threading import Event
from typing import NamedTuple

import numpy as np
from scipy import sparse

from treasurehunt.planning import labels
from treasurehunt.planning.benefit import AdditiveBenefit
from treasurehunt.planning.decisions import MAX_TEAM_TARGETS, DecisionTree
from treasurehunt.planning.evaluate import Walks, score_of
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.tree import DEFAULT_RULES, MAX_LABELS, grow_tree
from treasurehunt.planning.worth import Worth
from treasurehunt.progress import time_left

MAX_CELLS_BY_TARGETS = 2_000_000
MAX_STOPS = 1_200
MAX_STOPS_BY_CELLS = 20_000_000
# What a proof may take when there is no time limit.
QUICK_SECONDS = 0.25  # for judging sizes only, so that the result does not depend on the clock
QUICK_LABELS = 200_000
QUICK_STEPS = 4_000


class Finding(NamedTuple):
    """The best walks known, and a score that none exceed."""

    walks: Walks
    ceiling: float = math.inf
    proven: bool = False


@functools.cache
def compile_proofs() -> None:
    """Compile or load what proofs need, so that a time limit is spent on proving."""
    from treasurehunt.planning.branching import Proof

    cells, ring = range(9), sparse.csr_array(np.roll(np.eye(9), 1, axis=1))
    benefit = AdditiveBenefit.by_target(dict.fromkeys(cells, 1.0))
    worth = Worth(Hunt(cells, cells, ring, sparse.csr_array(np.eye(9, dtype=bool)), benefit, 0, 0))
    grow_tree(worth, DEFAULT_RULES, floor=0.0)
    Proof(worth, [[0]]).run(math.inf, math.inf, Event())


def tree_fits(worth: Worth) -> bool:
    targets, simple = len(worth.wanted), worth.additive and worth.hunt.robots == 1
    return (
        targets <= (labels.MAX_TARGETS if simple else MAX_TEAM_TARGETS)
        and len(worth.hunt.cells) * targets <= MAX_CELLS_BY_TARGETS
        and worth.exact_for(worth.wanted)
    )


def programme_fits(worth: Worth, seconds: float | None) -> bool:
    """Whether the integer programme is likely to give at least a bound in this time."""
    hunt, seconds = worth.hunt, QUICK_SECONDS if seconds is None else seconds
    if not worth.additive:
        return False
    stops = np.count_nonzero(np.diff(worth.entries.indptr))
    if stops > MAX_STOPS or stops * len(hunt.cells) > MAX_STOPS_BY_CELLS:
        return False
    paths = stops * (hunt.arcs.nnz + 30 * len(hunt.cells)) / 3e8
    return bool(paths + (stops / 250) ** 2 * min(hunt.robots, 2) ** 2 <= seconds)


def attempt_proof(worth: Worth, walks: Walks, deadline: float, stop: Event) -> Finding:
    """Prove these walks best, or find better ones, or at least bound them."""
    score, timed = score_of(worth, walks), deadline < math.inf
    branch = programme_fits(worth, time_left(deadline))
    if tree_fits(worth):
        most = MAX_LABELS if timed and not branch else QUICK_LABELS
        tree = grow_tree(worth, DEFAULT_RULES, max_labels=most, floor=score, deadline=deadline)
        if tree.proves:
            return Finding(DecisionTree(tree).walks(), proven=True)
    if not branch:
        return Finding(walks)
    from treasurehunt.planning.branching import Proof  # HiGHS is slow to import.

    proof = Proof(worth, walks)
    proof.run(math.inf if timed else QUICK_STEPS, deadline, stop)
    return Finding(proof.walks, proof.ceiling, proof.complete)
