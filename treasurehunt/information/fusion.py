"""The dissertation's feature-level fusion by Dempster's rule, to compare with exact inference."""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.information.network import Evidence
from treasurehunt.information.sensor import SensorModel


def dempster_shafer(
    model: SensorModel, features: Sequence[Hashable], *sensors: Sequence[Evidence]
) -> Floats:
    """Cases by classes, from each sensor's own evidence for each case (Cai 2008, 6.2).

    The sensors' posteriors of each feature are combined, and enter the classifier as soft
    evidence. Each posterior holds the prior, which so counts once for every sensor.
    """
    classifier = model.network.joint([*features, model.hypothesis], [{}])[0]
    classifier /= np.maximum(classifier.sum(axis=-1, keepdims=True), 1e-300)
    operands: list[object] = [classifier, list(range(1, len(features) + 2))]
    for axis, feature in enumerate(features, 1):
        mass = math.prod(model.posterior(cases, feature) for cases in sensors)
        operands += [mass, [0, axis]]
    fused: Floats = np.einsum(*operands, [0, len(features) + 1], optimize=True)  # type: ignore[call-overload]
    return np.asarray(fused / fused.sum(axis=1, keepdims=True))
