"""The fixed-wing study's figures and report. Every number in them is computed from the trials."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from treasurehunt.continuous import scenario
from treasurehunt.drawing.plans import ROUTES
from treasurehunt.drawing.searches import SHADES
from treasurehunt.experiments import reports
from treasurehunt.experiments.continuous import CENTRAL_EFFORT, DESCENT, OURS, PLAIN
from treasurehunt.experiments.runner import Row
from treasurehunt.experiments.statistics import estimate, exponent, figure

METHOD = (
    "The scenarios are rebuilt from the dissertation's descriptions. ND is non-detection, given "
    "here as its complement, and H the heuristic with β = 0.8 and η = 1. Steepest descent takes "
    "5,000 steps from the best of 200 samples, with the same compiled gradient as ours. Figures "
    "are means with 95% intervals, and times are of the CPU. A share is of the objective that the "
    f"central planner reaches, at an effort of {CENTRAL_EFFORT}, with the aircraft that are left."
)
FLIGHTS = ("value", "expected_time", "seconds")
# For each part: its title, what its scenario is, and its figures.
PARTS = {
    "objectives": ("Three objectives (Figures 5.3 and 5.4)", "Scenario", FLIGHTS),
    "heuristic": ("With and without the heuristic, 8 steps ahead (5.5)", "Scenario", FLIGHTS[1:]),
    "horizon": ("Five aircraft by horizon (5.8)", "Steps", FLIGHTS[::2]),
    "decentralised": ("Five aircraft that negotiate (5.9)", "Scenario", FLIGHTS[1:]),
    "channels": ("Failing channels", "Scenario, or aircraft", ("share",)),
    "teams": ("The size of the team", "Aircraft", ("share", "seconds", "messages", "megabytes")),
}


def write_report(rows: Sequence[Row], out: Path) -> list[str]:
    """Write `report.md` and its figures. Returns the findings."""
    trials = pd.DataFrame(rows)
    parts = dict(list(trials[trials["status"] == "ok"].groupby("part", sort=False)))
    pictures, body = dict[str, Figure](), [METHOD]
    for name, part in parts.items():
        title, heading, keys = PARTS[name]
        made = (
            {name: _costs(part) if name in ("horizon", "teams") else _curves(part)}
            if name != "channels"
            else {}
        )
        made |= {"paths": _paths(part)} if name == "objectives" else {}
        pictures |= {f"{key}.png": picture for key, picture in made.items()}
        body += ["", f"## {title}", "", *(f"![{key}]({key}.png)" for key in made)]
        groups = part.groupby(["scenario", "objective", "method"], sort=False)
        body += reports.table(
            [heading, "Objective", "Method", *(key.replace("_", " ").capitalize() for key in keys)],
            ([*case, *(estimate(runs[key], np.mean) for key in keys)] for case, runs in groups),
        )
    findings = reports.failures(rows) or _findings(parts)
    reports.write(out, "Fixed-wing experiment", findings, body, pictures)
    return findings


def _findings(parts: dict[str, pd.DataFrame]) -> list[str]:
    values, seconds = (
        parts["objectives"].pivot_table(key, ["objective", "scenario"], "method")
        for key in ("value", "seconds")
    )
    shares, speed = values[OURS] / values[DESCENT], seconds[DESCENT] / seconds[OURS]
    wins = ", ".join(f"{(shares[aim] >= 1).sum()} of {len(shares[aim])} on {aim}" for aim in PLAIN)
    descents = parts["heuristic"][parts["heuristic"]["method"] == DESCENT]
    times = descents.pivot_table("expected_time", "scenario", "objective")
    helped = sum((times[f"{aim} + H"] < times[aim]).sum() for aim in PLAIN)
    channels = parts["channels"].pivot_table("share", "scenario", "method", sort=False).min()
    teams = parts["teams"]
    cost, traffic = (exponent(teams["aircraft"], teams[key]) for key in ("seconds", "megabytes"))
    return [
        f"Ours is at least as good as steepest descent in {wins}; "
        f"at worst {shares.min():.1%} of it.",
        f"It is {figure(speed.min())} to {figure(speed.max())} times as fast.",
        f"The heuristic shortens steepest descent's expected time in {helped} of {3 * len(times)}.",
        "Negotiation's share of the central objective, in the worst scenario: "
        + "; ".join(f"{name} {share:.1%}" for name, share in channels.items())
        + ".",
        f"With the team and its ground, cost grows as the power {cost}, and traffic {traffic}.",
    ]


def _curves(part: pd.DataFrame) -> Figure:
    names, methods = (list(part[key].unique()) for key in ("scenario", "method"))
    picture = Figure(
        figsize=(max(7, 2.8 * len(names)), 0.7 + 2.6 * len(methods)), dpi=110, layout="constrained"
    )
    grid = picture.subplots(len(methods), len(names), squeeze=False, sharex="col", sharey="col")
    for (method, name, aim), runs in part.groupby(["method", "scenario", "objective"], sort=False):
        curve = np.array([text.split() for text in runs["curve"]], float).mean(axis=0)
        axes = grid[methods.index(method), names.index(name)]
        axes.plot(1 + np.arange(len(curve)), curve, "--" if "H" in aim else "-", label=aim)
        axes.set_title(f"{name}, {method}" if len(methods) > 1 else name, size=10)
    picture.supxlabel("Look")
    picture.supylabel("Detection")
    picture.legend(
        *grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
    return picture


def _paths(part: pd.DataFrame) -> Figure:
    part = part[
        (part["replicate"] == 0) & ((part["method"] == DESCENT) | (part["objective"] == "LET"))
    ]
    names, kinds = (
        list(part["scenario"].unique()),
        list(dict.fromkeys(zip(part["method"], part["objective"], strict=True))),
    )
    kinds.sort(key=lambda kind: kind[0] == OURS)
    picture = Figure(
        figsize=(2.4 * len(names) + 0.5, 2.4 * len(kinds)), dpi=110, layout="constrained"
    )
    grid = picture.subplots(len(kinds), len(names), squeeze=False)
    for row in part.itertuples():
        search, axes = (
            scenario(row.scenario),
            grid[kinds.index((row.method, row.objective)), names.index(row.scenario)],
        )
        axes.imshow(search.prior**0.5, SHADES)
        turns = np.array(row.turns.split(), float).reshape(-1, search.horizon)
        for path, colour in zip(search.states(turns), ROUTES, strict=False):
            axes.plot(*path[:, :2].T, "*-", markevery=[0], color=colour)
        axes.set(xticks=[], yticks=[], xlim=(-0.5, 19.5), ylim=(19.5, -0.5))
        axes.set_title(f"{row.scenario}, {row.objective}, {row.method}", size=9)
    return picture


def _costs(part: pd.DataFrame) -> Figure:
    keys = ["seconds", *["megabytes"] * (part["part"].iloc[0] == "teams")]
    picture = Figure(figsize=(4.8 * len(keys), 3.6), dpi=110, layout="constrained")
    for axes, key in zip(picture.subplots(1, len(keys), squeeze=False)[0], keys, strict=True):
        means = part.pivot_table(key, "scenario", "method")
        axes.semilogy(means.index.astype(int), means, "o-", label=list(means.columns))
        axes.set(
            xlabel=PARTS[part["part"].iloc[0]][1], ylabel=key.capitalize(), xticks=list(means.index)
        )
        if len(means.columns) > 1:
            axes.legend(frameon=False)
    return picture
