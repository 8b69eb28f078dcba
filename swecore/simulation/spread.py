"""The validation spread: simulated cases that between them cover what the methods must handle."""

from dataclasses import dataclass

import numpy as np

from swecore.data.acquisition import Acquisition
from swecore.data.roi import Shape
from swecore.simulation import store, waves
from swecore.simulation.acquiring import acquisition_of, observe
from swecore.simulation.examples import EXAMPLES, circle, ellipse, rectangle, tissue
from swecore.simulation.phantom import Phantom, Region, Tissue
from swecore.simulation.scenario import (
    ImageScan,
    Needle,
    NeedleAcross,
    Push,
    RayScan,
    Record,
    Scanner,
    Scenario,
)
from swecore.support.arrays import FloatArray, Mask
from swecore.support.progress import SILENT, Progress
from swecore.support.units import MM

_CLEAR_OF_SOURCE_M = 2 * MM
# A cell counts as reached when its motion spans this share of the largest span anywhere.
_REACHED_SHARE = 0.04


@dataclass(frozen=True)
class Case:
    """The phantom's last region, if it has any, is scored as its lesion."""

    description: str
    scenario: Scenario

    def wave(self, progress: Progress = SILENT) -> FloatArray:
        """Solved once, then kept in the user's cache."""
        solving = progress.part(0, 1, "Solving the wave")
        key = self.scenario.wave_key
        return store.remembered(lambda: waves.solve(self.scenario, solving), "wave", key)

    def acquire(self, seed: int = 1, progress: Progress = SILENT) -> Acquisition:
        wave = self.wave(progress.part(0, 0.6))
        frames = observe(self.scenario, wave, seed, progress.part(0.6, 1))
        return acquisition_of(self.scenario, frames)

    def zone(self) -> Mask:
        """The cells of the truth that a method could measure: reached by the wave, and seen."""
        source, scanner = self.scenario.source, self.scenario.scanner
        z, x = self.scenario.scan.grid.positions
        distance = np.hypot(z, x) if isinstance(source, NeedleAcross) else abs(x - source.x_m)
        span = np.ptp(self.wave(), axis=-1)
        zone = (span >= _REACHED_SHARE * span.max()) & (distance >= _CLEAR_OF_SOURCE_M)
        for hidden in (*scanner.vessels, *scanner.shadows) if scanner else ():
            zone &= ~hidden.contains(z, x)
        return zone

    def lesion(self) -> Mask:
        regions, grid = self.scenario.phantom.regions, self.scenario.scan.grid
        return (
            regions[-1].shape.contains(*grid.positions) if regions else np.zeros(grid.shape, bool)
        )


def _with(background: Tissue, shape: Shape, inside: Tissue, edge_mm: float = 0.0) -> Phantom:
    region = Region(shape=shape, tissue=inside, edge_m=edge_mm * MM)
    return Phantom(background=background, regions=(region,))


def _record(rate_hz: float, frames: int, start_ms: float = 0.0) -> Record:
    return Record(frame_rate_hz=rate_hz, frames=frames, start_s=start_ms / 1000)


_PUSH, _NEEDLE = Push(x_m=-10 * MM), Needle()
_PUSH_RECORD, _NEEDLE_RECORD = _record(6000, 120, 0.4), _record(2000, 130)
_IQ, _RAYS = Scanner(), RayScan()
_RAY_RECORD = _record(10_000, 500)


def _imaged(
    description: str,
    phantom: Phantom,
    source: Needle | Push,
    record: Record,
    snr_db: float = 30,
    scanner: Scanner = _IQ,
    states_position: bool = True,
) -> Case:
    scenario = Scenario(
        phantom=phantom,
        source=source,
        record=record,
        scanner=scanner,
        snr_db=snr_db,
        states_position=states_position,
    )
    return Case(description, scenario)


def _across(
    description: str,
    phantom: Phantom,
    frequency_hz: float,
    snr_db: float,
    scan: RayScan | ImageScan = _RAYS,
    record: Record = _RAY_RECORD,
) -> Case:
    source = NeedleAcross(frequency_hz=frequency_hz)
    scenario = Scenario(phantom=phantom, source=source, scan=scan, record=record, snr_db=snr_db)
    return Case(f"{description}, at {frequency_hz:g} Hz", scenario)


_ABLATION = _with(tissue(6, 0.3), ellipse(0, 20, 18, 24), tissue(42, 0.5, 5))
_LIVER = EXAMPLES["liver-wave"].scenario.phantom
_NODULE = _with(tissue(9, 1), circle(5, 5, 6), tissue(24, 2.5))
_CYST = _with(tissue(24, 1.5), circle(6, 4, 5), tissue(9, 0.8))
_SCAR = _with(tissue(12, 0.6), circle(4, 6, 8), tissue(45, 1.2), edge_mm=3)

