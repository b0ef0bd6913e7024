import itertools
import math
from threading import Event

import networkx as nx
import numpy as np
import pytest
from examples import random_graph
from oracles import additive, best_profit, check_graph_plan

import treasurehunt as th
from treasurehunt.planning import distances, proofs
from treasurehunt.planning.branching import Proof
from treasurehunt.planning.evaluate import evaluate
from treasurehunt.planning.reach import shortest_walk
from treasurehunt.planning.worth import Worth

WEIGHTS = th.Weights(20, 1, 1)


def random_case(seed, **sizes):
    graph, benefits = random_graph(seed, **sizes)
    rng = np.random.default_rng([seed, 2])
    start, goal = map(int, rng.integers(len(graph), size=2))
    weights = th.Weights(20, rng.choice([0, 1, 3]), rng.choice([0, 0.3, 1, 1]))
    budget = rng.uniform(3, 20) if rng.random() < 0.5 else None
    return graph, benefits, start, goal, weights, budget, int(rng.choice([1, 1, 2, 3]))


def optimum(graph, benefits, start, goal, weights, budget, robots):
    worth = additive(benefits, weights)
    return best_profit(graph, worth, start, goal, weights.distance, budget, robots)


def line(*sees):
    graph = nx.path_graph(len(sees))
    nx.set_edge_attributes(graph, 1.0, "distance")
    nx.set_node_attributes(graph, dict(enumerate(sees)), "sees")
    return graph


@pytest.mark.parametrize("seed", range(200))
def test_small_hunts_equal_brute_force(seed):
    graph, *problem = random_case(seed)
    hunt, best = th.Hunt.from_networkx(graph, *problem), optimum(graph, *problem)
    if best is None:
        with pytest.raises(th.NoRouteError):
            th.solve(hunt)
        return
    plan = th.solve(hunt)
    check_graph_plan(graph, plan, *problem)
    assert plan.optimal
    assert plan.profit == pytest.approx(best)


@pytest.mark.parametrize("batch", range(10))
def test_branch_and_cut_alone_equals_brute_force(batch):
    for seed in range(40 * batch, 40 * batch + 40):
        graph, *problem = random_case(seed, cells=14, targets=6)
        if (best := optimum(graph, *problem)) is not None:
            hunt = th.Hunt.from_networkx(graph, *problem)
            worth = Worth(hunt)
            for steps in (30, math.inf):
                proof = Proof(worth, [shortest_walk(hunt)])
                proof.run(steps, math.inf, Event())
                assert proof.ceiling >= best - 1e-6
            plan = evaluate(worth, proof.walks)
            check_graph_plan(graph, plan, *problem)
            assert proof.complete
            assert (plan.profit, proof.ceiling) == pytest.approx((best, best))


