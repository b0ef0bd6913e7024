"""Pictures of worlds and plans."""

import io
import warnings
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import shapely
from matplotlib import colormaps, patheffects
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from shapely import Geometry

from treasurehunt.arrays import Floats, Shapes
from treasurehunt.geometry.shapes import POLYGON, outlines, parts
from treasurehunt.geometry.world import World, to_radians
from treasurehunt.planar.scenario import PlanarPlan, PlanarRoute, Scenario

INK, GROUND, OUTSIDE, SOLID = "#22272e", "#fdfcf7", "#e9ebee", "#8b939d"
ROUTES = ("#0b62b5", "#08845f", "#8a3fb0", "#1b9cc4", "#5d6b12", "#c2408f")
VIEW: dict[str, Any] = {"facecolor": "#5fb0ee", "edgecolor": "none", "alpha": 0.35}
LANES: dict[str, Any] = {"facecolor": "#cfe8cf", "edgecolor": "none", "zorder": 1.2}
HALO: list[Any] = [patheffects.withStroke(linewidth=1.8, foreground="white")]
SHADES = colormaps["YlOrRd"].with_extremes(under="#6baed6")
MAX_LABELS = 250


def draw_plan(
    scenario: Scenario,
    plan: PlanarPlan,
    title: str = "Sensor route",
    subtitle: str = "",
    note: str = "",
    unit: str = "Benefit",
    north: bool = False,
    left_out: Mapping[Any, Geometry] | None = None,
    lanes: Geometry | None = None,
    span: tuple[float, float] | None = None,
) -> Figure:
    """A map of a plan, with a scale bar and a legend.

    `north` adds an arrow along the y axis. `left_out` are targets that the scenario lacks,
    which are marked as not measured. `lanes` are shaded, and `span` fixes the colours' scale,
    below which targets are blue.
    """
    world = scenario.world
    low, high = _view(scenario, plan)
    margin = 0.04 * max(high - low)
    width, height = high - low + 2 * margin
    map_width = float(np.clip(9.0 * width / height, 7.0, 12.0))
    map_height = float(np.clip(map_width * height / width, 4.0, 9.0))
    size = (map_width + 0.8, map_height + 2.5)
    figure = Figure(figsize=size, dpi=170, facecolor="white")

    def box(
        left: float, bottom: float, wide: float, tall: float
    ) -> tuple[float, float, float, float]:
        return left / size[0], bottom / size[1], wide / size[0], tall / size[1]

    axes = figure.add_axes(box(0.4, 1.5, map_width, map_height), facecolor=OUTSIDE)
    metres = max(width / map_width, height / map_height)  # per inch
    half = metres * np.array([map_width, map_height]) / 2
    (left, bottom), (right, top) = (low + high) / 2 - half, (low + high) / 2 + half
    axes.set(xlim=(left, right), ylim=(bottom, top), xticks=[], yticks=[])
    axes.spines[:].set_color("#b8bec6")

    legend = draw_world(axes, world)
    if lanes:
        fill(axes, [lanes], **LANES)
        legend.append(Patch(**LANES, label="Proven lanes"))
    for robot, route in enumerate(plan.routes):
        name = "Route" if len(plan.routes) == 1 else f"Robot {robot + 1}"
        legend.append(_draw_route(axes, world, route, ROUTES[robot % len(ROUTES)], name, metres))
    if plan.routes:
        legend = [*legend[:14], Patch(**VIEW, label="Field of view")]
    scale = figure.add_axes(box(map_width - 2.0, 1.05, 2.4, 0.13))
    legend += _draw_targets(axes, scale, scenario, plan, left_out or {}, unit, span, metres)
    legend += _draw_ends(axes, scenario)
    draw_scale(axes, metres, north)

    columns = max(3, int((map_width - 2.6) / 1.45))
    place = box(0.3, 1.42, 0, 0)[:2]
    figure.legend(
        handles=legend, loc="upper left", bbox_to_anchor=place, ncols=columns, frameon=False,
        fontsize=9, columnspacing=1.4,
    )  # fmt: skip
    for height, text, style in (
        (size[1] - 0.48, title, {"size": 17, "weight": "bold"}),
        (size[1] - 0.8, subtitle, {"size": 10.5}),
        (0.14, note, {"size": 8.5, "color": "#57606a"}),
    ):
        figure.text(*box(0.4, height, 0, 0)[:2], text, {"color": INK, **style}, parse_math=False)
    return figure


