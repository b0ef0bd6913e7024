"""The trials of each study. Those with the same replicate are on the same field."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from shapely import affinity

import treasurehunt as th
from demining.evidence import default_model
from demining.experiments.baselines import BASELINES, FIXED_MODE, NEAREST, baseline
from demining.nodes import GROUND, IR_READINGS, MINE, MISS_COST
from demining.simulation import scores
from demining.simulation.minefield import OBJECTS, Minefield, random_minefield
from demining.simulation.run import Run
from demining.survey import MOST_INFORMATION, best_looks
from treasurehunt.experiments.fields import ROVER
from treasurehunt.experiments.runner import Row, Study
from treasurehunt.information.calibration import reliability

ROBOT = replace(ROVER, overpass=True)  # as in the dissertation
OURS, OURS_BY_WEIGHTS = "ours", "ours, weights 20,1,1"
DIRECTED = "directed"
SEARCHES = {
    name: th.Measure(name, costs={MINE: MISS_COST})
    for name in (
        "entropy",
        "discrimination",
        "hellinger",
        "fisher",
        "information-potential",
        "quadratic-entropy",
        "cost",
    )
}
LOOKS = (5, 10, 20, 30, 40, 50, 60)
BUDGETS = (70, 110, 160)
INFLUENCE_BUDGET = 90
INFLUENCES = {
    "target presence": "Goes the shortest way",
    "prior measurements": "Ignores the IR readings",
    "environment": "Ignores the ground",
    "sensor mode": "Keeps to depth search",
    "robot geometry": "Has a body twice the size",
    "sensor geometry": "Has a view half the size",
}
FIELDS: dict[str, dict[str, Any]] = {
    "standard": {},
    "few obstacles": {"cover": 0.03},
    "many obstacles": {"cover": 0.25},
    "few targets": {"objects": OBJECTS // 2},
    "many targets": {"objects": 2 * OBJECTS},
    "no overpass": {},
}
COVERAGES = (OURS, "complete coverage", "random coverage")
# For each study, its settings and the methods that are tried in each.
STUDIES: dict[str, tuple[tuple[Any, ...], tuple[str, ...]]] = {
    "measures": (("standard",), (DIRECTED, *SEARCHES)),
    "fusion": (("one look", "three looks"), scores.FUSIONS),
    "influences": (("standard",), (OURS, *INFLUENCES)),
    "efficiency": (("standard",), (OURS, OURS_BY_WEIGHTS, *BASELINES)),
    "budgets": (BUDGETS, (OURS, NEAREST, *BASELINES[1:])),
    "density": (tuple(FIELDS)[:5], COVERAGES),
    "overpass": (("standard", "no overpass"), COVERAGES),
}


def demining_study(
    name: str, quick: bool = False, seed: int = 0, fields: int | None = None
) -> Study:
    if name not in (*STUDIES, "all"):
        raise th.InputError(f"the experiment is one of {', '.join(STUDIES)} or all, not {name!r}")
    trials = [
        {"study": study, "setting": setting, "method": method, "replicate": replicate}
        for study, (settings, methods) in STUDIES.items()
        if name in (study, "all")
        for replicate in range(fields or (2 if quick else 30))
        for setting in settings
        for method in methods
    ]
    run = functools.partial(_trial, effort=0.05 if quick else 0.3)
    return Study(f"demining {name}", run, trials, seed, {"quick": quick})


def warm_up() -> None:
    """Compile the kernels once, so that the workers do not each do it."""
    field = random_minefield(0, 12, 150)
    th.plan(_scenario(field, ROBOT), effort=0.01)


def most_per_metre(scenario: th.Scenario, seed: int, effort: float) -> th.PlanarPlan:
    """Dinkelbach's method: put the best rate so far on each metre, and plan again."""
    area, total = scenario.world.workspace.area, sum(v for _, v in scenario.best_looks.values())
    # A tour of n targets is about 0.7 sqrt(n area) long, and the best route does better than that.
    rate, plans = (
        2 * total / (np.sqrt(len(scenario.world.targets) * area) or 1),
        list[th.PlanarPlan](),
    )
    for share in (0.2, 0.3, 1.0):
        priced = replace(scenario, weights=th.Weights(1 / (rate or 1), 0, 1))
        plans.append(th.plan(priced, seed=seed + len(plans), effort=share * effort))
        best = max(plans, key=lambda plan: plan.benefit / plan.distance)
        rate = best.benefit / best.distance
    return best


