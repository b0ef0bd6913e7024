"""A drifting target and the sensors that measure it (Lanillos 2013, 5.4.1)."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.errors import InputError


class Gaussian(NamedTuple):
    mean: Floats
    covariance: Floats

    @property
    def entropy(self) -> float:
        """In nats (equation 5.26)."""
        return 0.5 * math.log(np.linalg.det(2 * math.pi * math.e * self.covariance))

    def surprise(self, points: Floats) -> Floats:
        """The squared Mahalanobis distance. At the truth it is the normalised estimation error."""
        offsets = points - self.mean
        return np.asarray((offsets @ np.linalg.inv(self.covariance) * offsets).sum(axis=-1))


@dataclass(frozen=True, eq=False)
class Target:
    """What is believed at step 0, and how the target moves in a step. These are 5.4.5's."""

    mean: Floats = field(default_factory=lambda: np.array([10.0, 1.0]))
    covariance: Floats = field(default_factory=lambda: np.diag([1.0, 2.0]))
    velocity: Floats = field(default_factory=lambda: np.full(2, 0.3))
    noise: Floats = field(default_factory=lambda: 0.5 * np.eye(2))

    def __post_init__(self) -> None:
        for name, dimensions in (("mean", 1), ("covariance", 2), ("velocity", 1), ("noise", 2)):
            value = np.array(getattr(self, name), float)
            if value.shape != (2,) * dimensions or not np.isfinite(value).all():
                raise InputError(
                    f"the target's {name} must be {' by '.join('2' * dimensions)} numbers"
                )
            if dimensions == 2 and not (
                np.allclose(value, value.T) and np.linalg.eigvalsh(value).min() > 0
            ):
                raise InputError(f"the target's {name} must be symmetric and positive definite")
            object.__setattr__(self, name, value)

    def predicted(self, belief: Gaussian, steps: int = 1) -> Gaussian:
        """Algorithm 10."""
        return Gaussian(belief.mean + steps * self.velocity, belief.covariance + steps * self.noise)


class Measurement(NamedTuple):
    """What an agent read at a step, from a place. None is for a target out of range."""

    agent: Hashable
    step: int
    place: tuple[float, float]
    value: float | None


class Sensor(Protocol):
    @property
    def variance(self) -> float: ...

    def linearised(self, place: Floats, at: Floats) -> tuple[float, Floats]:
        """The reading of a target at `at`, and its slope."""

    def log_likelihood(self, place: Floats, value: float | None, points: Floats) -> Floats: ...


@dataclass(frozen=True)
class RangeSensor:
    """Reads the distance to a target within `reach` (equation 5.17)."""

    variance: float = 0.3
    reach: float = 10.0

    def __post_init__(self) -> None:
        if not (0 < self.variance < math.inf and self.reach > 0):
            raise InputError("a sensor's variance and reach must be above zero")

    def linearised(self, place: Floats, at: Floats) -> tuple[float, Floats]:
        away = math.dist(place, at)
        return away, (at - place) / (away or 1)

    def log_likelihood(self, place: Floats, value: float | None, points: Floats) -> Floats:
        away = np.sqrt((points[:, 0] - place[0]) ** 2 + (points[:, 1] - place[1]) ** 2)
        wrong = -10.0 * ((away <= self.reach) == (value is None))  # unlikely, but not impossible
        return np.asarray(
            wrong if value is None else wrong - (away - value) ** 2 / (2 * self.variance)
        )


@dataclass(frozen=True)
class LinearSensor:
    """Reads the target's position along a direction, which is given as a measurement's place."""

    variance: float = 0.3

    def linearised(self, place: Floats, at: Floats) -> tuple[float, Floats]:
        return float(place @ at), place

    def log_likelihood(self, place: Floats, value: float | None, points: Floats) -> Floats:
        return (
            0 * points[:, 0]
            if value is None
            else -((points @ place - value) ** 2) / (2 * self.variance)
        )
