"""Searching for a target and tracking it, with measurements that come late (Lanillos 2013, 5.4)."""

from treasurehunt.tracking.filters import InformationFilter, ParticleFilter
from treasurehunt.tracking.model import Gaussian, LinearSensor, Measurement, RangeSensor, Target
from treasurehunt.tracking.simulation import Chase, Track, team, track

__all__ = [
    "Chase",
    "Gaussian",
    "InformationFilter",
    "LinearSensor",
    "Measurement",
    "ParticleFilter",
    "RangeSensor",
    "Target",
    "Track",
    "team",
    "track",
]
