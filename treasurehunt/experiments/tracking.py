"""The search and track study, section 5.4.5 of Lanillos 2013, with its figures and report."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from treasurehunt.arrays import Floats
from treasurehunt.experiments import reports
from treasurehunt.experiments.runner import Row, Study
from treasurehunt.experiments.statistics import estimate, proportion
from treasurehunt.tracking.simulation import FILTERS, LOST, Chase, track
from treasurehunt.tracking.steering import STRATEGIES

PAPERS, OURS = ("maximum-slope", "information"), ("surround", "particle")
CURVES = {"error": "RMS error", "entropy": "Entropy, nats", "detected": "Share detected"}
LOOPS = {
    "closed": "Each filter steers",
    "same flights": "Every filter on the flights that the information filter steered",
}
METHOD = (
    "Runs are paired: the same number has the same target, noise and delays. A track is lost if "
    f"its last error is above {LOST:g}. NEES is the normalised estimation error, averaged over the "
    "steps; an honest filter's is 2. The filters are ours (particle), the dissertation's "
    "(information), and that one discarding what is late or given everything at once."
)


def tracking_study(quick: bool = False, seed: int = 0, runs: int | None = None) -> Study:
    """The two slow strategies get a quarter of the runs: by default the dissertation's 50."""
    runs = runs or (12 if quick else 200)
    trials: list[Row] = [
        {"loop": loop, "strategy": strategy, "filter": name, "replicate": run}
        for loop in LOOPS
        for strategy in (STRATEGIES if loop == "closed" else (OURS[0], PAPERS[0]))
        for name in FILTERS
        for run in range(runs if strategy in (OURS[0], PAPERS[0]) else max(runs // 4, 1))
    ]
    return Study("tracking", _trial, trials, seed, {"quick": quick})


def warm_up() -> None:
    track(Chase(steps=1), strategy="non-detection")


def write_report(rows: Sequence[Row], out: Path) -> list[str]:
    """Write `report.md` and its figures. Returns the findings."""
    trials, body, pictures = pd.DataFrame(rows), [METHOD], {}
    trials = trials[trials["status"] == "ok"]
    for loop, part in trials.groupby("loop", sort=False):
        name = f"{loop.split()[0]}.png"
        pictures[name] = _figure(part)
        body += ["", f"## {LOOPS[loop]}", "", f"![Error, entropy and detections]({name})"]
        body += reports.table(
            ["Strategy", "Filter", "Runs", "Lost, %", "NEES", "Last error"],
            (
                [*case, len(runs), proportion(int(runs["lost"].sum()), len(runs))]
                + [estimate(runs[key], np.mean) for key in ("nees", "last_error")]
                for case, runs in part.groupby(["strategy", "filter"], sort=False)
            ),
        )
    findings = reports.failures(rows)
    for name, case in () if findings else (("Ours", OURS), ("The dissertation's", PAPERS)):
        runs = trials.groupby(["loop", "strategy", "filter"]).get_group(("closed", *case))
        findings.append(
            f"{name} ({', '.join(case)}) loses {runs['lost'].sum()} of {len(runs)} tracks, with a "
            f"mean normalised error of {runs['nees'].mean():.2f}."
        )
    reports.write(out, "Search and track experiment", findings, body, pictures)
    return findings


def _trial(trial: Row, seed: int) -> Row:
    closed = trial["loop"] == "closed"
    done = track(None, trial["filter"] if closed else PAPERS[1], trial["strategy"], seed)
    done = done if closed else done.refiltered(trial["filter"], seed)
    curves = zip(CURVES, (done.errors, done.entropies, done.detections), strict=True)
    return {
        "lost": done.lost,
        "nees": done.normalised_errors[1:].mean(),
        "last_error": done.errors[-1],
        **{name: " ".join(f"{value:.4g}" for value in values) for name, values in curves},
    }


def _mean_curve(runs: pd.DataFrame, key: str) -> Floats:
    values = np.array([text.split() for text in runs[key]], float)
    return np.asarray((values**2).mean(axis=0) ** 0.5 if key == "error" else values.mean(axis=0))


def _figure(part: pd.DataFrame) -> Figure:
    strategies = list(part["strategy"].unique())
    picture = Figure(figsize=(3.2 * len(strategies) + 0.5, 7.5), dpi=110, layout="constrained")
    grid = picture.subplots(3, len(strategies), sharex=True, sharey="row", squeeze=False)
    for (strategy, name), runs in part.groupby(["strategy", "filter"], sort=False):
        column = grid[:, strategies.index(strategy)]
        for axes, key in zip(column, CURVES, strict=True):
            axes.plot(_mean_curve(runs, key), label=name)
        column[0].set_title(strategy)
        column[-1].set_xlabel("Step")
    for axes, label in zip(grid[:, 0], CURVES.values(), strict=True):
        axes.set_ylabel(label)
    picture.legend(
        *grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
    return picture
