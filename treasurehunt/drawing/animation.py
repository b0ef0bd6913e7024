"""Moving pictures, in a window or as a GIF."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from treasurehunt.errors import InputError


def frames(
    figure: Figure, moving: Sequence[Artist], update: Callable[[int], None], count: int
) -> Iterator[Image.Image]:
    """Only the `moving` artists, which `update` changes, are drawn anew for each frame."""
    canvas = FigureCanvasAgg(figure)
    for artist in moving:
        artist.set_animated(True)
    canvas.draw()  # type: ignore[no-untyped-call]
    still = canvas.copy_from_bbox(figure.bbox)  # type: ignore[no-untyped-call]
    for frame in range(count):
        update(frame)
        canvas.restore_region(still)  # type: ignore[no-untyped-call]
        for artist in moving:
            figure.draw_artist(artist)
        pixels = canvas.buffer_rgba()  # type: ignore[no-untyped-call]
        yield Image.frombuffer("RGBA", canvas.get_width_height(), pixels).convert("RGB")


def gif_bytes(pictures: Iterable[Image.Image], per_second: float) -> bytes:
    """It rests on the last frame before it starts again."""
    shown, buffer = list(pictures), io.BytesIO()
    palette = shown[-1].quantize(255)
    first, *rest = (p.quantize(palette=palette, dither=Image.Dither.NONE) for p in shown)
    times = [1000 / per_second] * len(rest) + [2500]
    first.save(
        buffer, "GIF", save_all=True, append_images=rest, duration=times, loop=0, optimize=True
    )
    return buffer.getvalue()


def check_screen() -> None:
    """Refuse, before any work is done, to open a window that nobody would see."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    import pygame

    try:
        pygame.display.init()
        hidden = _unseen() and "SDL_VIDEODRIVER" not in os.environ
    except pygame.error:
        hidden = True
    if hidden:
        raise InputError("there is no screen to watch on; save the animation with --gif")


def watch(pictures: Iterable[Image.Image], per_second: float, title: str) -> None:
    """Play in a window, which stays until it is closed or a key is pressed."""
    check_screen()
    import pygame

    clock, ends = pygame.time.Clock(), (pygame.QUIT, pygame.KEYDOWN)
    pygame.display.set_caption(title)
    try:
        for picture in pictures:
            window = pygame.display.get_surface() or pygame.display.set_mode(picture.size)
            window.blit(pygame.image.frombytes(picture.tobytes(), picture.size, "RGB"), (0, 0))
            pygame.display.flip()
            if any(event.type in ends for event in pygame.event.get()):
                return
            clock.tick(0 if _unseen() else per_second)
        while not _unseen() and pygame.event.wait(200).type not in ends:
            pygame.display.flip()
    finally:
        pygame.display.quit()


def _unseen() -> bool:
    import pygame

    return pygame.display.get_driver() in ("dummy", "offscreen")
