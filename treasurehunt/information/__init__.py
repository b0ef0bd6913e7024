"""What a measurement is expected to reveal."""
