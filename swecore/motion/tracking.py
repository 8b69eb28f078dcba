"""From frames of echoes to displacement."""

from dataclasses import dataclass

from swecore.acquisition import Frames
from swecore.arrays import FloatArray
from swecore.experiment import Setup
from swecore.findings import Finding
from swecore.parameters import Parameters
from swecore.progress import SILENT, Progress


class TrackingParameters(Parameters):
    """How echoes are tracked."""


@dataclass(frozen=True, eq=False)
class Tracked:
    """Frames of motion, each pixel's quality from 0 to 1, and what went wrong in tracking."""

    frames: Frames
    quality: FloatArray
    findings: tuple[Finding, ...] = ()


def track(
    echoes: Frames, setup: Setup, parameters: TrackingParameters, progress: Progress = SILENT
) -> Tracked:
    raise NotImplementedError
