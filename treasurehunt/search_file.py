"""Grid searches and their plans as JSON."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from treasurehunt.documents import Section, read_document
from treasurehunt.errors import InputError
from treasurehunt.files import blaming
from treasurehunt.search.grid import GridSearch
from treasurehunt.search.motion import Motion

if TYPE_CHECKING:
    from treasurehunt.search.planner import GridPlan


class _Motion(Section):
    every: int = 1
    transitions: list[tuple[int, int, float]] | None = None
    kernel: list[list[float]] | None = None
    drift: tuple[float, float] | None = None
    spread: float = 0.0

    def on(self, shape: tuple[int, int]) -> Motion:
        if sum(way is not None for way in (self.transitions, self.kernel, self.drift)) != 1:
            raise InputError('give one of "transitions", "kernel" and "drift"')
        if self.kernel is not None:
            return Motion.from_kernel(shape, _grid(self.kernel), self.every)
        if self.drift is not None:
            return Motion.from_drift(shape, *self.drift, self.spread, self.every)
        rows, cells = np.reshape(self.transitions or [], (-1, 3)), shape[0] * shape[1]
        for row in np.flatnonzero(((rows < 0) | (rows >= [cells, cells, np.inf])).any(axis=1)):
            raise InputError(
                f"transitions[{row}] needs two cells from 0 to {cells - 1}, and a chance"
            )
        entries = rows[:, 2], tuple(rows[:, :2].T.astype(np.int64))
        return Motion(sparse.csr_array(entries, (cells, cells)), self.every)


class _Search(Section):
    prior: list[list[float]]
    agents: list[tuple[int, int]]
    horizon: int
    moves: int = 8
    stay: bool = False
    glimpse: float | list[list[float]] = 1.0
    motion: _Motion | None = None
    blocked: tuple[tuple[int, int], ...] = ()


def load_search(path: str | Path) -> GridSearch:
    """Read a scenario file. Raises `InputError`, naming the file, the place and the cause."""
    with blaming(path):
        given = read_document(Path(path), _Search)
        with blaming("prior"):
            prior = _grid(given.prior)
        with blaming("motion"):
            motion = given.motion.on((len(prior), len(prior[0]))) if given.motion else None
        glimpse = _grid(given.glimpse) if isinstance(given.glimpse, list) else given.glimpse
        moving = given.agents, given.horizon, given.moves, given.stay
        return GridSearch(prior, *moving, glimpse, motion, given.blocked)


def grid_plan_document(plan: "GridPlan") -> dict[str, Any]:
    """A plan as `treasurehunt search grid --json` prints it."""
    figures = {
        key: getattr(plan, key) for key in ("detection", "expected_time", "optimal", "value")
    }
    bound = plan.bound if math.isfinite(plan.bound) else None
    return {"paths": plan.paths.tolist(), **figures, "bound": bound, "curve": plan.curve.tolist()}


def _grid(rows: list[list[float]]) -> Any:
    for number, row in enumerate(rows or [[]]):
        if not row or len(row) != len(rows[0]):
            raise InputError(f"row {number} is empty, or not as long as the first")
    return np.array(rows)
