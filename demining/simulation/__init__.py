"""Made-up minefields and sensors, and surveys of them. Nothing here was fitted to real data."""
