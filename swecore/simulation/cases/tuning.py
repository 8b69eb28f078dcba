"""The three-dimensional cases on which defaults are chosen."""

from swecore.simulation.building import (
    ABDOMINAL_PROBE,
    LINEAR_PROBE,
    LINEAR_SCAN,
    abdominal_push,
    circle,
    ellipse,
    experiment,
    layer,
    lobed,
    needle,
    phantom,
    prism,
    push,
    rectangle,
    sector_push,
    solid,
    tissue,
    vibrator,
)
from swecore.simulation.cases.case import Case
from swecore.simulation.scenario import ImageScan, SectorScan
from swecore.support.units import MM

_DEEP = ImageScan(top_m=22 * MM, depth_m=36 * MM, depth_step_m=0.5 * MM)
_NARROW = LINEAR_SCAN.replace(lines=88)
_SECTOR = SectorScan(span_rad=0.45, top_m=25 * MM, depth_m=36 * MM, depth_step_m=0.5 * MM)
_DRIFTING = LINEAR_PROBE.replace(drift_m_s=5e-4, vessels=(circle(-13, 12, 3),))
_FOCI = (13, 20, 27)

# One case to a paragraph reads better than one argument to a line.
# fmt: off
TUNING = {
    "two-ball-10": Case("A 10 mm ball of 55 kPa in 18", experiment(
        phantom(tissue(18, 0.3), solid(circle(0, 20, 10), tissue(55, 0.4, -4))),
        push(-12), push(12), rate_hz=8000, frames=110, snr_db=27, cell_mm=0.45,
    )),
    "two-cylinder-9": Case("A 9 mm cylinder of 70 kPa in 20", experiment(
        phantom(tissue(20, 0.25), prism(circle(1, 19, 9), tissue(70, 0.35, 3))),
        push(-11), push(13), rate_hz=10000, frames=120, snr_db=25, cell_mm=0.45,
    )),
    "two-soft-11": Case("An 11 mm ball of 7 kPa in 22", experiment(
        phantom(tissue(22, 0.3), solid(circle(-1, 20, 11), tissue(7, 0.2, -3))),
        push(-13), push(12), rate_hz=8000, frames=120, snr_db=28, cell_mm=0.45,
    )),
    "two-small-6": Case("A 6 mm ball of 48 kPa in 20", experiment(
        phantom(tissue(20, 0.2), solid(circle(1, 21, 6), tissue(48, 0.3))),
        push(-10), push(11), rate_hz=10000, frames=120, snr_db=30, cell_mm=0.4,
    )),
    "one-ball-12": Case("A 12 mm ball of 36 kPa in 10", experiment(
        phantom(tissue(10, 0.3), solid(circle(0, 19, 12), tissue(36, 0.5, -5))),
        push(-12), rate_hz=6000, frames=110, snr_db=25,
    )),
    "two-tumour-14": Case("A lobed, viscous 14 mm tumour of 45 kPa in 12", experiment(
        phantom(tissue(12, 0.8),
                solid(lobed(0, 20, 14, {2: 0.1j, 3: 0.14, 5: 0.08j}), tissue(45, 2, -6))),
        push(-13), push(13), rate_hz=6000, frames=90, snr_db=22, cell_mm=0.55,
    )),
    "two-small-4": Case("A 4 mm ball of 40 kPa in 12", experiment(
        phantom(tissue(12, 0.15), solid(circle(-1, 19, 4), tissue(40, 0.2, -3))),
        push(-9), push(8), rate_hz=8000, frames=110, snr_db=35, cell_mm=0.4,
    )),
    "two-large-20": Case("A 20 by 16 mm ellipsoid of 60 kPa in 15", experiment(
        phantom(tissue(15, 0.4), solid(ellipse(0, 20, 20, 16), tissue(60, 0.8, -4))),
        push(-15), push(15), rate_hz=8000, frames=110, snr_db=24,
    )),
    "two-noisy-10": Case("A 10 mm ball of 30 kPa in 9, in noise", experiment(
        phantom(tissue(9, 0.3), solid(circle(0, 21, 10), tissue(30, 0.5, -3))),
        push(-11), push(11), rate_hz=6000, frames=100, snr_db=15,
    )),
    "two-off-plane": Case("A 12 mm ball of 42 kPa in 14, centred 3 mm off the plane", experiment(
        phantom(tissue(14, 0.3), solid(circle(0, 20, 12), tissue(42, 0.4), elevation_mm=3)),
        push(-12), push(12), rate_hz=8000, frames=110, snr_db=26, cell_mm=0.55,
    )),
    "one-soft-cylinder": Case("An 8 mm cylinder of 10 kPa in 28", experiment(
        phantom(tissue(28, 0.4), prism(circle(-2, 20, 8), tissue(10, 0.3, 4))),
        push(10), rate_hz=10000, frames=120, snr_db=22, cell_mm=0.45, states_position=False,
    )),
    "foci-ellipsoid": Case(
        "A 9 by 14 mm ellipsoid of 50 kPa in 16; three foci in each push", experiment(
        phantom(tissue(16, 0.3), solid(ellipse(1, 20, 9, 14), tissue(50, 0.5, -4))),
        push(-11, foci_mm=_FOCI, pulse_s=1e-4), push(13, foci_mm=_FOCI, pulse_s=1e-4),
        rate_hz=8000, frames=110, snr_db=24, spoilt_frames=1,
    )),
    "depths-soft-7": Case(
        "A 7 mm ball of 5 kPa in 14; a shot for each of three depths", experiment(
        phantom(tissue(14, 0.2), solid(circle(0, 21, 7), tissue(5, 0.15, -3))),
        *(push(-9, foci_mm=(focus,)) for focus in _FOCI),
        rate_hz=6000, frames=95, snr_db=25, cell_mm=0.45,
    )),
    "two-graded-15": Case("A graded 15 mm ball of 32 kPa in viscous 8", experiment(
        phantom(tissue(8, 0.7), solid(circle(0, 20, 15), tissue(32, 1.2), edge_mm=5)),
        push(-13), push(13), rate_hz=5000, frames=90, snr_db=26, cell_mm=0.55,
    )),
    "comb-ball-9": Case("A 9 mm ball of 40 kPa in 12, between two beams", experiment(
        phantom(tissue(12, 0.3), solid(circle(1, 20, 9), tissue(40, 0.4, -4))),
        push(-11, 12), rate_hz=8000, frames=130, snr_db=26, cell_mm=0.45,
    )),
    "comb-four-soft": Case("A 10 mm cylinder of 9 kPa in 24, among four beams", experiment(
        phantom(tissue(24, 0.3), prism(circle(0, 21, 10), tissue(9, 0.2))),
        push(-16, -9, 9, 16, f_number=2.5), rate_hz=8000, frames=110, snr_db=24, cell_mm=0.45,
    )),
    "outside-ball-10": Case(
        "A 10 mm ball of 45 kPa in 15; pushes 3 mm outside each edge", experiment(
        phantom(tissue(15, 0.3), solid(circle(0, 20, 10), tissue(45, 0.4, -3))),
        push(-16), push(16), rate_hz=8000, frames=120, snr_db=27, scan=_NARROW,
    )),
    "outside-uniform": Case("Uniform 7 kPa; a push 5 mm outside", experiment(
        phantom(tissue(7, 0.4)),
        push(-18), rate_hz=5000, frames=120, snr_db=25, scan=_NARROW, states_position=False,
    )),
    "one-uniform-30": Case("Uniform 30 kPa", experiment(
        phantom(tissue(30, 0.3)),
        push(-3), rate_hz=10000, frames=80, snr_db=20, states_position=False,
    )),
    "two-gradient": Case("Tissue that stiffens from 8 to 24 kPa across the picture", experiment(
        phantom(tissue(8, 0.4), prism(rectangle(100, 20, 200, 300), tissue(24, 0.4), 22)),
        push(-11), push(11), rate_hz=6000, frames=100, snr_db=25,
    ), has_lesion=False),
    "tilted-ablation": Case("An ablation of 40 kPa in 6, about a needle at 20°", experiment(
        phantom(tissue(6, 0.5), solid(ellipse(1, 20, 18, 21), tissue(40, 0.8, 5))),
        needle(1, 20, 27, pulse_s=0.012),
        rate_hz=3000, frames=100, snr_db=25, cell_mm=0.55, states_position=False,
    )),
    "tilted-graded": Case(
        "A graded ablation of 55 kPa in 9, about a needle at −35°, with a vessel", experiment(
        phantom(tissue(9, 0.8), solid(circle(-2, 21, 17), tissue(55, 1.2, 6), edge_mm=3)),
        needle(-1, -35, 26, pulse_s=0.02),
        rate_hz=2500, frames=100, snr_db=20, cell_mm=0.6, scanner=_DRIFTING, states_position=False,
    )),
    "tilted-vibration": Case(
        "An ablation of 30 kPa in 8, about a needle at 15° and 150 Hz", experiment(
        phantom(tissue(8, 0.7), solid(ellipse(0, 20, 16, 19), tissue(30, 1.2, 4))),
        needle(0, 15, 27, frequency_hz=150, amplitude_m=30e-6),
        rate_hz=3000, frames=60, snr_db=25, cell_mm=0.65, states_position=False,
    )),
    "vibrator-ball-14": Case("A 14 mm ball of 33 kPa in 12, at 180 Hz", experiment(
        phantom(tissue(12, 0.6), solid(circle(0, 20, 14), tissue(33, 1, -4))),
        vibrator(-23, 16, 180), rate_hz=3000, frames=50, snr_db=26, cell_mm=0.65,
    )),
    "vibrator-tones": Case(
        "A 10 mm cylinder of 8 kPa in 20, at 150, 250 and 350 Hz at once", experiment(
        phantom(tissue(20, 0.5), prism(circle(1, 19, 10), tissue(8, 0.4))),
        vibrator(23, 60, 150, 250, 350, amplitude_m=12e-6),
        rate_hz=4000, frames=80, snr_db=24, cell_mm=0.6,
    )),
    "vibrator-four-phases": Case(
        "A 13 mm cylinder of 27 kPa in 10, in four frames of one period at 160 Hz", experiment(
        phantom(tissue(10, 0.5), prism(circle(-1, 21, 13), tissue(27, 0.8))),
        vibrator(23, 30, 160, amplitude_m=20e-6), rate_hz=640, frames=4, snr_db=30, cell_mm=0.65,
    )),
    "liver-linear": Case("Liver of 7.5 kPa and 1.4 Pa·s, under a body wall", experiment(
        phantom(tissue(7.5, 1.4),
                layer(-20, 12, tissue(5, 0.8, -3)), layer(12, 24, tissue(22, 1.5, 4))),
        abdominal_push(-9, 42),
        rate_hz=4000, frames=80, snr_db=18, cell_mm=0.65, scan=_DEEP, scanner=ABDOMINAL_PROBE,
    ), has_lesion=False),
    "liver-sector": Case(
        "Liver of 15 kPa and 2 Pa·s, under a body wall, on a curved probe", experiment(
        phantom(tissue(15, 2), layer(20, 72, tissue(8, 1, 3))),
        sector_push(_SECTOR, -6, 45),
        rate_hz=4000, frames=70, snr_db=20, cell_mm=0.75, scan=_SECTOR, scanner=ABDOMINAL_PROBE,
    ), has_lesion=False),
}
# fmt: on