def _view(scenario: Scenario, plan: PlanarPlan) -> tuple[Floats, Floats]:
    """The corners of the workspace or, if all that happens is in a small part of it, of that."""
    world, paths = scenario.world, (route.poses[:, :2] for route in plan.routes)
    ends = np.array(scenario.ends)[:, :2]
    busy = np.vstack([shapely.get_coordinates(world.target_shapes), ends, *paths])
    low, high = np.reshape(world.workspace.bounds, (2, 2))
    room = 0.15 * np.ptp(busy, axis=0).max() + 4 * world.robot.reach
    if np.ptp(busy, axis=0).max() + 2 * room < max(high - low) / 2:
        return busy.min(axis=0) - room, busy.max(axis=0) + room
    return low, high


def picture_bytes(figure: Figure, kind: str = "png") -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():  # A name may have letters that the font lacks.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(buffer, format=kind)
    return buffer.getvalue()


def draw_world(axes: Axes, world: World) -> list[Any]:
    """Draw the workspace and its obstacles; returns their legend entries."""
    fill(axes, [world.workspace], facecolor=GROUND, edgecolor="none")
    fill(axes, [world.workspace], facecolor="none", edgecolor=INK, linewidth=1.4, zorder=2)
    fill(axes, list(world.obstacles), facecolor=SOLID, edgecolor="#565e68", linewidth=0.6)
    return [
        Patch(facecolor=GROUND, edgecolor=INK, linewidth=1.4, label="Boundary"),
        Patch(facecolor=SOLID, edgecolor="#565e68", label="Obstacle"),
    ]


def fill(axes: Axes, shapes: Shapes | list[Geometry], **style: Any) -> None:
    """Draw shapes of any kind as one patch."""
    pieces, _ = parts(shapes)
    is_area = shapely.get_type_id(pieces) == POLYGON
    rings = shapely.get_rings(shapely.orient_polygons(pieces[is_area]))
    stroke = {"facecolor": "none", "edgecolor": style["facecolor"], "linewidth": 2.5}
    for lines, look in ((rings, style), (pieces[~is_area], {**stroke, "capstyle": "round"})):
        points, line = shapely.get_coordinates(lines, return_index=True)
        if lines is not rings:  # A point is drawn as a line of next to no length.
            points, line = np.repeat(points, 2, axis=0), np.repeat(line, 2)
            points[1::2] += 1e-4
        if len(points):
            codes = np.where(np.diff(line, prepend=-1) != 0, Path.MOVETO, Path.LINETO)
            axes.add_artist(PathPatch(Path(points, codes), joinstyle="round", **look))


