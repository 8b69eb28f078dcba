"""Whole jobs at three sizes, from a saved study to its numbers and report, through each interface.

The inputs are exact waves and drawn screens, on which nothing was tuned.
"""

import numpy as np
from PySide6.QtWidgets import QApplication
from scipy.signal import hilbert

import swecore
from swecore import api
from swecore.io.pictures import layout
from swecore.pipeline import Pipeline
from swecore.support.cache import Cache
from tests.benchmarks import measures
from tests.benchmarks.measures import amount, elapsed, header, row, scratch
from tests.benchmarks.pictures import SCAN
from tests.benchmarks.window import touring
from tests.exact_push import GRID, push
from tests.io.pictures.screens import RECIPE, save_dicom
from tests.motion.plane_waves import CARRIER, SOUND, channels_of
from tests.motion.scenes import cylindrical_pulse

ROI = swecore.circle("Tissue", 6, 20, 8)


def pushes(name, count, stiffening=0.0):
    """Files of one exact push each, with noise of their own."""
    for number in range(count):
        motion, _ = push(3000 + round(4 * stiffening * number / count) * 1000, 0.7)
        noise = np.random.default_rng(number).normal(0, 1e-7, motion.values.shape)
        arrays = {"displacement_m": (motion.values + noise).astype("f4"), "t_s": motion.t_s}
        np.savez(path := scratch(f"{name}-{number}.npz"), **arrays, **GRID.axes, source="push")
        yield path


def channel_data(frames):
    """128 channels. Each column of scatterers moves as one, so its echoes only turn in phase."""
    rng, t_s, x_m = np.random.default_rng(0), np.arange(frames) / 8000, np.arange(-60, 61) * 3e-4
    columns = [[(x, z) for z in rng.uniform(2e-3, 30e-3, 40)] for x in x_m]
    channels = channels_of(columns, [0], count=128, depth=0.032)
    turns = np.exp(-4j * np.pi * CARRIER / SOUND * cylindrical_pulse(x_m, t_s, 2.4))
    rf = (hilbert(channels.samples, axis=0).astype("c8") @ turns.astype("c8")).real
    np.savez(
        path := scratch("channels.npz"),
        channel_rf=np.rint(300 * rf).astype(np.int16),
        element_x_m=channels.element_x_m,
        sampling_frequency_hz=channels.sampling_frequency_hz,
        transmit_angle_rad=0.0,
        t_s=t_s,
        center_frequency_hz=CARRIER,
        source="push",
    )
    return swecore.new_study([path], [ROI])


def shots(count):
    return swecore.new_study([list(pushes("shot", count))], [ROI])


def liver_exam(count):
    return swecore.new_study(pushes("liver", count), [ROI], liver_exam=True)


def series(count):
    study = swecore.new_study(pushes("step", count, stiffening=1), [ROI])
    return study.with_positions(range(count), "Time", "min")


def bias(count):
    methods = "wave-inversion", "cross-correlation", "phase-speed"
    return swecore.new_study(pushes("repeat", count), [ROI], methods).with_nominal("Tissue", 9)


def ablation(side):
    """Finished maps of this many pixels each way."""
    axis_m, paths = np.linspace(0, 0.04, side), [scratch(f"{each}.npz") for each in ("was", "is")]
    for path, radius_m in zip(paths, (5e-3, 12e-3), strict=True):
        is_inside = np.hypot(axis_m - 0.02, axis_m[:, None] - 0.02) < radius_m
        np.savez(path, z_m=axis_m, x_m=axis_m, swv_m_s=np.where(is_inside, 4.0, 1.5))
    outlines = swecore.circle("Tumour", 20, 20, 10), swecore.circle("Zone", 20, 20, 24)
    return swecore.new_ablation(*paths, *outlines, shift_mm=(1, 0))


def pictures(count):
    paths = [save_dicom(scratch(f"IM{n}"), SCAN, [SCAN.image(n, n)]) for n in range(count)]
    return swecore.new_study(paths, [swecore.circle("Tissue", 30, 25, 8)], recipe=RECIPE)


JOBS = {
    "Channel data, frames": (channel_data, (50, 110, 1100)),
    "Shots in one map": (shots, (1, 2, 20)),
    "Liver exam, acquisitions": (liver_exam, (5, 10, 100)),
    "Series, steps": (series, (4, 12, 120)),
    "Bias of three methods, repeats": (bias, (1, 3, 30)),
    "Ablation, pixels a side": (ablation, (60, 150, 475)),
    "Scanner's pictures": (pictures, (1, 10, 100)),
}


def forget():
    """All that this process has computed, apart from the window's own maps."""
    api._pipeline, layout._found = Pipeline(), Cache(32 * 2**20)


def in_python(path):
    forget()
    analyses = []
    numbers_s = elapsed(lambda: analyses.append(swecore.analyse(swecore.load_study(path))))
    assert not analyses[0].measured.failures
    return numbers_s, elapsed(analyses[0].save_report, scratch("report.pdf"))


def in_window(tour, path):
    forget()
    stalls_ms = []
    time_s = elapsed(lambda: stalls_ms.append(tour.settle(lambda: tour.window.open([str(path)]))))
    QApplication.processEvents()
    return amount(time_s, "s"), amount(stalls_ms[0], "ms")


def main():
    header("Job", "Size", "Python", "Its report", "`swecore report`", "Window", "Worst stall")
    with touring() as tour:
        for name, (make, sizes) in JOBS.items():
            for size in sizes:
                swecore.save_study(
                    make(size), path := scratch(f"{make.__name__}-{size}.shearscope")
                )
                if size == sizes[0]:
                    in_python(path)
                command_s = elapsed(measures.swecore, "report", path, "-o", scratch("command.pdf"))
                times = (amount(each, "s") for each in (*in_python(path), command_s))
                row(name if size == sizes[0] else "", str(size), *times, *in_window(tour, path))


if __name__ == "__main__":
    main()
