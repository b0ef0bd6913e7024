"""Searches by drones over real ground."""
