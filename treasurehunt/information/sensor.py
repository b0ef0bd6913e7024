"""A sensor as a Bayesian network over mode, environment, features, readings and class."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.errors import InputError
from treasurehunt.information.entropy import expected_entropy_reduction
from treasurehunt.information.network import Evidence, Network

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork


class SensorModel:
    """Values a look at a target by how much it is expected to tell about the hypothesis.

    Parameters
    ----------
    network
        Evidence may be given for any of its nodes but the mode.
    hypothesis
        The node that we want to know.
    readings
        The nodes that one look reveals.
    mode
        The node that the operator sets before a look, if there is one.
    """

    def __init__(
        self,
        network: "DiscreteBayesianNetwork | Network",
        hypothesis: Hashable,
        readings: Sequence[Hashable],
        mode: Hashable = None,
    ) -> None:
        self.network = network if isinstance(network, Network) else Network.from_pgmpy(network)
        self.hypothesis, self.mode = hypothesis, mode
        self.readings = (readings,) if isinstance(readings, str) else tuple(readings)
        self._roles = [*([] if mode is None else [mode]), hypothesis, *self.readings]
        self.network.require(self._roles)
        if not self.readings or len(set(self._roles)) < len(self._roles):
            raise InputError("a sensor needs a hypothesis and readings, each a node of its own")

    @property
    def modes(self) -> tuple[Hashable, ...]:
        return (None,) if self.mode is None else self.network.nodes[self.mode].states

    @property
    def classes(self) -> tuple[Hashable, ...]:
        return self.network.nodes[self.hypothesis].states

    def posterior(self, cases: Sequence[Evidence]) -> Floats:
        """Cases by classes: the probability of each class, given each case's evidence."""
        joint = self.network.joint([self.hypothesis], cases)
        return joint / _possible(joint.sum(axis=1, keepdims=True), cases)

    def expected_entropy_reduction(self, cases: Sequence[Evidence]) -> Floats:
        """Cases by modes: the bits that a look is expected to remove (Cai 2008, A.1)."""
        if self.mode is not None and any(case.get(self.mode) is not None for case in cases):
            raise InputError(f"{self.mode} is for the planner to choose, and cannot be evidence")
        joint = self.network.joint(self._roles, cases, chosen=self.mode)
        outcomes = math.prod(joint.shape[-len(self.readings) :])
        joint = joint.reshape(len(cases), len(self.modes), len(self.classes), outcomes)
        chance = _possible(joint.sum(axis=(2, 3)), cases)
        return expected_entropy_reduction(joint / np.where(chance > 0, chance, 1)[..., None, None])

    def benefits(self, evidence: Mapping[Any, Evidence]) -> dict[Any, dict[Hashable, float]]:
        """`{target: {mode: bits}}` for a hunt or a scenario, from each target's evidence."""
        try:
            gains = self.expected_entropy_reduction(list(evidence.values())).tolist()
        except InputError:
            for target, case in evidence.items():  # Find out whose evidence is at fault.
                try:
                    self.expected_entropy_reduction([case])
                except InputError as error:
                    raise InputError(f"target {target}: {error}") from None
            raise
        return {
            target: dict(zip(self.modes, row, strict=True))
            for target, row in zip(evidence, gains, strict=True)
        }


def _possible(chance: Floats, cases: Sequence[Evidence]) -> Floats:
    for case in np.flatnonzero(~chance.any(axis=1)).tolist():
        raise InputError(f"the network gives the evidence {dict(cases[case])} no chance at all")
    return chance
