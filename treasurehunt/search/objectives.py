"""The objectives of Table 3.2 in Lanillos 2013, which every planner shares.

Each is a sum over the looks of a weight times the chance that the look finds the target.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.errors import InputError
from treasurehunt.jit import kernel
from treasurehunt.search.grid import GridSearch, Lists
from treasurehunt.search.motion import Motion

Name = Literal["detection", "let", "dtr"]


@dataclass(frozen=True)
class Objective:
    """To be maximised. For "let" it is the horizon less the local expected time.

    Attributes
    ----------
    discount
        λ, for "dtr": look j, from 1, weighs λ to the power j - 1.
    heuristic
        β. If above zero, one more look follows, which finds the target with the chance
        `strength` (η) times β to the power of its distance in cells.
    """

    name: Name = "let"
    discount: float = 0.8
    heuristic: float = 0.0
    strength: float = 1.0

    def __post_init__(self) -> None:
        if self.name not in ("detection", "let", "dtr"):
            raise InputError(f"the objective is detection, let or dtr, not {self.name!r}")
        if not all(0 <= value <= 1 for value in (self.discount, self.heuristic, self.strength)):
            raise InputError("the discount, the heuristic and its strength are from 0 to 1")

    def weights(self, horizon: int) -> Floats:
        """For each look, and last for the heuristic's."""
        looks = np.arange(horizon + 1.0)
        weights = {
            "detection": looks**0,
            "let": np.maximum(horizon - looks, 1),
            "dtr": self.discount**looks,
        }[self.name]
        if self.name == "let" and self.heuristic:  # Equation 3.77 adds one more term to the time.
            weights = horizon + 1 - looks
        weights[-1] *= self.heuristic > 0
        return np.asarray(weights)

    def far_sight(self, shape: tuple[int, ...]) -> Floats:
        """The heuristic's chance of finding the target, by the rows and the columns between."""
        if not self.heuristic:
            return np.zeros((0, shape[1]))
        return np.asarray(self.strength * self.heuristic ** np.hypot(*np.indices(shape)))


class Detections:
    """What follows from a plan's `curve`, the chance of having found the target by each look."""

    curve: Floats

    @property
    def detection(self) -> float:
        return float(self.curve[-1])

    @property
    def expected_time(self) -> float:
        """The sum over the looks of the chance that the target is still unfound."""
        return float((1 - self.curve).sum())


def motion_lists(motion: Motion | None) -> Lists:
    """The transitions, as kernels take them."""
    if motion is None:
        return Lists(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
    matrix = motion.transitions
    return Lists(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data)


class _Model(NamedTuple):
    prior: Floats
    sights: Lists
    motion: Lists
    moved: Ints
    weights: Floats
    far_sight: Floats


class Utility:
    """An objective on one search, for many plans at a time."""

    def __init__(self, search: GridSearch, objective: Objective) -> None:
        motion, self.weights = motion_lists(search.motion), objective.weights(search.horizon)
        prior, far_sight = search.prior.ravel(), objective.far_sight(search.prior.shape)
        self._model = _Model(prior, search.sights, motion, search.moved, self.weights, far_sight)
        self._beliefs = np.array([prior, prior])

    def __call__(self, plans: Ints) -> Floats:
        """For plans by agents by looks of cell numbers."""
        values = np.empty(len(plans))
        _utilities(self._model, np.ascontiguousarray(plans), self._beliefs, values)
        return values

    def of(self, paths: Ints) -> float:
        return float(self(paths[None])[0])


@kernel
def _utilities(m: _Model, plans: Ints, beliefs: Floats, values: Floats) -> None:
    """The first of `beliefs` is the prior before and after each plan."""
    begin, seen, chances = m.sights
    for plan in range(len(plans)):
        paths, now, total = plans[plan], 0, 0.0
        for look in range(paths.shape[1]):
            if look and m.moved[look] > m.moved[look - 1]:
                old, now = beliefs[now], 1 - now
                new = beliefs[now]
                for cell in range(len(new)):
                    new[cell] = 0.0
                for cell in range(len(old)):
                    mass = old[cell]
                    if mass > 0:
                        for at in range(
                            np.uint64(m.motion.begin[cell]), np.uint64(m.motion.begin[cell + 1])
                        ):
                            new[np.uint64(m.motion.cells[at])] += mass * m.motion.values[at]
            for cell in paths[:, look]:
                for at in range(begin[cell], begin[cell + 1]):
                    found = beliefs[now, seen[at]] * chances[at]
                    beliefs[now, seen[at]] -= found
                    total += m.weights[look] * found
        columns = m.far_sight.shape[1]
        for row in range(len(m.far_sight)):
            for column in range(columns):
                mass, missed = beliefs[now, row * columns + column], 1.0
                for agent in range(len(paths) if mass > 0 else 0):
                    down, across = divmod(paths[agent, -1], columns)
                    missed *= 1 - m.far_sight[abs(down - row), abs(across - column)]
                total += m.weights[-1] * mass * (1 - missed)
        values[plan] = total
        if m.moved[paths.shape[1] - 1]:
            for cell in range(len(m.prior)):
                beliefs[0, cell] = m.prior[cell]
            continue
        for agent in range(len(paths)):
            for cell in paths[agent]:
                for at in range(begin[cell], begin[cell + 1]):
                    beliefs[0, seen[at]] = m.prior[seen[at]]
