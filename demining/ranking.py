"""The targets in the order in which to deal with them, as a list and a map."""

from dataclasses import replace
from typing import Any

import numpy as np

from demining import report
from demining.nodes import MINE
from demining.readings import Knowledge, knowledge
from demining.survey import Survey
from treasurehunt import Skipped
from treasurehunt.files import csv_bytes
from treasurehunt.terminal import counted

INVESTIGATE, LATER = "investigate", "lower priority"


def ranked(survey: Survey, known: Knowledge) -> list[dict[str, Any]]:
    """A row for each target, by the expected cost of leaving it, in false alarms."""
    site, miss = survey.site, survey.orders.measure.costs[MINE]
    priors, places, rows = knowledge(site, []).chances, site.places.tolist(), []
    for rank, target in enumerate(np.argsort(-known.chances.round(12), kind="stable"), 1):
        name, chance = site.anomalies[target].name, float(known.chances[target])
        rows.append({
            "rank": rank,
            "id": name,
            "lat": places[target][1],
            "lon": places[target][0],
            "mine_probability": _short(chance),
            "prior_probability": _short(priors[target]),
            "readings": known.looks[target],
            "cost_if_left": _short(miss * chance),
            "advice": INVESTIGATE if miss * chance >= 1 - chance else LATER,
            "next_sortie": "no" if name in survey.reasons else "yes",
        })  # fmt: skip
    return rows


def ranking_files(survey: Survey, rows: list[dict[str, Any]]) -> dict[str, bytes]:
    unread = {row["id"]: Skipped.UNRESOLVED for row in rows if not row["readings"]}
    picture = report.draw_site(
        survey,
        {row["id"]: row["mine_probability"] for row in rows},
        replace(survey.plan, routes=(), skipped=unread),
        title="Chance of being a mine",
        subtitle=headline(survey, rows),
        note=f"Blue targets are of lower priority. One that is not measured keeps its prior.\n"
        f"{report.caveat(survey)}",
        unit="Probability",
        span=(1 / (1 + survey.orders.measure.costs[MINE]), 1),
    )
    table = csv_bytes([list(rows[0]), *(list(row.values()) for row in rows)])
    return dict(zip(report.RANKING, (table, picture), strict=True))


def headline(survey: Survey, rows: list[dict[str, Any]]) -> str:
    read = [row["readings"] for row in rows if row["readings"]]
    return (
        f"{counted(sum(read), 'reading')} of {len(read):,} of {counted(len(rows), 'target')}. "
        f"{sum(row['advice'] == INVESTIGATE for row in rows):,} to investigate, if a missed mine "
        f"weighs {survey.orders.measure.costs[MINE]:g} false alarms."
    )


def summary(survey: Survey, rows: list[dict[str, Any]]) -> list[str]:
    first = ", ".join(f"{row['id']} ({min(row['mine_probability'], 0.99):.0%})" for row in rows[:5])
    return [headline(survey, rows), f"Likeliest to be mines: {first}"]


def _short(value: float) -> float:
    """No chance is rounded to nothing."""
    return float(f"{value:.4g}")
