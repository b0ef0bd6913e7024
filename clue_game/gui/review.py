"""After the game: everyone's hands, what each knew when, and a replay."""

import functools
from itertools import pairwise

import pygame

from clue_game import events as e
from clue_game.gui import panels, pieces
from clue_game.gui import style as s
from clue_game.gui.boardview import BoardView
from clue_game.gui.panels import LEFT
from clue_game.gui.ui import Ui
from clue_game.gui.window import Scene, Window
from clue_game.hindsight import Moment, first_certain, moments
from clue_game.match import Match

WIDE = 588
STEP_SECONDS = 1.2


class Review(Scene):
    def __init__(self, window: Window, match: Match, start: Scene) -> None:
        self._window, self._start = window, start
        self._view = match.game.view(match.me)
        self._board, self._names = BoardView(self._view.setup.edition), panels.names(self._view)
        self.story: list[Moment] = []
        self.at, self._playing, self._next = -1, False, 0.0
        window.later(lambda: moments(match.game, match.me), self._loaded)

    def update(self, now: float) -> bool:
        if not self._playing or now < self._next:
            return False
        self._go(self.at + 1)
        self._playing, self._next = self.at < len(self.story) - 1, now + STEP_SECONDS
        return True

    def draw(self, ui: Ui) -> None:
        view = self._view
        self._board.draw(ui)
        self._board.draw_pieces(ui, self.story[self.at].view if self.story else view)
        ui.panel((LEFT, 10, WIDE, 122))
        winner = "Nobody" if view.winner is None else self._names[view.winner]
        ui.text(f"{winner} solved it", (LEFT + 16, 40), 27, s.GOLD, "title", width=310)
        for number, card in enumerate(view.envelope):
            ui.picture(
                pieces.card_face(view.setup.edition, card, ui.px(78)),
                (LEFT + 371 + 84 * number, 71),
            )
        self._draw_hands(ui, 140)
        ui.button(
            "Play again",
            (LEFT + 340, 672, 150, 38),
            lambda: self._window.show(self._start),
            lit=True,
        )
        ui.button("Quit", (LEFT + 498, 672, 90, 38), self._window.close)
        ui.prefer("Play again")
        if not self.story:
            return
        known = first_certain(self.story, view.me)
        lacked = self.story[-1].bits[view.me]
        text = f"What you saw never settled it: you still lacked {lacked:.1f} bits."
        if known:
            text = f"You could first have known on turn {known.turn}, in round {known.view.round}."
        ui.paragraph(
            f"The game took {self.story[-1].turn} turns. {text}", (LEFT + 16, 66), 305, 13.5
        )
        top = 160 + 33 * len(view.hands)
        self._draw_chart(ui, top, 600 - top)
        self._draw_replay(ui)

    def _loaded(self, story: list[Moment]) -> None:
        self.story, self.at = story, len(story) - 1

    def _go(self, at: int) -> None:
        self.at, self._playing = max(0, min(at, len(self.story) - 1)), False

    def _toggle(self) -> None:
        self.at = self.at if self.at < len(self.story) - 1 or self._playing else 0
        self._playing = not self._playing

    def _draw_hands(self, ui: Ui, top: float) -> None:
        view, edition = self._view, self._view.setup.edition
        ui.panel((LEFT, top, WIDE, 12 + 33 * len(view.hands)))
        step = min(130.0, 486 / max(map(len, view.hands)))
        for seat, hand in enumerate(view.hands):
            y = top + 22 + 33 * seat
            ui.picture(pieces.pawn(edition, view.setup.pawns[seat], ui.px(26)), (LEFT + 22, y))
            ui.text(self._names[seat], (LEFT + 40, y), 12, face="bold", width=56)
            for number, card in enumerate(hand):
                x = LEFT + 100 + step * number
                ui.picture(pieces.emblem(edition, card, ui.px(26)), (x, y), "midleft")
                lines = card.rsplit(maxsplit=1)
                for row, line in enumerate(lines):
                    ui.text(
                        line, (x + 29, y + 12 * row - 6 * (len(lines) - 1)), 10.5, width=step - 31
                    )

    def _draw_chart(self, ui: Ui, top: float, tall: float) -> None:
        view, story = self._view, self.story
        ui.panel((LEFT, top, WIDE, tall))
        ui.text(
            "Uncertainty about the envelope, in bits, turn by turn",
            (LEFT + 14, top + 17),
            13,
            s.FAINT,
            "bold",
        )
        most, turns = int(max(story[0].bits)) + 1, max(story[-1].turn, 1)

        def spot(turn: float, bits: float) -> tuple[float, float]:
            return LEFT + 34 + turn / turns * (WIDE - 150), top + tall - 28 - bits / most * (
                tall - 68
            )

        def line(colour: str, points: list[tuple[float, float]], width: float) -> None:
            pygame.draw.lines(
                ui.surface, colour, False, [ui.point(p) for p in points], max(1, ui.px(width))
            )

        for bits in range(0, most + 1, 2):
            line(s.RAISED, [spot(0, bits), spot(turns, bits)], 1)
            ui.text(str(bits), (LEFT + 26, spot(0, bits)[1]), 11, s.FAINT, anchor="midright")
        for turn in range(0, turns + 1, 5 * (1 + turns // 50)):
            ui.text(str(turn), (spot(turn, 0)[0], top + tall - 14), 11, s.FAINT, anchor="center")
        line(s.GOLD, [spot(story[self.at].turn, 0), spot(story[self.at].turn, most)], 1)
        label_at = top + tall
        for seat in sorted(range(len(view.hands)), key=lambda seat: story[-1].bits[seat]):
            by_turn, pawn = {m.turn: m.bits[seat] for m in story}, view.setup.pawns[seat]
            points, colour = (
                [spot(*entry) for entry in by_turn.items()],
                s.pawn_colour(view.deck.number[pawn]),
            )
            for a, b in pairwise(points):
                pygame.draw.aaline(
                    ui.surface,
                    colour,
                    ui.point(a),
                    ui.point(b),
                    ui.px(3.5 if seat == view.me else 2),
                )
            label_at = min(points[-1][1], label_at - 19)
            line(colour, [points[-1], (points[-1][0] + 16, label_at)], 1)
            ui.picture(
                pieces.pawn(view.setup.edition, pawn, ui.px(19)), (points[-1][0] + 24, label_at)
            )
            ui.text(self._names[seat], (points[-1][0] + 38, label_at), 12, width=72)

    def _draw_replay(self, ui: Ui) -> None:
        moment, text = self.story[self.at], "The cards are dealt."
        if isinstance(event := moment.event, e.Walk):
            where = (
                f"entered the {event.path[-1]}"
                if isinstance(event.path[-1], str)
                else "walked the corridors"
            )
            text = f"Turn {moment.turn}. {self._names[event.by]} {where}."
        elif event:
            verb = "accused" if isinstance(event, e.Accusation) else "suggested"
            named = f"{self._names[event.by]} {verb} {', '.join(event.cards)}"
            text = f"Turn {moment.turn}. {named}. {panels.outcome(self._view, event)}"
        ui.panel((LEFT, 608, WIDE, 56))
        ui.paragraph(text, (LEFT + 14, 618), WIDE - 28, 13)
        ui.button(
            "Pause" if self._playing else "Replay",
            (LEFT, 672, 90, 38),
            self._toggle,
            key=pygame.K_p,
        )
        steps = {"First": 0, "Back": self.at - 1, "Next": self.at + 1, "Last": len(self.story)}
        for number, (label, at) in enumerate(steps.items()):
            ui.button(
                label, (LEFT + 96 + 58 * number, 672, 54, 38), functools.partial(self._go, at)
            )
        ui.scrolls((0, 0, s.WIDTH, s.HEIGHT), lambda lines: self._go(self.at - lines))
