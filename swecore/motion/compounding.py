"""Coherent compounding of pictures that were fired at several angles in turn."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from swecore.data.grid import usual_step
from swecore.support.arrays import Array, FloatArray, IntArray
from swecore.support.errors import InputError

_MOST_ANGLES = 16
_SAMPLED_LINES, _SAMPLED_FRAMES = 8, 4 * _MOST_ANGLES
# Each line is judged in this many windows of depth, each of at least so many samples.
_WINDOWS, _LEAST_WINDOW = 12, 12
# Steering by a degree decorrelates speckle by about this much, and less would do no harm.
_LEAST_DECORRELATION = 0.002
# Motion decorrelates by 0.03 to 0.1 of its squared phase step, and steering by several times it.
_MOTION_DECORRELATION_PER_RAD2 = 0.5
# Of the decorrelation between neighbours, noise alone leaves all at every lag, to within 10%.
_STEERING_SHARE = 0.3


def compounded(
    echoes: Array, t_s: FloatArray | None, angles: Array
) -> tuple[Array, FloatArray | None]:
    """The mean of every run of frames that holds each angle once, and the runs' mean times.

    The window moves a frame at a time, so the rate stays that of the firings (Song et al. 2015,
    doi:10.1109/TUFFC.2014.006628). No window spans a gap in time or a blank frame, and none is
    short of an angle, so a spoilt frame reaches only windows that are then plainly spoilt too.

    echoes: (depth, line, frame) RF or IQ.
    angles: for each frame, its angle or any other label of it.
    """
    count = len(np.unique(angles))
    if count == 1:
        return echoes, t_s
    is_whole = (np.diff(np.sort(sliding_window_view(angles, count))) != 0).all(axis=1)
    if t_s is not None:
        is_gap = np.diff(t_s) > 1.5 * usual_step(t_s)
        # A pause after every set of angles is the sequence's rhythm, which leaves one window each.
        is_whole &= ~sliding_window_view(is_gap, count - 1).any(axis=1)
    if not is_whole.any():
        raise InputError(
            f"Its {count} transmit angles never follow one another, so they cannot be compounded. "
            "Give each frame's angle in the order of firing."
        )
    starts = np.flatnonzero(is_whole)
    echoes = _finite(echoes)
    total = echoes[..., : len(is_whole)].copy()
    for later in range(1, count):
        total += echoes[..., later : later + len(is_whole)]
    total /= count
    total[..., sliding_window_view(~echoes.any(axis=(0, 1)), count).any(axis=1)] = 0
    times = None if t_s is None else sliding_window_view(t_s, count)[starts].mean(axis=1)
    return total if is_whole.all() else total[..., starts], times


def steering_of(echoes: Array) -> IntArray:
    """A label for each frame's angle, from the echoes alone: all 0 unless angles take turns.

    Speckle changes with the angle, so frames of one angle are more alike than neighbours are.
    A vibration repeats too, but it shifts the speckle's phase far more than it changes its look.
    """
    depths, lines, frames = echoes.shape
    windows, longest = min(_WINDOWS, depths // _LEAST_WINDOW), min(_MOST_ANGLES, frames // 4)
    if windows == 0 or longest < 2:
        return np.zeros(frames, int)
    chosen = np.linspace(0, lines - 1, _SAMPLED_LINES + 2).astype(int)[1:-1]
    sample = np.stack([_finite(echoes[:, line, -_SAMPLED_FRAMES:]).T for line in chosen], axis=1)
    sample = np.ascontiguousarray(sample) / (np.abs(sample).max() or 1)
    if not np.iscomplexobj(sample):
        # The analytic signal, which needs only every second sample.
        from scipy import fft  # Slow to import, and the window starts with this file.

        half = fft.next_fast_len(-(-depths // 2), real=True)
        spectrum = fft.rfft(sample - sample.mean(axis=-1, keepdims=True), 2 * half)
        sample = fft.ifft(spectrum[..., :half])[..., : depths // 2]
    sample = sample[..., : sample.shape[-1] // windows * windows]
    sample = sample.reshape(len(sample), len(chosen) * windows, -1)
    level = np.sqrt(np.vecdot(sample, sample).real)

    def change(lag: int) -> tuple[float, float]:
        """The usual decorrelation between frames this far apart, and the usual squared phase."""
        scale = level[lag:] * level[:-lag]
        products = np.vecdot(sample[lag:], sample[:-lag])[scale > 0] / scale[scale > 0]
        if not products.size:
            return 0.0, 0.0
        return 1 - float(np.median(np.abs(products))), float(np.median(np.angle(products) ** 2))

    neighbours, phase = change(1)
    if neighbours < _MOTION_DECORRELATION_PER_RAD2 * min(phase, 0.5):
        return np.zeros(frames, int)
    regained = np.array([neighbours - change(lag)[0] for lag in range(2, longest + 1)])
    least = max(_LEAST_DECORRELATION, _STEERING_SHARE * neighbours)
    if regained.max() < max(least, _MOTION_DECORRELATION_PER_RAD2 * min(phase, 0.5)):
        return np.zeros(frames, int)
    # Multiples of the period are nearly as alike as the period itself.
    return np.arange(frames) % (2 + int(np.argmax(regained > 0.8 * regained.max())))


def _finite(echoes: Array) -> Array:
    single = echoes.astype(np.complex64 if np.iscomplexobj(echoes) else np.float32, copy=False)
    is_finite = np.isfinite(single)
    return single if is_finite.all() else np.where(is_finite, single, 0)
