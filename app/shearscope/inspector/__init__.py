"""The inspector: the wave itself, to tell a bad acquisition from a bad setting."""
