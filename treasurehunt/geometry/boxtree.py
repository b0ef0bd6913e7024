"""A tree of bounding boxes that compiled code can search."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from treasurehunt.arrays import Floats, Ints
from treasurehunt.jit import inline


class BoxTree(NamedTuple):
    """Node 1 is the root and node n has children 2n and 2n + 1; the last half are leaves."""

    boxes: Floats  # rows of (middle x, middle y, half width, half height)
    begin: Ints  # per leaf node, into `items`
    items: Ints

    @classmethod
    def over(cls, bounds: Floats) -> "BoxTree":
        """From rows of (low x, low y, high x, high y)."""
        count = len(bounds)
        if count == 0:
            return cls(np.full((2, 4), -1e300), np.zeros(3, np.int64), np.zeros(0, np.int64))
        items = KDTree(bounds[:, :2] + bounds[:, 2:], leafsize=1).indices.astype(np.int64)
        leaves = 1 << max(0, (count // 2).bit_length() - 1)
        begin = np.arange(leaves + 1) * count // leaves
        levels = [np.minimum.reduceat(bounds[items] * [1, 1, -1, -1], begin[:-1])]
        while len(levels[-1]) > 1:
            levels.append(levels[-1].reshape(-1, 2, 4).min(axis=1))
        nodes = np.concatenate([levels[-1], *reversed(levels)])
        low, high = nodes[:, :2], -nodes[:, 2:]
        boxes = np.c_[(low + high) / 2, (high - low) / 2 + 1e-7]
        return cls(np.ascontiguousarray(boxes), np.r_[np.zeros(leaves, np.int64), begin], items)


@inline
def next_leaf(
    tree: BoxTree, node: int, x0: float, y0: float, x1: float, y1: float, reach: float
) -> int:
    """The next leaf after `node` that may be within reach of a segment. Starts and ends at 0."""
    x, y, dx, dy = (x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) / 2, (y1 - y0) / 2
    aside = reach * np.sqrt(dx * dx + dy * dy)
    boxes, leaves, enter = tree.boxes, len(tree.boxes) >> 1, node == 0
    node = max(node, 1)
    while True:
        if not enter:
            while node & 1:
                node >>= 1
            if node == 0:
                return 0
            node += 1
        row = np.uint64(node)
        u, v, width, height = boxes[row, 0] - x, boxes[row, 1] - y, boxes[row, 2], boxes[row, 3]
        enter = (
            (abs(u) <= width + abs(dx) + reach)
            & (abs(v) <= height + abs(dy) + reach)
            & (abs(u * dy - v * dx) <= width * abs(dy) + height * abs(dx) + aside)
        )
        if enter:
            if node >= leaves:
                return node
            node *= 2
