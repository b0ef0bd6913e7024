"""What lies in the ground, and the ground and the sky above it, drawn at random.

A population is a dict of arrays with an entry for each object. Under a node's name are the numbers
of its states; the rest are quantities that no planner sees.
"""

from collections.abc import Sequence

import numpy as np

from demining.nodes import DEPTHS_CM, MOISTURES, SIZES_CM
from treasurehunt.arrays import Floats, Ints, Records

Population = dict[str, Records]

# Each has a row for anti-tank mines, anti-personnel mines, ordnance and clutter.
KINDS = (0.13, 0.19, 0.08, 0.60)
ON_SURFACE = np.array([0.10, 0.22, 0.15, 0.35])
DEPTH_CM = np.array([[10, 0.6], [4.5, 0.6], [16, 1.0], [7, 1.0]])  # median, and spread of the log
SIZE_CM = np.array([[30, 0.2], [10, 0.35], [30, 0.6], [18, 0.75]])
SHAPES = [[68, 26, 2, 2, 2], [66, 22, 6, 3, 3], [25, 3, 14, 52, 6], [8, 10, 9, 15, 58]]
METALS = [[5, 35, 60], [15, 65, 20], [1, 4, 95], [58, 20, 22]]


def pick(weights: Sequence[float] | Floats, count: int, rng: np.random.Generator) -> Ints:
    """A state for each of so many cases, from one row of weights or a row for each."""
    totals = np.cumsum(weights, axis=-1)
    return np.asarray((rng.random((count, 1)) * totals[..., -1:] > totals).sum(axis=1))


def binned(values: Floats, edges: Sequence[float]) -> Ints:
    return np.searchsorted(edges[1:-1], values)


def objects(count: int, rng: np.random.Generator) -> Population:
    kind = pick(KINDS, count, rng)
    depth, size = (rng.lognormal(np.log(t[kind, 0]), t[kind, 1]) for t in (DEPTH_CM, SIZE_CM))
    depth, size = depth.clip(0, 120) * (rng.random(count) > ON_SURFACE[kind]), size.clip(3, 80)
    return {
        "kind": kind,
        "class": (kind == 3).astype(np.int64),
        "depth_cm": depth,
        "depth": binned(depth, DEPTHS_CM),
        "size_cm": size,
        "size": binned(size, SIZES_CM),
        "shape": pick(np.array(SHAPES, float)[kind], count, rng),
        "metal": pick(np.array(METALS, float)[kind], count, rng),
    }


def ground(count: int, rng: np.random.Generator) -> Population:
    moisture = pick((5, 4, 1), count, rng)
    return {
        "soil_moisture": moisture,
        "water": rng.uniform(*np.array([[2, 10], [10, 40], [40, 50]])[moisture].T) / MOISTURES[-1],
        "soil_composition": rng.integers(5, size=count),
        "soil_uniformity": pick((7, 3), count, rng),
        "vegetation": pick((4, 4, 2), count, rng),
    }


def sky(count: int, rng: np.random.Generator) -> Population:
    """The weather, the time and the mode of IR passes."""
    hour = rng.uniform(7, 21, count)
    return {
        "weather": pick((6, 3, 1), count, rng),
        "hour": hour,
        "illumination": np.searchsorted([10, 13, 18], hour) % 3,
        "ir_mode": rng.integers(2, size=count),
    }


def some(population: Population, which: Records | list[int]) -> Population:
    return {name: values[which] for name, values in population.items()}
