"""The search study's figures and report. Every number in them is computed from the trials."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treasurehunt.arrays import Floats
from treasurehunt.experiments import reports
from treasurehunt.experiments.runner import Row
from treasurehunt.experiments.statistics import estimate, figure, paired_p

TITLES = {
    "4.3.3": "Constraint programming by grid and horizon",
    "4.4.3": "Cross-entropy on three objectives, and the simple planners",
    "4.5.1": "Constraint programming against cross-entropy",
    "4.5.2": "Objectives for time against detection",
    "4.5.3": "With and without the heuristic, under a receding horizon",
}
BY_VALUE = ("4.3.3", "4.5.1")  # These compare solvers on DTR, and the others expected times.
METHOD = (
    "The scenarios are rebuilt from the dissertation's descriptions. A method named for an "
    "objective is cross-entropy on it; H is the heuristic with β = 0.9 and η = 1. Ours plans the "
    "whole horizon at once. Figures are means with 95% intervals. In the dominance charts, + "
    "(green) marks a look by which the first method has detected more than the second and - (red) "
    "less, by Wilcoxon's test at 5%. A proof with all-different holds for that model only."
)


def write_report(rows: Sequence[Row], out: Path) -> list[str]:
    """Write `report.md` and its figures. Returns the findings."""
    trials = pd.DataFrame(rows).reindex(columns=[*{key for row in rows for key in row} | {"curve"}])
    failed, trials = trials[trials["status"] != "ok"], trials[trials["curve"].notna()]
    findings = _findings(trials)
    if empty := len(rows) - len(failed) - len(trials):
        findings.append(f"Constraint programming found no plan within its time in {empty} trials.")
    findings += reports.failures(rows)
    body, pictures = [METHOD], {}
    for name, part in trials.groupby("part"):
        body += ["", f"## {name} {TITLES[name]}", "", f"![Detection by look]({name}.png)"]
        body += reports.table(
            [
                "Scenario",
                "Looks",
                "Method",
                "DTR",
                "Expected time",
                "Detection",
                "Seconds",
                "Proven",
            ],
            (
                [
                    *case,
                    estimate(runs["value"], np.mean) if name in BY_VALUE else "",
                    *(
                        estimate(runs[k], np.mean)
                        for k in ("expected_time", "detection", "seconds")
                    ),
                    "yes" * bool(runs["proven"].all()),
                ]
                for case, runs in part.groupby(["scenario", "horizon", "method"], sort=False)
            ),
        )
        pictures[f"{name}.png"] = _figure(part, name not in BY_VALUE)
    reports.write(out, "Search experiment", findings, body, pictures)
    return findings


def _findings(trials: pd.DataFrame) -> list[str]:
    def means(parts: Sequence[str], key: str) -> pd.DataFrame:
        chosen = trials[trials["part"].isin(parts)]
        return chosen.pivot_table(key, ["part", "scenario", "horizon"], "method")

    def count(wins: pd.Series) -> str:
        return f"{int(wins.sum())} of {len(wins)}"

    values, times, far = (
        means(BY_VALUE, "value"),
        means(["4.4.3", "4.5.2"], "expected_time"),
        means(["4.5.3"], "expected_time"),
    )
    best = count(values["ours"] >= values.max(axis=1) - 1e-7)
    soonest = count(times["ours"] <= times.min(axis=1) + 1e-9)
    sooner, error = count(times["LET"] < times["detection"]), trials["simulation_error"].max()
    let, dtr = (count(far[f"{name} + H"] < far[name]) for name in ("LET", "DTR"))
    return [
        f"Our planner's DTR is at least every other solver's in {best} cases.",
        f"Its expected time is at most every other method's mean in {soonest}.",
        f"Cross-entropy on LET finds the target sooner than on detection in {sooner}.",
        f"The heuristic shortens LET's expected time in {let}, and DTR's in {dtr}.",
        f"With 10,000 simulated targets, no detection curve is off by more than {figure(error)}.",
    ]


def _figure(part: pd.DataFrame, dominance: bool) -> Figure:
    cases = list(part.groupby(["scenario", "horizon"], sort=False))
    across = min(len(cases), 2 if dominance else 4)
    down = -(-len(cases) // across)
    picture = Figure(
        figsize=(max(7, across * (7.5 if dominance else 3.6)), 0.5 + 2.9 * down),
        dpi=110,
        layout="constrained",
    )
    slots = iter(picture.subplots(down, across * (1 + dominance), squeeze=False).ravel())
    colours = {
        method: "black" if method == "ours" else f"C{n}"
        for n, method in enumerate(part["method"].unique())
    }
    for (scenario, looks), case in cases:
        axes = next(slots)
        curves = {
            method: np.array([text.split() for text in runs["curve"]], float)
            for method, runs in case.groupby("method", sort=False)
        }
        for method, runs in curves.items():
            axes.plot(
                1 + np.arange(looks),
                runs.mean(axis=0),
                "--" if method == "ours" else "-",
                color=colours[method],
                label=method,
            )
        axes.set(title=f"{scenario}, {looks} looks", xlabel="Look", ylabel="Detection")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        if dominance:
            _dominance(
                next(slots), {method: runs for method, runs in curves.items() if len(runs) > 1}
            )
    for axes in slots:
        axes.set_axis_off()
    picture.legend(
        *picture.axes[0].get_legend_handles_labels(),
        loc="outside upper center",
        ncols=7,
        frameon=False,
    )
    return picture


def _dominance(axes: Axes, curves: dict[str, Floats]) -> None:
    pairs = list(itertools.combinations(list(curves)[:4], 2))
    if not pairs:
        axes.set_axis_off()
        return
    runs = min(map(len, curves.values()))

    def verdict(a: Floats, b: Floats) -> float:
        return float(np.sign(a.mean() - b.mean())) * (paired_p(a[:runs], b[:runs]) < 0.05)

    signs = np.array([[*map(verdict, curves[one].T, curves[other].T)] for one, other in pairs])
    extent = (0.5, signs.shape[1] + 0.5, len(pairs) - 0.5, -0.5)
    axes.imshow(
        signs,
        ListedColormap(["#e8938c", "white", "#7cc79b"]),
        vmin=-1,
        vmax=1,
        aspect="auto",
        extent=extent,
    )
    for row, look in np.argwhere(signs):
        axes.text(
            look + 1,
            row,
            "+" if signs[row, look] > 0 else "-",
            ha="center",
            va="center",
            size=min(9, 250 / signs.shape[1]),
        )
    axes.set_yticks(range(len(pairs)), [f"{one} / {other}" for one, other in pairs], size=8)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(xlabel="Look", title="Dominance")
