"""A flawless note-taker."""

from clue_game.belief import Belief
from clue_game.cards import Triple
from clue_game.players.base import Player
from clue_game.view import View


class Logician(Player):
    """Deduces all that follows logically, and accuses as soon as it is certain."""

    _belief: Belief | None = None

    def belief(self, view: View) -> Belief:
        if self._belief is None or self._belief.notes != view.notes:
            self._belief = Belief(view.notes)
        return self._belief

    def rooms(self, view: View) -> list[str]:
        rooms = self.belief(view).candidates(2)
        return rooms if len(rooms) > 1 else list(view.deck.rooms)

    def suggest(self, view: View) -> tuple[str, str]:
        return self.name(view, 0), self.name(view, 1)

    def name(self, view: View, kind: int) -> str:
        """A card that is not ruled out or, once the kind is solved, one of my own."""
        cards = self.belief(view).candidates(kind)
        return self.pick((len(cards) == 1 and own_cards(view, kind)) or cards)

    def accuse(self, view: View) -> Triple | None:
        return self.belief(view).best_guess[0] if self.belief(view).solved else None


class Bluffer(Logician):
    """A logician who names a card of its own half the time, solved or not."""

    def name(self, view: View, kind: int) -> str:
        own = own_cards(view, kind)
        return self.pick(own) if own and self.rng.random() < 0.5 else super().name(view, kind)


def own_cards(view: View, kind: int) -> list[str]:
    return [card for card in view.hand if card in view.deck.kinds[kind]]
