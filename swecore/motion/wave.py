"""What a method is given of one shot."""

from dataclasses import dataclass

from swecore.data.motion import Motion
from swecore.motion.survey import Survey


@dataclass(frozen=True, eq=False)
class Wave:
    """One shot's motion, and the first look at it.

    name: what messages call it, such as "Shot 2".
    """

    motion: Motion
    survey: Survey
    name: str = "Shot 1"
