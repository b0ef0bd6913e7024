"""The planners of Lanillos 2013, 3.6 and 4.4. Each gives agents by looks of cell numbers."""

import itertools
from collections.abc import Callable

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.errors import InputError
from treasurehunt.jit import kernel, reseed, uniform
from treasurehunt.search.grid import GridSearch, Lists
from treasurehunt.search.horizon import receding
from treasurehunt.search.objectives import Objective, Utility

MAX_PLANS = 2_000_000  # that a depth-limited search lists
MAX_ITERATIONS = 300


def random_walk(search: GridSearch, objective: Objective, seed: int = 0) -> Ints:
    chances = np.ones((len(search.agents), search.horizon, 9))
    return np.asarray(_sample(search, chances, 1, seed)[0][0])


def greedy(search: GridSearch, objective: Objective, seed: int = 0) -> Ints:
    """Algorithm 4: the team's best next look, with ties broken at random."""
    return depth_limited(search, Objective("detection"), seed, 1)


def depth_limited(search: GridSearch, objective: Objective, seed: int = 0, depth: int = 3) -> Ints:
    """Algorithm 5: try every way to make the next few looks, and make the first of the best."""
    rng = np.random.default_rng(seed)

    def best(part: GridSearch, aim: Objective) -> Ints:
        if (part.moves + part.stay) ** (part.horizon * len(part.agents)) > MAX_PLANS:
            raise InputError(f"this depth and team have more than {MAX_PLANS:,} plans to try")
        walks, (begin, cells, _) = [], part.steps
        for start in part.starts.tolist():
            paths = [[start]]
            for _ in range(part.horizon):
                paths = [
                    [*p, cell] for p in paths for cell in cells[begin[p[-1]] : begin[p[-1] + 1]]
                ]
            walks.append([path[1:] for path in paths])
        plans = rng.permutation(np.array(list(itertools.product(*walks))))
        return np.asarray(plans[Utility(part, aim)(plans).argmax()])

    return receding(search, objective, best, depth, 1)


def cross_entropy(
    search: GridSearch,
    objective: Objective,
    seed: int = 0,
    samples: int | None = None,
    elite: float = 0.01,
    smoothing: float = 0.6,
    patience: int = 5,
    watch: Callable[[float], object] | None = None,
) -> Ints:
    """Algorithm 8, with the paper's parameters. It keeps the best 1%, and ends once converged.

    `watch` is given the best value so far after each iteration.
    """
    agents, rng, utility = (
        len(search.agents),
        np.random.default_rng(seed),
        Utility(search, objective),
    )
    samples = samples or 10 * (search.moves + search.stay) * search.horizon * agents
    if samples * agents * search.horizon > 50 * MAX_PLANS:
        raise InputError("this team and horizon need too many samples for cross-entropy")
    chances, levels, best, highest = np.full((agents, search.horizon, 9), 1 / 9), [], None, -np.inf
    for _ in range(MAX_ITERATIONS):
        plans, actions = _sample(search, chances, samples, int(rng.integers(2**32)))
        values = utility(plans)
        top = np.argpartition(-values, count := max(1, round(elite * samples)) - 1)[: count + 1]
        if values.max() > highest:
            best, highest = plans[values.argmax()], values.max()
        shares = (actions[top][..., None] == np.arange(9)).mean(axis=0)
        chances = smoothing * shares + (1 - smoothing) * chances
        levels.append(values[top].min())
        if watch:
            watch(float(highest))
        if len(levels) > patience and abs(levels[-1] - levels[-1 - patience]) < 1e-9:
            break
    return np.asarray(best)


def _sample(search: GridSearch, chances: Floats, count: int, seed: int) -> tuple[Ints, Ints]:
    steps, shape = search.steps, (count, *chances.shape[:2])
    tails = np.repeat(np.arange(search.prior.size), np.diff(steps.begin))
    directions = (search.places(steps.cells) - search.places(tails) + 1) @ np.array([3, 1])
    plans, actions = np.empty(shape, np.int64), np.empty(shape, np.int64)
    _walk(steps, directions, search.starts, chances, seed, plans, actions)
    return plans, actions


@kernel
def _walk(
    steps: Lists, directions: Ints, starts: Ints, chances: Floats, seed: int, plans: Ints,
    actions: Ints,
) -> None:  # fmt: skip
    """Draw each move by its direction's chance, among those that are allowed."""
    reseed(seed)
    for plan in range(len(plans)):
        for agent, cell in enumerate(starts):
            for look in range(plans.shape[2]):
                at, end, total = steps.begin[cell], steps.begin[cell + 1], 0.0
                for other in range(at, end):
                    total += chances[agent, look, directions[other]]
                mark = uniform() * total - chances[agent, look, directions[at]]
                while mark > 0 and at < end - 1:
                    at += 1
                    mark -= chances[agent, look, directions[at]]
                cell = steps.cells[at]
                plans[plan, agent, look], actions[plan, agent, look] = cell, directions[at]
