"""Opening a user's map file or table, whichever it is."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from treasurehunt.documents import plain
from treasurehunt.errors import InputError
from treasurehunt.files import blaming
from treasurehunt.maps import geojson, layers, tables
from treasurehunt.maps.features import Feature, Record, coordinate_system


@dataclass(frozen=True)
class Source:
    """A file and, if it was named as FILE#LAYER, one layer or sheet of it."""

    path: Path
    layer: str | None = None

    @classmethod
    def named(cls, name: str | Path) -> "Source":
        file, mark, layer = str(name).rpartition("#")
        return cls(Path(file), layer) if mark and not Path(name).exists() else cls(Path(name))

    def __str__(self) -> str:
        return f"{self.path}#{self.layer}" if self.layer else str(self.path)

    def table(self, sought: tables.Header) -> tuple[list[str], list[Record]]:
        """The columns and rows of a table that need not have positions."""
        with blaming(self):
            if self.path.suffix.lower() not in tables.SUFFIXES:
                raise InputError(f"a table must be one of {', '.join(tables.SUFFIXES)}")
            return tables.read_table(self.path, self.layer, sought)

    def read(
        self, role: str, other_roles: Collection[str], crs: str | None, merge: bool = False
    ) -> list[Feature]:
        """The features that are meant for a role, such as "targets".

        Layers named for other roles are passed over. Of the rest, all are read with `merge`.
        Otherwise one named for the role is, or the only one; a KML's folders count as one.
        """
        suffix = self.path.suffix.lower()
        with blaming("--crs"):
            system = None if crs is None else coordinate_system(crs)

        def choose(names: list[str]) -> list[str]:
            if self.layer is not None:
                if self.layer not in names:
                    raise InputError(f"no such layer has features, only {', '.join(names)}")
                return [self.layer]
            names = [name for name in names if plain(name) not in other_roles] or names
            if merge or len(names) < 2 or suffix == ".gpx":
                return names
            named = [name for name in names if plain(name) == role]
            if named or suffix in (".kml", ".kmz"):
                return named or names
            raise InputError(
                f"there are several layers, {', '.join(names)}; "
                f'choose one, as in "{self.path.name}#{names[0]}"'
            )

        with blaming(self):
            if suffix in tables.SUFFIXES:
                return tables.read_points(self.path, self.layer, system)
            if suffix in geojson.SUFFIXES:
                return geojson.read_geojson(self.path, system)
            if suffix in layers.SUFFIXES:
                return layers.read_layers(self.path, choose, system)
            kinds = ", ".join([*geojson.SUFFIXES, *layers.SUFFIXES, *tables.SUFFIXES])
            raise InputError(f"this kind of file cannot be read; use one of {kinds}")
