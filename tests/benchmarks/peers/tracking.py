"""Both trackers on a 2340 × 128 pair of simulated RF frames at 30 dB."""

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import hilbert

from swecore.data.setup import Setup
from swecore.motion import block_matching, loupas
from swecore.motion.baseband import as_single, envelope_of
from swecore.motion.echoes import examine
from swecore.motion.tracking import TrackingParameters, track
from tests.benchmarks.peers.comparison import Comparison
from tests.motion.scenes import DZ, analytic_echoes, frames_of

SAMPLES, LINES, FRAMES = 2340, 128, 130
HOP, WINDOW, REACH = 26, 104, 10
PHASE_HOP, PHASE_WINDOW = 20, 61


def move(z, x, frame):
    return frame * 15e-6 * np.sin(z / 5e-3 + x / 20e-3)


def error_um(output):
    """The RMS error of (samples at which rows lie, shifts in samples)."""
    centres, shifts = output
    truth = move(centres[:, None] * DZ, np.arange(LINES) * 0.3e-3, 1)
    return 1e6 * np.sqrt(np.mean((shifts * DZ - truth)[2:-2] ** 2))


def opencv(rf):
    before, after = np.ascontiguousarray(rf.T, np.float32)
    tops = np.arange(REACH, SAMPLES - WINDOW - REACH + 1, HOP)
    scores = np.empty((len(tops), LINES, 2 * REACH + 1), np.float32)
    for line in range(LINES):
        for row, top in enumerate(tops):
            searched = after[line : line + 1, top - REACH : top + WINDOW + REACH]
            window = before[line : line + 1, top : top + WINDOW]
            scores[row, line] = cv2.matchTemplate(searched, window, cv2.TM_CCORR_NORMED)
    best = scores.argmax(axis=-1).clip(1, 2 * REACH - 1)
    above, peak, below = np.take_along_axis(scores, best[..., None] + [-1, 0, 1], -1).T
    vertex = (below - above) / (4 * peak - 2 * (above + below))
    return tops + (WINDOW - 1) / 2, best - REACH + vertex.T


def our_matching(rf):
    shifts = block_matching.match(as_single(rf), HOP, REACH)[0][..., 1]
    return REACH + HOP * np.arange(len(shifts)) + (WINDOW - 1) / 2, shifts


def scipy_loupas(rf):
    def phase(products):
        return np.angle(uniform_filter1d(products, PHASE_WINDOW)[:, ::PHASE_HOP]).T

    before, after = analytic = hilbert(np.ascontiguousarray(rf.T, np.float32))
    along_depth = (analytic[..., 1:] * analytic[..., :-1].conj()).sum(axis=0)
    return np.arange(0, SAMPLES, PHASE_HOP), phase(before * after.conj()) / phase(along_depth)


def our_loupas(rf, carrier):
    every = carrier.decimation
    block = PHASE_HOP // every
    shifts = loupas.track(envelope_of(as_single(rf), carrier), carrier.wavenumber * every, block)[0]
    return (np.arange(len(shifts)) * block + (block - 1) / 2) * every, shifts[..., 1] * every


def our_movie(frames):
    tracked = track(frames, Setup(), TrackingParameters()).frames
    return tracked.grid.z_m / DZ, tracked.values[..., 1] / DZ


def comparisons():
    echoes = analytic_echoes(move, 2, samples=SAMPLES, lines=LINES, snr_db=30)
    rf = np.rint(1500 * echoes.real).astype(np.int16)
    carrier, movie = examine(rf, None).carrier, frames_of(np.tile(rf, FRAMES // 2))
    accuracy = {"error": error_um, "error_unit": "µm"}
    phase = {"peer_name": "NumPy and SciPy", "peer": lambda: scipy_loupas(rf)}
    yield Comparison(
        "Cross-correlation, one 2340 × 128 pair, ±10 samples",
        "OpenCV `matchTemplate`",
        lambda: opencv(rf),
        lambda: our_matching(rf),
        **accuracy,
    )
    yield Comparison(
        "Loupas tracking, the same pair", ours=lambda: our_loupas(rf, carrier), **phase, **accuracy
    )
    yield Comparison(
        f"Loupas tracking, per pair of a {FRAMES}-frame movie",
        ours=lambda: our_movie(movie),
        our_items=FRAMES - 1,
        **phase,
        **accuracy,
    )
