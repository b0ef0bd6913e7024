"""Several measurements of one hidden variable, whose benefits do not add up (Cai 2008, 5.3)."""

import functools
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.errors import InputError
from treasurehunt.information.entropy import entropy, expected_entropy_reduction
from treasurehunt.information.network import Evidence, Network
from treasurehunt.planning.benefit import Look

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

MAX_OUTCOMES = 2**22  # of the hypothesis and a set of measurements together


class SharedHypothesis:
    """A `Benefit`: the bits that a set of looks is expected to tell about one node of a network.

    Parameters
    ----------
    measurements
        `{target: node}` or `{target: {mode: node}}`: the node that each look reveals.
    evidence
        What is known already.
    """

    def __init__(
        self,
        network: "DiscreteBayesianNetwork | Network",
        hypothesis: Hashable,
        measurements: Mapping[Any, Any],
        evidence: Evidence | None = None,
    ) -> None:
        self.network = network if isinstance(network, Network) else Network.from_pgmpy(network)
        self.hypothesis = hypothesis
        self.evidence = {k: v for k, v in (evidence or {}).items() if v is not None}
        self._node = {
            Look(target, mode): node
            for target, entry in measurements.items()
            for mode, node in (entry.items() if isinstance(entry, Mapping) else [(None, entry)])
        }
        self.network.require(self._node.values())
        if hypothesis in self._node.values():
            raise InputError(f"{hypothesis} is the hypothesis, and cannot be measured")
        prior = self.network.joint([hypothesis], [self.evidence])[0]
        if not prior.any():
            raise InputError(f"the network gives the evidence {self.evidence} no chance at all")
        self._prior: Floats = prior / prior.sum()
        self._rank = {node: rank for rank, node in enumerate(self.network.order)}
        self._joint = functools.lru_cache(maxsize=64)(self._extend)
        self._bits = functools.cache(self._information)

    @property
    def looks(self) -> tuple[Look, ...]:
        return tuple(self._node)

    def value(self, looks: frozenset[Look]) -> float:
        return self._bits(self._in_order(looks))

    def bound(self, looks: frozenset[Look]) -> float:
        """More measurements never tell less, and none tell more than the prior's entropy."""
        if self._outcomes(self._in_order(looks)) > MAX_OUTCOMES:
            return float(entropy(self._prior))
        return self.value(looks)

    def increments(self, nodes: Sequence[Hashable]) -> list[float]:
        """The incremental entropy of each of these nodes, measured in turn (equation 5.1)."""
        self.network.require(nodes)
        bits = [self._bits(tuple(dict.fromkeys(nodes[:k]))) for k in range(len(nodes) + 1)]
        return list(np.diff(bits).tolist())

    def _in_order(self, looks: Iterable[Look]) -> tuple[Hashable, ...]:
        """Order makes no difference (Remark 5.3.2), so take the one that suits the recursion."""
        return tuple(sorted({self._node[look] for look in looks}, key=self._rank.__getitem__))

    def _outcomes(self, nodes: tuple[Hashable, ...]) -> int:
        return math.prod(len(self.network.nodes[node].states) for node in (self.hypothesis, *nodes))

    def _information(self, nodes: tuple[Hashable, ...]) -> float:
        if self._outcomes(nodes) > MAX_OUTCOMES:
            raise InputError(
                f"{len(nodes)} measurements of {self.hypothesis} have more than {MAX_OUTCOMES:,} "
                "outcomes together; offer fewer"
            )
        return float(expected_entropy_reduction(self._joint(nodes).reshape(len(self._prior), -1)))

    def _extend(self, nodes: tuple[Hashable, ...]) -> Floats:
        """P(y, Z_k), with an axis for each.

        In both networks of Figure 5.2, it is P(y, Z_k-1) times the new node's own table (5.6 and
        5.10). That holds whenever the node's parents are all known and nothing below it is.
        """
        if not nodes:
            return self._prior
        known, node = [self.hypothesis, *nodes[:-1]], self.network.nodes[nodes[-1]]
        above = self.network.ancestors([*known, *self.evidence])
        if nodes[-1] in above or not set(node.parents) <= set(known):
            joint = self.network.joint([*known, nodes[-1]], [self.evidence])[0]
        else:
            axes = [*map(known.index, node.parents), len(known)]
            tables: list[Any] = [self._joint(nodes[:-1]), range(len(known)), node.table, axes]
            joint = np.einsum(*tables, range(len(known) + 1))
        normalised: Floats = joint / joint.sum()
        return normalised
