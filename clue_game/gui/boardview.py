"""The board on the screen, with the pawns and weapons where a view has them."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import pygame

from clue_game.editions import Edition
from clue_game.gui import mansion, pieces
from clue_game.gui import style as s
from clue_game.gui.style import Box, Point
from clue_game.gui.ui import Ui, Widget

if TYPE_CHECKING:
    from clue_game.board import Place
    from clue_game.view import View

AREA: Box = (8, 10, 668, 700)
LIT = "#1fa9e0"


class BoardView:
    def __init__(self, edition: Edition) -> None:
        self._edition, (x, y, wide, tall) = edition, mansion.extent(edition)
        self._cell = min(AREA[2] / wide, AREA[3] / tall)
        self._middle = x + wide / 2, y + tall / 2

    def draw(self, ui: Ui) -> None:
        width = ui.px(self._cell * mansion.extent(self._edition)[2])
        ui.picture(mansion.board_picture(self._edition, width), self._at(self._middle))

    def offer(
        self, ui: Ui, view: "View", go: Callable[["Place"], object], advised: "Place | None"
    ) -> None:
        """Light the destinations. Every other place takes clicks too, and gets the reason."""
        for place in view.board.places:
            lit, move = place in view.destinations, functools.partial(go, place)
            squares = mansion.floor_of(self._edition, place) if isinstance(place, str) else [place]
            box = self._box(mansion.bounds(squares))
            ui.add(Widget(("place", place), box, move, focusable=lit, tab=lit))
            if not lit:
                continue
            colour = (
                s.GOLD
                if place == advised
                else s.mix(LIT, "#ffffff", 0.5 * (ui.hover == ("place", place)))
            )
            if isinstance(place, str):
                for square in squares:
                    rect = ui.rect(self._box(mansion.bounds([square])))
                    ui.surface.blit(_tint(colour, rect.size), rect)
                x, y = self._at(mansion.label_spot(self._edition, place))
                ui.panel((x - 70, y - 12, 140, 24), colour, 7, "#ffffff")
                ui.text(f"▸ {place}", (x, y), 14, s.INK, "bold", "center", 128)
            else:
                ui.panel((box[0] + 1, box[1] + 1, box[2] - 2, box[3] - 2), colour, 5, "#ffffff")
                ui.text(
                    "★" if place == advised else "●",
                    (box[0] + box[2] / 2, box[1] + box[3] / 2),
                    12,
                    "#ffffff",
                    anchor="center",
                )

    def draw_pieces(
        self,
        ui: Ui,
        view: "View",
        walk: Sequence["Place"] = (),
        walker: int = -1,
        done: float = 1.0,
    ) -> None:
        """With a `walk`, that seat's pawn is the share `done` of the way along it."""
        deck, spots, size = view.deck, self._spots(view.places), ui.px(self._cell)
        for weapon in deck.weapons:
            ui.picture(pieces.weapon_token(weapon, size), spots[weapon])
        if len(walk) > 1 and done < 1:
            points = [self._at(self._centre(place)) for place in walk[:-1]]
            points.append(spots[view.setup.pawns[walker]])
            step, share = divmod(done * (len(walk) - 1), 1)
            x, y = pygame.Vector2(points[int(step)]).lerp(points[int(step) + 1], share)
            spots[view.setup.pawns[walker]] = x, y
        for suspect in deck.suspects:
            playing = suspect in view.setup.pawns
            active = playing and suspect == view.setup.pawns[view.turn] and view.phase != "over"
            width = round(size * (1.08 if playing else 0.76))
            token = pieces.pawn(self._edition, suspect, width, s.GOLD * active)
            if suspect == view.setup.pawns[view.me]:
                token = pieces.token(
                    "YOU", s.pawn_colour(deck.number[suspect]), width, s.GOLD * active
                )
            ui.picture(token, spots[suspect])

    def _spots(self, places: Mapping[str, "Place"]) -> dict[str, Point]:
        spots, deck = {}, self._edition.deck
        taken = dict.fromkeys(deck.rooms, 0)
        for piece in deck.suspects + deck.weapons:
            place = places[piece]
            spots[piece] = self._at(
                self._centre(place, taken[place] if isinstance(place, str) else 0)
            )
            if isinstance(place, str):
                taken[place] += 1
        return spots

    def _centre(self, place: "Place", slot: int = 0) -> Point:
        if isinstance(place, str):
            return mansion.slots(self._edition, place)[slot]
        return place[1] + 0.5, place[0] + 0.5

    def _at(self, point: Point) -> Point:
        x, y = (
            self._cell * (value - middle) for value, middle in zip(point, self._middle, strict=True)
        )
        return AREA[0] + AREA[2] / 2 + x, AREA[1] + AREA[3] / 2 + y

    def _box(self, box: Box) -> Box:
        return *self._at(box[:2]), box[2] * self._cell, box[3] * self._cell


@functools.lru_cache(maxsize=32)
def _tint(colour: str, size: tuple[int, int]) -> pygame.Surface:
    tint = pygame.Surface(size, pygame.SRCALPHA)
    tint.fill(colour + "48")
    return tint
