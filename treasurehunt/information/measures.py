"""Ways to say what a look is expected to be worth (Cai 2008, 3.2), and expected cost."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.errors import InputError, non_negative
from treasurehunt.information.entropy import entropy, expected_entropy_reduction

MEASURES = (
    "entropy",
    "discrimination",
    "renyi",
    "hellinger",
    "fisher",
    "information-potential",
    "quadratic-entropy",
    "cost",
)
MIN_VARIANCE = 1e-4  # Certainty would be infinite Fisher information.


@dataclass(frozen=True)
class Measure:
    """One of `MEASURES`.

    Attributes
    ----------
    alpha
        The order of "renyi". One half is "hellinger", and 1 is "entropy".
    costs
        For "cost": the price of failing to name a class, where it is not 1.
    """

    name: str = "entropy"
    alpha: float = 0.5
    costs: Mapping[Hashable, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.name not in MEASURES:
            raise InputError(f"the measure is one of {', '.join(MEASURES)}, not {self.name!r}")
        non_negative(self.alpha, "alpha")
        for name, cost in self.costs.items():
            non_negative(cost, f"the cost of missing {name}")

    def risk(self, beliefs: Floats, classes: Sequence[Hashable]) -> Floats:
        """The expected cost of naming the class that is cheapest to name, along the last axis."""
        for name in self.costs.keys() - set(classes):
            raise InputError(f"{name!r} has a cost, but is not a class of the hypothesis")
        stakes = beliefs * [self.costs.get(name, 1.0) for name in classes]
        return np.asarray(stakes.sum(axis=-1) - stakes.max(axis=-1))

    def expected_gain(self, joint: Floats, prior: Floats, classes: Sequence[Hashable]) -> Floats:
        """For distributions over classes by outcomes. `prior` is before any evidence at all."""
        alpha = 0.5 if self.name == "hellinger" else self.alpha
        if self.name == "entropy" or (self.name == "renyi" and alpha == 1):
            return expected_entropy_reduction(joint)
        chance, now = joint.sum(axis=-2), joint.sum(axis=-1)[..., None, :]
        after = np.swapaxes(joint, -1, -2) / np.maximum(chance, 1e-300)[..., None]
        after = np.where(chance[..., None] > 0, after, now)

        def renyi(p: Floats) -> Floats:
            with np.errstate(divide="ignore", invalid="ignore"):
                logs = np.where(p > 0, alpha * np.log2(p) + (1 - alpha) * np.log2(now), -np.inf)
            return np.asarray(np.logaddexp2.reduce(logs, axis=-1) / (alpha - 1))

        numbers = np.arange(len(classes))
        scores: dict[str, Callable[[Floats], Floats]] = {
            "discrimination": lambda p: -entropy(p) - p @ np.log2(np.maximum(prior, 1e-300)),
            "renyi": renyi,
            "hellinger": renyi,
            "fisher": lambda p: 1 / np.maximum(p @ numbers**2 - (p @ numbers) ** 2, MIN_VARIANCE),
            "information-potential": lambda p: (p**2).sum(axis=-1),
            "quadratic-entropy": lambda p: np.log2((p**2).sum(axis=-1)),
            "cost": lambda p: -self.risk(p, classes),
        }
        score = scores[self.name]
        gain = (chance * (score(after) - score(now))).sum(axis=-1)
        return np.where(gain > 1e-12, gain, 0.0)
