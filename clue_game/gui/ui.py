"""Drawing and input in one pass: each frame says afresh what can be clicked or focused."""

import functools
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import pygame

from clue_game.gui import style as s
from clue_game.gui.style import Box, Face, Point

ARROWS = {pygame.K_LEFT: -1, pygame.K_RIGHT: 1, pygame.K_UP: -1j, pygame.K_DOWN: 1j}
MAX_TYPED = 24


@dataclass(frozen=True)
class Widget:
    """Arrows reach every widget that is `focusable`, and Tab those that are a `tab` stop too."""

    name: Hashable
    box: Box
    action: Callable[[], object]
    key: int | None = None
    focusable: bool = True
    tab: bool = True
    typed: Callable[[str], object] | None = None  # gets a text field's characters, and "\b"

    @property
    def centre(self) -> complex:
        return complex(self.box[0] + self.box[2] / 2, self.box[1] + self.box[3] / 2)


class Ui:
    def __init__(self) -> None:
        self.surface = pygame.Surface((1, 1))
        self.widgets: dict[Hashable, Widget] = {}
        self.scale, self._origin = 1.0, (0, 0)
        self.focus: Hashable = None
        self.hover: Hashable = None
        self._mouse: Point = (-1, -1)
        self._by_keyboard = False
        self._default: Hashable = None
        self._wanted: Hashable = None
        self._scrolls: list[tuple[Box, Callable[[int], object]]] = []

    def begin(self, surface: pygame.Surface) -> None:
        width, height = surface.get_size()
        self.surface, self.scale = surface, min(width / s.WIDTH, height / s.HEIGHT)
        self._origin = (width - self.px(s.WIDTH)) // 2, (height - self.px(s.HEIGHT)) // 2
        surface.fill(s.BACK)
        self.modal()

    def end(self) -> None:
        if self._wanted != self._default or self.focus not in self.widgets:
            self.focus = self._default = self._wanted
        self.hover = self._under_mouse()
        if self._by_keyboard and self.focus in self.widgets:
            ring, width = self.rect(self.widgets[self.focus].box), max(2, self.px(2))
            for colour, grow in ((s.BACK, 4 * width), ("#ffffff", 2 * width)):
                pygame.draw.rect(self.surface, colour, ring.inflate(grow, grow), width, self.px(7))

    def modal(self) -> None:
        """Nothing that is drawn so far takes input."""
        self.widgets, self._scrolls, self._wanted = {}, [], None

    def prefer(self, name: Hashable) -> None:
        """This widget gets the focus when it becomes the natural next thing to press."""
        self._wanted = name

    def add(self, widget: Widget) -> None:
        self.widgets[widget.name] = widget

    def scrolls(self, box: Box, action: Callable[[int], object]) -> None:
        """The wheel over the box, and Page Up and Page Down, give the number of lines upwards."""
        self._scrolls.append((box, action))

    def scroller(self, box: Box, action: Callable[[int], object]) -> None:
        """As `scrolls`, with two buttons in the box's corner as well."""
        self.scrolls(box, action)
        for label, left, lines in (("▲", 60, 3), ("▼", 32, -3)):
            corner = box[0] + box[2] - left, box[1] + 6, 24, 22
            self.button(label, corner, functools.partial(action, lines), size=10)

    def px(self, units: float) -> int:
        return round(units * self.scale)

    def point(self, at: Point) -> tuple[int, int]:
        return self._origin[0] + self.px(at[0]), self._origin[1] + self.px(at[1])

    def rect(self, box: Box) -> pygame.Rect:
        (left, top), (right, bottom) = (
            self.point(box[:2]),
            self.point((box[0] + box[2], box[1] + box[3])),
        )
        return pygame.Rect(left, top, right - left, bottom - top)

    def panel(self, box: Box, colour: str = s.PANEL, radius: float = 8, edge: str = "") -> None:
        rect, r = self.rect(box), self.px(radius)
        for shade in filter(None, (edge, colour)):
            r = min(r, rect.height // 2 - 1, rect.width // 2 - 1)
            for x in (rect.left + r, rect.right - r - 1) if r > 0 else ():
                for y in (rect.top + r, rect.bottom - r - 1):
                    pygame.draw.aacircle(self.surface, shade, (x, y), r)
            self.surface.fill(shade, rect.inflate(-2 * max(r, 0), 0))
            for x in (rect.left, rect.right - r) if r > 0 else ():
                self.surface.fill(shade, (x, rect.top + r, r, rect.height - 2 * r))
            thickness = max(1, self.px(1.5))
            rect, r = rect.inflate(-2 * thickness, -2 * thickness), r - thickness

    def picture(self, picture: pygame.Surface, at: Point, anchor: str = "center") -> None:
        self.surface.blit(picture, picture.get_rect(**{anchor: self.point(at)}))

    def text(
        self, text: str, at: Point, size: float = 14, colour: str = s.TEXT, face: Face = "plain",
        anchor: str = "midleft", width: float = 0,
    ) -> None:  # fmt: skip
        self.picture(s.lettering(text, face, self.px(size), colour, self.px(width)), at, anchor)

    def paragraph(
        self, text: str, at: Point, width: float, size: float = 14, colour: str = s.TEXT
    ) -> float:
        """Wrapped text below and right of a point. Returns its height."""
        picture = s.lettering(text, "plain", self.px(size), colour, self.px(width), True)
        self.picture(picture, at, "topleft")
        return picture.get_height() / self.scale

    def button(
        self, label: str, box: Box, action: Callable[[], object], *, name: Hashable = None,
        key: int | None = None, lit: bool = False, dim: bool = False, size: float = 14,
    ) -> None:  # fmt: skip
        """A `dim` button still takes clicks, so that its action can say why not."""
        name = label if name is None else name
        colour = s.GOLD if lit else s.mix(s.PANEL, s.RAISED, 0.4) if dim else s.RAISED
        self.panel(box, s.mix(colour, "#ffffff", 0.14) if self.hover == name else colour, 6)
        widget, ink = (
            Widget(name, box, action, key, tab=not dim),
            s.INK if lit else s.DIM if dim else s.TEXT,
        )
        middle, face = (widget.centre.real, widget.centre.imag), "bold" if lit else "plain"
        self.text(label, middle, size, ink, face, "center", box[2] - 8)  # type: ignore[arg-type]
        self.add(widget)

    def field(self, name: Hashable, value: str, box: Box, change: Callable[[str], object]) -> None:
        """A line of text to type in."""
        active = self.focus == name

        def typed(text: str) -> None:
            change(value[:-1] if text == "\b" else (value + text)[:MAX_TYPED])

        self.panel(box, s.BACK, 6, s.GOLD if active else s.LINE)
        self.text(value + "|" * active, (box[0] + 9, box[1] + box[3] / 2), width=box[2] - 16)
        self.add(Widget(name, box, lambda: None, typed=typed))

    def handle(self, event: pygame.Event, pixels_per_point: float) -> bool:
        """Act on an event. Returns whether the picture may have changed."""
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            x, y = (pixels_per_point * value for value in event.pos)
            self._mouse = (x - self._origin[0]) / self.scale, (y - self._origin[1]) / self.scale
            before, self.hover = self.hover, self._under_mouse()
            if event.type == pygame.MOUSEMOTION or event.button != 1 or self.hover is None:
                return self.hover != before
            widget, self._by_keyboard = self.widgets[self.hover], False
            self.focus = widget.name if widget.typed else self._default
            widget.action()
        elif event.type == pygame.MOUSEWHEEL:
            for box, action in self._scrolls:
                if pygame.FRect(box).collidepoint(self._mouse):
                    action(event.y)
        elif event.type == pygame.TEXTINPUT:
            if (focused := self.widgets.get(self.focus)) and focused.typed:
                focused.typed(event.text)
        elif event.type == pygame.KEYDOWN:
            self._press(event.key, bool(event.mod & pygame.KMOD_SHIFT))
        return True

    def _under_mouse(self) -> Hashable:
        above = reversed(self.widgets.values())
        return next((w.name for w in above if pygame.FRect(w.box).collidepoint(self._mouse)), None)

    def _press(self, key: int, shift: bool) -> None:
        focused = self.widgets.get(self.focus)
        if key == pygame.K_TAB or key in ARROWS:
            self._by_keyboard = True
            self.focus = self._neighbour(focused, ARROWS.get(key), shift)
        elif key in (pygame.K_PAGEUP, pygame.K_PAGEDOWN):
            for _, action in self._scrolls:
                action(3 if key == pygame.K_PAGEUP else -3)
        elif focused and focused.typed and key != pygame.K_ESCAPE:
            if key == pygame.K_BACKSPACE:
                focused.typed("\b")
            elif key == pygame.K_RETURN:
                self.focus = self._neighbour(focused, None, False)
        elif key in (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_SPACE):
            self._by_keyboard = True
            if focused:
                focused.action()
        elif widget := next((w for w in self.widgets.values() if w.key == key), None):
            self._by_keyboard = True
            widget.action()

    def _neighbour(self, focused: Widget | None, way: complex | None, back: bool) -> Hashable:
        others = [w for w in self.widgets.values() if w.focusable]
        if way is None or focused is None:
            stops = [w.name for w in others if w.tab or w is focused] or [None]
            at = stops.index(self.focus) if self.focus in stops else -1
            return stops[(at + (-1 if back else 1)) % len(stops)]
        offsets = {w.name: (w.centre - focused.centre) / way for w in others}
        ahead = {name: to.real + 2.5 * abs(to.imag) for name, to in offsets.items() if to.real > 1}
        return min(ahead, key=ahead.__getitem__, default=self.focus)
