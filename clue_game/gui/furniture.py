"""The classic mansion's floors and furniture, seen from above. Units are the board's squares."""

import cmath

from clue_game.gui.pen import Pen
from clue_game.gui.style import INK, Box, mix

OAK, WALNUT, CREAM = "#a9713f", "#5f3a22", "#f3ead3"
BOOKS = ("#a83a3a", "#d9b44a", "#35618f", "#3f7a52", "#e6dcc3", "#7a4a8c", "#c9743a")
# For each room's letter: its floor's colour and pattern, and its pieces.
ROOMS: dict[str, tuple[str, str, list[tuple[str, str, Box]]]] = {
    "S": ("#8d6544", "boards", [
        ("rug", "#31574a", (1.3, 1.0, 4.6, 2.5)), ("shelf", "", (1.3, 0.15, 4.4, 0.5)),
        ("chair", "#7c2f2f", (0.2, 1.75, 0.6, 0.7)), ("desk", "", (0.95, 1.2, 1.1, 1.9)),
        ("plant", "", (6.0, 0.2, 0.8, 0.8)),
    ]),
    "H": ("#d9d2c3", "tiles", [
        ("rug", "#99303a", (11.0, 0.2, 2.0, 6.6)), ("plant", "", (9.2, 0.2, 1.0, 1.0)),
        ("plant", "", (13.8, 0.2, 1.0, 1.0)), ("table", WALNUT, (14.1, 2.6, 0.7, 2.0)),
        ("chair", "#99303a", (9.25, 5.8, 0.8, 0.8)), ("chair", "#99303a", (13.95, 5.8, 0.8, 0.8)),
    ]),
    "O": ("#b98a5c", "boards", [
        ("rug", "#b5543c", (18.3, 1.2, 4.4, 3.6)), ("hearth", "", (19.4, 0.1, 2.2, 0.7)),
        ("sofa", "#47657f", (19.1, 4.85, 2.9, 0.95)), ("chair", "#47657f", (17.3, 2.3, 0.95, 1.1)),
        ("chair", "#47657f", (22.8, 2.3, 0.95, 1.1)), ("plant", "", (22.9, 4.9, 0.9, 0.9)),
    ]),
    "L": ("#7d5a3e", "boards", [
        ("rug", "#34486b", (1.3, 7.0, 4.4, 3.0)), ("shelf", "", (1.15, 6.15, 4.7, 0.55)),
        ("shelf", "", (0.15, 7.15, 0.55, 2.7)), ("shelf", "", (1.15, 10.3, 1.7, 0.55)),
        ("shelf", "", (4.15, 10.3, 1.7, 0.55)),
    ]),
    "D": ("#a57c55", "boards", [
        ("rug", "#6b3a55", (17.2, 10.2, 6.0, 4.3)), ("dinner", "", (18.0, 11.5, 4.4, 1.7)),
        ("table", WALNUT, (20.0, 15.2, 3.0, 0.65)), ("plant", "", (22.9, 9.2, 0.9, 0.9)),
    ]),
    "I": ("#96704c", "boards", [
        ("billiards", "", (0.9, 13.5, 4.1, 2.3)), ("chair", "#7c2f2f", (5.0, 12.2, 0.75, 0.75)),
        ("table", WALNUT, (1.5, 16.45, 3.0, 0.4)),
    ]),
    "B": ("#dcb877", "tiles", [
        ("medallion", "#b98a45", (9.9, 17.9, 4.2, 4.2)), ("piano", "", (11.0, 22.9, 2.0, 1.8)),
        ("chair", "#99303a", (8.25, 21.0, 0.7, 0.7)), ("chair", "#99303a", (8.25, 22.0, 0.7, 0.7)),
        ("chair", "#99303a", (15.1, 21.0, 0.7, 0.7)), ("chair", "#99303a", (15.1, 22.0, 0.7, 0.7)),
    ]),
    "C": ("#b9cdb4", "tiles", [
        ("medallion", "#7fb3c4", (1.7, 20.4, 2.6, 2.6)), ("plant", "", (0.1, 20.1, 1.2, 1.2)),
        ("plant", "", (1.5, 22.9, 1.0, 1.0)), ("plant", "", (3.3, 23.0, 0.9, 0.9)),
        ("plant", "", (4.6, 22.6, 1.3, 1.3)), ("plant", "", (0.1, 21.6, 0.9, 0.9)),
        ("plant", "", (5.0, 20.8, 0.9, 0.9)),
    ]),
    "K": ("#c9d6dc", "tiles", [
        ("table", OAK, (19.7, 20.3, 2.4, 1.5)), ("table", CREAM, (18.15, 23.05, 4.6, 0.8)),
        ("stove", "", (22.95, 19.6, 0.9, 1.8)), ("sink", "", (19.6, 23.15, 1.3, 0.6)),
        ("table", CREAM, (22.95, 21.5, 0.9, 1.3)),
    ]),
}  # fmt: skip


