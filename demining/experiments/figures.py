"""The demining studies' figures."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from demining.experiments.studies import INFLUENCES, LOOKS, OURS, influenced
from demining.simulation.minefield import random_minefield
from demining.simulation.pictures import draw_ground
from treasurehunt.arrays import Floats
from treasurehunt.drawing.plans import INK, ROUTES
from treasurehunt.experiments.statistics import estimate


def searches(methods: Mapping[str, pd.DataFrame]) -> Figure:
    figure = Figure(figsize=(11, 4.6), dpi=110, layout="constrained")
    labels = {"accuracy": "Classified correctly", "gain": "Gain over IR alone"}
    for axes, (key, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        for number, (name, runs) in enumerate(methods.items()):
            means = [runs[f"{key}_{count}"].mean() for count in LOOKS]
            axes.plot(LOOKS, means, ("-", "-", "--", "-")[number % 4], marker=".", label=name)
        axes.set(xlabel="Targets measured", ylabel=label)
    handles = figure.axes[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside upper center", ncols=4, frameon=False)
    return figure


def reliability(tables: Mapping[str, Floats]) -> Figure:
    figure = Figure(figsize=(5.6, 5.2), dpi=110, layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="#b8bec6")
    for name, table in tables.items():
        used = table[:, table[0] > 0]
        axes.plot(*used[1:] / used[0], marker="o", label=name)
    axes.set(xlabel="Stated chance of a mine", ylabel="Share that are mines")
    axes.legend(frameon=False)
    return figure


def bars(part: pd.DataFrame, key: str, label: str) -> Figure:
    """Means and their intervals, by setting and method."""
    figure = Figure(figsize=(9, 4.2), dpi=110, layout="constrained")
    axes, settings = figure.subplots(), list(part["setting"].unique())
    methods = part.groupby("method", sort=False)
    for number, (method, runs) in enumerate(methods):
        found = np.array([estimate(runs.loc[runs["setting"] == s, key], np.mean) for s in settings])
        places = np.arange(len(settings)) + 0.8 * ((number + 0.5) / len(methods) - 0.5)
        errors = np.nan_to_num(np.abs(found[:, 1:] - found[:, :1])).T
        axes.bar(places, found[:, 0], 0.75 / len(methods), yerr=errors, label=method)
    names = [f"{s} m" if isinstance(s, int) else s for s in settings]
    axes.set_xticks(range(len(settings)), names if len(names) > 1 else [""])
    axes.set_ylabel(label)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure


def influences(seed: int) -> Figure:
    """On one field, the route that heeds everything beside each that differs in one thing."""
    field, figure = random_minefield(seed), Figure(figsize=(13, 6.6), dpi=110, layout="constrained")
    ours = influenced(field, OURS, seed, 0.1).paths[0]
    for axes, (name, change) in zip(figure.subplots(2, 3).flat, INFLUENCES.items(), strict=True):
        draw_ground(axes, field)
        axes.scatter(*field.places[field.seen].T, 7, INK, label="Target")
        axes.plot(*ours[:, :2].T, color=ROUTES[0], label="Ours")
        other = influenced(field, name, seed, 0.1).paths[0]
        axes.plot(*other[:, :2].T, "--", color="#d1342f", label="The other robot")
        axes.set_title(change, size=10)
    handles = figure.axes[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=3, frameon=False)
    return figure
