"""Whether stated probabilities come true as often as they say."""

import numpy as np

from treasurehunt.arrays import Bools, Floats

BINS = 10


def reliability(chances: Floats, truths: Bools, weights: Floats | None = None) -> Floats:
    """Rows of weight, summed chances and summed truths, with a column for each tenth of chance."""
    weights = np.ones(len(chances)) if weights is None else weights
    tenth = np.minimum(chances * BINS, BINS - 1).astype(int)
    return np.array([np.bincount(tenth, weights * each, BINS) for each in (1, chances, truths)])


def calibration_error(table: Floats) -> float:
    """The expected calibration error of a `reliability` table, or of a sum of them."""
    return float(np.abs(table[1] - table[2]).sum() / table[0].sum())
