"""Records of a game at a real table: one player's notes, as JSON."""

from pathlib import Path
from typing import Any

import pydantic

from clue_game.cards import Deck, match_name
from clue_game.editions import EditionKeys, load_edition
from clue_game.events import Accusation, Suggestion
from clue_game.notes import Clue, Notes
from clue_game.rules import hand_sizes
from treasurehunt.documents import Section, plain, read_document
from treasurehunt.errors import InputError
from treasurehunt.files import blaming

MAX_PLAYERS = 10
MAX_EVENTS = 500
NOBODY = ("", "none", "nobody", "noone", "null")


class _Player(Section):
    name: str
    cards: int | None = pydantic.Field(None, ge=0)


class _Event(Section):
    by: str
    suggest: list[str] | None = None
    refuter: str | None = None
    shown: str | None = None
    accuse: list[str] | None = None
    correct: bool | None = None

    @pydantic.model_validator(mode="before")
    @classmethod
    def _keep_null_refuter(cls, given: Any) -> Any:
        """That all passed must not be confused with a refuter who was left out."""
        if not isinstance(given, dict):
            return given
        return {k: "" if v is None and plain(k) == "refuter" else v for k, v in given.items()}


class _Record(Section):
    players: list[_Player] = pydantic.Field(min_length=2, max_length=MAX_PLAYERS)
    me: str
    hand: list[str]
    events: list[_Event] = pydantic.Field([], max_length=MAX_EVENTS)
    face_up: list[str] = pydantic.Field([])
    cards: EditionKeys = EditionKeys()


def load_record(path: str | Path) -> Notes:
    """Read a record. Raises `InputError`, naming the file, the place and the cause."""
    with blaming(path):
        given = read_document(Path(path), _Record)
        with blaming("cards"):
            deck = given.cards.edition().deck
        players = tuple(player.name.strip() for player in given.players)
        with blaming("me"):
            me = _seat(given.me, players)
        with blaming("hand"):
            hand = tuple(map(deck.find, given.hand))
        with blaming("face_up"):
            face_up = tuple(map(deck.find, given.face_up))
        sizes = [player.cards for player in given.players]
        if None in sizes:  # They go without saying only where all hands are equal.
            even = hand_sizes(len(deck.cards) - 3 - len(face_up), len(players))
            if len(set(even)) > 1:
                raise InputError('players: the hands are uneven, so give each one\'s "cards"')
            sizes = [even[0] if size is None else size for size in sizes]
        events = []
        for number, event in enumerate(given.events, 1):
            with blaming(f"event {number}"):
                events.append(_clue(event, deck, players))
        notes = Notes(deck, players, tuple(n or 0 for n in sizes), me, hand, tuple(events), face_up)
        check_table(notes)
        return notes


def check_table(notes: Notes) -> None:
    """Refuse players and hands that cannot be, whatever the events."""
    names, seen = [plain(name) for name in notes.players], notes.hand + notes.face_up
    if len(set(names)) < len(names) or {"", "envelope"} & set(names):
        raise InputError('each player needs a name of their own, and not "envelope"')
    for card in {card for card in seen if seen.count(card) > 1}:
        raise InputError(f"{card} is listed twice")
    dealt = len(notes.deck.cards) - 3 - len(notes.face_up)
    if sum(notes.sizes) != dealt:
        raise InputError(f"the hands add up to {sum(notes.sizes)} cards, but {dealt} are dealt")
    if len(notes.hand) != notes.sizes[notes.me]:
        raise InputError(
            f"{notes.players[notes.me]} holds {notes.sizes[notes.me]} cards, "
            f"but the hand has {len(notes.hand)}"
        )
    for kind in notes.deck.kinds:
        if set(kind) <= set(seen):
            raise InputError(f"one of {', '.join(kind)} must be in the envelope")


def record_document(notes: Notes) -> dict[str, Any]:
    """Notes as `load_record` reads them."""
    names, events = notes.players, list[dict[str, Any]]()
    for event in notes.events:
        if isinstance(event, Accusation):
            events.append({"by": names[event.by], "accuse": event.cards, "correct": event.correct})
            continue
        refuter = None if event.refuter is None else names[event.refuter]
        shown = {"shown": event.shown} if event.shown else {}
        events.append({"by": names[event.by], "suggest": event.cards, "refuter": refuter, **shown})
    players = [{"name": name, "cards": size} for name, size in zip(names, notes.sizes, strict=True)]
    document: dict[str, Any] = {
        "players": players,
        "me": names[notes.me],
        "hand": notes.hand,
        "events": events,
    }
    if notes.face_up:
        document["face_up"] = notes.face_up
    if notes.deck != load_edition().deck:
        document["cards"] = dict(
            zip(("suspects", "weapons", "rooms"), notes.deck.kinds, strict=True)
        )
    return document


def _seat(typed: str, players: tuple[str, ...]) -> int:
    return players.index(match_name(typed, players, "player"))


def _clue(event: _Event, deck: Deck, players: tuple[str, ...]) -> Clue:
    by = _seat(event.by, players)
    if event.accuse is not None and event.suggest is None and not (event.refuter or event.shown):
        if event.correct is None:
            raise InputError('say whether the accusation was "correct"')
        return Accusation(by, deck.triple(event.accuse), event.correct)
    if event.suggest is None or event.accuse is not None:
        raise InputError('give either "suggest" with its "refuter", or "accuse"')
    if event.refuter is None:
        raise InputError('give the "refuter", or null if everyone passed')
    cards, shown = deck.triple(event.suggest), deck.find(event.shown) if event.shown else None
    nobody = plain(event.refuter) in set(NOBODY).difference(map(plain, players))
    refuter = None if nobody else _seat(event.refuter, players)
    if refuter == by:
        raise InputError(f"{players[by]} cannot refute their own suggestion")
    if shown and refuter is None:
        raise InputError(f"{shown} was shown, but nobody refuted")
    if shown and shown not in cards:
        raise InputError(f"{shown} was shown, but is not one of the cards suggested")
    return Suggestion(by, cards, refuter, shown)
