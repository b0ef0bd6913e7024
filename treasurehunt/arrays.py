"""Array types, and the few array idioms that several modules share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Records = NDArray[Any]  # of a structured type
Shapes = NDArray[Any]  # of shapely geometries


def offsets(sorted_groups: Ints, count: int) -> Ints:
    """Where each of `count` groups begins in a sorted list of group numbers, and the end."""
    return np.searchsorted(sorted_groups, np.arange(count + 1))


def spans(begin: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Every index in the ranges `begin[i]:end[i]`, as (i, index)."""
    sizes = end - begin
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (end - np.cumsum(sizes))[owner]
