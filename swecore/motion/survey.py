"""A first look at the motion: is there a wave, where does it start, and how fast is it?"""

from dataclasses import dataclass, replace

import numpy as np

from swecore.data.findings import Finding, Problem
from swecore.data.motion import POOR_QUALITY, Motion
from swecore.data.source import Source
from swecore.motion.frequencies import above_nyquist, at_each_frequency, wrong_frequency
from swecore.motion.locating import located, stated_sources
from swecore.motion.profiles import Profiles

# Tissue spans about 0.5 to 12 m/s. The margin allows for the roughness of a first look.
PLAUSIBLE_SPEEDS_M_S = (0.3, 18.0)

_MIN_TRACKED_SHARE = 0.03

_NO_WAVE = Finding(
    Problem.NO_WAVE,
    "No shear wave was found: nothing travels through the picture, and the motion is only noise "
    "or drift. Check that the source fired, and that the recording covers it.",
)
_DECORRELATED = Finding(
    Problem.DECORRELATED,
    "No shear wave could be followed, because the echoes are decorrelated almost everywhere. "
    "Check the probe's contact, the frame rate and the order of the axes.",
)


@dataclass(frozen=True)
class Survey:
    """What is known of the wave before any method runs.

    sources: those of this shot, as found from the wave or else as stated: one for each beam of a
        comb, and a `vibrator` for a wave that enters the picture with no known axis.
    speed_m_s: a typical speed, good to a few tens of percent.
    fault: why no map can be trusted, if that is so.
    findings: what the user should know, although a map can still be made.
    """

    sources: tuple[Source, ...] = ()
    speed_m_s: float = float("nan")
    fault: Finding | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def source(self) -> Source | None:
        """The source, if there is exactly one and it has a position."""
        is_single = len(self.sources) == 1 and self.sources[0].x_m is not None
        return self.sources[0] if is_single else None

    @property
    def source_x_m(self) -> float | None:
        return self.source.x_m if self.source else None

    @property
    def source_z_m(self) -> float | None:
        """The depth of a needle across the plane."""
        return self.source.z_m if self.source and not self.source.is_in_plane else None


def survey(motion: Motion) -> Survey:
    """Look for a travelling wave, and check it against what the file states.

    Its speed is the weighted median of those that `flux.find_flow` measures, and its sources are
    those of `locating.located`.
    """
    fault = above_nyquist(motion)
    found = _survey(motion if fault else at_each_frequency(motion)[0])
    if found.fault not in (_NO_WAVE, _DECORRELATED):
        fault = fault or wrong_frequency(motion)
    return replace(found, fault=fault or found.fault, findings=(*motion.findings, *found.findings))


def _survey(motion: Motion) -> Survey:
    if np.mean(motion.quality >= POOR_QUALITY) < _MIN_TRACKED_SHARE and motion.values.any():
        return Survey(stated_sources(motion), fault=_DECORRELATED)
    across = Profiles.of(motion, axis=1)
    view = across if across.flow or motion.is_ray_scan else Profiles.of(motion, axis=0)
    if view.flow is None:
        return Survey(stated_sources(motion), fault=_NO_WAVE)
    speed, slow = view.speed_m_s(0.5), view.speed_m_s(0.75)
    sources, findings = located(motion, across, speed)
    if sources[0].is_in_plane:
        # Rows cross a tilted needle's wave at a slant, and find it faster than it is.
        slant = np.cos(sources[0].angle_rad) if len(sources) == 1 else 1
        speed, slow = speed * slant, slow * slant
    elif sources[0].kind == "needle-across":
        speed = speed if motion.is_ray_scan else slow
    elif view is across and (down := Profiles.of(motion, axis=0)).flow:
        speed, slow = (
            1 / np.hypot(1 / across.speed_m_s(q), 1 / down.speed_m_s(q)) for q in (0.5, 0.75)
        )
    return Survey(sources, float(speed), _implausible(speed, slow), findings)


def _implausible(speed_m_s: float, slow_quartile_m_s: float) -> Finding | None:
    # A wave that crosses the rows obliquely seems fast, so even the slow part must be too fast.
    if speed_m_s >= PLAUSIBLE_SPEEDS_M_S[0] and slow_quartile_m_s <= PLAUSIBLE_SPEEDS_M_S[1]:
        return None
    shown = np.format_float_positional(speed_m_s, 2, fractional=False, trim="-")
    return Finding(
        Problem.IMPLAUSIBLE_SPEED,
        f"The wave travels at about {shown} m/s. These are speeds implausible for tissue, so "
        "check the frame rate and spacing.",
    )
