"""Sums of products of tables, by eliminating one variable at a time."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.errors import InputError

MAX_TABLE = 50_000_000  # entries in any table that a query needs
LARGE = 20_000  # entries, from which a matrix product pays for being set up

Factor = tuple[Floats, Sequence[Hashable]]
"""A table, and the variable along each of its axes."""


def check_size(entries: float) -> None:
    if entries > MAX_TABLE:
        raise InputError(f"this query needs a table of more than {MAX_TABLE:,} entries")


def sum_product(factors: Sequence[Factor], keep: Sequence[Hashable]) -> Floats:
    """With an axis for each variable in `keep`. The one that makes the least table goes first."""
    factors = list(factors)
    sizes = {
        name: size
        for table, names in factors
        for name, size in zip(names, table.shape, strict=True)
    }

    def around(variable: Hashable) -> list[Hashable]:
        return list({name: None for _, names in factors if variable in names for name in names})

    hidden = [name for name in sizes if name not in keep]
    while hidden:
        variable = min(hidden, key=lambda name: math.prod(sizes[other] for other in around(name)))
        hidden.remove(variable)
        group, left = [f for f in factors if variable in f[1]], around(variable)
        left.remove(variable)
        factors = [f for f in factors if variable not in f[1]]
        factors.append((_product(group, left, sizes), left))
    return _product(factors, keep, sizes)


def _product(
    factors: list[Factor], keep: Sequence[Hashable], sizes: Mapping[Hashable, int]
) -> Floats:
    """The small tables first; the last step also sums."""
    factors = sorted(factors, key=lambda factor: factor[0].size)
    table, names = np.ones(()), list[Hashable]()
    for number, (other, others) in enumerate(factors, 1):
        axis = {name: index for index, name in enumerate(dict.fromkeys([*names, *others]))}
        out = list(keep if number == len(factors) else axis)
        check_size(math.prod(sizes[name] for name in out))
        a, b, c = ([axis[name] for name in some] for some in (names, others, out))
        operands: list[Any] = [table, a, other, b, c]
        large = math.prod(sizes[name] for name in axis) > LARGE
        table, names = np.einsum(*operands, optimize=large), out
    return table