def draw_piece(pen: Pen, kind: str, colour: str, box: Box) -> None:
    x, y, wide, tall = box
    middle = x + wide / 2, y + tall / 2

    def inset(by: float) -> Box:
        return x + by, y + by, wide - 2 * by, tall - 2 * by

    if kind == "rug":
        for by, shade in ((0, colour), (0.16, mix(colour, CREAM, 0.55)), (0.23, colour)):
            pen.box(shade, inset(by), 0.05)
    elif kind == "medallion":
        for share, shade in (
            (1, colour),
            (0.93, mix(colour, CREAM, 0.6)),
            (0.8, colour),
            (0.76, mix(colour, CREAM, 0.4)),
        ):
            pen.disc(shade, middle, share * wide / 2)
    elif kind in ("chair", "sofa"):
        pen.box(mix(colour, INK, 0.25), box, 0.18, True)
        seats = 3 if kind == "sofa" else 1
        for seat in range(seats):
            each = (wide - 0.24) / seats
            pen.box(colour, (x + 0.14 + seat * each, y + 0.1, each - 0.04, tall - 0.28), 0.1)
    elif kind == "plant":
        pen.disc("#a9563a", middle, 0.3 * wide, True)
        for leaf in range(9):
            tip = complex(*middle) + cmath.rect(wide * (0.42, 0.32)[leaf % 2], 2.4 * leaf)
            pen.line(("#2f7a45", "#4fa05c")[leaf % 2], [middle, (tip.real, tip.imag)], 0.19 * wide)
    elif kind == "shelf":
        pen.box(WALNUT, box, 0.03, True)
        for book in range(int((max(wide, tall) - 0.1) / 0.17)):
            along, depth = 0.07 + 0.17 * book, min(wide, tall) - 0.12 - 0.05 * (book * 5 % 3)
            spine = (
                (x + along, y + 0.05, 0.14, depth)
                if wide > tall
                else (x + 0.05, y + along, depth, 0.14)
            )
            pen.box(BOOKS[book * 3 % 7], spine)
    elif kind == "billiards":
        pen.box(WALNUT, box, 0.2, True)
        pen.box("#2c8a57", inset(0.2), 0.05)
        for pocket in range(6):
            pen.disc(
                INK,
                (x + 0.22 + pocket % 3 * (wide - 0.44) / 2, y + 0.22 + pocket // 3 * (tall - 0.44)),
                0.12,
            )
        for ball, (across, down) in enumerate(
            ((0.8, 0.45), (0.72, 0.7), (0.55, 0.3), (0.2, 0.6), (0.3, 0.4))
        ):
            pen.disc(BOOKS[ball], (x + across * wide, y + down * tall), 0.11, True)
    elif kind == "dinner":
        for seat in range(8):
            at = x + 0.35 + seat % 4 * (wide - 1.35) / 3, y - 0.55 + seat // 4 * (tall + 0.45)
            draw_piece(pen, "chair", OAK, (*at, 0.65, 0.65))
        pen.box(CREAM, box, 0.3, True)
        for seat in range(8):
            at = x + 0.67 + seat % 4 * (wide - 1.35) / 3, y + 0.35 + seat // 4 * (tall - 0.7)
            pen.disc("#ffffff", at, 0.19, True)
    elif kind == "piano":
        outline = (
            (0, 0),
            (1, 0),
            (1, 0.4),
            (0.7, 0.55),
            (0.55, 0.92),
            (0.3, 1),
            (0.08, 0.95),
            (0, 0.8),
        )
        pen.shape("#26262c", [(x + a * wide, y + b * tall) for a, b in outline], True)
        for key in range(12):
            pen.box("#ffffff", (x + 0.1 + 0.152 * key, y + 0.06, 0.12, 0.32))
    elif kind == "stove":
        pen.box("#4a505a", box, 0.08, True)
        for ring in range(3):
            pen.disc(
                "#d9663a" if ring == 1 else "#8d97a5",
                (middle[0], y + 0.35 + 0.55 * ring),
                0.19,
                True,
            )
    elif kind == "hearth":
        pen.box("#9a958c", box, 0.05, True)
        pen.box(INK, (x + 0.4, y + 0.1, wide - 0.8, tall - 0.1))
        for flame in (-0.3, 0.3, 0):
            pen.disc("#ffb13d" if flame else "#f0662b", (middle[0] + flame, y + 0.42), 0.2)
    else:
        pen.box({"desk": WALNUT, "sink": "#a9c4d4"}.get(kind, colour), box, 0.1, True)
        if kind == "desk":
            pen.box("#3f7a52", inset(0.2), 0.03)
            pen.box(CREAM, (x + 0.33, y + 0.6, 0.44, 0.6))
