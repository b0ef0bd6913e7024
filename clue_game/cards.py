"""The cards, and their names as people type them."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from treasurehunt.documents import plain
from treasurehunt.errors import InputError

KINDS = ("suspect", "weapon", "room")
MAX_CARDS = 24
TITLES = {
    "mr",
    "mrs",
    "ms",
    "miss",
    "col",
    "colonel",
    "prof",
    "professor",
    "rev",
    "reverend",
    "the",
}
ALIASES = {
    "dagger": "knife",
    "spanner": "wrench",
    "gun": "revolver",
    "pistol": "revolver",
    "leadpiping": "lead pipe",
    "billiards": "billiard",
    "billiardsroom": "billiard",
}

Triple = tuple[str, str, str]
"""A suspect, a weapon and a room."""


def phrase(cards: Triple) -> str:
    suspect, weapon, room = cards
    return f"{suspect} with the {weapon} in the {room}"


def match_name(typed: str, names: Sequence[str], what: str) -> str:
    """The one name that is meant: in any case, without a title, or cut short."""
    for name in names:
        if plain(name) == plain(typed):
            return name
    for text in (typed, ALIASES.get(plain(typed), "")):
        words = set(re.findall(r"\w+", text.casefold())) - TITLES
        fits = [
            name
            for name in names
            if words and all(re.search(rf"\b{word}", name.casefold()) for word in words)
        ]
        if len(fits) == 1:
            return fits[0]
        if fits:
            raise InputError(f'"{typed}" could be {" or ".join(fits)}')
    like = difflib.get_close_matches(typed.title(), names, 1)
    hint = f"did you mean {like[0]}?" if like else f"there are {', '.join(names)}"
    raise InputError(f'"{typed}" is no {what}; {hint}')


@dataclass(frozen=True)
class Deck:
    """A set of cards as a mask has bit i for `cards[i]`."""

    suspects: tuple[str, ...]
    weapons: tuple[str, ...]
    rooms: tuple[str, ...]

    def __post_init__(self) -> None:
        if not all(self.kinds) or not all(map(plain, self.cards)):
            raise InputError("there must be suspects, weapons and rooms, each with a name")
        if len(self.cards) > MAX_CARDS:
            raise InputError(f"{len(self.cards)} cards are over the limit of {MAX_CARDS}")
        names = [plain(card) for card in self.cards]
        for index, name in enumerate(names):
            if name in names[:index]:
                raise InputError(f"there are two cards named {self.cards[index]}")

    @property
    def kinds(self) -> tuple[tuple[str, ...], ...]:
        return self.suspects, self.weapons, self.rooms

    @cached_property
    def cards(self) -> tuple[str, ...]:
        return self.suspects + self.weapons + self.rooms

    @cached_property
    def number(self) -> dict[str, int]:
        return {card: index for index, card in enumerate(self.cards)}

    @cached_property
    def kind_masks(self) -> tuple[int, ...]:
        return tuple(map(self.mask, self.kinds))

    def kind_of(self, card: str) -> int:
        return next(kind for kind, cards in enumerate(self.kinds) if card in cards)

    def mask(self, cards: Iterable[str]) -> int:
        return sum(1 << self.number[card] for card in set(cards))

    def names(self, mask: int) -> tuple[str, ...]:
        return tuple(card for index, card in enumerate(self.cards) if mask >> index & 1)

    def find(self, typed: str) -> str:
        return match_name(typed, self.cards, "card")

    def triple(self, typed: Iterable[str]) -> Triple:
        """One card of each kind, from names in any order."""
        cards = sorted(map(self.find, typed), key=self.number.__getitem__)
        if list(map(self.kind_of, cards)) != [0, 1, 2]:
            named = ", ".join(cards) or "nothing"
            raise InputError(f"name one suspect, one weapon and one room, not {named}")
        return cards[0], cards[1], cards[2]
