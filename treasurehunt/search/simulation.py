"""Flying paths against simulated targets."""

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.search.grid import GridSearch


def simulated_curve(search: GridSearch, paths: Ints, runs: int = 10_000, seed: int = 0) -> Floats:
    """The share of targets found by each look (equation 4.32), for paths of rows and columns."""
    rng, window, found = np.random.default_rng(seed), search.window, []
    cells = rng.choice(search.prior.size, runs, p=search.prior.ravel())
    for look in range(paths.shape[1]):
        if search.motion and look and search.moved[look] > search.moved[look - 1]:
            matrix = search.motion.transitions
            totals = np.r_[0.0, np.cumsum(matrix.data)]
            at = np.searchsorted(
                totals, totals[matrix.indptr[cells]] + rng.random(len(cells)), "right"
            )
            cells = matrix.indices[
                at[at <= matrix.indptr[cells + 1]] - 1
            ]  # The rest leave the map.
        before = len(cells)
        for agent in paths[:, look]:
            offset = search.places(cells) - agent + np.array(window.shape) // 2
            inside = ((offset >= 0) & (offset < window.shape)).all(axis=1)
            cells = cells[
                rng.random(len(cells)) >= inside * window[tuple((offset * inside[:, None]).T)]
            ]
        found.append(before - len(cells))
    return np.asarray(np.cumsum(found) / runs)
