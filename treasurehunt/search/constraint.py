"""The constraint programme of Lanillos 2013, 4.3, on CP-SAT: a still target and an ideal sensor."""

from collections import defaultdict
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from treasurehunt.arrays import Ints
from treasurehunt.errors import InputError, NoRouteError
from treasurehunt.search.grid import GridSearch
from treasurehunt.search.objectives import Objective

MAX_VARIABLES = 300_000
UNITS = 10**9  # CP-SAT takes whole numbers.


def constraint_programme(
    search: GridSearch,
    objective: Objective,
    seed: int = 0,
    all_different: bool = False,
    time_limit: float = 60.0,
) -> tuple[Ints, bool]:
    """The paths, and whether the solver has proven them best for its model.

    With `all_different`, no cell is looked at twice, which can lose the best plan.
    """
    if search.motion or search.window.tolist() != [[1.0]] or objective.heuristic:
        raise InputError(
            "constraint programming needs a still target, a glimpse of 1, no heuristic"
        )
    model: Any = cp_model.CpModel()
    (begin, cells, _), prior = search.steps, search.prior.ravel()
    there: list[list[dict[int, Any]]] = []  # by agent and look: is it in each cell within reach?
    visits: dict[int, dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for start in search.starts.tolist():
        before: dict[int, Any] = {start: 1}
        there.append([])
        for look in range(search.horizon):
            ways = defaultdict(list)
            for cell, variable in before.items():
                for other in cells[begin[cell] : begin[cell + 1]].tolist():
                    ways[other].append(variable)
            before = {cell: model.new_bool_var("") for cell in ways}
            model.add_exactly_one(before.values())
            for cell, variable in before.items():
                model.add(variable <= sum(ways[cell]))
                visits[cell][look].append(variable)
            there[-1].append(before)
            if len(model.proto.variables) > MAX_VARIABLES:
                raise InputError(f"this search needs more than {MAX_VARIABLES:,} variables")

    weights, rewards = objective.weights(search.horizon), []
    for cell, by_look in visits.items():
        if all_different:
            model.add_at_most_one(variable for agents in by_look.values() for variable in agents)
        firsts = {look: model.new_bool_var("") for look in by_look if prior[cell] > 0}
        model.add_at_most_one(firsts.values())
        for look, first in firsts.items():  # Equation 4.6: a cell pays once.
            model.add(first <= sum(by_look[look]))
            rewards.append(round(UNITS * prior[cell] * weights[look] / weights[0]) * first)
    model.maximize(sum(rewards))

    solver: Any = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = time_limit, 1
    solver.parameters.random_seed, solver.parameters.linearization_level = seed % 2**31, 2
    status = solver.solve(model)
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        proven = status == cp_model.INFEASIBLE
        why = (
            "no paths avoid every cell twice" if proven else "none was found within the time limit"
        )
        raise NoRouteError(why, proven)
    paths = [
        [next(c for c, v in look.items() if solver.value(v)) for look in agent] for agent in there
    ]
    return np.array(paths), status == cp_model.OPTIMAL
