"""The units in which motion is shown."""

MOTION_UNITS = {"displacement": "µm", "velocity": "mm/s"}


def motion_title(basis: str) -> str:
    return f"{basis.capitalize()} ({MOTION_UNITS[basis]})"
