"""Pictures and DOT text of the graphs that trees and influence diagrams export."""

from collections.abc import Hashable
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.figure import Figure

from treasurehunt.drawing.plans import INK, ROUTES
from treasurehunt.errors import InputError

MAX_NODES = 1_500
# For each kind of node: its shape in DOT and in matplotlib, and its colour.
KINDS = {
    "void": ("ellipse", "circle", "#ffffff"),
    "observation": ("ellipse", "circle", "#f9c66b"),
    "chance": ("ellipse", "circle", "#ffffff"),
    "decision": ("box", "square", "#f9c66b"),
    "utility": ("diamond", "round", "#bfe3c8"),
}


def to_dot(graph: nx.Graph) -> str:
    """Graphviz text for any of the library's graphs."""

    def quoted(value: object) -> str:
        text = str(value).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        return f'"{text}"'

    kind, arrow = ("digraph", "->") if graph.is_directed() else ("graph", "--")
    lines = [f"{kind} {{", "  rankdir=LR;"]
    for node, data in graph.nodes(data=True):
        shape, _, colour = KINDS[data.get("kind", "observation" if data.get("sees") else "void")]
        style = f'shape={shape}, style=filled, fillcolor="{colour}"'
        lines.append(f"  {quoted(node)} [label={quoted(data.get('label', node))}, {style}];")
    for tail, head, data in graph.edges(data=True):
        label = data.get("label", f"{data['distance']:.3g}" if "distance" in data else "")
        bold = ", penwidth=3" if data.get("best") else ""
        lines.append(f"  {quoted(tail)} {arrow} {quoted(head)} [label={quoted(label)}{bold}];")
    return "\n".join([*lines, "}", ""])


def draw_diagram(graph: nx.DiGraph, title: str = "") -> Figure:
    """A tree, or an influence diagram, with time running to the right."""
    if not 0 < len(graph) <= MAX_NODES:
        raise InputError(
            f"a picture holds 1 to {MAX_NODES:,} nodes, not {len(graph):,}; use to_dot"
        )
    places = nx.get_node_attributes(graph, "place") or _tree_places(graph)
    spots = np.array(list(places.values()), float)
    low, high = spots.min(axis=0) - 0.6, spots.max(axis=0) + 0.6
    width, height = (high - low) * [0.5, 0.55]
    figure = Figure(figsize=(width, height + 0.4), dpi=min(130, 8000 / max(width, height)))
    axes = figure.add_axes((0, 0, 1, height / (height + 0.4)))
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    axes.set_axis_off()
    axes.set_title(title, loc="left", x=0.1 / width, size=11, weight="bold", parse_math=False)
    text: dict[str, Any] = {"ha": "center", "va": "center", "color": INK, "parse_math": False}
    for node, data in graph.nodes(data=True):
        _, shape, colour = KINDS[data["kind"]]
        style = {"boxstyle": f"{shape},pad=0.28", "facecolor": colour, "edgecolor": INK, "lw": 0.7}
        x, y = places[node]
        axes.text(x, y, data["label"], size=8, bbox=style, zorder=4, **text)
    for tail, head, data in graph.edges(data=True):
        (x0, y0), (x1, y1) = places[tail], places[head]
        arrow = {
            "arrowstyle": "-|>,head_length=0.3,head_width=0.14",
            "color": ROUTES[0] if data.get("best") else "#6e7781",
            "linewidth": 1.8 if data.get("best") else 0.8,
            "shrinkA": 9,
            "shrinkB": 9,
        }
        axes.annotate("", (x1, y1), (x0, y0), arrowprops=arrow)
        if data.get("label"):
            axes.text(
                (x0 + x1) / 2, max(y0, y1) + 0.36, data["label"], size=7, style="italic", **text
            )
    return figure


def _tree_places(tree: nx.DiGraph) -> dict[Hashable, tuple[float, float]]:
    """A row for each leaf, and each node in the row of its first child."""
    root = next(node for node, degree in tree.in_degree if degree == 0)
    depth, row, places = nx.shortest_path_length(tree, root), 0, {}
    for node in nx.dfs_preorder_nodes(tree, root):
        places[node] = (float(depth[node]), -float(row))
        row += tree.out_degree[node] == 0
    return places
