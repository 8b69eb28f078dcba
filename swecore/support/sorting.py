"""Order names as people count."""

import re


def natural_key(name: object) -> list[str | int]:
    """A key by which "scan2" comes before "scan10", in any letter case."""
    parts = re.split(r"(\d{1,18})", str(name).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
