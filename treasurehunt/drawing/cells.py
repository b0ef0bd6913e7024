"""Pictures of one heading of the configuration space, and of its cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from treasurehunt.drawing.plans import INK, OUTSIDE, ROUTES, draw_world, fill
from treasurehunt.geometry.cells import Cells
from treasurehunt.geometry.cspace import c_free, c_targets
from treasurehunt.geometry.world import World

BLOCKED: dict[str, Any] = {"facecolor": "#d5d9de", "edgecolor": "#8b939d", "linewidth": 0.6}
SEEING: dict[str, Any] = {"facecolor": "#f9c66b", "edgecolor": "#b07d1e", "linewidth": 0.6}
VOID: dict[str, Any] = {"facecolor": "white", "edgecolor": "#9aa3ad", "linewidth": 0.6}
PLATE = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "none", "alpha": 0.85}
MAX_NUMBERED = 150


def draw_cspace(world: World, heading: float = 0.0) -> Figure:
    """The C-obstacles and C-targets at a heading in degrees."""
    figure, axes = _canvas(world, f"Configuration space at {heading:g}°")
    fill(axes, [world.workspace - c_free(world, heading)], **BLOCKED)
    fill(axes, list(c_targets(world, heading).values()), **SEEING, alpha=0.6)
    entries = [Patch(**BLOCKED, label="C-obstacle"), Patch(**SEEING, alpha=0.6, label="C-target")]
    return _finish(figure, axes, world, entries)


def draw_cells(
    cells: Cells, heading: float = 0.0, graph: bool = False, channel: Sequence[int] = ()
) -> Figure:
    """The cells that hold a heading; with `graph`, their adjacency; and a channel's centres."""
    figure, axes = _canvas(cells.world, f"Cells at {heading:g}°")
    shown = (cells.low[:, 2] <= heading % 360) & (heading % 360 < cells.high[:, 2])
    observes, centres = np.diff(cells.sees.indptr) > 0, cells.centres[:, :2]
    boxes = shapely.box(*cells.low[:, :2].T, *cells.high[:, :2].T)
    corners = shapely.get_coordinates(boxes).reshape(-1, 5, 2)
    entries: list[Any] = []
    for which, style, name in (
        (~observes, VOID, "Void cell"),
        (observes, SEEING, "Observation cell"),
    ):
        axes.add_collection(PolyCollection(list(corners[shown & which]), **style))
        entries.append(Patch(**style, label=name))
    if graph:
        links = centres[cells.pairs[shown[cells.pairs].all(axis=1)]]
        axes.add_collection(LineCollection(list(links), color="#7fb2e0", linewidth=0.8))
        entries.append(Line2D([], [], color="#7fb2e0", label="Adjacent"))
        for cell in np.flatnonzero(shown) if shown.sum() <= MAX_NUMBERED else ():
            x, y = centres[cell]
            axes.text(x, y, str(cell), size=9, color=INK, ha="center", va="center", bbox=PLATE)
    if len(channel):
        entries += axes.plot(
            *centres[list(channel)].T, color=ROUTES[0], lw=3, alpha=0.6, label="Channel"
        )
    return _finish(figure, axes, cells.world, entries)


def _canvas(world: World, title: str) -> tuple[Figure, Axes]:
    left, bottom, right, top = world.workspace.bounds
    margin, shape = 0.03 * max(right - left, top - bottom), (top - bottom) / (right - left)
    figure = Figure(
        figsize=(8, 1 + float(np.clip(7.4 * shape, 2, 9))),
        dpi=130,
        layout=ConstrainedLayoutEngine(h_pad=0.12, compress=True),
    )
    axes = figure.subplots()
    axes.set(xlim=(left - margin, right + margin), ylim=(bottom - margin, top + margin))
    axes.set(aspect="equal", facecolor=OUTSIDE, title=title)
    draw_world(axes, world)
    return figure, axes


def _finish(figure: Figure, axes: Axes, world: World, entries: list[Any]) -> Figure:
    solid, target = {"facecolor": "#6e7781"}, {"facecolor": "#c9372c"}
    fill(axes, list(world.obstacles), **solid, edgecolor="none")
    fill(axes, world.target_shapes, **target, edgecolor="none")
    for name, shape in world.targets.items() if len(world.targets) <= 40 else ():
        axes.annotate(
            str(name), shape.bounds[2:], (2, 2), textcoords="offset points", color="#8e1f17",
            weight="bold", parse_math=False,
        )  # fmt: skip
    entries = [
        Patch(color="#6e7781", label="Obstacle"),
        Patch(color="#c9372c", label="Target"),
        *entries,
    ]
    figure.legend(handles=entries, loc="outside lower center", ncols=6, frameon=False, fontsize=9)
    return figure
