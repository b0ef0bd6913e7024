"""The demining studies' report. Every number but the dissertation's is computed from the trials."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from demining.experiments import figures
from demining.experiments.baselines import BASELINES, NEAREST
from demining.experiments.studies import DIRECTED, INFLUENCE_BUDGET, INFLUENCES, LOOKS, OURS
from demining.simulation.scores import EFFICIENCIES
from treasurehunt.experiments import reports
from treasurehunt.experiments.runner import Row
from treasurehunt.experiments.statistics import Estimate, estimate, figure, ratio
from treasurehunt.information.calibration import calibration_error

HEADINGS = ("Targets, η_T", "Classified, η_y", "Error, η_J", "Bits, η_H")
# Table 7.1 of Cai 2008: its own method's four efficiencies, and the baselines'.
PRINTED = {
    OURS: (0.4610, 0.0595, 0.0446, 0.0599),
    "shortest path": (0.3053, 0.0407, 0.0157, 0.0330),
    "complete coverage": (0.2683, 0.0055, 0.0153, 0.0410),
    "random coverage": (0.1441, 0.0114, 0.0098, 0.0244),
    "fixed grid": (0.2321, 0.0122, 0.0133, 0.0343),
}
METHOD = (
    "The fields, the readings and the sensor tables are synthetic. Every method meets the same "
    "fields and the same readings. Figures are means over the fields, with 95% bootstrap "
    "intervals; ratios are of means, resampled in pairs. Bits are the entropy that the readings "
    "really removed."
)


class Section(NamedTuple):
    title: str
    finding: str
    lines: list[str]
    picture: Figure


def write_report(rows: Sequence[Row], out: Path) -> list[str]:
    """Write `report.md` and its figures. Returns the findings."""
    trials, body, findings, pictures = pd.DataFrame(rows), [METHOD], [], {}
    for name, part in trials[trials["status"] == "ok"].groupby("study", sort=False):
        if name not in ("measures", "fusion"):
            part = part.assign(**{f"{k}_rate": part[k] / part["distance"] for k in EFFICIENCIES})
        section = SECTIONS[name](part)
        body += ["", f"## {section.title}", "", f"![{section.title}]({name}.png)", *section.lines]
        findings.append(section.finding)
        pictures[f"{name}.png"] = section.picture
    findings += reports.failures(rows)
    reports.write(out, "Demining experiments", findings, body, pictures)
    return findings


def _mean(values: pd.Series) -> Estimate:
    return estimate(values, np.mean)


def _ours_over(part: pd.DataFrame, method: str, key: str) -> Estimate:
    paired = part.pivot(index="replicate", columns="method", values=key)
    return ratio(*(paired.reindex(columns=[name])[name] for name in (OURS, method)))


def _measures(part: pd.DataFrame) -> Section:
    methods = dict(list(part.groupby("method", sort=False)))
    keys = [f"{kind}_{count}" for kind in ("accuracy", "gain") for count in LOOKS[2::3]]
    header = ["Search", *(f"{key.replace('_', ', ')} looks".capitalize() for key in keys)]
    rows = [[name, *(_mean(runs[key]) for key in keys)] for name, runs in methods.items()]
    gains = part.groupby("method")[f"gain_{LOOKS[2]}"].mean()
    finding = (
        f"With {LOOKS[2]} looks, classification gains most by {gains.idxmax()} "
        f"({figure(gains.max())}); by entropy {figure(gains.get('entropy', np.nan))}, and by "
        f"directed search {figure(gains.get(DIRECTED, np.nan))}."
    )
    lines = reports.table(header, rows)
    return Section("The searches of Figures 3.2 and 3.3", finding, lines, figures.searches(methods))


def _fusion(part: pd.DataFrame) -> Section:
    rows, tables, told = [], {}, []
    for (looks, method), runs in part.groupby(["setting", "method"], sort=False):
        each = np.array([text.split() for text in runs["reliability"]], float)
        tables[f"{method}, {looks}"] = pooled = each.sum(axis=0).reshape(3, -1)
        shares = [ratio(runs[key], runs["targets"]) for key in ("correct", "squared_error")]
        error, foreseen = (
            figure(calibration_error(pooled)),
            ratio(runs["predicted_bits"], runs["bits"]),
        )
        rows.append([looks, method, *shares, error, foreseen if method == "bayes" else ""])
        told += [f"{error} with {method}"] if looks == "one look" else []
    header = (
        "Looks",
        "Fusion",
        "Accuracy",
        "Brier score",
        "Calibration error",
        "Predicted / real bits",
    )
    finding = f"After one look, the calibration error is {' and '.join(told)}."
    return Section("Fusion", finding, reports.table(header, rows), figures.reliability(tables))


def _influences(part: pd.DataFrame) -> Section:
    ratios = {name: _ours_over(part, name, "bits") for name in INFLUENCES}
    bits = {name: _mean(part.loc[part["method"] == name, "bits"]) for name in (OURS, *INFLUENCES)}
    rows = [[name, change, bits[name], ratios[name]] for name, change in INFLUENCES.items()]
    header = "Influence", "The other robot", f"Bits within {INFLUENCE_BUDGET} m", "Ours over it"
    clear = sum(found.low > 1 for found in ratios.values())
    finding = f"{clear} of the 6 influences of 7.1 clearly change what a route gains."
    lines = reports.table(header, [["", "Ours", bits[OURS], ""], *rows])
    picture = figures.influences(int(part["seed"].iloc[0]))
    return Section("The influences of 7.1", finding, lines, picture)


def _efficiency(part: pd.DataFrame) -> Section:
    rows, keys = [], [f"{key}_rate" for key in EFFICIENCIES]
    for method, runs in part.groupby("method", sort=False):
        rows.append([method, figure(runs["distance"].mean()), *(_mean(runs[key]) for key in keys)])
    lines, rows = reports.table(["Method", "Metres", *HEADINGS], rows), []
    for method in BASELINES:
        printed = np.divide(PRINTED[OURS], PRINTED[method])
        cells = (
            f"{_ours_over(part, method, k)}; {p:.1f}" for k, p in zip(keys, printed, strict=True)
        )
        rows.append([method, *cells])
    lines += ["", "Ours over each baseline and, after the semicolon, the dissertation's ratio."]
    lines += reports.table(["Baseline", *HEADINGS], rows)
    ratios = ", ".join(figure(_ours_over(part, method, keys[-1]).value) for method in BASELINES)
    finding = f"Our bits per metre are {ratios} times those of {', '.join(BASELINES)}."
    return Section("Table 7.1", finding, lines, figures.bars(part, keys[-1], "Bits per metre"))


def _by_setting(
    part: pd.DataFrame, key: str, heading: str, other: str, other_heading: str
) -> list[str]:
    rows = [
        [
            setting,
            method,
            _mean(runs[key]),
            _ours_over(same, method, key) if method != OURS else "",
            _mean(runs[other]),
        ]
        for setting, same in part.groupby("setting", sort=False)
        for method, runs in same.groupby("method", sort=False)
    ]
    return reports.table(["Setting", "Method", heading, "Ours over it", other_heading], rows)


def _span(part: pd.DataFrame, method: str, key: str) -> str:
    ratios = [_ours_over(same, method, key).value for _, same in part.groupby("setting")]
    return f"{figure(min(ratios))} to {figure(max(ratios))} times {method}"


def _budgets(part: pd.DataFrame) -> Section:
    finding = f"On equal budgets, ours gains {_span(part, NEAREST, 'bits')}."
    lines = ["", "The setting is the budget in metres. Every method uses the best mode."]
    lines += _by_setting(part, "bits", "Bits", "expected_bits", "Expected bits")
    return Section("Equal distances", finding, lines, figures.bars(part, "bits", "Bits"))


def _density(part: pd.DataFrame) -> Section:
    finding = f"At every density, η_J is {_span(part, 'complete coverage', 'error_rate')}'s."
    lines = _by_setting(part, "error_rate", HEADINGS[2], "bits_rate", HEADINGS[3])
    picture = figures.bars(part, "error_rate", "Error removed per metre")
    return Section("The densities of 7.3", finding, lines, picture)


def _overpass(part: pd.DataFrame) -> Section:
    ours = part[part["method"] == OURS].groupby("setting")["bits_rate"].mean()
    share = ours.get("no overpass", np.nan) / ours.get("standard", np.nan)
    finding = f"A robot that cannot overpass keeps {share:.0%} of the bits per metre."
    lines = ["", "A robot that cannot overpass still drives over mines that IR did not see."]
    lines += _by_setting(part, "bits_rate", HEADINGS[3], "drove_over", "Mines driven over")
    picture = figures.bars(part, "bits_rate", "Bits per metre")
    return Section("The robot of 7.4, which cannot overpass", finding, lines, picture)


SECTIONS: dict[str, Callable[[pd.DataFrame], Section]] = {
    "measures": _measures,
    "fusion": _fusion,
    "influences": _influences,
    "efficiency": _efficiency,
    "budgets": _budgets,
    "density": _density,
    "overpass": _overpass,
}
