"""Aircraft that agree on a plan with no leader, over a channel that fails (Lanillos 2013, 5.3.3).

A message holds only the chance that its sender misses the target, by look and cell. So no aircraft
needs to know another's speed or sensor.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treasurehunt.continuous.model import FlightSearch
from treasurehunt.continuous.planner import (
    ASCENT,
    ITERATIONS,
    STRIDE,
    TRUST,
    FlightPlan,
    climb,
    replanned,
)
from treasurehunt.continuous.value import Valuer
from treasurehunt.errors import InputError
from treasurehunt.search.objectives import Objective

UNTOLD = 1e-3  # A smaller chance of finding is left out of a message.
PATIENCE = 10  # rounds without a word, after which an aircraft is given up
EAGERNESS, CALM_EAGERNESS = 0.35, 0.25  # the chance of changing plan in a round
CALM = 0.75  # of the rounds; after that plans change only a little, so that no two clash


@dataclass(frozen=True)
class Channel:
    """Each message to each receiver is lost by chance, or is up to `delay` rounds late.

    `silent` gives the round from which an aircraft, by its number, is lost.
    """

    loss: float = 0.0
    delay: int = 0
    silent: Mapping[int, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not (0 <= self.loss <= 1 and 0 <= self.delay < 10**6):
            raise InputError("a channel's loss is from 0 to 1, and its delay 0 or more rounds")


class Message(NamedTuple):
    sender: int
    round: int
    places: NDArray[np.uint32]  # in a table of looks + 1 by cells
    misses: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Agreement:
    """The plan of the aircraft that are `flying`, by their numbers, and what was broadcast."""

    plan: FlightPlan
    flying: list[int]
    messages: int
    bytes: int


class Negotiator:
    """One aircraft. `search` has the shared belief, and this aircraft alone."""

    def __init__(
        self, number: int, search: FlightSearch, objective: Objective, seed: int = 0
    ) -> None:
        self.number, self._rng = number, np.random.default_rng([seed, number])
        self._others = np.ones((search.horizon + 1, search.prior.size))
        self._valuer = Valuer(search, objective, self._others)
        self._heard: dict[int, tuple[int, Message]] = {}
        self.turns = replanned(self._valuer, np.zeros((1, search.horizon)), {0: 0}, TRUST)[1]
        self._told = self._message()

    def hear(self, message: Message, now: int) -> None:
        """A message that a newer one has overtaken says nothing."""
        last = self._heard.get(message.sender)
        if message.round > (last[1].round if last else -1):
            self._heard[message.sender] = now, message

    def reply(self, now: int, calm: bool) -> Message:
        """Improve my plan around what I last heard of the others', and tell of it."""
        # If all changed course at once, they would all make for the same free ground.
        if self._rng.random() < (CALM_EAGERNESS if calm else EAGERNESS):
            self._others[:] = 1
            for when, message in self._heard.values():
                if now - when <= PATIENCE:
                    self._others.ravel()[message.places] *= message.misses
            self._improve(calm)
        return self._told._replace(round=now)

    def _improve(self, calm: bool) -> None:
        valuer = self._valuer
        value = valuer.ascend(self.turns, ASCENT, STRIDE / 3)
        for share in () if calm else (0, 0, 0.25, 0.5):
            cuts, trust = {0: int(share * self.turns.size)}, self._rng.uniform(0.2, 1.0)
            other, turns = replanned(valuer, self.turns.copy(), cuts, trust)
            value, self.turns = (other, turns) if other > value else (value, self.turns)
        self.turns = climb(valuer, self.turns, valuer.search.table, ITERATIONS)[1]
        self._told = self._message()

    def _message(self) -> Message:
        misses = self._valuer.misses(self.turns).ravel()
        places = np.flatnonzero(misses < 1 - UNTOLD)
        return Message(self.number, 0, places.astype(np.uint32), misses[places].astype(np.float32))


def negotiate(
    search: FlightSearch,
    objective: Objective = Objective("detection", heuristic=0.8),  # noqa: B008
    channel: Channel = Channel(),
    *,
    rounds: int = 60,
    seed: int = 0,
) -> Agreement:
    """In each round, every aircraft hears what has arrived, improves its plan and broadcasts."""
    team = [
        Negotiator(number, replace(search, aircraft=[craft]), objective, seed)
        for number, craft in enumerate(search.aircraft)
    ]
    if unknown := channel.silent.keys() - range(len(team)):
        raise InputError(f"there is no aircraft {min(unknown)}; they are numbered from 0")
    rng, sizes = np.random.default_rng(seed), []
    post: dict[int, list[tuple[Negotiator, Message]]] = defaultdict(list)
    for now in range(rounds):
        for receiver, message in post.pop(now, []):
            receiver.hear(message, now)
        team = [craft for craft in team if now < channel.silent.get(craft.number, math.inf)]
        for craft in team:
            message = craft.reply(now, now >= CALM * rounds)
            sizes.append(8 + message.places.nbytes + message.misses.nbytes)
            for receiver in team:
                if receiver is not craft and rng.random() >= channel.loss:
                    post[now + 1 + int(rng.integers(channel.delay + 1))].append((receiver, message))
    if not team:
        raise InputError("every aircraft falls silent")
    flying = [craft.number for craft in team]
    left = replace(search, aircraft=[search.aircraft[number] for number in flying])
    plan = FlightPlan.of(left, objective, np.concatenate([craft.turns for craft in team]))
    return Agreement(plan, flying, len(sizes), sum(sizes))
