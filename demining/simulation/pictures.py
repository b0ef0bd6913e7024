"""A simulated survey as it unfolds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from PIL import Image

from demining.simulation import scores
from demining.simulation.minefield import Minefield
from demining.simulation.run import Run
from treasurehunt.drawing import animation
from treasurehunt.drawing.plans import INK, ROUTES, SOLID, fill
from treasurehunt.geometry.shapes import placed
from treasurehunt.geometry.world import to_radians

FRAMES, PER_SECOND = 240, 12
SOILS = {"Dry": "#f8f1de", "Wet": "#e2e6d2", "Saturated": "#cbdce2"}
CHANCES = "RdYlBu_r"


def draw_ground(axes: Axes, field: Minefield) -> None:
    patches = shapely.voronoi_polygons(
        shapely.multipoints(np.r_[field.patches, [[-1e4, -1e4]]]), ordered=True
    ).geoms
    for patch, moisture in zip(patches, field.ground["soil_moisture"], strict=False):
        colour = list(SOILS.values())[moisture]
        fill(axes, [patch & field.workspace], facecolor=colour, edgecolor="white", zorder=0)
    fill(axes, field.obstacles, facecolor=SOLID, edgecolor="#565e68", linewidth=0.6)
    west, south, east, north = field.workspace.bounds
    axes.set(xlim=(west, east), ylim=(south, north), aspect="equal", xticks=[], yticks=[])


def frames(run: Run, fusion: str, last_only: bool = False) -> Iterator[Image.Image]:
    field, figure = run.minefield, Figure(figsize=(10, 7.2), dpi=96)
    axes = figure.add_axes((0.02, 0.11, 0.87, 0.83))
    draw_ground(axes, field)
    (x, y), size = field.places.T, float(np.clip(9000 / len(field.places), 6, 55))
    axes.scatter(
        x[field.mines], y[field.mines], 2.6 * size, "none", marker="s", edgecolors=INK, lw=0.8
    )

    # The belief in each object after each look, all computed at once.
    cases, steps = {number: field.case(number) for number in field.seen}, []
    first = np.full(len(field.places), np.nan)
    first[field.seen] = scores.fused(list(cases.values()))
    for look in run.looks:
        cases[look.target] = cases.get(look.target, field.case(look.target)) | run.reading(look)
        steps.append(cases[look.target])
    chances, targets = scores.fused(steps, fusion), np.array([t.target for t in run.looks], int)
    longest = max(run.robot.distance(to_radians(path)) for path in run.paths)
    stride = max(longest, 1e-9) / (FRAMES - 1)
    walks = [scores.dense(path, run.robot, stride) for path in run.paths]
    when = np.array([walks[look.robot][1][look.step] for look in run.looks])

    dots = axes.scatter(
        x, y, size, np.zeros(len(first)), cmap=CHANCES, vmin=0, vmax=1, edgecolors=INK
    )
    figure.colorbar(dots, figure.add_axes((0.91, 0.25, 0.018, 0.55)), label="Chance of a mine")
    colours = [ROUTES[number % len(ROUTES)] for number in range(len(walks))]
    trails = [axes.plot([], [], color=colour, lw=1.3)[0] for colour in colours]
    views = PolyCollection([], facecolors="#5fb0ee", alpha=0.55)
    bodies = PolyCollection([], facecolors=colours, edgecolors="white")
    axes.add_collection(views)
    axes.add_collection(bodies)
    caption = figure.text(0.02, 0.955, "", size=12, color=INK)
    figure.legend(handles=_legend(), loc="lower center", ncols=7, frameon=False, fontsize=9.5)

    def update(frame: int) -> None:
        frame = FRAMES if last_only or frame == FRAMES - 1 else frame
        metres, now = min(frame * stride, longest), first.copy()
        done = when <= metres + 1e-6
        now[targets[done]] = chances[done]
        dots.set_array(np.ma.masked_invalid(now))
        dots.set_linewidth(np.where(np.isin(np.arange(len(now)), targets[done]), 1.7, 0.4).tolist())
        dots.set_sizes(size * np.isfinite(now))
        poses = np.array([walk[min(frame, len(walk) - 1)] for walk, _ in walks])
        for trail, path, (_, along), pose in zip(trails, run.paths, walks, poses, strict=True):
            trail.set_data(*np.r_[path[along <= metres], [pose]][:, :2].T)
        for drawn, shape in ((views, run.robot.field_of_view), (bodies, run.robot.body)):
            drawn.set_verts(list(placed(np.array(shape.exterior.coords), poses)))
        caption.set_text(f"Simulated survey: {metres:,.0f} m, {done.sum()} looks")

    moving = [*trails, views, dots, bodies, caption]
    return animation.frames(figure, moving, update, 1 if last_only else FRAMES)


def _legend() -> list[Any]:
    mark: dict[str, Any] = {"linestyle": "", "markeredgecolor": INK, "markersize": 8}
    return [
        Line2D([], [], marker="o", mfc="#fdf6b8", mew=0.4, label="Seen by IR", **mark),
        Line2D([], [], marker="o", mfc="#fdf6b8", mew=1.7, label="Measured", **mark),
        Line2D([], [], marker="s", mfc="none", mew=0.8, label="Really a mine", **mark),
        Patch(facecolor=SOLID, label="Obstacle"),
        *(Patch(facecolor=colour, label=name) for name, colour in SOILS.items()),
    ]
