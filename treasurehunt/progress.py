"""How long-running steps report what they are doing, and how they share out their time."""

import itertools
import math
import time
from collections.abc import Callable, Iterator

Progress = Callable[[str], None]


def silent(step: str) -> None:
    """Report nothing."""


def deadline_after(seconds: float | None) -> float:
    """The `time.perf_counter` reading at which `seconds` from now are up."""
    return math.inf if seconds is None else time.perf_counter() + seconds


def time_left(deadline: float, share: float = 1.0) -> float | None:
    """A share of the seconds until the deadline, or None where there is none."""
    return None if deadline == math.inf else share * max(deadline - time.perf_counter(), 0.0)


def paced(steps: float, batch: int, deadline: float) -> Iterator[float]:
    """Yield the share of the work done before each batch: by steps or, if further on, by time."""
    began = time.perf_counter()
    for done in itertools.count(0, batch):
        now = time.perf_counter()
        if done >= steps or now >= deadline:
            return
        yield max(done / steps, (now - began) / (deadline - began))
