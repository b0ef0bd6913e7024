"""Players who cross off only the cards that they have seen."""

from clue_game.cards import Triple
from clue_game.players.base import Player
from clue_game.view import View
from treasurehunt.arrays import Floats


def unseen(view: View) -> list[list[str]]:
    """For each kind, the cards not crossed off. One that nobody could show me settles its kind."""
    mine = [event for event in view.notes.suggestions if event.by == view.me]
    seen = {*view.hand, *view.face_up, *(event.shown for event in mine)}
    sure = {card for event in mine if event.refuter is None for card in event.cards} - seen
    return [
        [card for card in kind if card in sure] or [card for card in kind if card not in seen]
        for kind in view.deck.kinds
    ]


def walking_rule(view: View, how_solved: bool, rooms: list[str]) -> list[str]:
    """Shuttle between the nearest rooms until suspect and weapon are known; then find the room.

    A room whose card keeps being shown is given up, or the shuttling might never end.
    """
    shown = [event.shown for event in view.notes.suggestions if event.by == view.me]
    return rooms if how_solved else [room for room in view.deck.rooms if shown.count(room) < 2]


class RandomPlayer(Player):
    """Moves and suggests at random, and accuses once only three cards are left."""

    def values(self, view: View) -> Floats:
        values = self.rng.random(len(view.board.places))
        values[: len(view.deck.rooms)] += 1  # It enters a room if it can.
        return values

    def accuse(self, view: View) -> Triple | None:
        suspects, weapons, rooms = unseen(view)
        solved = len(suspects) == len(weapons) == len(rooms) == 1
        return (suspects[0], weapons[0], rooms[0]) if solved else None


class ConstraintPlayer(Player):
    """Cai 2008, 5.3.7: suggests an envelope that differs from every card whose holder it knows."""

    accuse = RandomPlayer.accuse

    def rooms(self, view: View) -> list[str]:
        suspects, weapons, rooms = unseen(view)
        return walking_rule(view, len(suspects) == len(weapons) == 1, rooms)

    def suggest(self, view: View) -> tuple[str, str]:
        suspects, weapons, _ = unseen(view)
        return self.pick(suspects), self.pick(weapons)
