import networkx as nx
import numpy as np
import pytest
from examples import random_graph
from oracles import additive, best_profit, check_graph_plan, shortest_per_set

import treasurehunt as th
from treasurehunt.planning.tree import DEFAULT_RULES, LOSSY_RULES

WEIGHTS = th.Weights(20, 1, 1)


def random_hunt(seed, **sizes):
    """A hunt and its optimum by brute force, which is None if the goal is out of reach."""
    graph, benefits = random_graph(seed, **sizes)
    rng = np.random.default_rng([seed, 3])
    start, goal = map(int, rng.integers(len(graph), size=2))
    budget = rng.uniform(8, 30) if rng.random() < 0.3 else None
    best = best_profit(graph, additive(benefits, WEIGHTS), start, goal, 1, budget)
    problem = benefits, start, goal, WEIGHTS, budget
    return graph, problem, th.Hunt.from_networkx(graph, *problem), best


def solvable(seeds, **sizes):
    cases = (random_hunt(seed, **sizes) for seed in seeds)
    return (case for case in cases if case[-1] is not None)


def plan_with(hunt, *rules, **options):
    return th.DecisionTree(th.connectivity_tree(hunt, *rules, **options)).plan()


def dead_end():
    """Start, a junction and the goal in a row, with a treasure one step off the junction."""
    graph = nx.Graph([("start", "junction"), ("junction", "goal"), ("junction", "side")])
    nx.set_edge_attributes(graph, 1.0, "distance")
    graph.nodes["side"]["sees"] = ["T"]
    return th.Hunt.from_networkx(graph, {"T": {"wide": 0.3, "deep": 0.5}}, "start", "goal")


def test_the_default_rules_equal_exhaustive_search_on_a_thousand_hunts():
    checked = 0
    for graph, problem, hunt, best in solvable(range(1250), cells=7, targets=3):
        default, exhaustive = plan_with(hunt), plan_with(hunt, ())
        check_graph_plan(graph, default, *problem)
        assert default.optimal and exhaustive.optimal
        assert (default.profit, exhaustive.profit) == pytest.approx((best, best))
        checked += 1
    assert checked >= 1000


@pytest.mark.parametrize("rules", [["dominance"], ["equivalence", "bounds"], DEFAULT_RULES])
def test_lossless_rules_equal_brute_force_with_more_targets(rules):
    for *_, hunt, best in solvable(range(50), cells=25, targets=9):
        assert plan_with(hunt, rules).profit == pytest.approx(best)


def test_equivalence_keeps_the_shortest_branch_for_each_set_of_targets():
    graph, names = random_graph(2, cells=25, targets=5)
    tree = th.connectivity_tree(
        th.Hunt.from_networkx(graph, dict.fromkeys(names, 1), 0, 5), ["equivalence"]
    )
    branches = {
        frozenset().union(*(graph.nodes[cell].get("sees", ()) for cell in cells)): cells
        for cells in tree.branches()
    }
    lengths = {seen: nx.path_weight(graph, list(c), "distance") for seen, c in branches.items()}
    assert len(lengths) > 3
    assert lengths == pytest.approx(shortest_per_set(graph, 0, 5))


@pytest.mark.parametrize("rule", ["appendix-c", "no-step-back", "one-label-per-void-cell"])
def test_appendix_c_misses_a_treasure_in_a_dead_end(rule):
    best, printed = plan_with(dead_end()), plan_with(dead_end(), [rule])
    assert best.routes[0].cells == ("start", "junction", "side", "junction", "goal")
    assert (best.profit, best.optimal) == (5, True)
    assert (printed.profit, printed.optimal) == (-2, False)
    assert printed.bound >= 5


@pytest.mark.parametrize("rule", LOSSY_RULES)
def test_lossy_rules_give_real_plans_and_true_bounds_but_never_a_proof(rule):
    for graph, problem, hunt, best in solvable(range(40), cells=8, targets=3):
        plan = plan_with(hunt, [rule])
        check_graph_plan(graph, plan, *problem)
        assert plan.profit - 1e-9 <= best <= plan.bound + 1e-9
        assert not plan.optimal


def test_the_distance_limit_loses_what_lies_beyond_it():
    near, far = (plan_with(dead_end(), ["equivalence"], distance_limit=d) for d in (1, 2))
    assert (near.profit, far.profit, far.optimal) == (-2, 5, False)


def test_a_rule_of_ones_own_is_applied_and_is_lossy_unless_it_says_not():
    def short(tips, tree):
        return tips.distance <= 3

    assert plan_with(dead_end(), [short, "equivalence"]).profit == -2

    def all_kept(tips, tree):
        return tips.distance >= 0

    assert not plan_with(dead_end(), [all_kept]).optimal
    all_kept.lossless = True
    assert plan_with(dead_end(), [all_kept]).optimal


def test_a_tree_that_would_outgrow_its_limit_stops_and_says_so():
    graph, benefits = random_graph(1, cells=60, targets=20)
    tree = th.connectivity_tree(th.Hunt.from_networkx(graph, benefits, 0), (), max_labels=1000)
    assert (tree.ending, tree.proves) == ("label limit", False)
    assert 0 < len(tree.labels.cell) <= 1000
    assert not th.DecisionTree(tree).plan().optimal


def test_an_unknown_rule_is_refused():
    with pytest.raises(th.InputError, match="'bound' is no rule"):
        th.connectivity_tree(dead_end(), ["bound"])


def test_the_influence_diagram_has_the_value_of_the_decision_tree():
    for graph, _, hunt, best in solvable(range(60)):
        tree = th.connectivity_tree(hunt, ["equivalence"])
        diagram = th.InfluenceDiagram(tree)
        policy = diagram.policy()
        assert nx.is_path(graph, [step.cell for step in policy])
        values = diagram.value, th.DecisionTree(tree).value, sum(step.reward for step in policy)
        assert values == pytest.approx((best, best, best))


def test_the_exported_graphs_hold_the_decisions():
    tree = th.connectivity_tree(dead_end(), ["equivalence"])
    assert nx.is_arborescence(tree.to_networkx())
    decisions = th.DecisionTree(tree).to_networkx()
    assert nx.is_arborescence(decisions)
    assert sorted(nx.get_node_attributes(decisions, "utility").values()) == [-2, 5]
    ((node, options),) = nx.get_node_attributes(decisions, "options").items()
    assert options == ("wide", "deep", "do not measure")
    assert [label for *_, label in decisions.out_edges(node, data="label")] == ["deep"]
    diagram = th.InfluenceDiagram(tree).to_networkx()
    assert nx.is_directed_acyclic_graph(diagram)
    assert set(diagram.nodes["x2"]["domain"]) == {"goal", "side"}
    assert diagram.nodes["u2"]["domain"] == ("T: wide", "T: deep", "do not measure")


def test_names_stay_text_in_dot():
    graph = nx.DiGraph([('a"]; x -> y [', "b\\")])
    assert '"a\\"]; x -> y [" -> "b\\\\" [label=""];' in th.to_dot(graph)
