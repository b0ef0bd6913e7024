"""Our own player: exact beliefs, weighted by what the others' questions give away."""

import functools
from functools import cached_property

import numpy as np
from scipy import sparse

import treasurehunt as th
from clue_game import events as e
from clue_game.belief import Belief
from clue_game.cards import Triple
from clue_game.notes import Notes
from clue_game.players import forecast, reading
from clue_game.players.base import Player
from clue_game.travel import travel_on
from clue_game.view import View
from treasurehunt.arrays import Floats

SAMPLES = 1_500
ROOM_WEIGHT = 2.2  # A bit about the room is dearer than others: it takes a walk.
LEAK = 0.15  # the cost of each bit that the others gain
TURN = 0.6  # bits that a turn is worth
FUTURE = 0.5  # the weight of later rooms, since I may be dragged away or learn from others
TOUR_ROOMS = 6
DISCOUNT = 0.75  # for each turn until a room is reached
PASSING = 0.3  # the share of a room's gain that counts on the way to another
DRAG = 0.2  # the share of its gain that a question loses by calling a rival's pawn to the room
SURE = 0.97  # No chance above this is worth another round.


class Outlook:
    """What follows from one state of my notes."""

    def __init__(self, notes: Notes, rng: np.random.Generator) -> None:
        self.notes, self._rng = notes, rng
        self.belief = Belief(notes, functools.partial(reading.likelihood, notes))

    @cached_property
    def bits(self) -> tuple[Floats, Floats]:
        return forecast.question_values(self.belief, self.belief.sample(SAMPLES, self._rng))

    @cached_property
    def questions(self) -> Floats:
        """Suspects by weapons by rooms: what each suggestion gains, less what it gives away."""
        mine, theirs = self.bits
        values: Floats = np.tensordot([1, 1, ROOM_WEIGHT], mine - LEAK * theirs, 1)
        # Where it makes no difference, my own cards mislead and others' betray what I know.
        suspects, weapons = (np.isin(kind, self.notes.hand) for kind in self.notes.deck.kinds[:2])
        return values + 1e-3 * (1.0 * suspects[:, None, None] + weapons[:, None])


