"""Cases with ideal sources and two-dimensional waves: the papers' own, and awkward records.

They share the inversion's symmetry, so they flatter it. Defaults are chosen on these too.
"""

from swecore.data.roi import Shape
from swecore.simulation.building import circle, ellipse, phantom, prism, rectangle, tissue
from swecore.simulation.cases.case import Case
from swecore.simulation.examples import EXAMPLES
from swecore.simulation.phantom import Phantom, Tissue
from swecore.simulation.scenario import FrameTimes, ImageScan, RayScan, Scanner, Scenario
from swecore.simulation.sources import Needle, NeedleAcross, Push
from swecore.support.units import MM


def _with(background: Tissue, shape: Shape, inside: Tissue, edge_mm: float = 0.0) -> Phantom:
    return phantom(background, prism(shape, inside, edge_mm))


def _times(rate_hz: float, frames: int, start_ms: float = 0.0) -> FrameTimes:
    return FrameTimes(frame_rate_hz=rate_hz, frames=frames, start_s=start_ms / 1000)


_PUSH, _NEEDLE = Push(x_m=-10 * MM), Needle()
_PUSH_RECORD, _NEEDLE_RECORD = _times(6000, 120, 0.4), _times(2000, 130)
_IQ, _RAYS = Scanner(), RayScan()
_RAY_RECORD = _times(10_000, 500)


def _imaged(
    description: str,
    tissues: Phantom,
    source: Needle | Push,
    record: FrameTimes,
    snr_db: float = 30,
    scanner: Scanner = _IQ,
    states_position: bool = True,
) -> Case:
    scenario = Scenario(
        phantom=tissues,
        source=source,
        record=record,
        scanner=scanner,
        snr_db=snr_db,
        states_position=states_position,
    )
    return Case(description, scenario)


def _across(
    description: str,
    tissues: Phantom,
    frequency_hz: float,
    snr_db: float,
    scan: RayScan | ImageScan = _RAYS,
    record: FrameTimes = _RAY_RECORD,
) -> Case:
    source = NeedleAcross(frequency_hz=frequency_hz)
    scenario = Scenario(phantom=tissues, source=source, scan=scan, record=record, snr_db=snr_db)
    return Case(f"{description}, at {frequency_hz:g} Hz", scenario)


_ABLATION = _with(tissue(6, 0.3), ellipse(0, 20, 18, 24), tissue(42, 0.5, 5))
_LIVER = EXAMPLES["liver-wave"].scenario.phantom
_NODULE = _with(tissue(9, 1), circle(5, 5, 6), tissue(24, 2.5))
_CYST = _with(tissue(24, 1.5), circle(6, 4, 5), tissue(9, 0.8))
_SCAR = _with(tissue(12, 0.6), circle(4, 6, 8), tissue(45, 1.2), edge_mm=3)

IDEAL = {
    "needle-three-tissues": Case("The ablation phantom", EXAMPLES["needle-phantom"].scenario),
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
    "needle-late-start": _imaged(
        "The same ablation, recorded from 10 ms on", _ABLATION, _NEEDLE, _times(2000, 110, 10)
    ),
    "push-uniform-100": _imaged(
        "Uniform 100 kPa, with the push's position not given",
        Phantom(background=tissue(100, 0.3)),
        Push(x_m=-8 * MM, radius_m=0.8 * MM, amplitude_m=10e-6),
        _times(12_000, 80, 0.25),
        40,
        states_position=False,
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
    "vibration-soft": _imaged(
        "A graded 14 mm lesion of 10 kPa in 30 kPa, at 220 Hz, with drift",
        _with(tissue(30, 2), circle(2, 20, 14), tissue(10, 1), edge_mm=2),
        Needle(x_m=2 * MM, frequency_hz=220, amplitude_m=20e-6),
        _times(4000, 100),
        20,
        Scanner(drift_m_s=5e-4),
    ),
    "rays-pointwise": Case("The liver by formula, at 100 Hz", EXAMPLES["liver-pointwise"].scenario),
    "rays-liver-20db": _across("The liver", _LIVER, 100, 20),
    "rays-liver-0db": _across("The liver", _LIVER, 100, 0),
    "rays-stiff-6": _across(
        "A 6 mm lesion of 24 kPa in 9 kPa, over 6.6 cycles",
        _NODULE,
        200,
        30,
        record=_times(10_000, 330),
    ),
    "rays-soft-5": _across("A 5 mm lesion of 9 kPa in 24 kPa", _CYST, 400, 20),
    "rays-graded-500hz": _across("A graded 8 mm lesion of 45 kPa in 12 kPa", _SCAR, 500, 30),
    "grid-across": _across(
        "A 6 mm lesion of 24 kPa in 9 kPa, on a square grid about the needle",
        _NODULE,
        200,
        25,
        ImageScan(lines=80, top_m=-12 * MM, depth_m=24 * MM, depth_step_m=0.3 * MM),
        _times(5000, 120),
    ),
}
