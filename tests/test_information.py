import numpy as np
import pytest
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.readwrite import BIFWriter, XMLBIFWriter
from scipy.stats import entropy

import treasurehunt as th
from demining.evidence import default_model
from treasurehunt.information.network import Network, Node


def random_model(seed):
    """Any arcs, but for the mode, which has no parents."""
    rng, names = np.random.default_rng(seed), ["mode", *"abcdefg"]
    sizes, network = dict(zip(names, rng.integers(2, 4, 8), strict=True)), DiscreteBayesianNetwork()
    network.add_nodes_from(names)
    for index, name in enumerate(names):
        parents = [parent for parent in names[:index] if rng.random() < 0.45]
        shape = [int(sizes[parent]) for parent in parents]
        table = rng.dirichlet(np.ones(sizes[name]), int(np.prod(shape))).T
        states = {node: [f"{node}{k}" for k in range(sizes[node])] for node in (name, *parents)}
        network.add_edges_from((parent, name) for parent in parents)
        network.add_cpds(TabularCPD(name, int(sizes[name]), table, parents, shape, states))
    hypothesis, *readings = rng.permutation(names[1:])[:3].tolist()
    return network, th.SensorModel(network, hypothesis, readings, "mode")


def random_evidence(model, rng, count):
    hidden = (model.mode, model.hypothesis, *model.readings)
    nodes = {name: node.states for name, node in model.network.nodes.items() if name not in hidden}
    return [
        {
            name: states[rng.integers(len(states))]
            for name, states in nodes.items()
            if rng.random() < 0.4
        }
        for _ in range(count)
    ]


def assert_agrees_with_pgmpy(network, model, cases):
    inference, kept = VariableElimination(network), [model.hypothesis, *model.readings]
    gains, posteriors = model.expected_entropy_reduction(cases), model.posterior(cases)
    for case, row, posterior in zip(cases, gains, posteriors, strict=True):
        expected = inference.query([model.hypothesis], case, show_progress=False).values
        assert posterior == pytest.approx(expected, abs=1e-9)
        for mode, gain in zip(model.modes, row, strict=True):
            factor = inference.query(kept, case | {model.mode: mode}, show_progress=False)
            joint = np.moveaxis(factor.values, factor.variables.index(model.hypothesis), 0)
            joint = joint.reshape(len(joint), -1)
            prior, chance = joint.sum(axis=1), joint.sum(axis=0)
            reduction = entropy(prior, base=2) - chance @ entropy(joint, base=2)
            discrimination = chance @ entropy(joint, prior[:, None], base=2)
            assert [gain, gain] == pytest.approx([reduction, discrimination], abs=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_random_networks_agree_with_pgmpy(seed):
    network, model = random_model(seed)
    assert_agrees_with_pgmpy(network, model, random_evidence(model, np.random.default_rng(seed), 6))


def test_the_bundled_network_agrees_with_pgmpy():
    model = default_model()
    cases = random_evidence(model, np.random.default_rng(0), 12)
    cases = [{k: v for k, v in case.items() if k != "ir_contrast"} for case in cases]
    assert_agrees_with_pgmpy(model.network.to_pgmpy(), model, [{}, *cases])


@pytest.mark.parametrize(
    ("evidence", "mode"),
    [
        (
            {"depth": "shallow-buried", "soil_uniformity": "yes", "vegetation": "no-vegetation"},
            "resolution-search",
        ),
        ({"depth": "buried", "soil_moisture": "wet", "soil_composition": "clay"}, "depth-search"),
        (
            {"depth": "surface", "soil_uniformity": "no", "vegetation": "dense"},
            "anti-ground-bounce",
        ),
    ],
)
def test_each_gpr_mode_is_best_where_the_paper_says(evidence, mode):
    gains = default_model().benefits({"A": evidence})["A"]
    assert max(gains, key=gains.get) == mode


def test_what_is_known_already_is_worth_nothing():
    model = default_model()
    read = {name: model.network.nodes[name].states[0] for name in model.readings}
    assert not model.expected_entropy_reduction([{"class": "mine"}, read]).any()


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ({"weather": "snow"}, "target B: weather cannot be 'snow'; it is one of clear"),
        ({"wether": "clear"}, "target B: the network has no node 'wether'"),
        ({"gpr_mode": "depth-search"}, "for the planner to choose"),
    ],
)
def test_bad_evidence_names_its_target(evidence, message):
    with pytest.raises(th.InputError, match=message):
        default_model().benefits({"A": {}, "B": evidence})


def test_impossible_evidence_names_its_target():
    sure = Node((0, 1), ("class",), np.array([[1.0, 0], [1, 0]]))
    nodes = {"class": Node((0, 1), (), np.full(2, 0.5)), "echo": sure, "ground": sure}
    with pytest.raises(th.InputError, match=r"target B: .* no chance"):
        th.SensorModel(Network(nodes), "class", ["echo"]).benefits({"A": {}, "B": {"ground": 1}})


def test_models_survive_every_file_format(tmp_path):
    network, model = random_model(1)
    th.save_model(model, tmp_path / "m.json")
    (tmp_path / "m.bif").write_text(str(BIFWriter(network)))
    (tmp_path / "m.xmlbif").write_text(str(XMLBIFWriter(network)))
    roles = model.hypothesis, model.readings, model.mode
    copies = [th.SensorModel(th.load_network(path), *roles) for path in tmp_path.iterdir()]
    for copy in [th.load_model(tmp_path / "m.json"), *copies]:
        assert copy.benefits({0: {}})[0] == pytest.approx(model.benefits({0: {}})[0])