@pytest.mark.parametrize("seed", range(12))
def test_branch_and_cut_equals_the_tree_on_points_in_the_plane(seed):
    rng = np.random.default_rng(seed)
    points, graph = rng.uniform(0, 100, (19, 2)), nx.complete_graph(19)
    for a, b in graph.edges:
        graph.edges[a, b]["distance"] = round(math.dist(points[a], points[b]))
    nx.set_node_attributes(graph, {node: [node] for node in graph}, "sees")
    scores = dict(enumerate(rng.integers(1, 60, 19).tolist()))
    weights = th.Weights(1, 0, seed // 6)
    hunt = th.Hunt.from_networkx(graph, scores, 0, seed % 2, weights, 150 + 15 * seed)
    proof = Proof(Worth(hunt), [shortest_walk(hunt)])
    proof.run(math.inf, math.inf, Event())
    assert proof.complete
    best = th.DecisionTree(th.connectivity_tree(hunt)).plan()
    assert best.optimal
    assert evaluate(Worth(hunt), proof.walks).profit == pytest.approx(best.profit)


@pytest.mark.parametrize("threads", [1, 2])
def test_given_time_a_hunt_too_large_for_the_tree_is_proven(threads):
    graph, benefits = random_graph(4, cells=70, targets=45)
    hunt = th.Hunt.from_networkx(graph, benefits, 0, budget=60)
    plan = th.solve(hunt, time_limit=120, threads=threads)
    check_graph_plan(graph, plan, benefits, 0, 0, WEIGHTS, 60)
    assert (plan.optimal, plan.stopped_by, plan.bound) == (True, "proof", plan.profit)
    assert plan.profit >= th.solve(hunt, effort=10, prove=False).profit - 1e-9


def test_local_search_alone_is_valid_bounded_and_nearly_always_optimal(monkeypatch):
    monkeypatch.setattr(proofs, "tree_fits", lambda *_: False)
    hits = []
    for seed in range(120):
        graph, *problem = random_case(seed, cells=16, targets=6)
        if (best := optimum(graph, *problem)) is not None:
            plan = th.solve(th.Hunt.from_networkx(graph, *problem), seed=seed, prove=False)
            check_graph_plan(graph, plan, *problem)
            assert plan.profit - 1e-9 <= best <= plan.bound + 1e-9
            hits.append(plan.profit == pytest.approx(best))
            assert hits[-1] or not plan.optimal
    assert np.mean(hits) > 0.95


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("entries", [distances.MAX_ENTRIES, 1_500_000])
def test_large_hunts_give_valid_plans_even_when_distances_are_forgotten(seed, entries, monkeypatch):
    monkeypatch.setattr(distances, "MAX_ENTRIES", entries)
    graph, benefits = random_graph(seed, cells=2500, targets=1000)
    problem = benefits, 0, 0, WEIGHTS, [None, 300][seed % 2], 1 + seed % 3
    plan = th.solve(th.Hunt.from_networkx(graph, *problem), effort=0.002)
    check_graph_plan(graph, plan, *problem)
    assert plan.profit > 0


def test_a_seed_repeats_and_given_routes_are_never_made_worse():
    graph, benefits = random_graph(3, cells=150, targets=60)
    hunt = th.Hunt.from_networkx(graph, benefits, 0, budget=80)
    plan = th.solve(hunt, seed=5, effort=0.2)
    assert plan == th.solve(hunt, seed=5, effort=0.2)
    again = th.solve(hunt, effort=0.01, initial=[plan.routes[0].cells])
    assert again.profit >= plan.profit - 1e-9


def test_a_time_limit_of_zero_still_gives_a_plan():
    graph, benefits = random_graph(3, cells=150, targets=60)
    plan = th.solve(th.Hunt.from_networkx(graph, benefits, 0, 9), time_limit=0)
    check_graph_plan(graph, plan, benefits, 0, 9, WEIGHTS)
    assert plan.stopped_by == "time limit"


def test_the_modes_of_example_4_2_2_are_chosen_or_left():
    modes = {"M1": (0.25, 0.2, 0.4), "M2": (0.03, 0.02, 0.01), "M3": (0.15, 0.25, 0.1)}
    benefits = {name: dict(enumerate(values, 1)) for name, values in modes.items()}
    plan = th.solve(th.Hunt.from_networkx(line([], ["M1", "M2"], ["M3"], ["M3"]), benefits, 0, 3))
    assert plan.routes[0].measurements == (th.Measurement("M1", 3, 1), th.Measurement("M3", 2, 2))
    assert plan.skipped == {"M2": th.Skipped.NOT_WORTH_IT}


def test_a_dear_mode_loses_to_a_cheap_one():
    benefit = th.AdditiveBenefit({th.Look("A", "slow", 5): 0.5, th.Look("A", "fast", 1): 0.4})
    plan = th.solve(th.Hunt.from_networkx(line(["A"]), benefit, 0))
    assert (plan.routes[0].measurements[0].mode, plan.profit) == ("fast", 7)


def test_every_target_left_out_has_its_reason():
    graph = line([], ["near"], ["dull"], [], ["far"])
    graph.add_node("island", sees=["lost"])
    benefits = {"near": 1, "dull": 0.01, "far": 1, "lost": 1, "nowhere": 1}
    assert th.solve(th.Hunt.from_networkx(graph, benefits, 0, budget=5)).skipped == {
        "dull": "costs more than it gives",
        "far": "over budget",
        "lost": "unreachable",
        "nowhere": "unreachable",
    }


def test_measure_all_takes_worthless_targets_by_the_shortest_way():
    graph = line(["A"], [], [], [], ["B"])
    plan = th.solve(th.Hunt.from_networkx(graph, {"A": 0, "B": 0}, 1, 3, measure_all=True))
    assert plan.routes[0].cells == (1, 0, 1, 2, 3, 4, 3)
    assert (plan.profit, plan.bound) == (-8, -8)


class Parity:
    """Each reading alone says nothing; all of them together give one bit."""

    def __init__(self, names):
        self.looks = tuple(map(th.Look, names))

    def value(self, looks):
        return float(len(looks) == len(self.looks))

    bound = value


@pytest.mark.parametrize("count", [2, 5, 15])
def test_readings_that_are_worthless_apart_are_taken_together(count):
    graph = line([], *([name] for name in range(count)))
    plan = th.solve(th.Hunt.from_networkx(graph, Parity(range(count)), 0, weights=th.Weights(100)))
    assert plan.profit == 100 - 3 * count
    assert plan.bound >= plan.profit


class Coverage:
    def __init__(self, facts):
        self.facts, self.looks = facts, tuple(map(th.Look, facts))

    def value(self, looks):
        return 0.2 * len(set().union(*(self.facts[look.target] for look in looks)))

    bound = value


@pytest.mark.parametrize("seed", range(30))
def test_overlapping_benefits_equal_brute_force(seed):
    graph, names, start, goal, weights, budget, robots = random_case(seed)
    rng = np.random.default_rng(seed)
    benefit = Coverage({name: set(rng.integers(6, size=3)) for name in names})

    def worth(seen):
        subsets = (s for size in range(len(seen) + 1) for s in itertools.combinations(seen, size))
        return max(weights.profit(benefit.value(map(th.Look, s)), len(s), 0) for s in subsets)

    best = best_profit(graph, worth, start, goal, weights.distance, budget, robots)
    hunt = th.Hunt.from_networkx(graph, benefit, start, goal, weights, budget, robots)
    if best is None:
        with pytest.raises(th.NoRouteError):
            th.solve(hunt)
    else:
        assert th.solve(hunt).profit == pytest.approx(best)


def test_the_shorter_of_parallel_edges_is_used_and_a_name_is_not_split_into_letters():
    graph = nx.MultiGraph([("a", "b", {"distance": 5}), ("a", "b", {"distance": 2})])
    graph.nodes["b"]["sees"] = "T1"
    assert th.solve(th.Hunt.from_networkx(graph, {"T1": 1}, "a")).profit == 15


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"start": 7}, "the start, 7, is not a node"),
        ({"benefits": {"A": math.nan}}, "benefit of 'A'"),
        ({"budget": -1}, "budget"),
        ({"robots": 0}, "robots"),
        ({"graph": nx.path_graph(2)}, '"distance" of edge 0 to 1'),
        ({"graph": line(3)}, '"sees" of node 0'),
    ],
)
def test_bad_hunts_are_refused(change, message):
    with pytest.raises(th.InputError, match=message):
        th.Hunt.from_networkx(**{"graph": line(["A"]), "benefits": {"A": 1}, "start": 0} | change)


def test_an_effort_that_the_first_cooling_uses_up_exactly_is_fine():
    from treasurehunt.planning.search import QUICK_STEPS, STEPS_PER_TARGET

    graph, benefits = random_graph(3, cells=120, targets=40)
    hunt = th.Hunt.from_networkx(graph.to_undirected(), benefits, 0, 0)
    assert th.solve(hunt, effort=QUICK_STEPS / STEPS_PER_TARGET, prove=False).profit > 0
