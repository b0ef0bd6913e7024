"""The fixed-wing study: section 5.3.4 of Lanillos 2013, with our planner and failing channels."""

import functools
import time
from dataclasses import replace

from treasurehunt.arrays import Floats
from treasurehunt.continuous import Aircraft, Channel, FlightPlan, FlightSearch, negotiate
from treasurehunt.continuous.planner import plan_flight, steepest_descent
from treasurehunt.continuous.scenarios import TEAMS, random_search, scenario
from treasurehunt.experiments.runner import Row, Study
from treasurehunt.search.horizon import receding
from treasurehunt.search.objectives import Objective

PLAIN = {"LET": Objective("let"), "DTR": Objective("dtr"), "ND": Objective("detection")}
OBJECTIVES = PLAIN | {f"{name} + H": replace(aim, heuristic=0.8) for name, aim in PLAIN.items()}
WHOLE = "LET, all 40 steps"
DESCENT, OURS = "steepest descent", "ours"
CHANNELS = {
    "clean": Channel(),
    "30% lost": Channel(loss=0.3),
    "30% lost, up to 3 late": Channel(loss=0.3, delay=3),
    "one falls silent": Channel(silent={0: 15}),
}
CENTRAL_EFFORT = 20
SLOW = ("heuristic", "decentralised", "teams")  # These get fewer runs.
# For each part: its scenarios, its objectives, and its methods.
PARTS: dict[str, tuple[tuple[object, ...], tuple[str, ...], tuple[str, ...]]] = {
    "objectives": (tuple(TEAMS), tuple(PLAIN), (DESCENT, OURS)),
    "heuristic": (tuple(TEAMS), (*OBJECTIVES, WHOLE), (DESCENT, OURS)),
    "horizon": ((5, 10, 20, 30), ("ND + H",), (DESCENT, OURS)),
    "decentralised": (("B", "D"), ("ND", "ND + H"), ("clean",)),
    "channels": (("B", "C", "D", "E", 5), ("ND + H",), tuple(CHANNELS)),
    "teams": ((2, 5, 10, 20), ("ND + H",), ("clean",)),
}


def continuous_study(quick: bool = False, seed: int = 0, runs: int | None = None) -> Study:
    trials: list[Row] = [
        {"part": part, "scenario": name, "objective": aim, "method": method, "replicate": run}
        for part, (names, aims, methods) in PARTS.items()
        for name in (names[:2] if quick else names)
        for run in range(runs or (2 if quick else 3 if part in SLOW else 10))
        for aim in aims
        for method in methods
    ]
    return Study("continuous", _trial, trials, seed, {"quick": quick})


@functools.cache
def warm_up() -> None:
    """Compile or load all kernels, so that no trial's time includes that."""
    negotiate(scenario("B", 3), rounds=4)


def _trial(trial: Row, seed: int) -> Row:
    warm_up()
    part, name, method = trial["part"], trial["scenario"], trial["method"]
    objective, ahead = OBJECTIVES.get(trial["objective"], Objective()), None
    if part in ("horizon", "decentralised"):
        first = scenario("A" if part == "horizon" else name, name if part == "horizon" else 40)
        x, y = first.aircraft[0].x, first.aircraft[0].y
        search = replace(first, aircraft=[Aircraft(x, y, 72 * number) for number in range(5)])
    elif isinstance(name, int):
        search = random_search(name, seed)
    else:
        search = scenario(name, 40 if part == "heuristic" else None)
    if part in ("channels", "teams"):
        return _negotiated(search, objective, CHANNELS[method], seed)
    if part in ("heuristic", "decentralised") and trial["objective"] != WHOLE:
        ahead = 8

    def planner(some: FlightSearch, aim: Objective) -> Floats:
        if method == DESCENT:
            return steepest_descent(some, aim, seed)
        if method == OURS:
            return plan_flight(some, aim, seed=seed).turns
        return negotiate(some, aim, seed=seed).plan.turns

    began = time.process_time()
    turns = receding(search, objective, planner, ahead or search.horizon)
    took, plan = time.process_time() - began, FlightPlan.of(search, objective, turns)
    return {
        "seconds": took,
        "value": plan.value,
        "expected_time": plan.expected_time,
        "curve": " ".join(f"{value:.5f}" for value in plan.curve),
        "turns": " ".join(f"{turn:.4f}" for turn in turns.ravel()),
    }


def _negotiated(search: FlightSearch, objective: Objective, channel: Channel, seed: int) -> Row:
    """Beside one planner that knows all the aircraft that are left, and takes its time."""
    began = time.process_time()
    agreed = negotiate(search, objective, channel, seed=seed)
    took, left = time.process_time() - began, [search.aircraft[n] for n in agreed.flying]
    central = plan_flight(
        replace(search, aircraft=left), objective, seed=seed, effort=CENTRAL_EFFORT
    )
    return {
        "seconds": took,
        "share": agreed.plan.value / central.value,
        "megabytes": agreed.bytes / 1e6,
        "messages": agreed.messages,
        "aircraft": len(search.aircraft),
    }
