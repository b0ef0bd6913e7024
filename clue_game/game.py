"""The game itself: a seed, the actions taken so far, and the rules that judge the next."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, get_args

from clue_game import events as e
from clue_game.cards import Triple
from clue_game.rules import Setup
from clue_game.view import Phase, View
from treasurehunt.errors import InputError

if TYPE_CHECKING:
    from clue_game.board import Place


class IllegalAction(InputError):
    """The message is the rule that the action breaks."""


class Deal(NamedTuple):
    envelope: Triple
    hands: tuple[tuple[str, ...], ...]
    face_up: tuple[str, ...] = ()


def chance(*key: object) -> int:
    """A random number that depends on the key alone, on any machine and in any version."""
    return int.from_bytes(hashlib.sha256(" ".join(map(str, key)).encode()).digest()[:8])


def deal_cards(setup: Setup, seed: int) -> Deal:
    deck = setup.edition.deck

    def shuffled(cards: Iterable[str], why: str) -> list[str]:
        return sorted(cards, key=lambda card: chance(seed, why, deck.number[card]))

    suspect, weapon, room = (shuffled(kind, "envelope")[0] for kind in deck.kinds)
    rest = shuffled(set(deck.cards) - {suspect, weapon, room}, "deal")
    hands = [rest[setup.face_up + seat :: len(setup.pawns)] for seat in range(len(setup.pawns))]
    if setup.rules.shapes:
        piles = [[card for card in rest if card in kind] for kind in deck.kinds]
        hands = [
            [pile.pop() for pile, count in zip(piles, shape, strict=True) for _ in range(count)]
            for shape in setup.rules.shapes
        ]
    face_up, *held = (deck.names(deck.mask(cards)) for cards in (rest[: setup.face_up], *hands))
    return Deal((suspect, weapon, room), tuple(held), face_up)


class Game:
    """The whole truth of a game. Players are given a `view`, and never this."""

    def __init__(self, setup: Setup, seed: int, deal: Deal | None = None) -> None:
        self.setup, self.seed, self.deal = setup, seed, deal or deal_cards(setup, seed)
        self._deck, self._board = setup.edition.deck, setup.edition.board
        self.actions: list[e.Action] = []
        self.events: list[e.Event] = []
        self._seen: list[list[e.Event]] = [[] for _ in setup.pawns]
        rooms = sorted(self._deck.rooms, key=lambda room: chance(seed, self._deck.number[room]))
        self.places: dict[str, Place] = {
            w: rooms[i % len(rooms)] for i, w in enumerate(self._deck.weapons)
        }
        self.places.update(zip(self._deck.suspects, self._board.starts, strict=False))
        self.round, self.turn = 1, 0
        self.phase: Phase = "begin"
        self.out: set[int] = set()
        self.winner: int | None = None
        self._brought: set[str] = set()  # pawns that another player has moved since their turn
        self._pending: e.Suggestion | None = None
        self._roll = 0
        self._destinations: tuple[Place, ...] = ()

    @property
    def actor(self) -> int:
        """The seat that must act next."""
        return (
            self.turn
            if not self._pending or self._pending.refuter is None
            else self._pending.refuter
        )

    def view(self, seat: int) -> View:
        over, refusals = self.phase == "over", {}
        for kind in get_args(e.Action):
            waiting = not over and seat != self.actor
            if rule := "It is not your turn." if waiting else self._refusal(kind):
                refusals[kind] = rule
        return View(
            self.setup, seat, self.deal.hands[seat], self.deal.face_up, tuple(self._seen[seat]),
            dict(self.places), self.round, self.turn, self.actor, self.phase, frozenset(self.out),
            self.winner, self._pending, self._destinations, refusals,
            self.deal.envelope if over else (), self.deal.hands if over else (),
        )  # fmt: skip

    def act(self, action: e.Action) -> None:
        """Take the actor's action, or raise `IllegalAction` and change nothing."""
        if rule := self.why_not(action):
            raise IllegalAction(rule)
        self.actions.append(action)
        match action:
            case e.Roll():
                self._roll_dice()
            case e.TakePassage():
                self._walk((self._here, self._board.passages[str(self._here)]))
            case e.Move(to):
                whole = self.setup.rules.whole_roll
                self._walk(
                    self._board.path(self._here, to, self._roll, whole, self.places.values())
                )
            case e.Suggest(suspect, weapon):
                self._suggest((suspect, weapon, str(self._here)))
            case e.Show(card):
                assert self._pending is not None
                self._record(replace(self._pending, shown=card))
                self._pending, self.phase = None, "end"
            case e.Accuse(suspect, weapon, room):
                self._accuse((suspect, weapon, room))
            case e.EndTurn():
                self._next_turn()

    def why_not(self, action: e.Action) -> str | None:
        """The rule that the actor would break, if any."""
        if not isinstance(action, e.Action):
            return f"{action!r} is not an action."
        if rule := self._refusal(type(action)):
            return rule
        match action:
            case e.Move(to) if to not in self._destinations:
                return self._why_not_there(to)
            case e.Show(card) if card not in self.view(self.actor).showable:
                return "You must show a card of your own that the suggestion names."
            case e.Suggest(suspect, weapon) | e.Accuse(suspect, weapon):
                if suspect not in self._deck.suspects or weapon not in self._deck.weapons:
                    return f"Name a suspect and then a weapon, not {suspect!r} and {weapon!r}."
                if isinstance(action, e.Accuse) and action.room not in self._deck.rooms:
                    return f"Name a room, not {action.room!r}."
        return None

    @property
    def _here(self) -> "Place":
        return self.places[self.setup.pawns[self.turn]]

    def _refusal(self, kind: type) -> str | None:
        phase, in_room = self.phase, isinstance(self._here, str)
        if phase == "over":
            return "The game is over."
        if (phase == "refute") != (kind is e.Show):
            return "A card must be shown first." if phase == "refute" else "Nobody is asking."
        if kind in (e.Roll, e.TakePassage) and phase != "begin":
            return "You roll or take a passage once, at the start of your turn."
        if kind is e.TakePassage and self._here not in self._board.passages:
            return "There is no secret passage here."
        if kind is e.Move and phase != "move":
            return "Roll the dice first." if phase == "begin" else "You have moved this turn."
        if kind is e.EndTurn and phase in ("begin", "move"):
            return "You must move before you end your turn."
        brought = phase == "begin" and self.setup.pawns[self.turn] in self._brought
        if kind is not e.Suggest or phase == "suggest" or brought:
            return None
        if not in_room:
            return "You must be in a room to make a suggestion."
        if phase == "end" and isinstance(self.events[-1], e.Suggestion):
            return "You make one suggestion each time you enter a room."
        if phase == "move":
            return "You have rolled, so you must move."
        return "You may not stay in a room to suggest again. Leave it, and come back another turn."

    def _why_not_there(self, to: "Place") -> str:
        if to not in self._board.places:
            return "A pawn moves along the corridors and into rooms."
        if to == self._here:
            return "You may not end a move where you began it."
        if not isinstance(to, str) and to in self.places.values():
            return "Another pawn stands there."
        place, exact = self._board.number[to], self.setup.rules.whole_roll
        walks = self._board.walks(self._here, self._roll)
        if self._board.reachable(walks, self._roll, exact)[place]:
            return "Another pawn blocks the way."
        if walks[place]:
            return f"In the corridors you must use your whole roll of {self._roll}."
        return f"That is too far for a roll of {self._roll}."

    def _record(self, event: e.Event) -> None:
        self.events.append(event)
        for seat, seen in enumerate(self._seen):
            if isinstance(event, e.Suggestion) and seat not in (event.by, event.refuter):
                seen.append(replace(event, shown=None))
            else:
                seen.append(event)

    def _roll_dice(self) -> None:
        dice = range(self.setup.rules.dice)
        faces = tuple(1 + chance(self.seed, "die", self.round, self.turn, die) % 6 for die in dice)
        self._record(e.Dice(self.turn, faces))
        self._roll, board = sum(faces), self._board
        walks = board.walks(self._here, self._roll, self.places.values())
        ends = board.reachable(walks, self._roll, self.setup.rules.whole_roll).nonzero()[0]
        self._destinations = tuple(board.places[place] for place in ends)
        self.phase = "move" if self._destinations else "end"

    def _walk(self, path: tuple["Place", ...]) -> None:
        self.places[self.setup.pawns[self.turn]], self._destinations = path[-1], ()
        self._record(e.Walk(self.turn, path))
        self.phase = "suggest" if isinstance(path[-1], str) else "end"

    def _suggest(self, cards: Triple) -> None:
        suspect, weapon, room = cards
        if self.places[suspect] != room:
            self._brought.add(suspect)
        self.places[suspect] = self.places[weapon] = room
        unrefuted = e.Suggestion(self.turn, cards, None)
        for seat in unrefuted.passers(len(self.setup.pawns)):
            if set(cards).intersection(self.deal.hands[seat]):
                self._pending, self.phase = replace(unrefuted, refuter=seat), "refute"
                return
        self._record(unrefuted)
        self.phase = "end"

    def _accuse(self, cards: Triple) -> None:
        self._destinations = ()
        self._record(e.Accusation(self.turn, cards, cards == self.deal.envelope))
        if cards == self.deal.envelope:
            self.winner, self.phase = self.turn, "over"
            return
        self.out.add(self.turn)
        if not isinstance(self._here, str) and self._here in self._board.doors:
            self._walk((self._here, self._board.doors[self._here]))
        if len(self.out) == len(self.setup.pawns):
            self.phase = "over"
        else:
            self._next_turn()

    def _next_turn(self) -> None:
        self._brought.discard(self.setup.pawns[self.turn])
        self.phase = "begin"
        while True:
            self.turn = (self.turn + 1) % len(self.setup.pawns)
            self.round += self.turn == 0
            if self.turn not in self.out:
                return
