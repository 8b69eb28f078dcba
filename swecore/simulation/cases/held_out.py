"""The three-dimensional cases that no default is chosen on, and from which accuracy is reported.

If one is ever used to choose something, move it to the tuning cases and write a new one here.
"""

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
    sector_push,
    solid,
    tissue,
    vibrator,
)
from swecore.simulation.cases.case import Case
from swecore.simulation.scenario import ImageScan, SectorScan
from swecore.support.units import MM

_DEEP = ImageScan(lines=112, top_m=26 * MM, depth_m=34 * MM, depth_step_m=0.5 * MM)
_NARROW = LINEAR_SCAN.replace(lines=96)
_SECTOR = SectorScan(
    span_rad=0.5, radius_m=40 * MM, top_m=28 * MM, depth_m=34 * MM, depth_step_m=0.5 * MM
)
_FINE = LINEAR_PROBE.replace(center_frequency_hz=7e6, beam_width_m=0.55 * MM, slice_m=1.2 * MM)
_CLUTTERED = LINEAR_PROBE.replace(clutter_db=-17, heartbeat_m_s=6e-4)

# One case to a paragraph reads better than one argument to a line.
# fmt: off
HELD_OUT = {
    "two-ball-8": Case("An 8 mm ball of 75 kPa in 27", experiment(
        phantom(tissue(27, 0.35), solid(circle(2, 18, 8), tissue(75, 0.5, 2))),
        push(-9, foci_mm=(18,)), push(13, foci_mm=(18,)),
        rate_hz=10000, frames=110, snr_db=29, cell_mm=0.45,
    )),
    "two-cylinder-13": Case("A 13 mm cylinder of 44 kPa in 11", experiment(
        phantom(tissue(11, 0.2), prism(circle(-1, 22, 13), tissue(44, 0.3, -5))),
        push(-14, foci_mm=(22,)), push(12, foci_mm=(22,)), rate_hz=7000, frames=110, snr_db=23,
    )),
    "two-soft-oval": Case("A 14 by 9 mm ellipsoid of 11 kPa in 30", experiment(
        phantom(tissue(30, 0.5), solid(ellipse(0, 19, 14, 9), tissue(11, 0.4, 3), 12)),
        push(-13, f_number=1.5), push(13, f_number=1.5), rate_hz=9000, frames=120, snr_db=25,
    )),
    "two-small-5": Case("A 5 mm cylinder of 35 kPa in 16, at 7 MHz", experiment(
        phantom(tissue(16, 0.2), prism(circle(0, 17, 5), tissue(35, 0.25, -2))),
        push(-8, foci_mm=(17,)), push(9, foci_mm=(17,)),
        rate_hz=9000, frames=110, snr_db=32, cell_mm=0.4, scanner=_FINE,
    )),
    "two-tumour-11": Case(
        "A lobed, viscous 11 mm tumour of 65 kPa in 17, with clutter", experiment(
        phantom(tissue(17, 1),
                solid(lobed(1, 21, 11, {2: 0.15, 4: 0.1j, 7: 0.07}), tissue(65, 2.5, -7))),
        push(-11), push(13), rate_hz=7000, frames=85, snr_db=24, cell_mm=0.55, scanner=_CLUTTERED,
    )),
    "two-tumour-18": Case("A lobed 18 mm tumour of 26 kPa in 7, with a graded rim", experiment(
        phantom(tissue(7, 0.5),
                solid(lobed(0, 20, 18, {3: 0.1j, 4: 0.09}), tissue(26, 1.4, -4), 13, 2)),
        push(-15), push(15), rate_hz=5000, frames=100, snr_db=19, cell_mm=0.55,
    )),
    "two-off-plane-10": Case(
        "A 10 mm ball of 52 kPa in 21, centred 2 mm off the plane", experiment(
        phantom(tissue(21, 0.4), solid(circle(-1, 21, 10), tissue(52, 0.5, -3), elevation_mm=2)),
        push(-12), push(10), rate_hz=8000, frames=95, snr_db=17, cell_mm=0.55,
    )),
    "one-oval-10": Case("An 8 by 12 mm ellipsoid of 24 kPa in 6", experiment(
        phantom(tissue(6, 0.25), solid(ellipse(2, 20, 8, 12), tissue(24, 0.4, -4), 10)),
        push(12), rate_hz=5000, frames=115, snr_db=30, cell_mm=0.45, states_position=False,
    )),
    "one-soft-15": Case("A 15 mm ball of 6 kPa in 16", experiment(
        phantom(tissue(16, 0.3), solid(circle(1, 20, 15), tissue(6, 0.3, -6))),
        push(-12, foci_mm=(15, 25), pulse_s=1.5e-4), rate_hz=6000, frames=115, snr_db=26,
    )),
    "depths-ball-11": Case("An 11 mm ball of 38 kPa in 13; two depths on each side", experiment(
        phantom(tissue(13, 0.4), solid(circle(0, 21, 11), tissue(38, 0.6, -3))),
        *(push(x, foci_mm=(focus,)) for x in (-12, 12) for focus in (16, 26)),
        rate_hz=6000, frames=85, snr_db=21, cell_mm=0.55, spoilt_frames=1,
    )),
    "two-layers": Case("A 10 mm layer of 28 kPa in 10", experiment(
        phantom(tissue(10, 0.4), layer(17, 27, tissue(28, 0.6, 3))),
        push(-11), push(11), rate_hz=6000, frames=95, snr_db=25,
    )),
    "two-uniform-4": Case("Uniform 4 kPa", experiment(
        phantom(tissue(4, 0.2)),
        push(-9), push(9), rate_hz=4000, frames=90, snr_db=22, cell_mm=0.45,
    )),
    "comb-oval-12": Case("A 12 by 9 mm ellipsoid of 58 kPa in 19, beside three beams", experiment(
        phantom(tissue(19, 0.3), solid(ellipse(5, 20, 12, 9), tissue(58, 0.5, -4))),
        push(-15, -5, 15), rate_hz=9000, frames=120, snr_db=28, cell_mm=0.45, spoilt_frames=3,
    )),
    "outside-cylinder-8": Case("An 8 mm cylinder of 33 kPa in 12; a push 2 mm outside", experiment(
        phantom(tissue(12, 0.3), prism(circle(3, 20, 8), tissue(33, 0.4, -3))),
        push(16.3), rate_hz=7000, frames=130, snr_db=28, scan=_NARROW,
    )),
    "tilted-oval": Case("An ablation of 62 kPa in 10, about a needle at −28°", experiment(
        phantom(tissue(10, 0.5), solid(ellipse(2, 21, 20, 17), tissue(62, 0.9, 6))),
        needle(2, -28, 25, pulse_s=0.01, amplitude_m=70e-6),
        rate_hz=3500, frames=95, snr_db=27, cell_mm=0.55, states_position=False,
    )),
    "tilted-lobed": Case("A lobed ablation of 28 kPa in 5, about a needle at 10°", experiment(
        phantom(tissue(5, 0.6),
                solid(lobed(-2, 19, 15, {2: -0.12, 3: 0.08j}), tissue(28, 1, 4), edge_mm=1.5)),
        needle(-2, 10, 25, pulse_s=0.025),
        rate_hz=2000, frames=100, snr_db=19, cell_mm=0.6, states_position=False,
    )),
    "vibrator-oval-16": Case("A 16 by 12 mm ellipsoid of 50 kPa in 18, at 260 Hz", experiment(
        phantom(tissue(18, 0.8), solid(ellipse(1, 21, 16, 12), tissue(50, 1.3, -3))),
        vibrator(22, 24, 260, angle_rad=0.3), rate_hz=4000, frames=46, snr_db=28, cell_mm=0.65,
    )),
    "vibrator-two-tones": Case(
        "A 12 mm ball of 20 kPa in 7, at 100 and 200 Hz at once", experiment(
        phantom(tissue(7, 0.4), solid(circle(-2, 19, 12), tissue(20, 0.7, 3))),
        vibrator(-24, 50, 100, 200, amplitude_m=15e-6),
        rate_hz=2500, frames=75, snr_db=22, cell_mm=0.6,
    )),
    "liver-fibrotic": Case("Liver of 12 kPa and 2.2 Pa·s, under a body wall", experiment(
        phantom(tissue(12, 2.2),
                layer(-20, 16, tissue(4, 1, -2)), layer(16, 27, tissue(18, 1.5, 5))),
        abdominal_push(7, 44),
        rate_hz=4500, frames=75, snr_db=16, cell_mm=0.7, scan=_DEEP, scanner=ABDOMINAL_PROBE,
    ), has_lesion=False),
    "liver-sector-soft": Case(
        "Liver of 5 kPa and 1 Pa·s, under a body wall, on a curved probe", experiment(
        phantom(tissue(5, 1), layer(10, 64, tissue(14, 1, 4))),
        sector_push(_SECTOR, 5, 46),
        rate_hz=3000, frames=70, snr_db=21, cell_mm=0.7, scan=_SECTOR, scanner=ABDOMINAL_PROBE,
    ), has_lesion=False),
}
# fmt: on
