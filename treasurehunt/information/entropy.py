"""Entropy, and the part of it that a measurement is expected to remove (Cai 2008, 3.2)."""

import numpy as np

from treasurehunt.arrays import Floats


def entropy(probabilities: Floats) -> Floats:
    """Bits of uncertainty in each distribution along the last axis."""
    p = np.asarray(probabilities, float)
    bits: Floats = -(p * np.log2(np.where(p > 0, p, 1.0))).sum(axis=-1)
    return bits


def expected_entropy_reduction(joint: Floats) -> Floats:
    """The mutual information, in bits, of joint distributions over the last two axes."""
    both = entropy(joint.reshape(*joint.shape[:-2], joint.shape[-2] * joint.shape[-1]))
    gain = entropy(joint.sum(axis=-1)) + entropy(joint.sum(axis=-2)) - both
    return np.where(gain > 1e-13, gain, 0.0)  # Rounding must not make a useless look worth taking.
