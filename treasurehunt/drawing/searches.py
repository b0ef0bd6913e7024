"""Pictures of searches for a lost target."""

import numpy as np
import shapely
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter
from shapely import Geometry

from treasurehunt.arrays import Floats, Ints
from treasurehunt.drawing.plans import INK, ROUTES, draw_scale, fill
from treasurehunt.flight.planner import Sortie
from treasurehunt.geometry.lines import along, points_at
from treasurehunt.search.grid import GridSearch

SHADES = "YlOrBr"
MAX_SHOWN = 700  # cells along a side


def draw_sortie(sortie: Sortie, zones: Geometry, title: str) -> Figure:
    """The prior, the routes and the no-fly zones, with north up."""
    belief, figure = sortie.belief, Figure(figsize=(9.5, 9), dpi=150, layout="compressed")
    axes, points = figure.subplots(), np.concatenate(sortie.lines)
    middle, half = (
        (points.min(axis=0) + points.max(axis=0)) / 2,
        0.68 * np.ptp(points, axis=0).max() + sortie.fleet.sweep_width,
    )
    rows, columns = np.nonzero(
        (np.abs(belief.centres - middle) < half + 2 * belief.cell_size).all(axis=-1)
    )
    shown = tuple(
        slice(a.min(), a.max() + 1, 1 + np.ptp(a) // MAX_SHOWN) if len(a) else slice(None)
        for a in (rows, columns)
    )
    density = 1e4 * belief.mass[shown] / abs(np.linalg.det(belief.sides))
    top = np.quantile(density[density > 0], 0.998) if density.any() else 1.0
    x, y = np.moveaxis(belief.centres[shown], -1, 0)
    mesh = axes.pcolormesh(
        x, y, np.ma.masked_equal(density, 0), cmap=SHADES, vmin=0, vmax=1.9 * top, rasterized=True
    )
    figure.colorbar(
        mesh, shrink=0.6, format=PercentFormatter(1), label="Probability per hectare, at launch"
    )
    entries = [
        axes.plot(*line.T, color=ROUTES[n % len(ROUTES)], lw=1.1, label=f"Drone {n + 1}")[0]
        for n, line in enumerate(sortie.lines)
    ][:12]
    for n, line in enumerate(sortie.lines):
        plate = {"boxstyle": "circle,pad=0.2", "fc": ROUTES[n % len(ROUTES)], "ec": "white"}
        metres = along(line)[-1] * np.linspace(0.05, 0.95, 8)
        for tail, head in zip(points_at(line, metres), points_at(line, metres + 0.01), strict=True):
            arrow = {"arrowstyle": "-|>", "color": plate["fc"], "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", tuple(head), tuple(tail), arrowprops=arrow)
        x, y = line[len(line) // 2]
        axes.text(x, y, str(n + 1), color="white", size=8, ha="center", va="center", bbox=plate)
    entries += axes.plot(0, 0, "^", color=INK, mec="white", ms=11, label="Launch", zorder=6)
    look = {"facecolor": "#d1342f30", "edgecolor": "#d1342f", "hatch": "///"}
    fill(
        axes, [zones & shapely.box(*(middle - 2 * half), *(middle + 2 * half))], **look, zorder=1.5
    )
    legend = [*entries, *([] if zones.is_empty else [Patch(**look, label="No-fly zone")])]  # type: ignore[arg-type]
    axes.set(
        xlim=middle[0] + [-half, half],
        ylim=middle[1] + [-half, half],
        xticks=[],
        yticks=[],
        aspect="equal",
    )
    axes.set_title(title, loc="left", size=11, wrap=True)
    draw_scale(axes, 2 * half / 7.8, north=True)
    figure.legend(handles=legend, loc="outside lower center", ncols=7, frameon=False)
    return figure


def draw_curve(minutes: Floats, detection: Floats) -> Figure:
    figure = Figure(figsize=(6.5, 4), dpi=130, layout="constrained")
    axes = figure.subplots()
    axes.plot(minutes, detection, color=ROUTES[0], lw=2)
    axes.set(
        xlabel="Minutes from launch", ylabel="Chance of having found the target", xlim=0, ylim=0
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return figure


def draw_grid_plan(search: GridSearch, paths: Ints, title: str = "") -> Figure:
    """The prior, and each agent's path of rows and columns from its starred start."""
    figure = Figure(figsize=(7, 6), dpi=130, layout="compressed")
    axes, blocked = figure.subplots(), np.full(search.prior.shape, np.nan)
    figure.colorbar(
        axes.imshow(search.prior, SHADES, vmin=0), label="Probability at the first look"
    )
    blocked[tuple(np.array(search.blocked, int).reshape(-1, 2).T)] = 0.6
    axes.imshow(blocked, "Greys", vmin=0, vmax=1)
    for agent, (start, path) in enumerate(zip(search.agents, paths, strict=True)):
        rows, columns = np.r_[[start], path].T + 0.4 * ((agent + 0.5) / len(paths) - 0.5)
        axes.plot(columns, rows, "*-", markevery=[0], ms=13, color=ROUTES[agent % len(ROUTES)])
    axes.set(xlabel="Column", ylabel="Row")
    axes.locator_params(integer=True)
    axes.set_title(title, size=10, wrap=True)
    return figure
