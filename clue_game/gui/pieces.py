"""Pictures of the cards, pawns, weapons and dice, at any width in pixels."""

import functools

import pygame

from clue_game.editions import Edition, load_edition
from clue_game.gui import figures, mansion
from clue_game.gui import style as s
from clue_game.gui.pen import Pen

CARD_SHAPE = 1.32  # height over width


@functools.lru_cache(maxsize=256)
def emblem(edition: Edition, card: str, width: int) -> pygame.Surface:
    """A square picture of what a card stands for."""
    deck = edition.deck
    if card in deck.rooms:
        x, y, wide, tall = mansion.bounds(mansion.floor_of(edition, card))
        side = min(wide, tall)
        left = x if wide > 1.5 * tall else x + (wide - side) / 2
        pen = Pen((left, y + tall - side, side, side), width, 0.035)
        pen.box(mansion.WALL, (x, y, wide, tall))
        mansion.draw_room(pen, edition, card)
        return pen.picture()
    pen = Pen((0, 0, 100, 100), width, 1.3)
    if card in deck.suspects:
        pen.box(s.mix(s.pawn_colour(deck.number[card]), "#b9b2a4", 0.68), (0, 0, 100, 100))
        figures.draw_suspect(pen, deck.number[card])
    else:
        pen.box("#4a5b73", (0, 0, 100, 100))
        _weapon(pen, card)
    return pen.picture()


@functools.lru_cache(maxsize=128)
def card_face(edition: Edition, card: str, width: int) -> pygame.Surface:
    pen = Pen((0, 0, 100, 100 * CARD_SHAPE), width)
    pen.box(s.PAPER, (0, 0, 100, 100 * CARD_SHAPE), 8)
    pen.box(s.KIND_COLOURS[edition.deck.kind_of(card)], (5, 5, 90, 100 * CARD_SHAPE - 10), 4)
    lines = card.rsplit(maxsplit=1)
    for number, line in enumerate(lines):
        y = 110.5 + 14.5 * (number - (len(lines) - 1) / 2)
        pen.write(line, (50, y), 13.5, "#ffffff", "bold", 87)
    face, margin = pen.picture(), round(0.075 * width)
    face.blit(emblem(edition, card, width - 2 * margin), (margin, margin))
    return face


@functools.lru_cache(maxsize=128)
def token(letters: str, colour: str, width: int, ring: str = "") -> pygame.Surface:
    """A pawn from above, with a few letters on it."""
    pen = Pen((0, 0, 100, 100), width, 4)
    pen.disc(ring or s.mix(colour, "#ffffff", 0.55), (50, 50), 45, True)
    pen.disc(colour, (50, 50), 36 if ring else 39, bool(ring))
    pen.write(letters, (50, 50), 39, s.ink_on(colour), "bold", 70)
    return pen.picture()


def pawn(edition: Edition, suspect: str, width: int, ring: str = "") -> pygame.Surface:
    return token(s.surname(suspect)[:2], s.pawn_colour(edition.deck.number[suspect]), width, ring)


@functools.lru_cache(maxsize=32)
def weapon_token(card: str, width: int) -> pygame.Surface:
    pen = Pen((-8, -8, 116, 116), width, 2.5)
    pen.box("#93a7c4", (-4, -4, 108, 108), 22, True)
    _weapon(pen, card)
    return pen.picture()


@functools.lru_cache(maxsize=32)
def die(face: int, width: int) -> pygame.Surface:
    pen = Pen((0, 0, 100, 100), width)
    pen.box(s.PAPER, (0, 0, 100, 100), 18)
    pairs = ((-1, -1), (1, -1), (1, 0))[: face // 2]
    for across, down in [*pairs, *((-a, -b) for a, b in pairs), *[(0, 0)] * (face % 2)]:
        pen.disc(s.INK, (50 + 25 * across, 50 + 25 * down), 9.5)
    return pen.picture()


def _weapon(pen: Pen, card: str) -> None:
    """A weapon that the classic edition lacks is shown by its initials."""
    classic = load_edition().deck.weapons
    if card in classic:
        figures.draw_weapon(pen, classic.index(card))
    else:
        pen.write(card[:2], (50, 50), 52, "#ffffff", "title", 90)