class Detective(Player):
    """Goes where it learns most, gives least away, and gambles only when a rival is close."""

    _outlook: Outlook | None = None
    _values: Floats | None = None
    _danger = 0.0

    def outlook(self, view: View) -> Outlook:
        if self._outlook is None or self._outlook.notes != view.notes:
            self._outlook, self._values = Outlook(view.notes, self.rng), None
        return self._outlook

    def values(self, view: View) -> Floats:
        best = self.outlook(view).questions.max(axis=(0, 1))
        if self._values is None:
            travel, rooms = travel_on(view.board, view.setup.rules), len(best)
            entering = best + FUTURE * _onward(best, travel.turns[:, :rooms].T)
            values = (entering[:, None] * DISCOUNT**travel.turns).max(axis=0)
            values[:rooms] = entering
            for _ in range(5):
                values = DISCOUNT * travel.one_turn_from(values)
                # A room may also be a stepping stone to a better one.
                values[:rooms] = np.maximum(entering, values[:rooms] + PASSING * best)
            self._values = values
        return self._values

    def suggest(self, view: View) -> tuple[str, str]:
        values = self.outlook(view).questions[:, :, view.board.number[view.place]]
        called = [p for p in view.setup.pawns if view.places[p] != view.place]
        values = values * (1 - DRAG * np.isin(view.deck.suspects, called))[:, None]
        suspect, weapon = np.unravel_index(values.argmax(), values.shape)
        return view.deck.suspects[int(suspect)], view.deck.weapons[int(weapon)]

    def show(self, view: View) -> str:
        """Best a card that the asker has seen; then one that others have; and a room last."""
        if view.me in view.out:  # With nothing left to win, do not hold the others up.
            return super().show(view)
        shown = [event for event in view.notes.suggestions if event.refuter == view.me]

        def harmless(card: str) -> tuple[bool, int, bool, int]:
            askers = [event.by for event in shown if event.shown == card]
            named = sum(card in event.cards for event in shown)
            return view.turn in askers, len(askers), card not in view.deck.rooms, named

        return max(view.showable, key=harmless)

    def accuse(self, view: View) -> Triple | None:
        belief = self.outlook(view).belief
        cards, chance = belief.best_guess
        if belief.solved:
            return cards
        rivals = [seat for seat in range(len(view.setup.pawns)) if seat not in {view.me, *view.out}]
        if view.phase != "end" or chance < 0.25 or not rivals:
            return None
        self._danger = forecast.danger(view, rivals, belief.sample(6, self.rng), self.rng)
        # Waiting wins if no rival does first, and I then get there in time.
        waiting = (1 - self._danger) * (1 - self._danger * (1 - chance))
        return cards if chance > min(waiting, SURE) else None

    def explain(self, view: View, action: e.Action) -> str:
        """Why I chose the action that `act` has just given for this view."""
        outlook = self.outlook(view)
        match action:
            case e.Accuse() if outlook.belief.solved:
                return "No other envelope fits what has been seen."
            case e.Accuse():
                return (
                    f"Going by the others' questions it is {outlook.belief.best_guess[1]:.0%} "
                    f"likely, and the risk that a rival wins this round is {self._danger:.0%}."
                )
            case e.EndTurn():
                return f"The best accusation is only {outlook.belief.best_guess[1]:.0%} likely."
            case e.Show(card):
                again = any(s.by == view.turn and s.shown == card for s in view.notes.suggestions)
                return "They have seen it already." if again else "It gives least away."
            case e.Suggest(suspect, weapon):
                at = view.deck.number[suspect], view.deck.weapons.index(weapon)
                bits = outlook.bits[0][:, *at, view.board.number[view.place]]
                own = " or ".join(card for card in (suspect, weapon) if card in view.hand)
                aim = ("suspect", "weapon", "room")[bits.argmax()]
                trick = f" Nobody else can show {own}." if own else ""
                return f"It should tell {bits.sum():.1f} bits, most about the {aim}.{trick}"
        place = action.to if isinstance(action, e.Move) else view.place
        if isinstance(action, e.TakePassage):
            place = view.board.passages[str(place)]
        turns = travel_on(view.board, view.setup.rules).turns[:, view.board.number[place]]
        room = view.deck.rooms[(self.values(view)[: len(turns)] * DISCOUNT**turns).argmax()]
        room = place if isinstance(place, str) and not isinstance(action, e.Roll) else room
        bits = outlook.bits[0][..., view.board.number[room]].sum(axis=0).max()
        return (
            f"{'The' if room == place else 'Head for the'} {room}: it is "
            f"{outlook.belief.in_envelope[room]:.0%} likely, and a suggestion there can tell "
            f"{bits:.1f} bits."
        )


def _onward(gains: Floats, turns: Floats) -> Floats:
    """For each room, the most that a tour of the best other rooms gains beyond its turns' worth.

    One connectivity tree, grown backwards from the tours' end, has the tours from every room.
    """
    rooms, best = len(gains), np.argsort(-gains)[:TOUR_ROOMS].tolist()
    # Two more cells: before the tours' last rooms, and after their first.
    lengths = np.zeros((rooms + 2, rooms + 2))
    lengths[:rooms, :rooms], lengths[rooms, :rooms], lengths[:rooms, -1] = turns.T, 1e-9, 1e-9
    np.fill_diagonal(lengths, 0)
    sees = sparse.csr_array(np.eye(rooms + 2, dtype=bool)[:, best])
    benefit = th.AdditiveBenefit.by_target({room: max(gains[room], 1e-6) for room in best})
    graph = range(rooms + 2), best, sparse.csr_array(lengths), sees
    hunt = th.Hunt(*graph, benefit, rooms, rooms + 1, th.Weights(1, 0, TURN))
    tree = th.connectivity_tree(hunt, ["equivalence"])
    profits = tree.worth.scores(tree.labels.seen) - TURN * tree.labels.distance
    most = np.full(rooms + 2, -np.inf)
    np.maximum.at(most, tree.labels.cell, profits)
    most[best] -= gains[best]
    return np.asarray(most[:rooms])