def _draw_route(
    axes: Axes, world: World, route: PlanarRoute, colour: str, name: str, metres: float
) -> Line2D:
    stops = to_radians(route.poses[sorted({m.step for m in route.measurements})])
    fill(axes, outlines(world.robot.field_of_view, stops), **VIEW)
    if world.robot.radius / metres > 0.09:
        bodies = outlines(world.robot.body, stops)
        fill(axes, bodies, facecolor="none", edgecolor=colour, linewidth=0.4, alpha=0.5)
    points = route.poses[:, :2]
    weight = float(np.clip(25 * world.robot.radius / metres, 0.4, 1.5))
    (line,) = axes.plot(*points.T, color=colour, linewidth=weight, label=name, zorder=3)

    # An arrowhead on a long leg about every inch.
    legs = np.diff(points, axis=0)
    lengths = np.hypot(*legs.T)
    long = np.flatnonzero(lengths > 0.22 * metres)
    long = long[np.unique(np.cumsum(lengths)[long] // metres, return_index=True)[1]]
    if len(long):
        axes.quiver(
            *(points[long] + legs[long] / 2).T, *(legs[long] / lengths[long, None]).T, color=colour,
            pivot="middle", angles="xy", units="inches", scale=11, width=0.014, headwidth=5.5,
            headlength=6.5, headaxislength=5.5, zorder=3,
        )  # fmt: skip
    return line


def _draw_targets(
    axes: Axes,
    scale: Axes,
    scenario: Scenario,
    plan: PlanarPlan,
    left_out: Mapping[Hashable, Geometry],
    unit: str,
    span: tuple[float, float] | None,
    metres: float,
) -> list[Any]:
    world = scenario.world
    best = {name: scenario.best_looks[name][1] for name in world.targets}
    names = [*world.targets, *left_out]
    shapes = np.array([*world.targets.values(), *left_out.values()], object)
    spots = shapely.get_coordinates(shapely.point_on_surface(shapes))
    missed = np.array([name in plan.skipped or name in left_out for name in names], bool)
    size = float(np.clip(4000 / max(len(names), 1), 2, 42))

    areas = world.target_shapes[shapely.area(world.target_shapes) > 0]
    fill(axes, areas, facecolor="#f3d9b1", edgecolor="#a8793a", linewidth=0.5)
    least, most = span or (min(best.values(), default=0), max(best.values(), default=0))
    x, y = spots.T
    dots = axes.scatter(
        x[: len(best)], y[: len(best)], size, list(best.values()), cmap=SHADES, edgecolors=INK,
        norm=Normalize(least if least < most else 0, most or 1), linewidths=size / 70, zorder=5,
    )  # fmt: skip
    axes.scatter(x[missed], y[missed], 2.6 * size, INK, marker="x", linewidths=size / 45, zorder=4)
    bar = axes.figure.colorbar(dots, scale, orientation="horizontal", ticks=MaxNLocator(4))
    bar.set_label(unit, size=9)
    scale.tick_params(labelsize=8)
    if len(names) <= MAX_LABELS:
        _label(axes, spots, [str(name) for name in names], metres)

    dot: dict[str, Any] = {"linestyle": "", "markeredgecolor": INK, "markersize": 7}
    legend = [Line2D([], [], marker="o", markerfacecolor="#fd8d3c", label="Target", **dot)]
    if missed.any():
        legend.append(Line2D([], [], marker="x", label="Not measured", **dot))
    return legend


def _label(axes: Axes, spots: Floats, names: list[str], metres: float) -> None:
    """Put each name on the side of its target where it covers least."""
    inches = spots / metres
    taken = np.c_[inches - 0.045, inches + 0.045]
    sides = np.array([[1, 0.6], [-1, 0.6], [1, -0.6], [-1, -0.6], [0, 1], [0, -1], [1, 0], [-1, 0]])
    for spot, name in zip(inches, names, strict=True):
        name = name if len(name) <= 14 else name[:13] + "…"
        half = np.array([0.026 * len(name), 0.04])
        middles = spot + sides * (half + 0.06)
        boxes = np.c_[middles - half, middles + half]
        overlap = np.minimum(boxes[:, None, 2:], taken[:, 2:])
        overlap -= np.maximum(boxes[:, None, :2], taken[:, :2])
        side = np.argmin(np.maximum(overlap, 0).prod(axis=2).sum(axis=1))
        taken = np.r_[taken, boxes[[side]]]
        x, y = middles[side] * metres
        axes.text(
            x, y, name, size=5.8, color=INK, ha="center", va="center", path_effects=HALO,
            clip_on=True, parse_math=False, zorder=6,
        )  # fmt: skip


def _draw_ends(axes: Axes, scenario: Scenario) -> list[Any]:
    start, goal = (pose[:2] for pose in scenario.ends)
    marks = [(start, "^", "#1a9e4b", "Start and goal" if start == goal else "Start")]
    if start != goal:
        marks.append((goal, "s", INK, "Goal"))
    style: dict[str, Any] = {"markersize": 10, "markeredgecolor": "white", "zorder": 7}
    return [
        axes.plot(*spot, marker, color=colour, label=label, **style)[0]
        for spot, marker, colour, label in marks
    ]


def draw_scale(axes: Axes, metres: float, north: bool) -> None:
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    power = 10.0 ** np.floor(np.log10(1.8 * metres))
    length = max(step * power for step in (1, 2, 5) if step * power <= 1.8 * metres)
    x, y = left + 0.2 * metres, bottom + 0.13 * metres
    for half, colour in enumerate((INK, "white")):
        start = x + half * length / 2
        axes.barh(y, length / 2, 0.06 * metres, start, color=colour, ec=INK, lw=0.7, zorder=8)
    text: dict[str, Any] = {"color": INK, "path_effects": HALO, "zorder": 8}
    axes.text(x + length + 0.08 * metres, y, f"{length:g} m", size=9, va="center", **text)
    if north:
        x, y = right - 0.3 * metres, top - 0.75 * metres
        needle = np.array([[0, 0.42], [0.1, 0], [0, 0.1], [-0.1, 0]]) * metres + [x, y]
        axes.fill(*needle.T, color=INK, ec="white", zorder=8)
        axes.text(x, y + 0.47 * metres, "N", size=11, weight="bold", ha="center", **text)
