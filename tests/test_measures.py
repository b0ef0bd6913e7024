import itertools
import math

import numpy as np
import pytest
from scipy import stats

import treasurehunt as th
from treasurehunt.information.calibration import calibration_error, reliability
from treasurehunt.information.learning import choose_parents, learn_tables
from treasurehunt.information.measures import MEASURES
from treasurehunt.information.network import Network, Node


def by_definition(name, joint, prior, alpha, miss):
    """Equations 3.6 to 3.19, an outcome at a time."""
    now, total = joint.sum(axis=1), 0.0

    def score(p):
        spread = stats.rv_discrete(values=(range(len(p)), p)).var()
        power = 0.5 if name == "hellinger" else alpha
        return {
            "entropy": -stats.entropy(p, base=2),
            "discrimination": stats.entropy(p, prior, base=2),
            "fisher": 1 / spread,
            "information-potential": sum(p**2),
            "quadratic-entropy": math.log2(sum(p**2)),
            "cost": -min(p[1] + p[2], miss * p[0] + p[2], miss * p[0] + p[1]),
        }.get(name, math.log2(sum(p**power * now ** (1 - power))) / (power - 1))

    for column in joint.T:
        total += column.sum() * (score(column / column.sum()) - score(now))
    return max(total, 0)


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("seed", range(4))
def test_measures_follow_their_definitions(name, seed):
    rng = np.random.default_rng(seed)
    joint, prior = rng.dirichlet(np.ones(12)).reshape(3, 4), rng.dirichlet(np.ones(3))
    alpha = (0.1, 0.9, 2, 7)[seed]
    found = th.Measure(name, alpha, {"a": 1.5}).expected_gain(joint, prior, "abc")
    assert found == pytest.approx(by_definition(name, joint, prior, alpha, 1.5), abs=1e-9)


def test_discrimination_and_renyi_near_one_are_entropy_and_zeros_do_no_harm():
    joint, prior = np.array([[0.3, 0, 0.1], [0.2, 0, 0.4], [0, 0, 0]]), np.array([0.5, 0.3, 0.2])
    gains = {n: th.Measure(n, 1 - 1e-7).expected_gain(joint, prior, "abc") for n in MEASURES}
    assert np.isfinite(list(gains.values())).all()
    assert [gains["discrimination"], gains["renyi"]] == pytest.approx(
        [float(gains["entropy"])] * 2, 1e-5
    )


def two_modes(seed):
    rng = np.random.default_rng(seed)

    def node(parents):
        return Node((0, 1), parents, rng.dirichlet([1, 1], (2,) * len(parents)))

    nodes = {"y": node(()), "mode": node(()), "size": node(("y",)), "ir": node(("size",))}
    nodes |= {"signal": node(("mode", "size")), "echo": node(("size", "signal"))}
    return th.SensorModel(Network(nodes), "y", ["echo"], "mode"), {n: nodes[n].table for n in nodes}


@pytest.mark.parametrize("seed", range(5))
def test_looks_in_two_modes_fuse_as_enumeration_says(seed):
    model, t = two_modes(seed)
    joint = np.zeros((2, 2))  # the class, and the echo in mode 1 after an echo of 1 in mode 0
    for y, size, first, second, echo in itertools.product((0, 1), repeat=5):
        earlier = t["signal"][0, size, first] * t["echo"][size, first, 1]
        later = t["signal"][1, size, second] * t["echo"][size, second, echo]
        joint[y, echo] += t["y"][y] * t["size"][y, size] * earlier * later
    joint /= joint.sum()
    both = model.posterior([{("echo", 0): 1, ("echo", 1): 0}])[0]
    assert both == pytest.approx(joint[:, 0] / joint[:, 0].sum())
    gain = stats.entropy(joint.ravel(), np.outer(joint.sum(1), joint.sum(0)).ravel(), base=2)
    assert model.benefits({"A": {("echo", 0): 1}})["A"] == pytest.approx({0: 0, 1: gain})


def test_dempsters_rule_counts_the_prior_twice():
    model, t = two_modes(0)
    size = t["y"] @ t["size"]
    exact = model.posterior([{"ir": 1}], "size")[0]
    twice = exact * size / (exact @ size)
    expected = (t["y"][:, None] * t["size"] / size) @ twice
    assert th.dempster_shafer(model, ["size"], [{"ir": 1}], [{}])[0] == pytest.approx(expected)
    assert th.dempster_shafer(model, ["size"], [{"ir": 1}]) == pytest.approx(
        model.posterior([{"ir": 1}])
    )


def test_calibration_error_is_the_weighted_gap():
    table = reliability(np.array([0.25, 0.25, 0.25, 1.0]), np.array([1, 0, 1, 1], bool))
    assert calibration_error(table) == pytest.approx(0.75 * (2 / 3 - 0.25))


def test_learning_finds_the_real_parent_and_its_table_despite_blanks():
    rng = np.random.default_rng(0)
    cases = {
        "b": rng.integers(3, size=6000),
        "a": rng.integers(2, size=6000),
        "c": rng.integers(2, size=6000),
    }
    chance = np.array([[0.1, 0.3], [0.5, 0.7], [0.9, 0.2]])
    cases["r"] = (rng.random(6000) < chance[cases["b"], cases["a"]]).astype(int)
    cases["b"][::7] = -1
    states = {"a": "xy", "b": "pqr", "c": "xy", "r": "01"}
    assert choose_parents("r", ["b"], ["c", "a"], states, cases) == ["b", "a"]
    network = learn_tables({"a": [], "b": [], "r": ["b", "a"]}, states, cases)
    assert network.nodes["r"].table[..., 1] == pytest.approx(chance, abs=0.05)
