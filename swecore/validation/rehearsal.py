"""Compile every kernel, for the types that it will meet, by running it on a corner of an example.

`python -m swecore.validation.rehearsal PART` does one part, and stops when its input is closed.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from swecore.data.acquisition import Acquisition
from swecore.data.channels import Channels
from swecore.data.motion import Motion
from swecore.data.setup import EchoSetup, Spacing
from swecore.methods import auto, built_in_methods
from swecore.motion.beamforming import beamform, grid_for
from swecore.motion.recording import record
from swecore.motion.survey import survey
from swecore.motion.timing import even_motion
from swecore.motion.tracking import TrackingParameters
from swecore.simulation import waves
from swecore.simulation.acquiring import acquisition_of, observe
from swecore.simulation.examples import EXAMPLES, SCANNER_LOOP, load_example, wave_path
from swecore.simulation.scenario import FrameTimes, ImageScan, Scanner
from swecore.simulation.sources import Push
from swecore.support.compiling.background import exit_with_parent
from swecore.support.progress import SILENT

_ROWS, _LINES = 57, 64
_NICENESS = 5


@dataclass(frozen=True)
class Part:
    """What the first map waits for, and what can then give way to the user's own work."""

    first: Callable[[], None]
    rest: Callable[[], None]


def _track_by_default() -> None:
    for scanner in (Scanner(signal="rf"), Scanner(signal="iq")):
        _motion(_corner("needle-phantom", scanner))


def _track_otherwise() -> None:
    still = np.zeros(2)
    channels = Channels(np.zeros((256, 2, 2)), np.array([0, 3e-4]), 2e7, still, still, 5e6, 1540.0)
    beamform(channels, grid_for(channels))
    echoes = _corner("needle-phantom", Scanner(signal="rf"))
    _estimate(_motion(echoes, TrackingParameters(tracker="cross-correlation")), "particle-filter")
    load_example(SCANNER_LOOP)
    _estimate(_motion(load_example("liver-wave")), auto.INVERSION, "ekf")
    _solve_briefly()


def _solve_briefly() -> None:
    scenario = EXAMPLES["tilted-needle"].scenario
    scan, times = ImageScan(lines=8, depth_m=5e-3), FrameTimes(frame_rate_hz=1e4, frames=2)
    waves.solve(scenario.replace(scan=scan, record=times, source=Push()))


def _map_by_default() -> None:
    _estimate(_motion(_corner("needle-phantom")), auto.INVERSION)


def _map_otherwise() -> None:
    from swecore.analysis.radon import radon_speed

    _estimate(_motion(_without_echoes("push-lesion")), auto.INVERSION)
    _estimate(_motion(_corner("needle-vibration")), auto.INVERSION)
    push = _motion(_corner("push-liver"))
    radon_speed(push, survey(push), EXAMPLES["push-liver"].rois[0])
    _estimate(push, *built_in_methods())


PARTS = {
    "echoes": Part(_track_by_default, _track_otherwise),
    "maps": Part(_map_by_default, _map_otherwise),
}


def _corner(name: str, scanner: Scanner | None = None) -> Acquisition:
    """The middle of an example: as motion, or as this scanner's echoes."""
    scenario, wave = EXAMPLES[name].scenario, waves.unpack(wave_path(name).read_bytes())
    scan = scenario.scan
    assert isinstance(scan, ImageScan)
    top, left = (len(wave) - _ROWS) // 2, (scan.lines - _LINES) // 2
    top_m, depth_m = scan.top_m + top * scan.depth_step_m, (_ROWS - 1) * scan.depth_step_m
    scenario = scenario.replace(
        scan=scan.replace(lines=_LINES, top_m=top_m, depth_m=depth_m), scanner=scanner
    )
    middle = wave[top : top + _ROWS, left : left + _LINES]
    return acquisition_of(scenario, observe(scenario, middle, seed=1))


def _without_echoes(name: str) -> Acquisition:
    scenario = EXAMPLES[name].scenario.replace(scanner=None)
    wave = waves.unpack(wave_path(name).read_bytes())
    return acquisition_of(scenario, observe(scenario, wave, seed=1))


def _motion(acquisition: Acquisition, tracking: TrackingParameters | None = None) -> Motion:
    recording = record(
        acquisition, Spacing(), EchoSetup(), tracking or TrackingParameters(), SILENT
    )
    assert recording.tracked is not None
    return even_motion(recording.tracked, recording.shots[0].t_s, None, acquisition.setup)


def _estimate(motion: Motion, *names: str) -> None:
    wave = survey(motion)
    for method in (built_in_methods()[name] for name in names):
        if not method.objection(motion):
            method.estimate(motion, wave, method.parameters(), SILENT)


def main(part: Part) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to answer.
    threading.Thread(target=exit_with_parent, daemon=True).start()
    part.first()
    if sys.platform != "win32":
        os.nice(_NICENESS)
    part.rest()


if __name__ == "__main__":
    main(PARTS[sys.argv[1]])
