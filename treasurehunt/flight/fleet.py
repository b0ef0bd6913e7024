"""The drones, which are all alike and launch together from the origin."""

from dataclasses import dataclass

from treasurehunt.errors import InputError, non_negative

MAX_DRONES = 50
MAX_SWEEPS = 60_000  # sweep widths flown by all the drones together
MAX_RANGE = 1_000_000


@dataclass(frozen=True)
class Fleet:
    """Lengths are in metres, and the speed in metres a second over the ground.

    Attributes
    ----------
    range
        Per drone, with the flight home unless `one_way`.
    pod
        The probability of detection in one pass within half the sweep width.
    turn_radius
        The tightest turn of a fixed-wing drone, or 0 for a multirotor.
    """

    drones: int
    range: float
    sweep_width: float
    pod: float = 0.8
    speed: float = 10.0
    one_way: bool = False
    turn_radius: float = 0.0

    def __post_init__(self) -> None:
        for name in ("range", "sweep_width", "pod", "speed"):
            if not non_negative(getattr(self, name), f"the {name.replace('_', ' ')}"):
                raise InputError(f"the {name.replace('_', ' ')} must be above zero")
        if non_negative(self.turn_radius, "the turn radius") > self.range / 10:
            raise InputError(
                f"a turn radius of {self.turn_radius:g} m is over a tenth of the range"
            )
        if self.pod > 1:
            raise InputError(f"the pod is a probability, at most 1, not {self.pod:g}")
        if not 1 <= self.drones <= MAX_DRONES:
            raise InputError(f"there must be 1 to {MAX_DRONES} drones, not {self.drones}")
        if self.range < self.sweep_width:
            raise InputError(
                f"a range of {self.range:g} m is less than the sweep width; both are in metres"
            )
        if self.range > MAX_RANGE or self.drones * self.range / self.sweep_width > MAX_SWEEPS:
            raise InputError(
                f"a drone flies up to {MAX_RANGE // 1000:,} km, and all together up to "
                f"{MAX_SWEEPS:,} sweep widths"
            )

    @property
    def reach(self) -> float:
        """How far from the launch point a drone can get."""
        return self.range / (1 if self.one_way else 2)
