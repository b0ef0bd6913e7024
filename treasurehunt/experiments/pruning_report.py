"""The pruning study's figures and report. Every number in them is computed from the trials."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from treasurehunt.experiments import reports
from treasurehunt.experiments.pruning import LIMITED, RULES
from treasurehunt.experiments.runner import Row
from treasurehunt.experiments.statistics import estimate, exponent, figure, paired_p

SWEEPS = {
    "targets": "Targets",
    "obstacles": "Obstacle density",
    "resolution": "Cell width (m)",
    "d_M": "d_M (m)",
}
COSTS = ("branches", "labels", "seconds", "peak_mb")
MEASURES = {"labels": "Labels stored", "seconds": "CPU seconds", "regret": "Mean regret"}
COLOURS = dict(
    zip(
        RULES,
        ("#57606a", "#7a1712", "#d1342f", "#e08a00", "#8a3fb0", "#08845f", "#0b62b5"),
        strict=True,
    )
)
MARKERS = dict(zip(RULES, "XPvs^Do", strict=True))
NUMBERS = ["labels", "branches", "seconds", "peak_mb", "regret", "cells", "edges"]


def write_report(rows: Sequence[Row], out: Path) -> list[str]:
    """Write `report.md` and its figures. Returns the findings."""
    trials = pd.DataFrame(rows)
    trials = trials[trials["status"] == "ok"].reindex(
        columns=[*{*trials, *NUMBERS, "ending", "proven"}]
    )
    trials[NUMBERS] = trials[NUMBERS].astype(float)
    findings = _findings(trials) + reports.failures(rows)
    lines = [
        f"{trials['replicate'].nunique()} worlds for each setting. Figures are medians "
        "over the trees that were grown to the end, but regret is a mean: the proven optimum on "
        "the same cells "
        "less the tree's best profit. Brackets hold 95% confidence intervals. p is from Wilcoxon's "
        "signed-rank test of labels against the default rules on the same worlds. Times include "
        "bounds and the first plan. Dominance and bounds are each on top of equivalence. "
        "All trials are in `results.csv`.",
    ]
    pictures = {
        "decomposition.png": _decomposition_figure(trials[trials["sweep"] == "decomposition"])
    }
    for sweep, title in SWEEPS.items():
        part = trials[trials["sweep"] == sweep]
        pictures[f"{sweep}.png"] = _sweep_figure(part, sweep)
        lines += ["", f"## {title}", "", f"![{title}]({sweep}.png)", *_table(part, sweep)]
    lines += ["", "## Decomposition", "", "![Time to decompose](decomposition.png)"]
    reports.write(out, "Pruning experiment", findings, lines, pictures)
    return findings


def _findings(trials: pd.DataFrame) -> list[str]:
    findings, sweep = [], trials[trials["sweep"] == "targets"]

    def by_world(rules: str, targets: float) -> pd.DataFrame:
        return sweep[(sweep["rules"] == rules) & (sweep["targets"] == targets)].set_index(
            "replicate"
        )

    default = trials[trials["rules"] == "default"]
    findings.append(
        f"The default rules proved the optimum in "
        f"{int(default['proven'].sum())} of {len(default)} trials."
    )
    plain = trials[(trials["rules"] == "equivalence") & trials["regret"].notna()]
    if len(plain):
        findings[0] += (
            f" In the {len(plain)} that equivalence alone also finished, the two profits differ by "
            f"at most {figure(plain['regret'].abs().max())}."
        )
    finished = sweep[(sweep["rules"] == "equivalence") & (sweep["ending"] == "complete")]
    if len(finished):
        targets = finished["targets"].max()
        alone, same = by_world("equivalence", targets), by_world("default", targets)
        ratio = estimate(alone["labels"] / same["labels"])
        findings.append(
            f"At {targets:g} targets, equivalence alone stores {ratio} times as many labels as the "
            f"default rules, and takes {estimate(alone['seconds'])} s."
        )
        if len(twice := by_world("default", 2 * targets)):
            seconds = twice["seconds"].where(twice["proven"].astype(bool), 1e9)
            findings.append(
                f"The default rules prove the optimum at {2 * targets:g} targets "
                f"in {estimate(seconds)} s."
            )
    for rules, name in (("appendix C", "as printed"), ("appendix C by target", "by target")):
        printed = sweep[sweep["rules"] == rules]
        ended = printed[printed["regret"].notna() | (printed["ending"] == "no branch")]
        missed = int((ended["regret"].fillna(1) > 1e-6).sum())
        stopped = int((printed["ending"] == "label limit").sum())
        finding = f"Appendix C {name} meets its label limit in {stopped} of {len(printed)} worlds."
        if len(ended):
            finding += f" Of the {len(ended)} in which it ends, it misses the optimum in {missed}."
        findings.append(finding)
    timed = trials[trials["sweep"] == "decomposition"]
    findings.append(
        f"The time to decompose a generated world grows with its edges to the power "
        f"{exponent(timed['edges'], timed['seconds'].clip(lower=1e-5))}; Appendix B's bound is 2."
    )
    return findings


def _table(trials: pd.DataFrame, sweep: str) -> list[str]:
    heads = [
        SWEEPS[sweep],
        "Rules",
        "Finished",
        "Branches",
        "Labels",
        "Seconds",
        "Peak MB",
        "Regret",
        "p",
    ]
    rows = []
    for (value, rules), part in trials.groupby([sweep, "rules"], sort=False):
        whole = part[part["ending"] == "complete"].set_index("replicate")
        default = trials[(trials[sweep] == value) & (trials["rules"] == "default")]
        labels = default.set_index("replicate")["labels"].reindex(whole.index)
        compared = rules != "default" and labels.notna().any()
        stops = [
            f"{n} {why}" for why, n in part["ending"].value_counts().items() if why != "complete"
        ]
        rows.append([
            f"{value:g}",
            rules,
            f"{len(whole)} of {len(part)}" + (f" ({', '.join(stops)})" if stops else ""),
            *(str(estimate(whole[name])) if len(whole) else "" for name in COSTS),
            str(estimate(whole["regret"], np.mean)) if len(whole) else "",
            f"{paired_p(whole['labels'], labels):.1g}" if compared else "",
        ])  # fmt: skip
    return reports.table(heads, rows)


def _sweep_figure(trials: pd.DataFrame, sweep: str) -> Figure:
    picture = Figure(figsize=(11, 3.6), dpi=130, layout="constrained")
    trials = trials[trials["ending"] == "complete"]
    for axes, (measure, title) in zip(picture.subplots(1, 3), MEASURES.items(), strict=True):
        for rules in [*RULES, *LIMITED]:
            groups = list(trials[trials["rules"] == rules].groupby(sweep)[measure])
            if groups:
                statistic = np.mean if measure == "regret" else np.median
                middle, low, high = np.array(
                    [estimate(values, statistic) for _, values in groups]
                ).T
                x, kind = [value for value, _ in groups], rules.removesuffix(" + d_M")
                axes.plot(x, middle, marker=MARKERS[kind], color=COLOURS[kind], label=rules, ms=5)
                axes.fill_between(x, low, high, color=COLOURS[kind], alpha=0.15, linewidth=0)
        _style(axes, SWEEPS[sweep], title, log=measure != "regret" and len(trials) > 0)
        axes.set_xticks(trials[sweep].unique().astype(float))
    handles, names = picture.axes[0].get_legend_handles_labels()
    if handles:
        picture.legend(handles, names, loc="outside upper center", ncols=7, frameon=False)
    return picture


def _decomposition_figure(trials: pd.DataFrame) -> Figure:
    picture = Figure(figsize=(5.5, 3.6), dpi=130, layout="constrained")
    axes = picture.subplots()
    if len(trials):
        axes.loglog(
            trials["edges"], trials["seconds"], "o", color="#0b62b5", ms=4, label="measured"
        )
        edges = np.array([trials["edges"].min(), trials["edges"].max()])
        quadratic = trials["seconds"].min() * (edges / edges[0]) ** 2
        axes.loglog(edges, quadratic, "--", color="#57606a", label="quadratic (Appendix B)")
        axes.legend(frameon=False)
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_xticks(edges, [f"{count:,.0f}" for count in edges])
    _style(axes, "Edges of obstacles and targets", "CPU seconds", log=len(trials) > 0)
    return picture


def _style(axes: Axes, x: str, y: str, log: bool) -> None:
    axes.set(xlabel=x, ylabel=y)
    if log:
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        plain = FuncFormatter(lambda value, _: figure(value))
        axes.yaxis.set_major_formatter(plain)
        axes.yaxis.set_minor_formatter(plain if high < 8 * low else NullFormatter())
        if 8 * low <= high < 300 * low:
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
