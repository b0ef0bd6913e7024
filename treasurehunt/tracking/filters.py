"""Filters that take measurements late and out of order."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.errors import InputError
from treasurehunt.tracking.model import Gaussian, Measurement, RangeSensor, Sensor, Target

Belief = TypeVar("Belief")


@dataclass
class _Step(Generic[Belief]):
    before: Belief  # its measurements
    after: Belief
    measurements: list[Measurement] = field(default_factory=list)


class Filter(ABC, Generic[Belief]):
    """Keeps the last `window` steps, and runs through them again from a late measurement on.

    Attributes
    ----------
    step
        The present. It begins at 0.
    used, duplicates, dropped
        How many measurements counted, had come before, and were older than the window.
    """

    def __init__(self, target: Target, sensor: Sensor | None, window: int, first: Belief) -> None:
        if not 0 <= window <= 1000:
            raise InputError(f"the window is 0 to 1,000 steps, not {window}")
        self.target, self.sensor, self.window = target, sensor or RangeSensor(), window
        self.step = self.used = self.duplicates = self.dropped = 0
        self._steps, self._heard = {0: _Step(first, first)}, set[tuple[Hashable, int]]()

    @property
    def estimate(self) -> Gaussian:
        return self._summary(self._steps[self.step].after)

    def advance(self) -> None:
        """Go on to the next step."""
        self.step += 1
        belief = self._predict(self._steps[self.step - 1].after)
        self._steps[self.step] = _Step(belief, belief)
        self._steps.pop(self.step - self.window - 1, None)

    def receive(self, measurements: Iterable[Measurement]) -> None:
        """An agent has one measurement a step; another with the same two is a duplicate."""
        arrived, oldest = list(measurements), self.step + 1
        for m in arrived:
            if not 0 <= m.step <= self.step:
                raise InputError(
                    f"{m} is not from steps 0 to {self.step}; advance the filter first"
                )
            if not all(map(math.isfinite, (*m.place, m.value or 0))):
                raise InputError(f"{m} is not finite")
        for m in arrived:
            if (m.agent, m.step) in self._heard:
                self.duplicates += 1
            elif m.step in self._steps:
                self._steps[m.step].measurements.append(m)
                self.used, oldest = self.used + 1, min(oldest, m.step)
            else:
                self.dropped += 1
            self._heard.add((m.agent, m.step))
        for number in range(oldest, self.step + 1):
            step = self._steps[number]
            if number > oldest:
                step.before = self._predict(self._steps[number - 1].after)
            step.after = (
                self._update(step.before, step.measurements) if step.measurements else step.before
            )

    @abstractmethod
    def _predict(self, belief: Belief) -> Belief: ...

    @abstractmethod
    def _update(self, belief: Belief, measurements: list[Measurement]) -> Belief: ...

    @abstractmethod
    def _summary(self, belief: Belief) -> Gaussian: ...


class InformationFilter(Filter[Gaussian]):
    """The extended information filter of Algorithms 10 and 11. A window of 0 discards what is late.

    As printed, a measurement is linearised once, about the prediction when it first counts.
    """

    def __init__(self, target: Target, sensor: Sensor | None = None, window: int = 5) -> None:
        super().__init__(target, sensor, window, Gaussian(target.mean, target.covariance))
        self._linearised: dict[tuple[Hashable, int], tuple[Floats, float]] = {}

    def _predict(self, belief: Gaussian) -> Gaussian:
        return self.target.predicted(belief)

    def _update(self, belief: Gaussian, measurements: list[Measurement]) -> Gaussian:
        matrix = np.linalg.inv(belief.covariance)
        vector = matrix @ belief.mean
        for agent, step, place, value in measurements:
            if value is not None:
                if (agent, step) not in self._linearised:
                    expected, slope = self.sensor.linearised(np.array(place), belief.mean)
                    self._linearised[agent, step] = (
                        slope,
                        float(value - expected + slope @ belief.mean),
                    )
                slope, corrected = self._linearised[agent, step]
                matrix = matrix + np.outer(slope, slope) / self.sensor.variance
                vector = vector + slope * corrected / self.sensor.variance
        covariance = np.linalg.inv(matrix)
        return Gaussian(covariance @ vector, covariance)

    def _summary(self, belief: Gaussian) -> Gaussian:
        return belief


class ParticleFilter(Filter[Floats]):
    """The default. Ranges leave a belief bent or split in two, which a Gaussian cannot hold.

    It also learns from reports that the target is out of range.
    """

    def __init__(
        self, target: Target, sensor: Sensor | None = None, window: int = 5, particles: int = 3000,
        seed: int = 0,
    ) -> None:  # fmt: skip
        if not 10 <= particles <= 10**6:
            raise InputError(f"there must be 10 to a million particles, not {particles}")
        self._rng, self._noise = np.random.default_rng(seed), np.linalg.cholesky(target.noise).T
        first = self._rng.multivariate_normal(target.mean, target.covariance, particles)
        super().__init__(target, sensor, window, first)

    @property
    def particles(self) -> Floats:
        """Rows of x and y, all equally likely."""
        return self._steps[self.step].after

    def _predict(self, belief: Floats) -> Floats:
        return belief + self.target.velocity + self._rng.standard_normal(belief.shape) @ self._noise

    def _update(self, belief: Floats, measurements: list[Measurement]) -> Floats:
        logs = np.sum(
            [self.sensor.log_likelihood(np.array(m.place), m.value, belief) for m in measurements],
            axis=0,
        )
        totals = np.cumsum(np.exp(logs - logs.max()))
        marks = (self._rng.random() + np.arange(len(belief))) * totals[-1] / len(belief)
        return np.asarray(belief[np.searchsorted(totals, marks).clip(max=len(belief) - 1)])

    def _summary(self, belief: Floats) -> Gaussian:
        return Gaussian(belief.mean(axis=0), np.cov(belief.T) + 1e-9 * np.eye(2))
