"""Solving a hunt: exactly where that is affordable, and by local search where it is not."""

import math
import time

from treasurehunt.errors import non_negative
from treasurehunt.planning import labels
from treasurehunt.planning.decisions import MAX_TEAM_TARGETS, DecisionTree
from treasurehunt.planning.evaluate import Walks, evaluate, score_of
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.plan import Plan
from treasurehunt.planning.tree import DEFAULT_RULES, MAX_LABELS, grow_tree
from treasurehunt.planning.worth import Worth
from treasurehunt.progress import deadline_after, time_left

TINY = 100_000  # arcs times sets of targets, up to which the whole tree is quicker than a search
QUICK_LABELS = 200_000  # for a proof, when there is no time limit
MAX_CELLS_BY_TARGETS = 2_000_000


def solve(
    hunt: Hunt,
    *,
    seed: int = 0,
    time_limit: float | None = None,
    effort: float | None = None,
    initial: Walks = (),
    prove: bool = True,
) -> Plan:
    """The most profitable plan found. Raises `NoRouteError` where the goal is out of reach.

    Parameters
    ----------
    seed
        Without a time limit, the same seed gives the same plan.
    time_limit
        Seconds to search for, unless the optimum is proven sooner. Compiling is not counted.
    effort
        Scales how long the search runs before it stops by itself: 1 by default or, with a time
        limit, without end.
    initial
        Routes to improve on, as indices into `hunt.cells`.
    prove
        Whether to look for a proof of optimality as well.
    """
    for value, name in ((time_limit, "the time limit"), (effort, "the effort")):
        non_negative(0 if value is None else value, name)
    deadline, worth = deadline_after(time_limit), Worth(hunt)
    fits = _tree_may_fit(worth)
    if fits and hunt.arcs.nnz << len(worth.wanted) <= TINY:
        return DecisionTree(grow_tree(worth, ["equivalence"])).plan()

    loading = time.perf_counter()
    from treasurehunt.planning import search  # Tiny hunts need no numba.

    search.compile_kernels()
    deadline += time.perf_counter() - loading
    searcher, endless = (
        search.Search(worth, seed, initial),
        effort is None and time_limit is not None,
    )
    effort = 1.0 if effort is None else effort
    if prove and fits:
        searcher.run(effort, deadline_after(time_left(deadline, 0.3)))
        tree = grow_tree(
            worth,
            DEFAULT_RULES,
            max_labels=QUICK_LABELS if time_limit is None else MAX_LABELS,
            floor=score_of(worth, searcher.walks()),
            deadline=deadline_after(time_left(deadline, 0.6)),
        )
        if tree.proves:
            return DecisionTree(tree).plan()
        effort = 0.0
    searcher.run(math.inf if endless else effort, deadline)
    late = endless or time.perf_counter() > deadline
    return evaluate(worth, searcher.walks(), "time limit" if late else "converged")


def _tree_may_fit(worth: Worth) -> bool:
    targets, simple = len(worth.wanted), worth.additive and worth.hunt.robots == 1
    return (
        targets <= (labels.MAX_TARGETS if simple else MAX_TEAM_TARGETS)
        and len(worth.hunt.cells) * targets <= MAX_CELLS_BY_TARGETS
        and worth.exact_for(worth.wanted)
    )
