"""The search study: sections 4.3.3, 4.4.3 and 4.5 of Lanillos 2013, with our planner too."""

import functools
import time

from treasurehunt.arrays import Ints
from treasurehunt.errors import NoRouteError
from treasurehunt.experiments.runner import Row, Study
from treasurehunt.search import rivals
from treasurehunt.search.constraint import constraint_programme
from treasurehunt.search.grid import GridSearch
from treasurehunt.search.horizon import receding
from treasurehunt.search.objectives import Objective
from treasurehunt.search.planner import GridPlan, compile_kernels, plan_grid
from treasurehunt.search.scenarios import NAMES, blob, scenario
from treasurehunt.search.simulation import simulated_curve

OBJECTIVES = {
    "detection": Objective("detection"),
    "LET": Objective("let"),
    "DTR": Objective("dtr"),
    "LET + H": Objective("let", heuristic=0.9),
    "DTR + H": Objective("dtr", heuristic=0.9),
}
SIMPLE = {"greedy": rivals.greedy, "random": rivals.random_walk, "depth 3": rivals.depth_limited}
SOLVERS = ("CP", "CP all-different", "cross-entropy", "ours")
# Each part's scenarios, with the horizon and how far each plan looks ahead.
PARTS: dict[str, list[tuple[str, int, int]]] = {
    "4.3.3": [
        (f"{side} x {side}", looks, looks)
        for side, looks in ((5, 20), (8, 20), (11, 20), (11, 10), (11, 40))
    ],
    "4.4.3": [("still", 20, 20), ("wind", 20, 20)],
    "4.5.1": [
        (name, looks, looks)
        for name, looks in zip("AABCDDE", (10, 20, 20, 10, 10, 20, 10), strict=True)
    ],
    "4.5.2": [(name, 20 if name in "AB" else 12, 20 if name in "AB" else 12) for name in NAMES],
    "4.5.3": [("B", 80, 8), ("I", 25, 5)],
}
METHODS = {
    "4.3.3": ("CP", "CP all-different", "ours"),
    "4.4.3": ("LET", "DTR", "detection", *SIMPLE, "ours"),
    "4.5.1": SOLVERS,
    "4.5.2": ("LET", "DTR", "detection", "ours"),
    "4.5.3": ("LET + H", "DTR + H", "LET", "DTR", "ours"),
}
QUICK = {"5 x 5", "still", "wind", "A", "B"}


def search_study(quick: bool = False, seed: int = 0, runs: int | None = None) -> Study:
    """A method named for an objective is cross-entropy on it. Solvers run only once."""
    trials: list[Row] = []
    for part, cases in PARTS.items():
        for name, looks, ahead in cases:
            for method in METHODS[part] if name in QUICK or not quick else ():
                count = 1 if method.startswith(("CP", "ours")) else runs or (6 if quick else 30)
                case = {"part": part, "scenario": name, "horizon": looks, "lookahead": ahead}
                trials += [{**case, "method": method, "replicate": run} for run in range(count)]
    run = functools.partial(_trial, seconds=2.0 if quick else 20.0)
    return Study("search", run, trials, seed, {"quick": quick})


@functools.cache
def warm_up() -> None:
    """Compile or load all kernels, so that no trial's time includes that."""
    compile_kernels()
    rivals.cross_entropy(scenario("A", 1), Objective())


def _trial(trial: Row, seed: int, seconds: float) -> Row:
    warm_up()
    name, method = trial["scenario"], trial["method"]
    if " x " in name:
        side = int(name.split()[0])
        search = GridSearch(
            blob((side, side), (side - 1) / 2, (side - 1) / 2, side / 5),
            [(side - 1, 0)],
            trial["horizon"],
        )
    else:
        search = scenario(name, trial["horizon"])
    objective = OBJECTIVES["DTR" if trial["part"] in ("4.3.3", "4.5.1") else "LET"]
    began, proven = time.process_time(), False
    if method == "ours":
        found = plan_grid(search, objective, seed=seed, effort=seconds / 20)
        paths, proven = search.numbers(found.paths), found.optimal
    elif method.startswith("CP"):
        try:
            paths, proven = constraint_programme(search, objective, seed, method != "CP", seconds)
        except NoRouteError:
            return {"seconds": round(time.process_time() - began, 4), "proven": False}
    elif method in SIMPLE:
        paths = SIMPLE[method](search, objective, seed)
    else:

        def planner(part: GridSearch, aim: Objective) -> Ints:
            return rivals.cross_entropy(part, aim, seed + int(part.starts.sum()))

        paths = receding(search, OBJECTIVES.get(method, objective), planner, trial["lookahead"])
    took, plan = time.process_time() - began, GridPlan.of(search, objective, paths)
    simulated = simulated_curve(search, plan.paths, seed=seed)
    return {
        "seconds": round(took, 4),
        "proven": proven,
        "value": plan.value,
        "detection": plan.detection,
        "expected_time": plan.expected_time,
        "simulation_error": float(abs(simulated - plan.curve).max()),
        "curve": " ".join(f"{value:.6f}" for value in plan.curve),
    }
