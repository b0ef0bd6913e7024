"""Decide where a sensor should go next."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treasurehunt.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        """Import a public name on first use, so that commands start at once."""
        if name not in _HOMES:
            raise AttributeError(f"module 'treasurehunt' has no attribute {name!r}")
        return getattr(importlib.import_module(f"treasurehunt.{_HOMES[name]}"), name)
_HOMES={"Hunt":"planning.hunt","Weights":"planning.hunt","solve":"planning.solve"}