_NEEDLE_PULSES = {
    "needle-three-tissues": Case("The ablation phantom", EXAMPLES["needle-phantom"].scenario),
    "needle-uniform-2": _imaged(
        "Uniform 2 kPa", Phantom(background=tissue(2, 0.1)), _NEEDLE, _record(1500, 110), 40
    ),
    "needle-stiff-25": _imaged(
        "A 25 mm lesion of 100 kPa in 12 kPa, in which the needle ends",
        _with(tissue(12, 0.2), circle(0, 20, 25), tissue(100, 0.2, 5)),
        Needle(tip_z_m=29 * MM, pulse_s=0.015, amplitude_m=60e-6),
        _record(3000, 120),
    ),
    "needle-stiff-10": _imaged(
        "A 10 mm lesion of 30 kPa in 5 kPa, with the needle's position not given",
        _with(tissue(5), circle(3, 18, 10), tissue(30, 0, 4)),
        Needle(x_m=3 * MM, pulse_s=0.02),
        _NEEDLE_RECORD,
        25,
        states_position=False,
    ),
    "needle-soft-15": _imaged(
        "A 15 mm lesion of 6 kPa in 24 kPa, at 7.5 MHz",
        _with(tissue(24, 0.3), circle(0, 20, 15), tissue(6, 0.3, -4)),
        Needle(pulse_s=0.02, amplitude_m=60e-6),
        _record(2500, 120),
        scanner=Scanner(center_frequency_hz=7.5e6, beam_width_m=0.45 * MM),
    ),
    "needle-graded-vessel": _imaged(
        "A graded ablation of 50 kPa in viscous liver, with a vessel and drift",
        _with(tissue(7, 1.5), ellipse(-3, 21, 17, 22), tissue(50, 3, 6), edge_mm=4),
        Needle(x_m=-3 * MM, pulse_s=0.025),
        _NEEDLE_RECORD,
        20,
        Scanner(drift_m_s=1e-3, vessels=(circle(9, 14, 4),)),
        states_position=False,
    ),
    "needle-off-plane": _imaged(
        "An ablation of 42 kPa in 6 kPa, with the needle 1.5 mm out of plane",
        _ABLATION,
        Needle(out_of_plane_m=1.5 * MM),
        _NEEDLE_RECORD,
    ),
    "needle-clutter-shadow": _imaged(
        "The same ablation, with clutter at −20 dB and a shadow",
        _ABLATION,
        _NEEDLE,
        _NEEDLE_RECORD,
        25,
        Scanner(clutter_db=-20, shadows=(rectangle(6, 35, 3, 20),)),
    ),
    "needle-noisy": _imaged("The same ablation in noise", _ABLATION, _NEEDLE, _NEEDLE_RECORD, 10),
    "needle-late-start": _imaged(
        "The same ablation, recorded from 10 ms on", _ABLATION, _NEEDLE, _record(2000, 110, 10)
    ),
    "needle-early-end": _imaged(
        "The same ablation, recorded only to 32 ms", _ABLATION, _NEEDLE, _record(2000, 65)
    ),
    "needle-layers": _imaged(
        "A 12 mm layer of 27 kPa in 9 kPa",
        _with(tissue(9, 0.5), rectangle(0, 20, 100, 12), tissue(27, 0.5, 4)),
        Needle(pulse_s=0.015, amplitude_m=60e-6),
        _record(3000, 130),
    ),
}

