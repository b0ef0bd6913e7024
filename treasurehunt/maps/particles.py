"""Drifting particles, as OpenDrift saves them."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np

from treasurehunt.arrays import Floats
from treasurehunt.errors import InputError
from treasurehunt.files import check_file

MAX_POSITIONS = 20_000_000


@dataclass(frozen=True, eq=False)
class Particles:
    """`places` is particles by times by longitude and latitude; NaN for one that is off the map."""

    seconds: Floats  # since 1970
    places: Floats

    def at(self, second: float) -> Floats:
        later = int(np.clip(np.searchsorted(self.seconds, second), 1, len(self.seconds) - 1))
        share = (second - self.seconds[later - 1]) / (self.seconds[later] - self.seconds[later - 1])
        before, after = self.places[:, later - 1], self.places[:, later]
        return np.asarray(before + share * ((after - before + 180) % 360 - 180))


def read_particles(path: Path) -> Particles:
    """A particle that strands stays where it did. One that ends in any other way leaves the map."""
    check_file(path)
    try:
        with netCDF4.Dataset(path.resolve()) as file:
            if (
                not {"lon", "lat", "time"} <= set(file.variables)
                or file["lon"].shape[1:] != file["time"].shape
            ):
                raise InputError(
                    "this is no OpenDrift result, with lon and lat for each particle and time"
                )
            if file["lon"].size > MAX_POSITIONS or file["time"].size < 2:
                raise InputError(
                    f"there must be two or more times, and up to {MAX_POSITIONS:,} positions"
                )
            places = np.stack(
                [np.ma.filled(file[axis][:].astype(float), np.nan) for axis in ("lon", "lat")], -1
            )
            times: Any = netCDF4.num2date(
                file["time"][:], file["time"].units, only_use_cftime_datetimes=False
            )
            meanings = getattr(file.variables.get("status"), "flag_meanings", "").split()
            stranded = np.zeros(len(places), bool)
            if "stranded" in meanings:
                status = np.ma.filled(file["status"][:], -1)
                stranded = (status == meanings.index("stranded")).any(axis=1)
    except (AttributeError, OSError, RuntimeError) as error:
        raise InputError(f"this is not a readable NetCDF file of particles: {error}") from None
    for time in range(1, len(times)):
        gone = stranded & np.isnan(places[:, time, 0])
        places[gone, time] = places[gone, time - 1]
    seconds = np.array([datetime.replace(time, tzinfo=UTC).timestamp() for time in times])
    if not (np.diff(seconds) > 0).all():
        raise InputError("the simulation must run forwards in time")
    return Particles(seconds, places)
