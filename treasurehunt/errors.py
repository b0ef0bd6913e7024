"""The errors that a caller is expected to handle."""

import math
from numbers import Real


class InputError(ValueError):
    """The input is wrong. The message names the place and the cause."""


class NoRouteError(Exception):
    """The input is valid, but no plan was found.

    `proven` is true when none exists, and false when a finer search might find one.
    """

    def __init__(self, reason: str, proven: bool = True) -> None:
        super().__init__(reason)
        self.proven = proven


def non_negative(value: object, what: str) -> float:
    """`value` as a float, or an `InputError` that names `what`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise InputError(f"{what} must be a number, zero or more, not {value!r}")
    return float(value)
