"""The rule sets, and what is settled before a game begins."""

from dataclasses import dataclass, field

from clue_game.editions import Edition, load_edition
from treasurehunt.errors import InputError


@dataclass(frozen=True)
class Rules:
    """`shapes` gives each seat's numbers of suspects, weapons and rooms, where those are fixed."""

    name: str
    dice: int
    whole_roll: bool
    shapes: tuple[tuple[int, int, int], ...] = ()


RULE_SETS = {
    "classic": Rules("classic", 2, True),
    "one-die": Rules("one-die", 1, True),
    "thesis": Rules("thesis", 1, False, ((2, 1, 3), (1, 2, 3), (2, 2, 2))),
}


def rule_set(name: str) -> Rules:
    if name.strip().lower() not in RULE_SETS:
        raise InputError(f'"{name}" is no rule set; there are {", ".join(RULE_SETS)}')
    return RULE_SETS[name.strip().lower()]


@dataclass(frozen=True)
class Setup:
    """Who plays, and by which rules.

    Attributes
    ----------
    pawns
        Each seat's suspect, in the order of play, which is the order of the deck.
    face_up
        How many cards are laid out for all to see instead of being dealt.
    """

    pawns: tuple[str, ...]
    rules: Rules = RULE_SETS["classic"]
    edition: Edition = field(default_factory=load_edition)
    face_up: int = 0

    def __post_init__(self) -> None:
        deck = self.edition.deck
        if not 3 <= len(self.pawns) <= 6:
            raise InputError(f"a game has three to six players, not {len(self.pawns)}")
        if tuple(pawn for pawn in deck.suspects if pawn in self.pawns) != self.pawns:
            raise InputError(f"each player needs a pawn, in the order {', '.join(deck.suspects)}")
        if not 0 <= self.face_up <= len(deck.cards) - 3 - len(self.pawns):
            raise InputError(f"{self.face_up} cards face up do not leave each player a hand")
        usual = (len(self.pawns), self.face_up, *map(len, deck.kinds)) == (3, 0, 6, 6, 9)
        if self.rules.shapes and not usual:
            raise InputError("the thesis rules are for three players and 21 cards, none face up")

    @classmethod
    def of(
        cls, players: int, rules: str = "classic", edition: Edition | None = None, face_up: int = 0
    ) -> "Setup":
        """With the first few suspects as the players."""
        edition = edition or load_edition()
        if players > len(edition.deck.suspects):
            raise InputError(f"there are pawns for {len(edition.deck.suspects)} players only")
        return cls(edition.deck.suspects[:players], rule_set(rules), edition, face_up)

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        return hand_sizes(len(self.edition.deck.cards) - 3 - self.face_up, len(self.pawns))


def hand_sizes(cards: int, players: int) -> tuple[int, ...]:
    """Of hands dealt round the table from the first player."""
    return tuple(len(range(seat, cards, players)) for seat in range(players))
