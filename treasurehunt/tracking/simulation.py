"""Search and track in closed loop, with measurements that arrive late (Lanillos 2013, 5.4.5)."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.continuous import kinematics
from treasurehunt.continuous.model import Aircraft
from treasurehunt.errors import InputError
from treasurehunt.tracking.filters import Filter, InformationFilter, ParticleFilter
from treasurehunt.tracking.model import Gaussian, Measurement, RangeSensor, Target
from treasurehunt.tracking.steering import HORIZON, STRATEGIES, Situation

FILTERS = ("particle", "information", "discard", "no-delay")
LOST = 3.0  # an error beyond which a track is lost
DETECTED = 0.6  # ζ of equation 5.28
MAX_STEPS, MAX_AGENTS = 10_000, 50


def team(
    starts: Sequence[Sequence[float]] = ((3, 0, 0), (0, 3, 0), (1, 2, 0)), speed: float = 0.5
) -> list[Aircraft]:
    """From x, y and heading."""
    return [Aircraft(x, y, heading, speed, turn_rate=90, peak=1) for x, y, heading in starts]


@dataclass(frozen=True, eq=False)
class Chase:
    """Each measurement is 0 to `delay` steps late. The defaults are the settings of 5.4.5.

    As there, the target really starts where it is believed to be.
    """

    aircraft: Sequence[Aircraft] = field(default_factory=team)
    target: Target = field(default_factory=Target)
    sensor: RangeSensor = field(default_factory=RangeSensor)
    steps: int = 35
    delay: int = 5

    def __post_init__(self) -> None:
        if not (1 <= len(self.aircraft) <= MAX_AGENTS and 1 <= self.steps <= MAX_STEPS):
            raise InputError(f"a chase has 1 to {MAX_AGENTS} agents and 1 to {MAX_STEPS:,} steps")
        if not 0 <= self.delay <= 100:
            raise InputError(f"the delay is 0 to 100 steps, not {self.delay}")


@dataclass(frozen=True, eq=False)
class Track:
    """Everything is by step, from 0. `arrivals` are the measurements that came in at each."""

    chase: Chase
    paths: Floats  # agents by steps by x, y and the heading in degrees
    truth: Floats
    estimates: list[Gaussian]
    arrivals: list[list[Measurement]]
    dropped: int

    @property
    def errors(self) -> Floats:
        return np.asarray(np.hypot(*(self.truth - [belief.mean for belief in self.estimates]).T))

    @property
    def normalised_errors(self) -> Floats:
        """Their mean is 2 if the filter is honest about its doubt."""
        return np.array([*map(Gaussian.surprise, self.estimates, self.truth)])

    @property
    def entropies(self) -> Floats:
        return np.array([estimate.entropy for estimate in self.estimates])

    @property
    def detections(self) -> Floats:
        """Equations 5.27 to 5.29."""
        away = np.linalg.norm(self.paths[..., :2] - self.truth, axis=-1)
        chances = [
            a.peak * np.exp(-a.decay * d / a.reach)
            for a, d in zip(self.chase.aircraft, away, strict=True)
        ]
        return np.asarray(np.max(chances, axis=0) >= DETECTED, float)

    @property
    def lost(self) -> bool:
        return bool(self.errors[-1] > LOST)

    def refiltered(self, name: str, seed: int = 0) -> "Track":
        """What another filter makes of the very same flight and measurements."""
        fusion, arrivals = _filter(name, self.chase, seed), self.arrivals
        if name == "no-delay":
            every = [m for arrived in arrivals for m in arrived]
            arrivals = [[m for m in every if m.step == step] for step in range(len(self.truth))]
        estimates = [fusion.estimate]
        for arrived in arrivals[1 : len(self.truth)]:
            fusion.advance()
            fusion.receive(arrived)
            estimates.append(fusion.estimate)
        return replace(self, estimates=estimates, dropped=fusion.dropped)


def track(
    chase: Chase | None = None, fusion: str = "particle", strategy: str = "surround", seed: int = 0
) -> Track:
    """A seed gives the same target, noise and delays, whatever the filter and the strategy."""
    if strategy not in STRATEGIES:
        raise InputError(f"the strategy is one of {', '.join(STRATEGIES)}, not {strategy!r}")
    chase, rng = chase or Chase(), np.random.default_rng([seed, 1])
    target, sensor, aircraft = chase.target, chase.sensor, chase.aircraft
    moves = rng.multivariate_normal(target.velocity, target.noise, chase.steps)
    truth = np.cumsum([target.mean, *moves], axis=0)
    noise = rng.normal(0, sensor.variance**0.5, (chase.steps + 1, len(aircraft)))
    delays = rng.integers(chase.delay + 1, size=noise.shape) * (fusion != "no-delay")

    belief, post = _filter(fusion, chase, seed), defaultdict(list)
    estimates, turns = [belief.estimate], np.full((len(aircraft), HORIZON), 0.01)
    paths, states = (
        [[(a.x, a.y, a.heading) for a in aircraft]],
        np.empty((len(aircraft), HORIZON + 1, 3)),
    )
    for step in range(1, chase.steps + 1):
        now = Situation(aircraft, estimates[-1], target, sensor.reach, turns)
        turns = STRATEGIES[strategy](now)
        kinematics.fly(now.table, turns, states)
        paths.append([(x, y, math.degrees(heading)) for x, y, heading in states[:, 1].tolist()])
        aircraft = [
            replace(a, x=x, y=y, heading=h)
            for a, (x, y, h) in zip(aircraft, paths[-1], strict=True)
        ]
        turns = np.c_[turns[:, 1:], np.zeros(len(turns))]
        for agent, craft in enumerate(aircraft):
            away = math.dist((craft.x, craft.y), truth[step])
            value = away + noise[step, agent] if away <= sensor.reach else None
            post[step + delays[step, agent]].append(
                Measurement(agent, step, (craft.x, craft.y), value)
            )
        belief.advance()
        belief.receive(post[step])
        estimates.append(belief.estimate)
    arrivals = [post[step] for step in range(chase.steps + chase.delay + 1)]
    return Track(chase, np.swapaxes(paths, 0, 1), truth, estimates, arrivals, belief.dropped)


def _filter(name: str, chase: Chase, seed: int) -> Filter[Any]:
    if name not in FILTERS:
        raise InputError(f"the filter is one of {', '.join(FILTERS)}, not {name!r}")
    if name == "particle":
        return ParticleFilter(chase.target, chase.sensor, chase.delay, seed=seed)
    return InformationFilter(chase.target, chase.sensor, chase.delay * (name == "information"))
