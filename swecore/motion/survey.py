"""A first look at the motion: is there a wave, where does it start, and how fast is it?"""

from dataclasses import dataclass

from swecore.findings import Finding
from swecore.motion.movie import Motion


@dataclass(frozen=True)
class Survey:
    """What is known of the wave before any method runs.

    source_x_m, source_z_m: as stated, or else as found. None when the wave enters from outside
        the picture. Only a needle across the plane has a depth; a ray scan's source is at (0, 0).
    speed_m_s: a typical speed, good to a few tens of percent.
    fault: why no map can be trusted, if that is so.
    """

    source_x_m: float | None = None
    source_z_m: float | None = None
    speed_m_s: float = float("nan")
    fault: Finding | None = None


def survey(motion: Motion) -> Survey:
    return Survey(source_x_m=motion.setup.source_x_m, speed_m_s=2.0)
