import itertools

import numpy as np
import pytest
from examples import random_graph
from oracles import best_profit
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork
from scipy.stats import entropy

import treasurehunt as th

NAMES = [f"T{i}" for i in range(4)]
STRUCTURES = {
    "Figure 5.2a": lambda earlier, rng: ["y"],
    "Figure 5.2b": lambda earlier, rng: earlier,
    "any": lambda earlier, rng: [node for node in earlier if rng.random() < 0.6],
}


def random_network(structure, seed):
    rng, network, nodes = np.random.default_rng(seed), DiscreteBayesianNetwork(), ["y", *NAMES, "e"]
    network.add_nodes_from(nodes)
    for index, node in enumerate(nodes):
        parents = STRUCTURES[structure](nodes[:index], rng) if index else []
        network.add_edges_from((parent, node) for parent in parents)
        table = rng.dirichlet(np.full(3, 0.4), 3 ** len(parents)).T
        network.add_cpds(TabularCPD(node, 3, table, parents, [3] * len(parents)))
    return network


def uncertainty(network, nodes, evidence):
    """H(y | nodes), by pgmpy."""
    joint = VariableElimination(network).query(["y", *nodes], evidence, show_progress=False)
    rest = joint.values.sum(axis=joint.variables.index("y"))
    return entropy(joint.values.ravel(), base=2) - entropy(np.ravel(rest), base=2)


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("evidence", [{}, {"e": 1}])
@pytest.mark.parametrize("seed", range(3))
def test_theorem_5_3_1_and_remark_5_3_2(structure, evidence, seed):
    network = random_network(structure, seed)
    benefit = th.SharedHypothesis(network, "y", {name: name for name in NAMES}, evidence)
    total = benefit.value(frozenset(benefit.looks))
    for order in list(itertools.permutations(NAMES))[::5]:
        left = [uncertainty(network, order[:k], evidence) for k in range(len(order) + 1)]
        increments = benefit.increments(order)
        assert increments == pytest.approx(-np.diff(left), abs=1e-9)
        assert sum(increments) == pytest.approx(total, abs=1e-9)


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("seed", [0, 1, 2, 4])
def test_a_hunt_for_one_hypothesis_equals_brute_force(structure, seed):
    network, graph = random_network(structure, seed), random_graph(seed, targets=4)[0]
    subsets = [s for size in range(5) for s in itertools.combinations(NAMES, size)]
    prior = uncertainty(network, [], {})
    net = {s: 40 * (prior - uncertainty(network, s, {})) - len(s) for s in subsets}
    best = best_profit(graph, lambda seen: max(net[s] for s in net if seen >= set(s)), 0, 0, 1)
    benefit = th.SharedHypothesis(network, "y", {name: name for name in NAMES})
    hunt = th.Hunt.from_networkx(graph, benefit, 0, weights=th.Weights(40, 1, 1))
    tree = th.connectivity_tree(hunt)
    values = th.solve(hunt).profit, th.DecisionTree(tree).value, th.InfluenceDiagram(tree).value
    assert values == pytest.approx((best, best, best))


def test_the_hypothesis_itself_and_unknown_nodes_cannot_be_measured():
    network = random_network("any", 0)
    for node, message in (("y", "is the hypothesis"), ("z", "has no node 'z'")):
        with pytest.raises(th.InputError, match=message):
            th.SharedHypothesis(network, "y", {"A": node})
