"""The panels beside the board that only show things: the turn, the log and the hand."""

from clue_game import events as e
from clue_game.gui import pieces
from clue_game.gui import style as s
from clue_game.gui.pace import Pace
from clue_game.gui.style import Box
from clue_game.gui.ui import Ui
from clue_game.view import View

LEFT, WIDE = 684, 286


def names(view: View) -> list[str]:
    return [
        "You" if seat == view.me else s.surname(pawn) for seat, pawn in enumerate(view.setup.pawns)
    ]


def outcome(view: View, event: e.Suggestion | e.Accusation) -> str:
    if isinstance(event, e.Accusation):
        return "Right!" if event.correct else "Wrong, and out of the game."
    if event.refuter is None:
        return "Nobody could show a card."
    passed = ", ".join(names(view)[seat] for seat in event.passers(len(view.setup.pawns)))
    showed = f"{names(view)[event.refuter]} showed {event.shown or 'a card'}."
    return f"{passed} passed. {showed}" if passed else showed


def draw_turn(ui: Ui, pace: Pace) -> None:
    """Whose turn it is, and what is happening or to be done."""
    view, edition = pace.view, pace.view.setup.edition
    ui.panel((LEFT, 10, WIDE, 178), edge=s.GOLD * pace.my_move)
    mine, name = view.turn == view.me, names(view)[view.turn]
    ui.picture(pieces.pawn(edition, view.setup.pawns[view.turn], ui.px(34)), (LEFT + 29, 37))
    title = "Game over" if view.phase == "over" else "Your turn" if mine else f"{name}'s turn"
    ui.text(title, (LEFT + 54, 37), 19, s.GOLD if mine else s.TEXT, "title", width=168)
    ui.text(f"Round {view.round}", (LEFT + WIDE - 10, 38), 11, s.FAINT, anchor="midright")
    last = view.pending or (view.events[-1] if view.events and view.phase != "begin" else None)
    if isinstance(last, e.Suggestion) and not (pace.my_move and mine):
        for number, card in enumerate(last.cards):
            ui.picture(pieces.card_face(edition, card, ui.px(66)), (LEFT + 69 + 74 * number, 104))
        text = (
            f"{name} {'ask' if mine else 'asks'} about these…"
            if view.pending
            else outcome(view, last)
        )
        ui.paragraph(text, (LEFT + 12, 152), WIDE - 24, 12.5)
        return
    dice = next((d for d in view.events[:-3:-1] if isinstance(d, e.Dice)), None)
    if dice and dice.by == view.turn and view.phase != "begin":
        tumbling = isinstance(pace.showing, e.Dice) and pace.progress < 0.6
        for number, face in enumerate(dice.faces):
            face = 1 + (face + int(14 * pace.progress) * (1 + 4 * number)) % 6 if tumbling else face
            x = LEFT + WIDE / 2 + 54 * (number - (len(dice.faces) - 1) / 2)
            ui.picture(pieces.die(face, ui.px(44)), (x, 154))
    if pace.my_move:
        ui.paragraph(_instruction(view), (LEFT + 14, 64), WIDE - 28)
    elif not mine:
        going = isinstance(last, e.Walk) and isinstance(last.path[-1], str)
        text = f"{name} enters the {last.path[-1]}." if going else f"{name} is on the move…"  # type: ignore[union-attr]
        ui.paragraph(text, (LEFT + 14, 64), WIDE - 28, colour=s.FAINT)


def _instruction(view: View) -> str:
    if view.phase == "move":
        return "Click a blue square or room. In a room you can ask about the crime."
    if view.phase == "suggest":
        return (
            f"You are in the {view.place}. Make a suggestion: "
            "the next player who can must show you one of its cards."
        )
    if view.phase == "end":
        stuck = "Every way is blocked. " if isinstance(view.events[-1], e.Dice) else ""
        return f"{stuck}End your turn, or accuse if you know all three cards."
    ways = ["the dice"]
    if view.may(e.TakePassage):
        ways.append(f"take the secret passage to the {view.board.passages[str(view.place)]}")
    if view.may(e.Suggest):
        called = f"You were called to the {view.place}, so you may suggest here."
        return f"{called} Or roll {', or '.join(ways)}."
    stay = " You cannot stay to suggest again." if isinstance(view.place, str) else ""
    return f"Roll {', or '.join(ways)}.{stay or ' Head for a room.'}"


def draw_log(ui: Ui, view: View, box: Box, scroll: int) -> None:
    """Suggestions and accusations, the latest first, leaving out the `scroll` latest."""
    left, top, wide, tall = box
    ui.panel(box)
    events, y = view.notes.events, top + 34
    ui.text(f"Suggestions ({len(events)})", (left + 12, top + 17), 13, s.FAINT, "bold")
    if not events:
        ui.paragraph(
            "Every question and its answer will be listed here.",
            (left + 12, y),
            wide - 24,
            12,
            s.DIM,
        )
    for event in events[::-1][scroll:]:
        text = outcome(view, event)
        lines = s.lettering(text, "plain", ui.px(11.5), s.FAINT, ui.px(wide - 46), True)
        if y + 20 + lines.get_height() / ui.scale > top + tall:
            break
        ui.picture(
            pieces.pawn(view.setup.edition, view.setup.pawns[event.by], ui.px(24)),
            (left + 21, y + 14),
        )
        accused = isinstance(event, e.Accusation)
        named = "Accused " * accused + s.brief(event.cards)
        ui.text(named, (left + 40, y + 7), 12.5, s.BAD if accused else s.TEXT, width=wide - 46)
        ui.picture(lines, (left + 40, y + 15), "topleft")
        y += 23 + lines.get_height() / ui.scale


def draw_hand(ui: Ui, view: View) -> None:
    ui.panel((LEFT, 586, 588, 124))
    cards = view.hand + view.face_up
    step = min(84.0, 430 / max(len(cards) - 1, 1))
    ui.picture(
        pieces.pawn(view.setup.edition, view.setup.pawns[view.me], ui.px(30)), (LEFT + 37, 626)
    )
    ui.text("Your", (LEFT + 37, 656), 13, s.FAINT, "bold", "center")
    ui.text("cards", (LEFT + 37, 673), 13, s.FAINT, "bold", "center")
    for number, card in enumerate(cards):
        ui.picture(
            pieces.card_face(view.setup.edition, card, ui.px(80)), (LEFT + 116 + step * number, 648)
        )
