"""The GPR rover, and the margins that allow for not knowing exactly where it is."""

import math
from pathlib import Path

import pydantic
import shapely

from treasurehunt import InputError, Robot
from treasurehunt.documents import Amount, Section, Shape, Word, plain, read_document
from treasurehunt.files import blaming

MIN_CLEARANCE = 0.5
SKID_STEERED = ("skidsteer", "skidsteering", "tracked", "differentialdrive")


class Rover(Section):
    """A robot file's keys. Lengths are in metres, in the rover's frame with x forward.

    Attributes
    ----------
    position_error, heading_error
        The most that the rover may be off its plan, in metres and in degrees.
    clearance
        At least `MIN_CLEARANCE` unless given, and never less than the errors can take away.
    """

    body: Shape = shapely.box(-0.6, -0.4, 0.6, 0.4)
    field_of_view: Shape = shapely.Polygon([(0.7, -0.5), (2.6, -0.9), (2.6, 0.9), (0.7, 0.5)])
    drive: Word = "differential"
    reverse: bool = True
    overpass: bool = False
    clearance: Amount | None = None
    position_error: Amount = 0.25
    heading_error: Amount = 5.0  # ArduPilot ends a turn on the spot this near its heading.

    @pydantic.field_validator("drive")
    @classmethod
    def _usual_name(cls, drive: str) -> str:
        return "differential" if plain(drive) in SKID_STEERED else drive

    def as_planned(self, target_radius: float = 0.0) -> Robot:
        """The robot to plan for: kept clear, and with only the part of its view that is sure."""
        if self.drive not in ("differential", "holonomic"):
            raise InputError(
                f'the drive "{self.drive}" cannot be planned for. It must be differential or '
                "holonomic: routes turn on the spot, which car-like steering cannot"
            )
        true = Robot(self.body, self.field_of_view, drive=self.drive)  # type: ignore[arg-type]
        swing = math.radians(self.heading_error)
        drift, margin = (self.position_error + swing * arm for arm in (true.radius, true.reach))
        clearance = max(MIN_CLEARANCE, drift) if self.clearance is None else self.clearance
        if clearance < drift:
            raise InputError(
                f"a clearance of {clearance:g} m is less than the {drift:.2f} m by which the body "
                "may be off; raise it, or lower position_error and heading_error"
            )
        cores = shapely.get_parts(true.field_of_view.buffer(-margin, join_style="mitre"))
        view = max(cores, key=lambda core: core.area, default=shapely.Polygon())
        if view.is_empty:
            raise InputError(
                f"the field of view is too small to be sure of a target when it may be "
                f"{margin:.2f} m off; see position_error and heading_error"
            )
        if not self.overpass and true.body.buffer(clearance + target_radius).covers(view):
            raise InputError(
                f"a clearance of {clearance:g} m is beyond the sensor's reach: no target can be "
                f"{margin:.2f} m inside the field of view while the body keeps that far from it"
            )
        return Robot(true.body, view, self.overpass, clearance, true.drive, self.reverse)


class _RoverFile(Rover):
    robot: Rover | None = None  # The keys may also stand under a [robot] heading.


def load_rover(path: Path) -> Rover:
    """Read a robot file. What it leaves out is as for the default rover."""
    with blaming(path):
        given = read_document(path, _RoverFile)
        if given.robot and given.model_fields_set != {"robot"}:
            raise InputError("put all keys under [robot], or none")
        rover = given.robot or given
        rover.as_planned()
        return rover
