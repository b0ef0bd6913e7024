"""GeoTIFF files of probabilities."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
import rasterio

from treasurehunt.arrays import Floats
from treasurehunt.errors import InputError
from treasurehunt.files import check_file
from treasurehunt.maps.features import coordinate_system

MAX_CELLS = 16_000_000
OFF_MAP = "OFF_MAP"  # our tag for the probability that lies beyond the raster


@dataclass(frozen=True, eq=False)
class Raster:
    """`transform` takes a column and a row to coordinates in `system`."""

    values: Floats
    transform: Any
    system: pyproj.CRS
    off_map: float = 0.0

    @classmethod
    def square(
        cls,
        values: Floats,
        west: float,
        north: float,
        side: float,
        system: str,
        off_map: float = 0.0,
    ) -> "Raster":
        return cls(
            values, rasterio.Affine(side, 0, west, 0, -side, north), pyproj.CRS(system), off_map
        )

    def places(self, rows: Floats, columns: Floats, system: str) -> Floats:
        """Where these rows and columns are in another system; whole numbers are cells' corners."""
        a, b, c, d, e, f = self.transform[:6]
        move = pyproj.Transformer.from_crs(self.system, system, always_xy=True).transform
        return np.stack(move(a * columns + b * rows + c, d * columns + e * rows + f), axis=-1)

    def geotiff(self) -> bytes:
        rows, columns = self.values.shape
        layout = {
            "width": columns,
            "height": rows,
            "count": 1,
            "dtype": "float64",
            "compress": "deflate",
        }
        with rasterio.MemoryFile() as memory:
            with memory.open(
                driver="GTiff", crs=self.system.to_wkt(), transform=self.transform, **layout
            ) as file:
                file.write(self.values, 1)
                file.update_tags(**{OFF_MAP: repr(float(self.off_map))})
            return bytes(memory.read())


def read_raster(path: Path, crs: str | None = None) -> Raster:
    """Cells with no data are 0. `crs` is for a file that declares no coordinate system."""
    check_file(path)
    try:
        # Only this driver, since some others follow links to further files.
        with warnings.catch_warnings(action="ignore"), rasterio.open(path, driver="GTiff") as file:
            if file.width * file.height > MAX_CELLS:
                raise InputError(f"the raster has more than the limit of {MAX_CELLS:,} cells")
            if (
                sum(band.name != "alpha" for band in file.colorinterp) != 1
                or file.colorinterp[0].name == "palette"
            ):
                raise InputError(
                    "a prior has one band of numbers; this has several, or is a picture"
                )
            if file.transform.is_identity or not (file.crs or crs):
                raise InputError(
                    "the raster has no coordinate system or no position; "
                    "give --crs if only the system is missing"
                )
            values = file.read(1, masked=True).astype(float) * file.scales[0] + file.offsets[0]
            system, off_map = (
                coordinate_system(file.crs.to_wkt() if file.crs else str(crs)),
                file.tags().get(OFF_MAP, 0),
            )
            values = values.filled(0)
            return Raster(
                np.where(np.isnan(values), 0.0, values), file.transform, system, float(off_map)
            )
    except rasterio.errors.RasterioError as error:
        raise InputError(f"this is not a readable GeoTIFF: {error}") from None
