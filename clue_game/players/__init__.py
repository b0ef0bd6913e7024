"""The computer players."""

import importlib
from typing import TYPE_CHECKING

from treasurehunt.errors import InputError

if TYPE_CHECKING:
    from clue_game.players.base import Player

BUILT_IN = {
    "random": "simple:RandomPlayer",
    "csp": "simple:ConstraintPlayer",
    "bayes": "bayes:BayesPlayer",
    "icp": "icp:IntelligentPlayer",
    "neural": "neural:NeuralPlayer",
    "logician": "logician:Logician",
    "bluffer": "logician:Bluffer",
    "detective": "detective:Detective",
}
THESIS_ONLY = ("bayes", "icp")


def player_class(name: str) -> type["Player"]:
    """A built-in player by name, or your own as `package.module:Class`."""
    from clue_game.players.base import Player

    if ":" not in name and name not in BUILT_IN:
        raise InputError(
            f'"{name}" is no player; use {", ".join(BUILT_IN)} or package.module:Class'
        )
    module, _, attribute = (name if ":" in name else f"{__name__}.{BUILT_IN[name]}").partition(":")
    try:
        found = getattr(importlib.import_module(module), attribute)
    except Exception as error:  # A user's module can fail in any way.
        raise InputError(f"cannot load {name}: {type(error).__name__}: {error}") from None
    if not (isinstance(found, type) and issubclass(found, Player)):
        raise InputError(f"{name} must be a subclass of clue_game.Player")
    return found
