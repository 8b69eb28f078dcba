"""The parts of the `wave-inversion` method."""
