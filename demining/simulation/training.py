"""Learning the bundled network from simulated trials over known objects (Cai 2008, 3.1)."""

import numpy as np

from demining.nodes import BINS, FEATURES, GPR_MODES, GPR_READINGS, GROUND, SKY, STATES
from demining.simulation import physics, population
from treasurehunt import SensorModel
from treasurehunt.information.learning import learn_tables
from treasurehunt.information.network import Network, Node

PARENTS: dict[str, list[str]] = {
    **{name: [] for name in ("class", "gpr_mode", "ir_mode", *GROUND, *SKY)},
    "kind": ["class"],
    **{name: ["kind"] for name in FEATURES},
    "gpr_signal": ["gpr_mode", *GROUND, "depth", "size", "metal"],
    "gpr_depth": ["depth", "gpr_signal", "gpr_mode"],
    "gpr_size": ["size", "gpr_signal", "gpr_mode"],
    "gpr_shape": ["shape", "size", "gpr_signal", "gpr_mode"],
    "gpr_metal": ["metal", "gpr_signal"],
    "ir_contrast": ["ir_mode", "soil_moisture", "vegetation", *SKY, "depth", "size"],
    "ir_seen": ["ir_contrast"],
    "ir_size": ["size", "ir_contrast"],
    "ir_shape": ["shape", "size", "ir_contrast"],
}


def learn_network(trials: int, seed: int = 0) -> SensorModel:
    rng = np.random.default_rng(seed)
    cases = population.objects(trials, rng) | population.ground(trials, rng)
    cases |= population.sky(trials, rng)
    cases |= physics.infrared(cases, rng)
    cases |= physics.radar(cases, rng.integers(len(GPR_MODES), size=trials), rng)
    nodes = learn_tables(PARENTS, STATES, cases).nodes
    network = Network({name: _rounded(node) for name, node in nodes.items()})
    return SensorModel(network, "class", list(GPR_READINGS), "gpr_mode", BINS)


def _rounded(node: Node) -> Node:
    """To few digits, for a small file; but nothing becomes impossible."""
    digits = 3 if node.table.size > 1000 else 5
    table = np.maximum(node.table.round(digits), 10.0**-digits)
    likeliest = np.arange(table.shape[-1]) == table.argmax(axis=-1)[..., None]
    table += likeliest * (1 - table.sum(axis=-1, keepdims=True))
    return Node(node.states, node.parents, table.round(digits))
