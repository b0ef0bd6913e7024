"""A Q-learning player with a neural value function, after the outline in Cai 2008, 5.3.7.

The paper gives no details, so the features, the actions and the reward are ours. The state is
summed up from exact beliefs. An action is a room to head for or, in a room, a kind of question.
"""

import functools
import json
from itertools import product
from typing import Any

import numpy as np

from clue_game.events import Suggest
from clue_game.players.logician import Logician, own_cards
from clue_game.travel import travel_on
from clue_game.view import View
from treasurehunt.arrays import Floats
from treasurehunt.files import asset
from treasurehunt.information.entropy import entropy

Layers = list[tuple[Floats, Floats]]
"""The weights and biases of a perceptron with rectified hidden units."""


@functools.cache
def trained_layers() -> Layers:
    saved: dict[str, Any] = json.loads(asset("clue/neural.json").read_bytes())
    return [(np.array(layer["weights"]), np.array(layer["biases"])) for layer in saved["layers"]]


def q_values(layers: Layers, features: Floats) -> Floats:
    """For each row of features, the expected turns until the case is solved, negated."""
    for weights, biases in layers[:-1]:
        features = np.maximum(features @ weights + biases, 0)
    return np.asarray(features @ layers[-1][0] + layers[-1][1])[:, 0]


class NeuralPlayer(Logician):
    """Takes the action that its network values most."""

    _heading: tuple[int, str] = (0, "")

    def rooms(self, view: View) -> list[str]:
        if self._heading[0] != view.round:
            rows = [self._features(view, room, None) for room in view.deck.rooms]
            self._heading = view.round, view.deck.rooms[self.choose(view, np.array(rows))]
        return [self._heading[1]]

    def suggest(self, view: View) -> tuple[str, str]:
        chances, options = self.belief(view).in_envelope, []
        for kind, cards in enumerate(view.deck.kinds[:2]):
            likeliest = max(self.rng.permutation(cards).tolist(), key=chances.__getitem__)
            options.append([likeliest, *own_cards(view, kind)[:1]])
        pairs = list(product(*options))
        rows = [self._features(view, str(view.place), pair) for pair in pairs]
        suspect, weapon = pairs[self.choose(view, np.array(rows))]
        return suspect, weapon

    def choose(self, view: View, actions: Floats) -> int:
        """Among rows of features."""
        return int(q_values(trained_layers(), actions).argmax())

    def _features(self, view: View, room: str, named: tuple[str, ...] | None) -> list[float]:
        chances, number = self.belief(view).in_envelope, view.board.number
        bits = [float(entropy(np.array([chances[c] for c in kind]))) for kind in view.deck.kinds]
        turns = travel_on(view.board, view.setup.rules).turns
        there = named is not None or (room == view.place and view.may(Suggest))
        others = [chances[other] * (other != room) for other in view.deck.rooms]
        return [
            *(value / 2 for value in bits),
            named is not None,
            0.0 if there else turns[number[room], number[view.place]] / 3,
            float(turns[:, number[room]] @ others) / 3,
            chances[room] > 0,
            *(chances[card] if card else 0.0 for card in (*(named or ("", "")), room)),
            *(card in view.hand for card in (*(named or ("", "")), room)),
        ]
