"""The piecewise fit, the particle filter and the Kalman filter against general libraries."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pwlf

from swecore.methods.arrival_time.breakpoint_search import best_lines
from swecore.methods.ekf.filter import track_wave
from tests.benchmarks.peers.comparison import Comparison
from tests.benchmarks.peers.filterpy_ekf import filtered
from tests.methods.arrival_time.arrival_plots import (
    normalised,
    random_plot,
    slsqp_line,
    squared_error,
)

SIZES = range(2, 6)
PARTICLES_PACKAGES = (
    "particles>=0.4,<0.5",
    "numpy<2",
    "numba<0.69",
    "platformdirs",
    "pydantic",
    "lazy-loader",
)


def comparisons():
    yield from _piecewise()
    _print_particle_filter()
    yield _kalman()


def _piecewise():
    rng = np.random.default_rng(0)
    rows = [normalised(*random_plot(rng)[:2]) for _ in range(20)]

    def slsqp():
        return [squared_error(x, y, slsqp_line(x, y, size)) for x, y in rows for size in SIZES]

    def fitfast(x, y, size):
        model = pwlf.PiecewiseLinFit(x, y, seed=0)
        model.fitfast(size)
        return model.ssr

    peers = {
        "SciPy SLSQP": slsqp,
        "pwlf `fitfast` (slopes may fall)": lambda: [
            fitfast(x, y, size) for x, y in rows for size in SIZES
        ],
    }
    for name, peer in peers.items():
        yield Comparison(
            work="Piecewise fit, 64 points, 2 to 5 segments",
            peer_name=name,
            peer=peer,
            ours=lambda: [cost for x, y in rows for cost, _ in best_lines(x, y, SIZES)],
            error=lambda costs: 100 * np.sqrt(np.mean(costs) / 64),
            error_unit="% RMS residual",
            peer_items=len(rows),
            our_items=len(rows),
        )


def _print_particle_filter():
    """`particles` needs NumPy 1, so this comparison runs, and prints its line, in a process of
    its own. That has another Numba, which must not overwrite this one's compiled kernels.
    """
    with tempfile.TemporaryDirectory() as folder:
        python = Path(folder, "bin", "python")
        run = partial(subprocess.run, env=os.environ | {"NUMBA_CACHE_DIR": folder}, check=True)
        run([sys.executable, "-m", "venv", "--without-pip", folder])
        uv = os.environ.get("UV", "uv")  # `uv run` says where it is, which need not be on the PATH.
        run([uv, "pip", "install", "--quiet", "--python", python, *PARTICLES_PACKAGES])
        run([python, "-m", "tests.benchmarks.peers.particle_filter"])


def _kalman(points=1024, peer_points=8):
    """The second paper's normal liver at 30 dB, started a tenth of a radian or so off."""
    rng, amplitude, true, turn = np.random.default_rng(0), 8.6e-3, 98.5 + 400j, 2 * np.pi / 100
    d = rng.uniform(1e-3, 12e-3, points)
    phasor = amplitude * np.exp(-true * d) / np.sqrt(d)
    noise_variance, prior_variance = np.abs(phasor) ** 2 / 2000, np.full(points, 0.1**2)
    traces = np.outer(phasor, np.exp(1j * turn * np.arange(500))).real
    traces = traces + np.sqrt(noise_variance)[:, None] * rng.standard_normal(traces.shape)
    start = true + (rng.normal(0, 0.1, points) + 1j * rng.normal(0, 0.1, points)) / d

    def peer():
        return [
            filtered(
                traces[i], amplitude, d[i], turn, start[i], noise_variance[i], prior_variance[i]
            )
            for i in range(peer_points)
        ]

    def ours():
        first = amplitude * np.exp(-start * d) / np.sqrt(d)
        loss, phase, _ = track_wave(traces, first, noise_variance, prior_variance, turn)
        return start + (loss + 1j * phase) / d

    return Comparison(
        work="EKF, 500 samples",
        peer_name="filterpy",
        peer=peer,
        ours=ours,
        error=lambda found: 100 * np.mean(np.abs(np.array(found[:peer_points]) / true - 1)),
        error_unit="% in α + ik",
        peer_items=peer_points,
        our_items=points,
    )
