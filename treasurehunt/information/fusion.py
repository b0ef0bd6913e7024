"""The dissertation's feature-level fusion by Dempster's rule, to compare with exact inference."""

from collections.abc import Hashable, Sequence

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.information.elimination import Factor, sum_product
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
    factors: list[Factor] = [(classifier, [*features, model.hypothesis])]
    for feature in features:
        mass = np.prod([model.posterior(cases, feature) for cases in sensors], axis=0)
        factors.append((mass, [None, feature]))
    fused = sum_product(factors, [None, model.hypothesis])
    return np.asarray(fused / fused.sum(axis=1, keepdims=True))
