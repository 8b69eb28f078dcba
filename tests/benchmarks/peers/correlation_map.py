"""The 2-D correlation map of an exact cylindrical wave, 150 × 128 pixels by 130 frames."""

import numpy as np
from scipy import fft
from scipy.ndimage import gaussian_filter
from scipy.signal import fftconvolve

from swecore.data.grid import step
from swecore.maps import Quantity
from swecore.methods.cross_correlation.method import CorrelationParameters, estimate
from swecore.motion.survey import survey
from swecore.support.progress import SILENT
from tests.benchmarks.peers.comparison import Comparison
from tests.motion.scenes import cylindrical_pulse, image_grid, motion_of

GRID = image_grid(150, 128)
T_S = np.arange(130) / 8000
SPEED = 2.0
DISTANCE = GRID.positions[1] - 19e-3
# In pixels, as our defaults come to on this grid.
HALF_PAIR, WINDOW_SD = 2, (2.12, 2.83)


def scipy_slowness(wave, axis, step_m):
    index = np.arange(wave.shape[axis])
    ends = [(index + offset).clip(0, index[-1]) for offset in (-HALF_PAIR, HALF_PAIR)]
    first, second = (wave.take(end, axis) for end in ends)
    scores = fftconvolve(second, first[..., ::-1], axes=-1)
    best = scores.argmax(axis=-1).clip(1, scores.shape[-1] - 2)
    before, peak, after = np.moveaxis(
        np.take_along_axis(scores, best[..., None] + [-1, 0, 1], -1), -1, 0
    )
    delay = best - (wave.shape[-1] - 1) + (after - before) / (4 * peak - 2 * (before + after))
    weight = (peak / np.linalg.norm(first, axis=-1) / np.linalg.norm(second, axis=-1)) ** 4
    slowness = delay * step(T_S) / np.expand_dims((ends[1] - ends[0]) * step_m, 1 - axis)
    return gaussian_filter(weight * slowness, WINDOW_SD) / gaussian_filter(weight, WINDOW_SD)


def scipy_map(motion):
    velocity = gaussian_filter(np.diff(motion.values), (0.7, 0.7, 1.5))
    spectrum = fft.rfft2(velocity)
    lean = np.sin(np.pi / 2 * (50 * fft.fftfreq(GRID.shape[1])).clip(-1, 1)).astype(np.float32)
    speeds, weights = [], []
    for heading in (1, -1):
        wave = fft.irfft2(spectrum * (1 - heading * lean[:, None]), velocity.shape[1:])
        parts = (scipy_slowness(wave, n, step(axis)) for n, axis in enumerate(GRID.axes.values()))
        speeds.append(1 / np.hypot(*parts))
        weights.append(np.square(wave).sum(axis=-1))
    return np.where(weights[0] > weights[1], *speeds)


def error_percent(speed):
    crossed = (np.abs(DISTANCE) > 4e-3) & (np.abs(DISTANCE) < 16e-3)
    return 100 * np.mean(np.abs(speed[crossed] / SPEED - 1))


def comparisons():
    motion = motion_of(cylindrical_pulse(DISTANCE, T_S, SPEED), GRID, T_S, noise_m=2e-7)
    found = survey(motion)
    yield Comparison(
        "2-D correlation map, 150 × 128 × 130",
        "plain SciPy",
        lambda: scipy_map(motion),
        lambda: estimate(motion, found, CorrelationParameters(), SILENT)[Quantity.SPEED],
        error_percent,
        "%",
    )
