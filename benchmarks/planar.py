"""Profit and CPU time on planar scenarios, beside a planner built on PyVRP."""

import time
from pathlib import Path

import typer

import treasurehunt as th
from benchmarks.rivals import roadmap_profit
from benchmarks.tables import print_header, print_row
from treasurehunt.experiments.fields import random_field


def main(scenarios: list[Path], seed: int = 0) -> None:
    """PyVRP gets 5 s for up to 20 targets, 20 s for up to 200, and 60 s for more."""
    th.plan(random_field(5, 0))  # Compiling is not timed.
    print_header("Scenario", "Profit", "CPU s", "Rival's profit", "Rival's CPU s", "Time ratio")
    for path in scenarios:
        scenario, began = th.load_scenario(path), time.process_time()
        profit = th.plan(scenario, seed=seed).profit
        ours, targets = time.process_time() - began, len(scenario.world.targets)
        scenario, began = th.load_scenario(path), time.process_time()
        other = roadmap_profit(scenario, 5 if targets <= 20 else 20 if targets <= 200 else 60, seed)
        theirs = time.process_time() - began
        figures = f"{profit:.2f}", f"{ours:.1f}", f"{other:.2f}", f"{theirs:.1f}"
        print_row(path.stem, *figures, f"{theirs / ours:.1f}")


if __name__ == "__main__":
    typer.run(main)
