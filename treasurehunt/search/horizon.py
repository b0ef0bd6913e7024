"""The receding horizon, for searches on a grid and by aircraft."""

from collections.abc import Callable
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from treasurehunt.errors import InputError
from treasurehunt.search.objectives import Objective

Steps = NDArray[Any]  # agents by looks: cell numbers, or turns


class Search(Protocol):
    @property
    def horizon(self) -> int: ...

    def first(self, looks: int) -> Self:
        """With no more than so many looks."""

    def rest(self, steps: Steps, /) -> Self:
        """What is left when these steps have found nothing."""


Kind = TypeVar("Kind", bound=Search)


def receding(
    search: Kind,
    objective: Objective,
    planner: Callable[[Kind, Objective], Steps],
    lookahead: int,
    fly: int | None = None,
) -> Steps:
    """Plan `lookahead` looks, make `fly` of them (by default all), find nothing, and plan again."""
    if not 1 <= (fly or lookahead) <= lookahead:
        raise InputError("fly at least one look, and no more than are planned")
    parts = []
    while search.horizon > lookahead:
        parts.append(planner(search.first(lookahead), objective)[:, :fly])
        search = search.rest(parts[-1])
    return np.concatenate([*parts, planner(search, objective)], axis=1)
