"""A sensor as a Bayesian network over mode, environment, features, readings and class."""

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.errors import InputError
from treasurehunt.information.measures import Measure
from treasurehunt.information.network import Evidence, Network, Node

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

BATCH = 4_000_000  # joint outcomes that are valued at a time


class SensorModel:
    """Values a look at a target by how much it is expected to tell about the hypothesis.

    What an earlier look read is evidence too, under the key `(reading, mode)`. A look in that mode
    is then worth nothing, and looks in the others are valued on what is known.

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
    bins
        For nodes that stand for numbers, the edges of their states, both ends included.
    """

    def __init__(
        self,
        network: "DiscreteBayesianNetwork | Network",
        hypothesis: Hashable,
        readings: Sequence[Hashable],
        mode: Hashable = None,
        bins: Mapping[Any, Sequence[float]] | None = None,
    ) -> None:
        self.network = network if isinstance(network, Network) else Network.from_pgmpy(network)
        self.hypothesis, self.mode = hypothesis, mode
        self.readings = (readings,) if isinstance(readings, str) else tuple(readings)
        self._roles = [*([] if mode is None else [mode]), hypothesis, *self.readings]
        self.network.require(self._roles)
        if not self.readings or len(set(self._roles)) < len(self._roles):
            raise InputError("a sensor needs a hypothesis and readings, each a node of its own")
        self.bins = {name: tuple(edges) for name, edges in (bins or {}).items()}
        self.network.require(self.bins)
        for name, edges in self.bins.items():
            if len(edges) != len(self.network.nodes[name].states) + 1 or min(np.diff(edges)) < 0:
                raise InputError(f"the bins of {name} must rise, with an edge more than its states")

    @property
    def modes(self) -> tuple[Hashable, ...]:
        return (None,) if self.mode is None else self.network.nodes[self.mode].states

    @property
    def classes(self) -> tuple[Hashable, ...]:
        return self.network.nodes[self.hypothesis].states

    def posterior(self, cases: Sequence[Evidence], node: Hashable = None) -> Floats:
        """Cases by classes, or by the states of another node: their chances, given the evidence."""
        joint = self._for(cases).joint([self.hypothesis if node is None else node], cases)
        return joint / _possible(joint.sum(axis=1, keepdims=True), cases)

    def expected_entropy_reduction(self, cases: Sequence[Evidence]) -> Floats:
        """Cases by modes: the bits that a look is expected to remove (Cai 2008, A.1)."""
        return self.expected_gain(cases, Measure())

    def expected_gain(self, cases: Sequence[Evidence], measure: Measure) -> Floats:
        """Cases by modes: what a look is expected to be worth, by any measure."""
        if self.mode is not None and any(case.get(self.mode) is not None for case in cases):
            raise InputError(f"{self.mode} is for the planner to choose, and cannot be evidence")
        network, gains = self._for(cases), np.zeros((len(cases), len(self.modes)))
        outcomes = math.prod(len(network.nodes[name].states) for name in self.readings)
        shape = len(self.modes), len(self.classes), outcomes
        batch = max(1, BATCH // math.prod(shape))
        for first in range(0, len(cases), batch):
            some = cases[first : first + batch]
            joint = network.joint(self._roles, some, chosen=self.mode).reshape(-1, *shape)
            chance = _possible(joint.sum(axis=(2, 3)), some)
            joint /= np.maximum(chance, 1e-300)[..., None, None]
            gains[first : first + batch] = measure.expected_gain(joint, self._prior, self.classes)
        looked = [
            [any(case.get((name, mode)) is not None for name in self.readings) for case in cases]
            for mode in self.modes
        ]
        return np.where(np.transpose(looked), 0.0, gains)

    def benefits(
        self, evidence: Mapping[Any, Evidence], measure: Measure | None = None
    ) -> dict[Any, dict[Hashable, float]]:
        """`{target: {mode: benefit}}` for a hunt or a scenario; in bits, unless by a `measure`."""
        try:
            gains = self.expected_gain(list(evidence.values()), measure or Measure()).tolist()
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

    def _for(self, cases: Sequence[Evidence]) -> Network:
        earlier = any(isinstance(name, tuple) for case in cases for name in case)
        return self._with_looks if earlier else self.network

    @cached_property
    def _prior(self) -> Floats:
        return np.asarray(self.posterior([{}])[0])

    @cached_property
    def _with_looks(self) -> Network:
        """The network with a copy, for each mode, of all that is drawn anew in a look."""
        nodes, anew = dict(self.network.nodes), [self.mode]
        for name in self.network.order:
            node = nodes[name]
            if name in self.readings or set(node.parents) & set(anew):
                anew.append(name)
                for number, mode in enumerate(self.modes):
                    parents = [
                        (p, mode) if p in anew else p for p in node.parents if p != self.mode
                    ]
                    chosen = tuple(number if p == self.mode else slice(None) for p in node.parents)
                    nodes[name, mode] = Node(node.states, tuple(parents), node.table[chosen])
        return Network(nodes)


def _possible(chance: Floats, cases: Sequence[Evidence]) -> Floats:
    for case in np.flatnonzero(~chance.any(axis=1)).tolist():
        raise InputError(f"the network gives the evidence {dict(cases[case])} no chance at all")
    return chance
