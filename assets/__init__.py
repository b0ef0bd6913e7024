"""Example scenarios, sensor networks and the bundled minefield."""
