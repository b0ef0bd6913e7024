"""Hunts on graphs, and how they are solved."""
