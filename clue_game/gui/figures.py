"""The suspects and the weapons, each drawn in a square of 100."""

from clue_game.gui.pen import Pen, arc
from clue_game.gui.style import INK, mix, pawn_colour

STEEL, IRON, BRASS, WOOD, HEMP = "#dfe4ea", "#8d97a5", "#e2b64c", "#7a4a2b", "#d2ae74"
SKINS = ("#f3cfb0", "#e3ac84", "#f0c9ad", "#9c6644", "#d9a57e", "#eec3a0")
HAIR = ("#2a1c1a", "#e8e2d4", "#b9bcc4", "#241b18", "#6d3d22", "#a8502a")


def draw_suspect(pen: Pen, number: int) -> None:
    """A portrait. Each has features of its own, so that colour is not the only cue."""
    coat, number = pawn_colour(number), number % 6
    skin, hair = SKINS[number], HAIR[number]
    if number == 0:
        pen.box(hair, (26, 18, 48, 58), 22, True)
    elif number in (2, 4):
        pen.oval(hair, (50, 42), 24, 22, True)
    pen.shape(coat, arc((50, 101), 38, 29, 180, 360), True)
    pen.shape("#ffffff" if number % 2 else skin, [(39, 73), (61, 73), (50, 92)], True)
    pen.box(mix(skin, INK, 0.12), (43, 60, 14, 15), 5)
    pen.oval(skin, (50, 45), 18, 22, True)
    for x in (43, 57):
        pen.disc(INK, (x, 44), 1.9)
        pen.line(mix(hair, INK, 0.4), [(x - 3.5, 38.5), (x + 3.5, 38.5)], 1.5)
    pen.line(mix(skin, INK, 0.35), [(50, 46), (48.5, 52), (51, 52)], 1.1)
    pen.line(
        "#b3283a" if number % 2 == 0 else "#6e3b30", arc((50, 56), 5, 3, 20, 160), 2.4 - number % 2
    )
    if number == 0:
        pen.shape(hair, [*arc((50, 44), 20, 24, 170, 370), (60, 30), (44, 36)])
        pen.disc(coat, (68, 29), 6, True)
    elif number == 1:
        pen.shape("#cdb98a", arc((50, 33), 21, 21, 180, 360), True)
        pen.line("#b39d6b", [(25, 33), (75, 33)], 4, True)
        pen.line(hair, [(37, 55), (43, 56), (50, 54), (57, 56), (63, 55)], 4.5)
        pen.line(BRASS, arc((57, 44), 5, 5), 1.3)
        pen.disc("#b3283a", (70, 90), 3.5, True)
    elif number == 2:
        pen.shape(hair, [*arc((50, 40), 19, 18, 180, 360), (50, 30)])
        for x in (34, 42, 58, 66, 50):
            pen.disc("#ffffff", (x, 19 + abs(x - 50) ** 2 / 42), 6.5, True)
    elif number == 3:
        pen.shape("#1f5a37", arc((50, 31), 18, 20, 180, 360), True)
        pen.line("#17432a", [(26, 31), (74, 31)], 4, True)
        pen.shape("#17432a", [(50, 76), (54, 82), (50, 95), (46, 82)], True)
    elif number == 4:
        pen.line("#2bb3a3", [(62, 24), (70, 12), (80, 7)], 7, True)
        pen.disc("#1b3f8f", (77, 8.5), 2.4)
        pen.oval(coat, (49, 26), 27, 8, True)
        for point in arc((50, 72), 11, 10, 10, 170)[::6]:
            pen.disc("#ffffff", point, 2)
    else:
        for x, y in ((31, 37), (34, 28), (43, 23), (55, 22), (65, 27), (69, 37)):
            pen.disc(hair, (x, y), 7)
        for eye in (42.5, 57.5):
            pen.line(INK, arc((eye, 44), 6, 6), 1.5)
        pen.shape("#4d2370", [(40, 74), (60, 84), (60, 74), (40, 84)], True)


def draw_weapon(pen: Pen, number: int) -> None:
    """In the classic edition's order."""
    if number == 0:
        pen.shape(STEEL, [(36, 56), (66, 24), (90, 10), (78, 36), (46, 66)], True)
        pen.line(IRON, [(42, 60), (78, 22)], 2)
        pen.line(WOOD, [(36, 66), (17, 85)], 12, True)
        pen.line(BRASS, [(27, 51), (51, 75)], 7, True)
    elif number == 1:
        pen.line(HEMP, [(62, 66), (72, 80), (86, 84)], 8, True)
        for shift in (-9, 0, 9):
            pen.line(HEMP, arc((48 + shift, 44), 25, 31), 7, True)
        for y in (68, 75, 82):
            pen.line(mix(HEMP, WOOD, 0.4), [(38, y), (58, y)], 6, True)
    elif number == 2:
        pen.shape("#ff9a2e", [(50, 3), *arc((50, 17), 6, 7, -20, 200)], True)
        pen.box("#fbf6e8", (44, 26, 12, 26), 1, True)
        pen.shape(BRASS, arc((50, 94), 25, 12, 180, 360), True)
        pen.box(BRASS, (45, 54, 10, 30), 0, True)
        pen.oval(BRASS, (50, 69), 10, 5, True)
        pen.line(BRASS, [(35, 53), (65, 53)], 6, True)
    elif number == 3:
        pen.line(IRON, [(20, 82), (56, 34), (64, 28), (82, 24)], 15, True)
        pen.line(STEEL, [(21, 75), (54, 31), (63, 24), (76, 21)], 2.5)
        pen.line("#6c7685", [(13, 73), (31, 87)], 8, True)
        pen.line("#6c7685", [(81, 13), (85, 35)], 8, True)
    elif number == 4:
        pen.line(IRON, arc((44, 54), 10, 11, 0, 180), 3, True)
        pen.shape(WOOD, [(18, 44), (36, 50), (30, 82), (9, 80)], True)
        pen.line(IRON, [(24, 34), (17, 25)], 5, True)
        pen.box(IRON, (50, 32, 42, 11), 1, True)
        pen.box(IRON, (85, 26, 4, 5), 1, True)
        pen.box(IRON, (20, 30, 38, 24), 7, True)
        pen.box(STEEL, (34, 33, 19, 17), 3, True)
    else:
        pen.line(STEEL, [(19, 82), (60, 41)], 13, True)
        pen.shape(STEEL, [*arc((68, 33), 22, 22, -20, 290), (62, 29), (72, 39)], True)
        pen.line(STEEL, [(40, 61), (58, 43)], 13)
        pen.disc(INK, (20, 81), 3)
