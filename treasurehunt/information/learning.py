"""Learning a network's tables, and which arcs are worth having, from labelled cases with pgmpy."""

import warnings
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd

from treasurehunt.arrays import Ints
from treasurehunt.information.network import Network, Node

with warnings.catch_warnings(action="ignore", category=FutureWarning):  # about its own modules
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.parameter_estimator import DiscreteBayesianEstimator
    from pgmpy.structure_score import BDeu

States = Mapping[str, Sequence[Hashable]]
Cases = Mapping[str, Ints]
"""For each node, the number of its state in each case, or -1 where that was not recorded."""

PSEUDO_COUNT = 0.5  # Jeffreys's prior: no reading is ever held impossible.
MAX_PARENTS = 4


def learn_tables(parents: Mapping[str, Sequence[str]], states: States, cases: Cases) -> Network:
    """Each table is learned from the cases in which the node and its parents were recorded."""
    nodes = {}
    for name, above in parents.items():
        family = DiscreteBayesianNetwork([(parent, name) for parent in above])
        family.add_node(name)
        numbers = _numbers(states, [name, *above])
        estimator = DiscreteBayesianEstimator(numbers, "dirichlet", pseudo_counts=PSEUDO_COUNT)
        tables = estimator.fit(family, _recorded(cases, list(numbers))).parameters_
        table = next(table for table in tables if table.variable == name)
        order = [table.variables.index(node) for node in (*above, name)]
        nodes[name] = Node(tuple(states[name]), tuple(above), np.transpose(table.values, order))
    return Network(nodes)


def choose_parents(
    name: str, given: Sequence[str], candidates: Sequence[str], states: States, cases: Cases
) -> list[str]:
    """The `given` parents and, one by one, the candidates that raise the node's BDeu score."""
    parents = list(given)

    def rise(candidate: str) -> float:
        family = [name, *parents, candidate]
        recorded = _recorded(cases, family)
        if recorded.empty:
            return 0.0
        score = BDeu(recorded, state_names=_numbers(states, family)).local_score
        return float(score(name, (*parents, candidate)) - score(name, tuple(parents)))

    while len(parents) < MAX_PARENTS:
        rises = {other: rise(other) for other in candidates if other not in parents}
        if max(rises.values(), default=0) <= 0:
            break
        parents.append(max(rises, key=rises.__getitem__))
    return parents


def _numbers(states: States, names: Sequence[str]) -> dict[str, list[int]]:
    return {name: list(range(len(states[name]))) for name in names}


def _recorded(cases: Cases, names: Sequence[str]) -> pd.DataFrame:
    frame = pd.DataFrame({name: cases[name] for name in names})
    return frame[(frame >= 0).all(axis=1)]
