"""Every command, on a small input and one ten times larger: wall time and peak memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import shapely
import typer

import treasurehunt as th
from benchmarks.tables import print_header, print_row
from demining.nodes import GPR_MODES, GPR_READINGS, STATES
from demining.simulation.minefield import random_minefield
from treasurehunt.documents import json_bytes
from treasurehunt.experiments.fields import random_field
from treasurehunt.files import asset, csv_bytes
from treasurehunt.maps.frame import LocalFrame

RECORDS = Path(__file__).parent.parent / "tests/records"
FRAME, SEED = LocalFrame(20.0, 45.0), 11
# In each, n is 1 or 10, and the larger's input is named after the colon.
COMMANDS = {
    "treasurehunt plan: 600 targets": "treasurehunt plan scenario.json --picture plan.png",
    "demining plan: 600 targets": "demining plan --boundary boundary.json --obstacles "
    "obstacles.json --targets targets.csv --start {start} --out survey",
    "demining update: 600 readings": "demining update survey --readings readings.csv "
    "--model synthetic",
    "demining learn: 20,000 trials": "demining learn trials.csv --label kind --not-mine clutter "
    "--reading echo --reading width --condition soil --share 0.1",
    "demining simulate: 1,000 objects": "demining simulate --objects {n}00",
    "search grid: 2,200 cells": "treasurehunt search grid grid.json",
    "search fly: 100 km": "treasurehunt search fly {sortie}",
    "search fly, fixed wings: 100 km": "treasurehunt search fly {sortie} --turn-radius 80",
    "search track: 300 steps": "treasurehunt search track chase.json",
    "clue-game solve: six players": "clue-game solve {record}",
    "clue-game tournament: 300 games": "clue-game tournament --players detective,logician,csp "
    "--games {games}",
}


def write_inputs(folder: Path, n: int) -> dict[str, object]:
    """Returns what the commands have in braces."""
    rng, field = np.random.default_rng(SEED), random_minefield(SEED, 60 * n, 1500 * n, 0.05)

    def layer(shapes: list[shapely.Geometry]) -> bytes:
        shape = shapely.transform(shapely.geometrycollections(shapes), FRAME.to_degrees)
        return str(shapely.to_geojson(shape)).encode()

    known = ("soil_moisture", "soil_composition", "vegetation", "ir_size", "ir_shape")
    places, modes = (
        FRAME.to_degrees(field.places).tolist(),
        rng.choice(GPR_MODES, len(field.places)),
    )
    targets = [
        [i, *at, *(STATES[k][field.truth[k][i]] for k in known)] for i, at in enumerate(places)
    ]
    readings = [[i, mode, *field.read(i, mode).values()] for i, mode in enumerate(modes)]
    kinds, soils = rng.integers(4, size=(2, 2000 * n))
    echoes = rng.normal([kinds + soils, kinds % 2]).round(4)
    trials = zip(np.array(STATES["kind"])[kinds], soils, *echoes, strict=True)
    side = round(15 * n**0.5)
    grid = {"prior": (rng.random((side, side)) ** 6).tolist(), "agents": [[3, 3], [9, 9]]}
    files = {
        "scenario.json": json_bytes(th.scenario_document(random_field(60 * n, SEED))),
        "boundary.json": layer([field.workspace]),
        "obstacles.json": layer(field.obstacles),
        "targets.csv": csv_bytes([["id", "lon", "lat", *known], *targets]),
        "readings.csv": csv_bytes([["id", "gpr_mode", *GPR_READINGS], *readings]),
        "trials.csv": csv_bytes([["kind", "soil", "echo", "width"], *trials]),
        "grid.json": json_bytes(grid | {"horizon": side, "motion": {"drift": [0.1, 0.2]}}),
        "chase.json": json_bytes(
            json.loads(asset("search/chase.json").read_bytes()) | {"steps": 30 * n}
        ),
    }
    for name, data in files.items():
        (folder / name).write_bytes(data)
    longitude, latitude = FRAME.to_degrees(np.array([field.start]))[0]
    return {
        "n": n,
        "games": 30 * n,
        "start": f"{latitude},{longitude}",
        "record": RECORDS / f"{'3p-07' if n == 1 else '6p-14'}.record.json",
        "sortie": f"--last-known 45.003,20 --launch 45,20 --spread {250 * n**0.5:.0f} "
        f"--sweep-width 50 --drones {1 + 4 * (n > 1)} --range {10_000 * (1 + (n > 1))}",
    }


def measure(command: str, folder: Path, cache: str | None = None) -> tuple[str, str]:
    """Seconds, and the peak megabytes of the main process."""
    program, *words = command.split()
    began, variables = (
        time.perf_counter(),
        os.environ | ({"NUMBA_CACHE_DIR": cache} if cache else {}),
    )
    words = [str(Path(sys.executable).with_name(program)), *words]
    with subprocess.Popen(words, cwd=folder, env=variables, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return f"{time.perf_counter() - began:.1f}", f"{usage.ru_maxrss / 1024:,.0f}"


def main(cold: bool = True, only: str = "") -> None:
    """A cold run has nothing compiled yet. `only` picks the commands whose names contain it."""
    print_header("Command: the larger input", "First run, s", "Small, s", "MB", "Large, s", "MB")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        sizes = [
            (Path(small), write_inputs(Path(small), 1)),
            (Path(large), write_inputs(Path(large), 10)),
        ]
        for name, command in COMMANDS.items():
            if only in name:
                lines = [(command.format(**values), folder) for folder, values in sizes]
                with tempfile.TemporaryDirectory() as cache:
                    first = measure(*lines[0], cache)[0] if cold else ""
                print_row(name, first, *measure(*lines[0]), *measure(*lines[1]))


if __name__ == "__main__":
    typer.run(main)
