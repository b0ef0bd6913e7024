"""Write the bundled GPR and IR network: python scripts/make_sensor_network.py FILE

The nodes are those of Table 6.1 in Cai 2008, with metal content, the kind of object, and a hidden
signal quality for each sensor. The tables are synthetic: they follow the directions of the effects
that section 6.2 describes, and were fitted to no measurements.
"""

import itertools
import sys
from collections.abc import Callable, Sequence

import numpy as np

import treasurehunt as th
from treasurehunt.information.network import Network, Node

DEPTHS = ("surface", "shallow-buried", "buried", "deep-buried")
SIZES = ("small", "medium", "large", "extra-large")
SHAPES = ("cylinder", "box", "sphere", "long-slender", "irregular")
METALS = ("none", "low", "high")
KINDS = ("anti-tank", "anti-personnel", "ordnance", "clutter")
QUALITIES = ("poor", "fair", "good")

# Rows are the kinds of object.
FEATURES = {
    "depth": (DEPTHS, [[10, 45, 42, 3], [25, 65, 9, 1], [15, 30, 40, 15], [40, 35, 18, 7]]),
    "size": (SIZES, [[1, 14, 75, 10], [72, 25, 2, 1], [10, 25, 30, 35], [35, 28, 20, 17]]),
    "shape": (
        SHAPES,
        [[68, 26, 2, 2, 2], [66, 22, 6, 3, 3], [25, 3, 14, 52, 6], [8, 10, 9, 15, 58]],
    ),
    "metal": (METALS, [[5, 35, 60], [15, 65, 20], [1, 4, 95], [58, 20, 22]]),
}
ROOTS: dict[str, dict[str, float]] = {
    "class": {"mine": 4, "clutter": 6},
    "gpr_mode": {"depth-search": 1, "resolution-search": 1, "anti-ground-bounce": 1},
    "ir_mode": {"surface-mine": 1, "shallow-buried-mine": 1},
    "soil_moisture": {"dry": 5, "wet": 4, "saturated": 1},
    "soil_composition": {"very-sandy": 1, "sandy": 1, "high-clay": 1, "clay": 1, "silt": 1},
    "soil_uniformity": {"yes": 7, "no": 3},
    "vegetation": {"no-vegetation": 4, "sparse": 4, "dense": 2},
    "weather": {"clear": 6, "overcast": 3, "raining": 1},
    "illumination": {"low": 1, "medium": 1, "high": 1},
}


def quality(score: float) -> list[float]:
    """A score of 0 is poor and 2 is good."""
    return [np.exp(-((np.clip(score, -0.5, 2.5) - level) ** 2) / 0.6) for level in range(3)]


def gpr_signal(
    mode: int, moisture: int, soil: int, uneven: int, plants: int, depth: int
) -> list[float]:
    """High frequencies resolve more but fade sooner, above all in wet clay, and bounce more."""
    fading = (0.5, 1.0, 1.7)[moisture] * (0.6, 0.75, 1.6, 1.3, 1.0)[soil]
    loss = fading * (0.0, 0.35, 1.0, 2.0)[depth] * (0.45, 1.5, 1.2)[mode]
    roughness = 0.2 + 0.7 * uneven + (0.0, 0.25, 0.6)[plants]
    bounce = roughness * (1.0, 0.8, 0.25, 0.1)[depth] * (1.0, 1.1, 0.25)[mode]
    return quality((1.7, 2.5, 1.9)[mode] - loss - bounce)


def ir_contrast(
    mode: int, moisture: int, plants: int, weather: int, light: int, depth: int
) -> list[float]:
    """Sun on bare, dry ground shows most. Nothing shows below 12 cm."""
    if depth > 1:
        return [1, 0, 0]
    hindrance = (0, 0.2, 0.6)[moisture] + (0, 0.3, 0.9)[plants] + (0, 0.4, 0.9)[weather]
    return quality(2.2 - hindrance - (0.5, 0.2, 0)[light] - 0.4 * depth - 0.4 * (mode != depth))


def reading(
    states: int, right: Sequence[float], ordered: bool
) -> Callable[[int, int], list[float]]:
    """A reading that is right this often at each quality. If ordered, near misses are likelier."""

    def row(truth: int, level: int) -> list[float]:
        wrong = np.array([0.35 ** abs(s - truth) if ordered else 1.0 for s in range(states)])
        wrong[truth] = 0
        return list((1 - right[level]) * wrong / wrong.sum() + right[level] * (wrong == 0))

    return row


def build() -> th.SensorModel:
    nodes: dict[str, Node] = {}

    def add(
        name: str, states: Sequence[str], parents: list[str], row: Callable[..., object]
    ) -> None:
        shape = [len(nodes[parent].states) for parent in parents]
        table = np.array([row(*given) for given in itertools.product(*map(range, shape))], float)
        table = (table / table.sum(axis=1, keepdims=True)).round(4)
        likeliest = np.arange(len(table)), table.argmax(axis=1)
        table[likeliest] = (table[likeliest] + 1 - table.sum(axis=1)).round(4)
        nodes[name] = Node(tuple(states), tuple(parents), table.reshape(*shape, -1))

    for name, prior in ROOTS.items():
        add(name, list(prior), [], lambda prior=prior: list(prior.values()))
    add("kind", KINDS, ["class"], [[30, 50, 20, 0], [0, 0, 0, 1]].__getitem__)
    for name, (states, rows) in FEATURES.items():
        add(name, states, ["kind"], rows.__getitem__)

    ground = ["soil_moisture", "soil_composition", "soil_uniformity", "vegetation"]
    add("gpr_signal", QUALITIES, ["gpr_mode", *ground, "depth"], gpr_signal)
    add("gpr_depth", DEPTHS, ["depth", "gpr_signal"], reading(4, (0.45, 0.75, 0.93), True))
    add("gpr_size", SIZES, ["size", "gpr_signal"], reading(4, (0.35, 0.68, 0.92), True))
    add("gpr_shape", SHAPES, ["shape", "gpr_signal"], reading(5, (0.25, 0.6, 0.9), False))
    add("gpr_metal", METALS, ["metal", "gpr_signal"], reading(3, (0.42, 0.66, 0.85), True))

    sky = ["soil_moisture", "vegetation", "weather", "illumination"]
    add("ir_contrast", QUALITIES, ["ir_mode", *sky, "depth"], ir_contrast)
    add("ir_size", SIZES, ["size", "ir_contrast"], reading(4, (0.3, 0.58, 0.8), True))
    add("ir_shape", SHAPES, ["shape", "ir_contrast"], reading(5, (0.22, 0.48, 0.72), False))
    readings = ["gpr_depth", "gpr_size", "gpr_shape", "gpr_metal"]
    return th.SensorModel(Network(nodes), "class", readings, "gpr_mode")


if __name__ == "__main__":
    th.save_model(build(), sys.argv[1], "Synthetic tables, from scripts/make_sensor_network.py")
