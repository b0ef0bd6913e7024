"""CLUE: the rules, exact inference, computer players and a game to play against them."""

from typing import TYPE_CHECKING

from treasurehunt.exports import lazy_exports

_HOMES = {
    "belief": ["Belief", "ImpossibleNotes"],
    "editions": ["load_edition"],
    "events": ["Accuse", "EndTurn", "Move", "Roll", "Show", "Suggest", "TakePassage"],
    "gains": ["suggestion_gains"],
    "game": ["Game", "IllegalAction"],
    "players": ["player_class"],
    "players.base": ["Player", "play"],
    "records": ["load_record"],
    "rules": ["Setup"],
    "saves": ["load_game", "save_game"],
    "view": ["View"],
}

if TYPE_CHECKING:
    from clue_game.belief import Belief as Belief
    from clue_game.belief import ImpossibleNotes as ImpossibleNotes
    from clue_game.editions import load_edition as load_edition
    from clue_game.events import Accuse as Accuse
    from clue_game.events import EndTurn as EndTurn
    from clue_game.events import Move as Move
    from clue_game.events import Roll as Roll
    from clue_game.events import Show as Show
    from clue_game.events import Suggest as Suggest
    from clue_game.events import TakePassage as TakePassage
    from clue_game.gains import suggestion_gains as suggestion_gains
    from clue_game.game import Game as Game
    from clue_game.game import IllegalAction as IllegalAction
    from clue_game.players import player_class as player_class
    from clue_game.players.base import Player as Player
    from clue_game.players.base import play as play
    from clue_game.records import load_record as load_record
    from clue_game.rules import Setup as Setup
    from clue_game.saves import load_game as load_game
    from clue_game.saves import save_game as save_game
    from clue_game.view import View as View
else:
    __all__, __getattr__, __dir__ = lazy_exports(__name__, _HOMES)
