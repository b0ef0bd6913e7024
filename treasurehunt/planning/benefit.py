"""What a set of looks is worth."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from treasurehunt.errors import non_negative


@dataclass(frozen=True, slots=True)
class Look:
    """One way to measure a target. A plan takes at most one look at each target."""

    target: Hashable
    mode: Hashable = None
    cost: float = 1.0

    def __post_init__(self) -> None:
        non_negative(self.cost, f"the cost of looking at {self.target!r}")


@runtime_checkable
class Benefit(Protocol):
    """The value of sets of looks, which need not be the sum of the single looks' values."""

    @property
    def looks(self) -> tuple[Look, ...]:
        """Every look on offer."""

    def value(self, looks: frozenset[Look]) -> float:
        """The benefit of taking these looks, at most one per target."""

    def bound(self, looks: frozenset[Look]) -> float:
        """A value that no choice among these looks exceeds."""


class AdditiveBenefit:
    """Looks that bear on separate unknowns, so that their benefits add up (Cai 2008, 3.20)."""

    def __init__(self, benefits: Mapping[Look, float]) -> None:
        self.of = {
            look: non_negative(value, f"the benefit of {look.target!r}")
            for look, value in benefits.items()
        }

    @classmethod
    def by_target(
        cls, benefits: Mapping[Hashable, float | Mapping[Hashable, float]]
    ) -> "AdditiveBenefit":
        """From `{target: benefit}` or `{target: {mode: benefit}}`; every look costs 1."""
        looks = {}
        for target, entry in benefits.items():
            for mode, value in entry.items() if isinstance(entry, Mapping) else [(None, entry)]:
                looks[Look(target, mode)] = value
        return cls(looks)

    @property
    def looks(self) -> tuple[Look, ...]:
        return tuple(self.of)

    def value(self, looks: frozenset[Look]) -> float:
        # Sorted, since a set's order and so the rounding would differ between runs.
        return float(sum(sorted(self.of[look] for look in looks)))

    def bound(self, looks: frozenset[Look]) -> float:
        best: dict[Hashable, float] = {}
        for look in looks:
            best[look.target] = max(best.get(look.target, 0.0), self.of[look])
        return float(sum(sorted(best.values())))
