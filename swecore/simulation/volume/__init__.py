"""The three-dimensional wave solver. Its arrays are (elevation y, depth z, lateral x), in SI."""
