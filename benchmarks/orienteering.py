"""Gaps to the best known values of published instances, and times to prove the small ones."""

import csv
import time
from pathlib import Path
from statistics import mean

import typer

import treasurehunt as th
from benchmarks.instances import Instance, read_instance
from benchmarks.rivals import pyvrp_score
from benchmarks.tables import print_header, print_row

MAX_PROVEN_NODES = 76


def our_score(instance: Instance, seconds: float, seed: int) -> float:
    return th.solve(instance.hunt(), seed=seed, time_limit=seconds, threads=1).profit


def main(folder: Path, seeds: int = 3, rivals: bool = True) -> None:
    """FOLDER has the instances, and best-known.csv with the columns file and best_known."""
    with (folder / "best-known.csv").open() as file:
        best = {row["file"]: float(row["best_known"]) for row in csv.DictReader(file)}
    instances = {name: read_instance(folder / name) for name in best}
    oplib, sop, top = ([n for n in best if n.endswith(end)] for end in (".oplib", ".sop", ".txt"))
    sets = {
        "OPLib, the first 8": oplib[:8],
        "OPLib, the others": oplib[8:],
        "Set orienteering": sop,
        "Team orienteering, the first 4": top[:4],
        "Team orienteering, the others": top[4:],
    }
    runs = {"Ours, 0.5 s": (our_score, 0.5), "Ours, 1 s": (our_score, 1.0)}
    if rivals:
        runs |= {"PyVRP, 1 s": (pyvrp_score, 1.0), "PyVRP, 5 s": (pyvrp_score, 5.0)}
    print_header("Set", "Instances", *runs)
    for title, names in sets.items():
        trials = [(instances[name], best[name], seed) for name in names for seed in range(seeds)]
        if trials:
            gaps = (
                mean(1 - score(instance, seconds, seed) / top for instance, top, seed in trials)
                for score, seconds in runs.values()
            )
            print_row(title, len(names), *(f"{gap:.2%}" for gap in gaps))

    print_header("Instance", "Best known", "Ours", "Proven", "Seconds")
    for name in oplib:
        if len(instances[name].points) <= MAX_PROVEN_NODES:
            hunt, began = instances[name].hunt(), time.perf_counter()
            plan = th.solve(hunt, time_limit=60, threads=1)
            seconds = f"{time.perf_counter() - began:.1f}"
            print_row(name, f"{best[name]:g}", f"{plan.profit:g}", plan.optimal, seconds)


if __name__ == "__main__":
    typer.run(main)
