"""Phantoms with known truth, the wave solvers that shake them, and their echoes."""
