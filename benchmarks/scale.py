"""How time and memory grow with the number of targets, and with empty ground."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import typer

import treasurehunt as th
from benchmarks.tables import print_header, print_row
from treasurehunt.experiments.fields import random_field


def measure(targets: int, hectares: float | None, seed: int) -> list[str]:
    """On a field of the usual density or, measuring every target, of a given area."""
    th.plan(random_field(5, 0))  # Compiling is not timed.
    scenario = random_field(targets, seed)
    if hectares:  # As many obstacles whatever the area.
        scenario = random_field(targets, seed, area=1e4 * hectares, cover=0.025 / hectares)
        scenario = replace(scenario, measure_all=True)
    began = time.process_time()
    plan = th.plan(scenario)
    seconds, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return [
        f"{targets:,}",
        f"{scenario.world.workspace.area / 1e4:.2f}",
        f"{targets - len(plan.skipped):,}",
        "" if hectares else f"{plan.profit / targets:.3f}",
        f"{seconds:.1f}",
        f"{peak / (1e6 if sys.platform == 'darwin' else 1e3):,.0f}",
    ]


def main(largest: int = 9_800, seed: int = 0) -> None:
    """Each field is planned in a process of its own, so that its peak memory is its own."""
    fields = [(98, None), (980, None), (9_800, None), (200, 0.25), (200, 10.0)]
    print_header("Targets", "Hectares", "Measured", "Profit per target", "CPU s", "Peak MB")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for targets, hectares in fields:
            if targets <= largest:
                print_row(*pool.submit(measure, targets, hectares, seed).result())


if __name__ == "__main__":
    typer.run(main)
