"""A search and track scenario as JSON, and its outcome."""

from pathlib import Path
from typing import Any

from treasurehunt.documents import Section, read_document
from treasurehunt.files import blaming
from treasurehunt.tracking import Chase, RangeSensor, Target, Track, team

Pair = tuple[float, float]


class _Target(Section):
    mean: Pair
    covariance: tuple[Pair, Pair]
    velocity: Pair
    noise: tuple[Pair, Pair]


class _Sensor(Section):
    variance: float
    reach: float


class _Chase(Section):
    agents: list[tuple[float, float, float]]
    speed: float
    target: _Target
    sensor: _Sensor
    steps: int
    delay: int = 0


def load_chase(path: Path) -> Chase:
    with blaming(path):
        given = read_document(path, _Chase)
        target, sensor = Target(**dict(given.target)), RangeSensor(**dict(given.sensor))
        return Chase(team(given.agents, given.speed), target, sensor, given.steps, given.delay)


def track_document(track: Track) -> dict[str, Any]:
    arrived = [(step, m) for step in range(len(track.truth)) for m in track.arrivals[step]]
    return {
        "final_error": float(track.errors[-1]),
        "rms_error": float((track.errors[1:] ** 2).mean() ** 0.5),
        "mean_normalised_error": float(track.normalised_errors[1:].mean()),
        "lost": track.lost,
        "measurements": len(arrived),
        "late": sum(m.step < step for step, m in arrived),
        "dropped": track.dropped,
        "truth": track.truth.round(4).tolist(),
        "estimates": [estimate.mean.round(4).tolist() for estimate in track.estimates],
        "paths": track.paths.round(4).tolist(),
    }
