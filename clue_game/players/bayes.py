"""The paper's player without its influence diagram: the network, and a rule of thumb for moving."""

import math

from clue_game.cards import Triple
from clue_game.players.base import Player
from clue_game.players.evidence import Table, evidence_tables
from clue_game.players.simple import walking_rule
from clue_game.view import View

SURE = 0.6  # The paper gives no threshold, and waiting for more certainty wins less often.


class BayesPlayer(Player):
    """Suggests the likeliest suspect and weapon."""

    _seen = -1
    tables: list[Table]
    _chances: list[dict[str, float]]

    def chances(self, view: View) -> list[dict[str, float]]:
        """For each kind, each card's chance of being in the envelope."""
        if self._seen != len(view.notes.events):
            self.tables, self._seen = evidence_tables(view.notes), len(view.notes.events)
            self._chances = [table.posterior() for table in self.tables]
        return self._chances

    def likeliest(self, view: View, kind: int) -> str:
        chances = self.chances(view)[kind]
        return self.pick([card for card in chances if chances[card] > max(chances.values()) - 1e-9])

    def rooms(self, view: View) -> list[str]:
        suspects, weapons, rooms = self.chances(view)
        how_solved = max(suspects.values()) * max(weapons.values()) >= SURE
        return walking_rule(view, how_solved, [room for room in rooms if rooms[room] > 0])

    def suggest(self, view: View) -> tuple[str, str]:
        return self.likeliest(view, 0), self.likeliest(view, 1)

    def accuse(self, view: View) -> Triple | None:
        if math.prod(max(chances.values()) for chances in self.chances(view)) < SURE:
            return None
        return *self.suggest(view), self.likeliest(view, 2)
