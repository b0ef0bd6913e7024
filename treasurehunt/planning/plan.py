"""The answer to a hunt on a graph."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

StoppedBy = Literal["proof", "converged", "time limit", "pruning"]


class Skipped(StrEnum):
    """Why a target is left unmeasured."""

    UNREACHABLE = "unreachable"
    UNRESOLVED = "unreachable at this resolution"
    OVER_BUDGET = "over budget"
    NOT_WORTH_IT = "costs more than it gives"


@dataclass(frozen=True, slots=True)
class Measurement:
    """A look taken at `step`, an index into the route's cells or poses."""

    target: Hashable
    mode: Hashable
    step: int


@dataclass(frozen=True, slots=True)
class Route:
    """One robot's cells from start to goal, each joined to the next by an arc."""

    cells: tuple[Hashable, ...]
    measurements: tuple[Measurement, ...]
    distance: float


@dataclass(frozen=True, slots=True)
class Plan:
    """Routes for the robots that are needed, and what they earn.

    No plan on the same graph has a profit above `bound` (with `measure_all`: no plan that
    measures as many targets). `optimal` is true only when that is proven.
    """

    routes: tuple[Route, ...]
    distance: float
    benefit: float
    profit: float
    bound: float
    optimal: bool
    skipped: Mapping[Hashable, Skipped]
    stopped_by: StoppedBy
