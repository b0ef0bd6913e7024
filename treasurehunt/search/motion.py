"""How a lost target moves between the cells of a grid."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from treasurehunt.errors import InputError


@dataclass(frozen=True, eq=False)
class Motion:
    """After every `every` looks, the target moves from a row's cell to a column's.

    Cells are numbered row by row. What a row lacks of 1 has left the map, unfound.
    """

    transitions: sparse.csr_array
    every: int = 1

    def __post_init__(self) -> None:
        matrix = sparse.csr_array(self.transitions, dtype=float)
        object.__setattr__(self, "transitions", matrix)
        if self.every < 1:
            raise InputError(f"the target moves after every 1 or more looks, not {self.every}")
        if not (matrix.data >= 0).all():
            raise InputError("a transition has a probability below 0")
        totals = matrix.sum(axis=1)
        for cell in np.flatnonzero(totals > 1 + 1e-9):
            raise InputError(
                f"the transitions from cell {cell} add up to {totals[cell]:.6g}, over 1"
            )

    @classmethod
    def from_kernel(
        cls, shape: tuple[int, int], kernel: ArrayLike, every: int = 1, closed: bool = False
    ) -> "Motion":
        """The chance of each move, as a window with odd sides centred on the cell.

        Its last two axes may follow two for the cell. If `closed`, a move off the map is a stay.
        """
        chances = np.asarray(kernel, float)
        if chances.ndim not in (2, 4) or not all(side % 2 for side in chances.shape[-2:]):
            raise InputError("a kernel is a window with an odd number of rows and of columns")
        chances = np.broadcast_to(chances, (*shape, *chances.shape[-2:]))
        row, column, down, across = np.nonzero(chances)
        to = row + down - chances.shape[2] // 2, column + across - chances.shape[3] // 2
        inside = (to[0] >= 0) & (to[0] < shape[0]) & (to[1] >= 0) & (to[1] < shape[1])
        cell, cells = row * shape[1] + column, shape[0] * shape[1]
        head, kept = np.where(inside, to[0] * shape[1] + to[1], cell), inside | closed
        entries = chances[row, column, down, across][kept], (cell[kept], head[kept])
        return cls(sparse.csr_array(entries, (cells, cells)), every)

    @classmethod
    def from_drift(
        cls,
        shape: tuple[int, int],
        down: ArrayLike,
        across: ArrayLike,
        spread: float = 0.0,
        every: int = 1,
        closed: bool = False,
    ) -> "Motion":
        """A drift in cells per move: two numbers, or two grids for a wind or a current.

        The mean move is the drift. `spread` is the chance of straying a cell along each axis.
        """
        drift = np.array([np.broadcast_to(axis, shape) for axis in (down, across)], float)
        if not np.isfinite(drift).all() or not 0 <= spread <= 1:
            raise InputError("the drift must be finite, and the spread from 0 to 1")
        reach = int(np.ceil(np.abs(drift).max())) + (spread > 0)
        offsets = np.arange(-reach, reach + 1) - drift[..., None]
        strays = ((-1, spread / 2), (0, 1 - spread), (1, spread / 2))
        rows, columns = np.sum([p * (1 - np.abs(offsets - by)).clip(0) for by, p in strays], 0)
        return cls.from_kernel(shape, rows[..., :, None] * columns[..., None, :], every, closed)