def influenced(field: Minefield, method: str, seed: int, effort: float) -> Run:
    """The best route within a budget, but for one thing that is left out or changed."""
    robot = ROBOT
    if method == "robot geometry":
        robot = replace(robot, body=affinity.scale(robot.body, 2, 2, origin=(0, 0)))
    elif method == "sensor geometry":
        robot = replace(
            robot, field_of_view=affinity.scale(robot.field_of_view, 0.5, 0.5, origin=(0.6, 0))
        )
    ignored = {"prior measurements": IR_READINGS, "environment": GROUND}.get(method, {})
    cases = {n: {k: v for k, v in field.case(n).items() if k not in ignored} for n in field.seen}
    benefits = default_model().benefits(cases)
    if method == "sensor mode":
        benefits = {number: {FIXED_MODE: modes[FIXED_MODE]} for number, modes in benefits.items()}
    scenario = field.scenario(robot, benefits, weights=MOST_INFORMATION, budget=INFLUENCE_BUDGET)
    if method == "target presence":
        return Run.of(field, robot, [baseline("shortest path", scenario, seed)])
    return Run.of(field, robot, th.plan(scenario, seed=seed, effort=effort).routes)


def _trial(trial: Row, seed: int, effort: float) -> Row:
    study, setting, method = trial["study"], trial["setting"], trial["method"]
    field = random_minefield(seed, **FIELDS.get(setting, {}))
    without_routes: dict[str, Callable[..., Row]] = {"measures": _search, "fusion": _fusion}
    if study in without_routes:
        return without_routes[study](field, setting, method)
    if study == "influences":
        return scores.totals(influenced(field, method, seed, effort))
    robot = ROVER if setting == "no overpass" else ROBOT
    scenario = _scenario(field, robot)
    if study == "budgets":
        scenario = replace(scenario, weights=MOST_INFORMATION, budget=setting)
    if method == OURS and study != "budgets":
        routes = most_per_metre(scenario, seed, effort).routes
    elif method in (OURS, OURS_BY_WEIGHTS):
        routes = th.plan(scenario, seed=seed, effort=effort).routes
    else:
        routes = (baseline(method, scenario, seed),)
    return scores.totals(Run.of(field, robot, routes)) | {"seen": len(field.seen)}


def _scenario(field: Minefield, robot: th.Robot) -> th.Scenario:
    return field.scenario(robot, default_model().benefits({n: field.case(n) for n in field.seen}))


def _search(field: Minefield, _: str, method: str) -> Row:
    """Look at the most promising targets first, wherever they are (Figures 3.2 and 3.3)."""
    cases, mine = [field.case(number) for number in field.seen], field.mines[field.seen]
    looks = best_looks(default_model(), cases, SEARCHES.get(method, th.Measure()))
    order = np.argsort([-look.benefit * (method != DIRECTED) for look in looks], kind="stable")
    read = [
        case | field.read(n, look.mode)
        for n, case, look in zip(field.seen, cases, looks, strict=True)
    ]
    before, after = (((scores.fused(c) > 0.5) == mine)[order] for c in (cases, read))
    row = {f"accuracy_{count}": after[:count].mean() for count in LOOKS}
    return row | {f"gain_{count}": after[:count].mean() - before[:count].mean() for count in LOOKS}


def _fusion(field: Minefield, setting: str, method: str) -> Row:
    cases, mine = [field.case(number) for number in field.seen], field.mines[field.seen]
    before, predicted = scores.fused(cases), 0.0
    for _ in range(1 if setting == "one look" else 3):
        looks = best_looks(default_model(), cases, th.Measure())
        predicted += sum(look.bits for look in looks)
        cases = [
            c | field.read(n, look.mode)
            for n, c, look in zip(field.seen, cases, looks, strict=True)
        ]
    after = scores.fused(cases, method)
    return {
        "targets": len(cases),
        "correct": ((after > 0.5) == mine).sum(),
        "squared_error": ((after - mine) ** 2).sum(),
        "predicted_bits": predicted,
        "bits": scores.gains(before, after, mine)["bits"],
        "reliability": " ".join(f"{value:.6g}" for value in reliability(after, mine).ravel()),
    }
