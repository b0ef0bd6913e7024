"""Hunts in the plane: geometry and graph planning put together."""
