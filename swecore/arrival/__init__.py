"""Arrival times and their fits along each row: the workings of both arrival-time methods."""
