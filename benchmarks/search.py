"""Minimum time search: proofs on grids, the default beside cross-entropy, and real maps."""

import csv
import time
from pathlib import Path
from statistics import mean

import numpy as np
import shapely
import typer

from benchmarks.tables import print_header, print_row
from treasurehunt import search as mts
from treasurehunt.experiments.search import warm_up
from treasurehunt.flight.fleet import Fleet
from treasurehunt.flight.planner import plan_sortie
from treasurehunt.maps.frame import LocalFrame
from treasurehunt.prior_files import around, load_prior
from treasurehunt.search.scenarios import NAMES
from treasurehunt.search_file import load_search

app = typer.Typer()


@app.command()
def proofs(scenarios: list[Path]) -> None:
    """The highest detection in each scenario file, with default settings."""
    warm_up()
    print_header("Instance", "Detection", "Proven", "CPU s")
    for path in scenarios:
        search, began = load_search(path), time.process_time()
        plan = mts.plan_grid(search, mts.Objective("detection"))
        seconds = f"{time.process_time() - began:.2f}"
        print_row(path.stem, f"{plan.detection:.6f}", plan.optimal, seconds)


@app.command()
def rival(seeds: int = 3) -> None:
    """Cross-entropy runs until it converges. The default gets a fifteenth of that time."""
    warm_up()
    print_header("Scenario", "Cross-entropy", "CPU s", "Ours", "CPU s", "Time ratio")
    for name in NAMES:
        rows, aim = [], mts.Objective()
        for seed in range(seeds):
            search, began = mts.scenario(name), time.process_time()
            other = mts.GridPlan.of(search, aim, mts.cross_entropy(search, aim, seed))
            theirs = time.process_time() - began
            search, began = mts.scenario(name), time.process_time()
            plan = mts.plan_grid(search, aim, seed=seed, time_limit=theirs / 15)
            rows.append(
                (other.expected_time, theirs, plan.expected_time, time.process_time() - began)
            )
        means = [mean(column) for column in zip(*rows, strict=True)]
        print_row(name, *(f"{value:.3f}" for value in means), f"{means[1] / means[3]:.0f}")


@app.command()
def maps(folder: Path) -> None:
    """FOLDER has SAREnv's maps as GeoTIFF, and reference.csv with its planner's and the limit."""
    with (folder / "reference.csv").open() as file:
        references = list(csv.DictReader(file))
    plan_sortie(around((0, 0), 50, LocalFrame(0, 0)).belief, Fleet(1, 500, 50), effort=0.1)
    print_header(
        "Map",
        "Detection",
        "Mean distance, m",
        "Detection gap closed",
        "Distance gap closed",
        "Seconds",
    )
    rows = []
    for known in references:
        began, frame = (
            time.perf_counter(),
            LocalFrame(float(known["launch_lon"]), float(known["launch_lat"])),
        )
        belief = load_prior(str(folder / known["map"]), frame, 0).belief
        found = plan_sortie(belief, Fleet(5, 20_000, 66.27, pod=1, one_way=True)).coverage
        ours = {"detection": found.detection, "mean_distance": found.mean_distance(20_000)}
        ends = {key: (float(known[f"pizza_{key}"]), float(known[f"limit_{key}"])) for key in ours}
        closed = [(ours[key] - rival) / (limit - rival) for key, (rival, limit) in ends.items()]
        rows.append([*ours.values(), *closed, time.perf_counter() - began])
        _print_map(known["map"], rows[-1])
    _print_map("Mean", [mean(column) for column in zip(*rows, strict=True)])


@app.command()
def away(folder: Path, turn_radius: float = 0.0) -> None:
    """The same maps from 900 m off centre, with two no-fly zones and a flight home.

    The limit sweeps the densest open ground first, with no travel between.
    """
    with (folder / "reference.csv").open() as file:
        references = list(csv.DictReader(file))
    fleet, rows = Fleet(5, 20_000, 66.27, pod=1, turn_radius=turn_radius), []
    zones = shapely.box(300, -500, 700, 100) | shapely.Point(1200, 700).buffer(250)
    print_header("Map", "Detection", "Limit", "Share of the limit")
    for known in references:
        centre = LocalFrame(float(known["launch_lon"]), float(known["launch_lat"]))
        frame = LocalFrame(*centre.to_degrees(np.array([[-900.0, 0.0]]))[0].tolist())
        belief = load_prior(str(folder / known["map"]), frame, 0).belief
        masses = belief.mass[~shapely.intersects_xy(zones, *np.moveaxis(belief.centres, -1, 0))]
        cells = fleet.drones * fleet.range * fleet.sweep_width / abs(np.linalg.det(belief.sides))
        limit = np.sort(masses)[-int(cells) :].sum()
        found = plan_sortie(belief, fleet, zones).coverage.detection
        rows.append([found, limit, found / limit])
        print_row(known["map"], *(f"{value:.1%}" for value in rows[-1]))
    print_row("Mean", *(f"{mean(column):.1%}" for column in zip(*rows, strict=True)))


def _print_map(name: str, row: list[float]) -> None:
    print_row(name, *map(format, row, (".1%", ",.0f", ".0%", ".0%", ".1f")))


if __name__ == "__main__":
    app()