_PUSHES = {
    "push-uniform-2": _imaged(
        "Uniform 2 kPa", Phantom(background=tissue(2, 0.05)), _PUSH, _record(4000, 140, 0.4)
    ),
    "push-uniform-100": _imaged(
        "Uniform 100 kPa, with the push's position not given",
        Phantom(background=tissue(100, 0.3)),
        Push(x_m=-8 * MM, radius_m=0.8 * MM, amplitude_m=10e-6),
        _record(12_000, 80, 0.25),
        40,
        states_position=False,
    ),
    "push-viscous-drift": _imaged(
        "Uniform 12 kPa and 3 Pa·s, with drift, at 3.5 MHz",
        Phantom(background=tissue(12, 3)),
        _PUSH,
        _PUSH_RECORD,
        scanner=Scanner(center_frequency_hz=3.5e6, beam_width_m=0.9 * MM, drift_m_s=5e-4),
    ),
    "push-stiff-5": _imaged(
        "A 5 mm lesion of 32 kPa in 8 kPa",
        _with(tissue(8, 0.1), circle(-2, 20, 5), tissue(32, 0.1, -4)),
        _PUSH,
        _PUSH_RECORD,
        40,
    ),
    "push-stiff-12": _imaged(
        "A 12 mm lesion of 60 kPa in 15 kPa, in RF",
        _with(tissue(15), circle(1, 20, 12), tissue(60, 0, -4)),
        _PUSH,
        _record(8000, 120, 0.4),
        scanner=Scanner(signal="rf", samples_per_cycle=4),
    ),
    "push-soft-10": _imaged(
        "A 10 mm lesion of 7 kPa in 25 kPa",
        _with(tissue(25, 0.3), circle(0, 20, 10), tissue(7, 0.3, 3)),
        _PUSH,
        _record(8000, 120, 0.4),
        25,
    ),
    "push-graded-20": _imaged(
        "A graded 20 mm lesion of 30 kPa in viscous 9 kPa",
        _with(tissue(9, 0.8), circle(4, 20, 20), tissue(30, 1.5), edge_mm=5),
        _PUSH,
        _PUSH_RECORD,
    ),
    "push-layers": _imaged(
        "6 kPa over 20 kPa, recorded from 1.5 ms on",
        _with(tissue(6, 0.2), rectangle(0, 45, 100, 50), tissue(20, 0.2, 3)),
        _PUSH,
        _record(6000, 120, 1.5),
    ),
    "push-vessel-clutter": _imaged(
        "Uniform 10 kPa, with a vessel and clutter at −15 dB",
        Phantom(background=tissue(10, 0.5)),
        _PUSH,
        _PUSH_RECORD,
        20,
        Scanner(clutter_db=-15, vessels=(circle(-2, 17, 4),)),
    ),
    "push-out-of-reach": _imaged(
        "A short, deep push in viscous 8 kPa, whose wave hardly reaches a top layer of 32 kPa",
        _with(tissue(8, 1.5), rectangle(0, 0, 100, 20), tissue(32, 1.5)),
        Push(x_m=-10 * MM, z_m=28 * MM, length_m=12 * MM),
        _PUSH_RECORD,
        20,
    ),
    "push-noisy": _imaged(
        "A 12 mm lesion of 27 kPa in 9 kPa, in noise",
        _with(tissue(9, 0.2), circle(0, 20, 12), tissue(27, 0.2)),
        _PUSH,
        _PUSH_RECORD,
        10,
    ),
}

_VIBRATIONS = {
    "vibration-stiff": _imaged(
        "An ablation of 42 kPa in 6 kPa, at 100 Hz",
        _ABLATION,
        Needle(frequency_hz=100, amplitude_m=30e-6),
        _record(2500, 90),
    ),
    "vibration-soft": _imaged(
        "A graded 14 mm lesion of 10 kPa in 30 kPa, at 220 Hz, with drift",
        _with(tissue(30, 2), circle(2, 20, 14), tissue(10, 1), edge_mm=2),
        Needle(x_m=2 * MM, frequency_hz=220, amplitude_m=20e-6),
        _record(4000, 100),
        20,
        Scanner(drift_m_s=5e-4),
    ),
}

_ACROSS = {
    "rays-pointwise": Case("The liver by formula, at 100 Hz", EXAMPLES["liver-pointwise"].scenario),
    "rays-liver-40db": _across("The liver", _LIVER, 100, 40),
    "rays-liver-20db": _across("The liver", _LIVER, 100, 20),
    "rays-liver-0db": _across("The liver", _LIVER, 100, 0),
    "rays-liver-300hz": _across("The liver", _LIVER, 300, 30),
    "rays-uniform": _across("Uniform 6 kPa", Phantom(background=tissue(6, 1.7)), 150, 10),
    "rays-stiff-6": _across(
        "A 6 mm lesion of 24 kPa in 9 kPa, over 6.6 cycles",
        _NODULE,
        200,
        30,
        record=_record(10_000, 330),
    ),
    "rays-soft-5": _across("A 5 mm lesion of 9 kPa in 24 kPa", _CYST, 400, 20),
    "rays-graded-500hz": _across("A graded 8 mm lesion of 45 kPa in 12 kPa", _SCAR, 500, 30),
    "rays-graded-5db": _across("A graded 8 mm lesion of 45 kPa in 12 kPa", _SCAR, 250, 5),
    "grid-across": _across(
        "A 6 mm lesion of 24 kPa in 9 kPa, on a square grid about the needle",
        _NODULE,
        200,
        25,
        ImageScan(lines=80, top_m=-12 * MM, depth_m=24 * MM, depth_step_m=0.3 * MM),
        _record(5000, 120),
    ),
}

SPREAD = _NEEDLE_PULSES | _PUSHES | _VIBRATIONS | _ACROSS
