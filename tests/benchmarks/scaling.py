"""Time and memory as the input grows: RF echoes of an exact cylindrical wave at 2.4 m/s."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np

from tests.benchmarks.maps import final_map
from tests.benchmarks.measures import amount, elapsed, header, peak_memory_mb, row, scratch
from tests.motion.scenes import DZ, SOUND_M_S, analytic_echoes, cylindrical_pulse

METHODS = "auto", "cross-correlation", "particle-filter", "piecewise-linear", "dispersion"
CARRIER_HZ, FRAME_RATE_HZ, SPEED_M_S = 5e6, 8000, 2.4


class Size(NamedTuple):
    samples: int = 1800
    lines: int = 128
    frames: int = 100
    pitch_m: float = 0.3e-3


SIZES = {
    "Small": Size(600, 48, 50),
    "Usual": Size(),
    "10× frames": Size(frames=1000),
    "10× area": Size(samples=4500, lines=512),
    "10× lines": Size(lines=1280, pitch_m=0.03e-3),
}


def write_echoes(path, size):
    """The wave moves tissue so little that it only turns the speckle's phase."""
    x_m = (np.arange(size.lines) - size.lines / 2) * size.pitch_m
    t_s = np.arange(size.frames) / FRAME_RATE_HZ
    turns = np.exp(-4j * np.pi * CARRIER_HZ / SOUND_M_S * cylindrical_pulse(x_m, t_s, SPEED_M_S))
    speckle = analytic_echoes(lambda *_: 0, 1, samples=size.samples, lines=size.lines)
    rng, rf = np.random.default_rng(0), np.empty(size[:3], np.int16)
    for depth, echoes in enumerate(1500 * speckle):
        rf[depth] = (echoes * turns).real + rng.integers(-40, 41, turns.shape, np.int16)
    z_m, scalars = np.arange(size.samples) * DZ, {"center_frequency_hz": CARRIER_HZ}
    np.savez(path, rf=rf, z_m=z_m, x_m=x_m, t_s=t_s, source="push", **scalars)


def measure(small, path):
    """Each method's time from the file, and the peak memory of them all."""
    times_s = {}
    for method in METHODS:
        final_map(small, method)
        times_s[method] = min(elapsed(final_map, path, method) for _ in range(2))
    return times_s, peak_memory_mb()


def main():
    times_s, peaks_mb, inputs_mb = {}, {}, {}
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as new_process:
        for name, size in SIZES.items():
            write_echoes(path := scratch(f"{name}.npz"), size)
            task = new_process.submit(measure, str(scratch("Small.npz")), str(path))
            times_s[name], peaks_mb[name] = task.result()
            inputs_mb[name] = path.stat().st_size / 1e6
    header("", *SIZES, "Worst growth")
    row("Samples, lines, frames", *(", ".join(map(str, s[:3])) for s in SIZES.values()), "")
    for method in METHODS:
        own_s = [each[method] for each in times_s.values()]
        growth = max(own_s) / times_s["Usual"][method]
        row(f"`{method}`", *(amount(each, "s") for each in own_s), amount(growth, "×"))
    print()
    header("Input", "Size", "Peak memory")
    for name, input_mb in inputs_mb.items():
        row(name, amount(input_mb, "MB"), amount(peaks_mb[name], "MB"))


if __name__ == "__main__":
    main()
