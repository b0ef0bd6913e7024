"""Solving a hunt: exactly where that is affordable, and by local search where it is not."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import TYPE_CHECKING

from treasurehunt.errors import InputError, non_negative
from treasurehunt.planning import proofs
from treasurehunt.planning.decisions import DecisionTree
from treasurehunt.planning.evaluate import Walks, evaluate, score_of
from treasurehunt.planning.hunt import Hunt
from treasurehunt.planning.plan import Plan, StoppedBy
from treasurehunt.planning.proofs import Finding
from treasurehunt.planning.tree import grow_tree
from treasurehunt.planning.worth import Worth
from treasurehunt.progress import deadline_after, time_left

if TYPE_CHECKING:
    from treasurehunt.planning.search import Search

TINY = 100_000  # arcs times sets of targets, up to which the whole tree is quicker than a search
MAX_ARCS_TWICE = 3_000_000  # beyond which a second search is not worth its memory


def solve(
    hunt: Hunt,
    *,
    seed: int = 0,
    time_limit: float | None = None,
    effort: float | None = None,
    initial: Walks = (),
    prove: bool = True,
    threads: int | None = None,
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
    threads
        A search without end uses a second core if there is one, unless this is 1.
    """
    for value, name in ((time_limit, "the time limit"), (effort, "the effort")):
        non_negative(0 if value is None else value, name)
    if threads is not None and threads < 1:
        raise InputError(f"threads must be 1 or more, not {threads}")
    deadline, worth = deadline_after(time_limit), Worth(hunt)
    if proofs.tree_fits(worth) and hunt.arcs.nnz << len(worth.wanted) <= TINY:
        return DecisionTree(grow_tree(worth, ["equivalence"])).plan()

    loading = time.perf_counter()
    from treasurehunt import jit  # Tiny hunts need no numba.
    from treasurehunt.planning.search import Search, compile_kernels

    compile_kernels()
    if prove and time_limit:
        proofs.compile_proofs()
    deadline += time.perf_counter() - loading
    if effort is None:
        effort = 1.0 if time_limit is None else math.inf
    search, stop = Search(worth, seed, initial), Event()
    if effort < math.inf or (threads or jit.cores()) == 1 or hunt.arcs.nnz > MAX_ARCS_TWICE:
        # On its own core, a proof must leave the search most of what it would gain from.
        findings = [_work(worth, search, effort, deadline, 0.25 * prove, stop)]
    else:
        with ThreadPoolExecutor(1) as pool:
            second = Search(worth, seed + 2**32, initial)
            other = pool.submit(_work, worth, second, effort, deadline, 1.0 * prove, stop)
            try:
                findings = [_work(worth, search, effort, deadline, 0.0, stop), other.result()]
            finally:
                stop.set()
    walks = max((found.walks for found in findings), key=lambda walks: score_of(worth, walks))
    ending: StoppedBy = "converged"
    if any(found.proven for found in findings):
        ending = "proof"
    elif effort == math.inf or time.perf_counter() > deadline:
        ending = "time limit"
    return evaluate(worth, walks, ending, min(found.ceiling for found in findings))


def _work(
    worth: Worth, search: "Search", effort: float, deadline: float, for_proof: float, stop: Event
) -> Finding:
    """One thread's search, and a proof if one may fit in the share `for_proof` of the time."""
    seconds, endless = time_left(deadline, for_proof), effort == math.inf
    if not (for_proof and (proofs.tree_fits(worth) or proofs.programme_fits(worth, seconds))):
        search.run(effort, deadline, stop)
        return Finding(search.walks())
    first = max(1.0, len(worth.wanted) / 15) if endless else effort
    search.run(first, deadline_after(time_left(deadline, 0.3)), stop)
    until = deadline_after(time_left(deadline, 0.75 if endless and for_proof < 1 else 1.0))
    found = proofs.attempt_proof(worth, search.walks(), until, stop)
    if found.proven:
        stop.set()
    elif endless:
        search.run(effort, deadline, stop)
        walks = max(found.walks, search.walks(), key=lambda walks: score_of(worth, walks))
        return found._replace(walks=walks)
    return found
