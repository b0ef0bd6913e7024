"""Training the neural player by fitted Q-iteration, on games against logicians."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from clue_game.game import Game
from clue_game.players.base import Player, play
from clue_game.players.logician import Logician
from clue_game.players.neural import Layers, NeuralPlayer, q_values
from clue_game.players.simple import ConstraintPlayer
from clue_game.rules import Setup
from clue_game.view import View
from treasurehunt.arrays import Floats
from treasurehunt.progress import Progress, silent

BATCHES = 10  # of games, after each of which the network is fitted again
SWEEPS = 8  # of fitting, per batch
TURNS_PER_BIT = 1.0  # what is left to do when a rival ends the game


class _Learner(NeuralPlayer):
    def __init__(self, rng: np.random.Generator, layers: Layers, exploring: float) -> None:
        super().__init__(rng)
        self._layers, self._exploring = layers, exploring
        self.choices: list[tuple[int, Floats, int]] = []  # the round, the actions, the one taken

    def choose(self, view: View, actions: Floats) -> int:
        choice = int(self.rng.integers(len(actions)))
        if self._layers and self.rng.random() > self._exploring:
            choice = int(q_values(self._layers, actions).argmax())
        self.choices.append((view.round, actions, choice))
        return choice


def train(games: int, seed: int = 0, progress: Progress = silent) -> dict[str, Any]:
    """The network's weights, as the file in `assets/clue` has them."""
    rng, layers = np.random.default_rng(seed), Layers()
    network = MLPRegressor(
        hidden_layer_sizes=(32, 16), max_iter=4, warm_start=True, random_state=seed
    )
    taken, rewards, onward = list[Floats](), list[float](), list[Floats | None]()
    for batch in range(BATCHES):
        for number in range(batch, games, BATCHES):
            progress(f"Playing and learning, batch {batch + 1} of {BATCHES}")
            learner, seat = _Learner(rng, layers, 0.5 * 0.75**batch), int(rng.integers(3))
            players: list[Player] = [Logician(rng), ConstraintPlayer(rng)]
            players.insert(seat, learner)
            setup = Setup.of(3, ("classic", "thesis")[number // BATCHES % 2])
            game = play(Game(setup, int(rng.integers(2**62))), players)
            left = TURNS_PER_BIT * learner.belief(game.view(seat)).bits
            ends = [*learner.choices[1:], (game.round, None, 0)]
            for (then, actions, choice), (later, following, _) in zip(
                learner.choices, ends, strict=False
            ):
                taken.append(actions[choice])
                rewards.append(then - later - (left if following is None else 0.0))
                onward.append(following)
        if not taken:
            continue
        # A game's last choice leads to a blank row, whose value is not used.
        rows = [taken[0][None] if actions is None else actions for actions in onward]
        begins, goes_on = np.cumsum([0, *map(len, rows[:-1])]), [a is not None for a in onward]
        inputs, following = np.array(taken), np.concatenate(rows)
        for _ in range(SWEEPS):
            best = np.maximum.reduceat(q_values(layers, following), begins) if layers else 0.0
            with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
                network.fit(inputs, rewards + best * np.array(goes_on))
            layers = list(zip(network.coefs_, network.intercepts_, strict=True))
    saved = [{"weights": w.round(5).tolist(), "biases": b.round(5).tolist()} for w, b in layers]
    return {"format": 1, "games": games, "seed": seed, "layers": saved}
