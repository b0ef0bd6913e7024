"""A discrete Bayesian network as plain arrays, which answers many queries at once."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any

import numpy as np

from treasurehunt.arrays import Floats, Ints
from treasurehunt.errors import InputError
from treasurehunt.information.elimination import Factor, check_size, sum_product

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

Evidence = Mapping[Any, Any]
"""The observed state of some nodes. None stands for not observed."""

_CASES = object()  # the axis along which the cases of a batch lie


@dataclass(frozen=True, eq=False)
class Node:
    """`table` has an axis for each parent and, last, one for the node's own states."""

    states: tuple[Hashable, ...]
    parents: tuple[Hashable, ...]
    table: Floats


class Network:
    """Exact inference by contracting the tables, for a batch of evidence in one go."""

    def __init__(self, nodes: Mapping[Any, Node]) -> None:
        self.nodes: dict[Hashable, Node] = dict(nodes)
        for name, node in nodes.items():
            self.require(node.parents)
            shape = tuple(len(nodes[other].states) for other in (*node.parents, name))
            if node.table.shape != shape:
                raise InputError(f"the table of {name} is {node.table.shape}, but must be {shape}")
            if not ((node.table >= 0).all() and np.allclose(node.table.sum(-1), 1, atol=0.01)):
                raise InputError(f"the table of {name} has probabilities that do not add up to 1")
        try:
            parents = {name: node.parents for name, node in nodes.items()}
            self.order = tuple(TopologicalSorter(parents).static_order())
        except CycleError as cycle:
            raise InputError(f"the network has a cycle: {cycle.args[1]}") from None

    @classmethod
    def from_pgmpy(cls, model: "DiscreteBayesianNetwork") -> "Network":
        try:
            model.check_model()
        except ValueError as error:
            raise InputError(f"the network is incomplete: {error}") from None
        return cls({
            cpd.variable: Node(
                tuple(cpd.state_names[cpd.variable]),
                tuple(cpd.variables[1:]),
                np.moveaxis(np.array(cpd.values, float), 0, -1),
            )
            for cpd in model.get_cpds()
        })  # fmt: skip

    def to_pgmpy(self) -> "DiscreteBayesianNetwork":
        # pgmpy takes seconds to import, and planning does without it.
        from pgmpy.factors.discrete import TabularCPD
        from pgmpy.models import DiscreteBayesianNetwork

        model = DiscreteBayesianNetwork()
        model.add_nodes_from(self.nodes)
        for name, node in self.nodes.items():
            model.add_edges_from((parent, name) for parent in node.parents)
            states = {other: list(self.nodes[other].states) for other in (name, *node.parents)}
            values = node.table.reshape(-1, len(node.states)).T
            sizes = list(node.table.shape[:-1])
            model.add_cpds(TabularCPD(name, len(values), values, list(node.parents), sizes, states))
        return model

    def require(self, names: Iterable[Hashable]) -> None:
        for name in names:
            if name not in self.nodes:
                known = ", ".join(map(str, self.nodes))
                raise InputError(f"the network has no node {name!r}; it has {known}")

    def joint(
        self, keep: Sequence[Hashable], cases: Sequence[Evidence], chosen: Hashable = None
    ) -> Floats:
        """P(kept nodes, evidence), with an axis for the cases and then one for each kept node.

        The node `chosen` is set by us rather than by chance, so its own table is left out.
        """
        self.require(keep)
        observed, codes = self._encode(cases)
        shape = [len(self.nodes[name].states) for name in keep]
        check_size(len(cases) * math.prod(shape))
        codes, case_of = np.unique(codes, axis=0, return_inverse=True)
        patterns, pattern_of = np.unique(codes >= 0, axis=0, return_inverse=True)
        joint = np.zeros((len(codes), *shape))
        for number, pattern in enumerate(patterns):
            rows = np.flatnonzero(pattern_of == number)
            known = {observed[column]: codes[rows, column] for column in np.flatnonzero(pattern)}
            joint[rows] = self._contract(keep, known, len(rows), chosen)
        return np.asarray(joint[case_of])

    def _contract(
        self, keep: Sequence[Hashable], known: dict[Hashable, Ints], count: int, chosen: Hashable
    ) -> Floats:
        """For cases in which the same nodes are known, so that those can index the tables."""
        relevant = self.ancestors([*keep, *known], chosen)

        def factors(batch: slice) -> Iterator[Factor]:
            yield np.ones(count)[batch], [_CASES]
            for name in relevant:
                node = self.nodes[name]
                family = [name] if name == chosen else [*node.parents, name]
                table = np.ones(len(node.states)) if name == chosen else node.table
                fixed = [other for other in family if other in known and other not in keep]
                table = np.moveaxis(table, [*map(family.index, fixed)], range(len(fixed)))
                free = [other for other in family if other not in fixed]
                yield table[tuple(known[f][batch] for f in fixed)], [_CASES] * bool(fixed) + free
                if name in known and name in keep:
                    yield np.eye(len(node.states))[known[name][batch]], [_CASES, name]

        size = math.prod(len(self.nodes[name].states) for name in keep)
        batch = max(1, min(128, 1_000_000 // size))
        return np.concatenate([
            sum_product(list(factors(slice(first, first + batch))), [_CASES, *keep])
            for first in range(0, count, batch)
        ])  # fmt: skip

    def _encode(self, cases: Sequence[Evidence]) -> tuple[list[Hashable], Ints]:
        """The nodes observed in any case, and each case's states by number, or -1."""
        observed = list(dict.fromkeys(name for case in cases for name in case))
        self.require(observed)
        codes = np.full((len(cases), len(observed) + 1), -1)
        for column, name in enumerate(observed):
            states = self.nodes[name].states
            number = {None: -1} | {state: index for index, state in enumerate(states)}
            try:
                codes[:, column] = [number[case.get(name)] for case in cases]
            except KeyError as unknown:
                known = ", ".join(map(str, states))
                raise InputError(f"{name} cannot be {unknown}; it is one of {known}") from None
        return observed, codes

    def ancestors(self, names: list[Hashable], chosen: Hashable = None) -> list[Hashable]:
        """These nodes and all above them. The rest sum to one, and a query can leave them out."""
        found = list(dict.fromkeys(names))
        for name in found:
            if name != chosen:
                found += [parent for parent in self.nodes[name].parents if parent not in found]
        return found
