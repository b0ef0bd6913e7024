"""A finished game gone through again: what each player knew, and when."""

from dataclasses import dataclass

from clue_game.belief import Belief
from clue_game.events import Accusation, Suggestion, Walk
from clue_game.game import Game
from clue_game.view import View


@dataclass(frozen=True)
class Moment:
    """One seat's view after a move, a suggestion or an accusation; and the bits each seat lacks."""

    view: View
    turn: int  # counted over all players, from 1
    event: Walk | Suggestion | Accusation | None  # with the card that was shown
    bits: tuple[float, ...]


def moments(finished: Game, seat: int) -> list[Moment]:
    game, seats = (
        Game(finished.setup, finished.seed, finished.deal),
        range(len(finished.setup.pawns)),
    )

    def lacking() -> tuple[float, ...]:
        return tuple(Belief(game.view(other).notes).bits for other in seats)

    found, turn = [Moment(game.view(seat), 0, None, lacking())], 1
    for action in finished.actions:
        seen, before = len(game.events), (game.round, game.turn)
        game.act(action)
        for event in game.events[seen:]:
            if isinstance(event, Walk | Suggestion | Accusation):
                # The winning accusation tells everyone, but too late.
                told = isinstance(event, Suggestion | Accusation) and game.winner is None
                found.append(
                    Moment(game.view(seat), turn, event, lacking() if told else found[-1].bits)
                )
        turn += (game.round, game.turn) != before
    return found


def first_certain(story: list[Moment], seat: int) -> Moment | None:
    """When the seat could first have known the envelope, if ever."""
    return next((moment for moment in story if moment.bits[seat] < 1e-12), None)
