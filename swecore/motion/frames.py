"""Judge each frame of a record by its likeness to the others, for echoes and motion alike.

A record is cut wherever two neighbours differ far more than those about them do. Long runs are
clean. A short run is clean only if it matches a long one, as the frames before a push do. So
interference, reverberation and whatever a moving mean has smeared them over all drop out.
"""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import median_filter

from swecore.data.findings import Finding, Problem
from swecore.support.arrays import Array, ComplexArray, FloatArray, IntArray, Mask
from swecore.support.robust import median

# From two lists of frames to how far each pair differs in ways that motion does not explain, in
# each band of depths: (pair, band). It is a variance, with its floor already added.
Mismatch = Callable[[IntArray, IntArray], FloatArray]

# A pair is cut at this multiple of the usual mismatch, which is the median over so many pairs.
# Clean records, simulated from 10 to 40 dB, stay under 1.6.
_CUT_FACTOR = 2.0
_USUAL_PAIRS = 21
# Compounding spreads one spoilt frame over as many as there are angles, seldom more than this.
_LONGEST_SPOILT_RUN = 9
# Fewer frames have no usual mismatch to be judged by.
_FEWEST_FRAMES = 8
_DEPTH_BANDS = 3
# The decorrelation from a stray echo of 6% amplitude, which moves a speed by under 1%.
_HARMLESS_DECORRELATION = 0.002
# Decorrelation per squared radian of phase step: (bandwidth / carrier)² / 2, doubled for strain.
_DECORRELATION_PER_RAD2 = 0.06
_SAMPLED_PIXELS = 48
# A wave of eight or more samples to its length has under this share of its variance in its
# roughness, and tracking errors under this share of the wave's height are harmless.
_SMOOTH_SHARE, _HARMLESS_HEIGHT = 0.5, 0.005


def clean_frames(mismatch: Mismatch, count: int) -> Mask:
    """Which of `count` frames are free of interference."""
    frames = np.arange(count)
    if count < _FEWEST_FRAMES:
        return np.ones(count, bool)
    links = mismatch(frames[:-1], frames[1:])
    usual = np.maximum(median_filter(links, (_USUAL_PAIRS, 1), mode="mirror"), 1e-30)
    severity = (links / usual).max(axis=1)
    runs = np.split(frames, 1 + np.flatnonzero(severity > _CUT_FACTOR))
    long_enough = min(_LONGEST_SPOILT_RUN + 1, max(count // 3, 2), max(map(len, runs)))
    anchors = np.concatenate([run for run in runs if len(run) >= long_enough])

    def severity_between(first: int, second: int) -> float:
        pair = mismatch(np.array([first]), np.array([second]))[0]
        return float((pair / usual[min(first, second)]).max())

    is_clean = np.isin(frames, anchors)
    for run in (run for run in runs if not is_clean[run[0]]):
        before, after = anchors[anchors < run[0]][-1:], anchors[anchors > run[-1]][:1]
        pairs = [(each, run[0]) for each in before] + [(run[-1], each) for each in after]
        is_clean[run] = min(severity_between(*pair) for pair in pairs) <= _CUT_FACTOR
        if before.size and after.size:
            # Interference passes, whereas violent motion leaves the two sides unlike as well.
            worst = severity[before[0] : after[0]].max()
            is_clean[run] |= severity_between(before[0], after[0]) > worst
    return is_clean


def echo_mismatch(windows: ComplexArray) -> Mismatch:
    """The decorrelation of envelopes (line, frame, window, sample), less that of their shift."""
    level = np.sqrt(np.vecdot(windows, windows).real)
    has_echo = np.median(level, axis=1) > 0

    def mismatch(first: IntArray, second: IntArray) -> FloatArray:
        products = np.vecdot(windows[:, first], windows[:, second])
        coherence = np.abs(products) / (level[:, first] * level[:, second] + 1e-20)
        excess = 1 - coherence - _DECORRELATION_PER_RAD2 * np.angle(products) ** 2
        medians = _band_medians(excess.transpose(1, 2, 0), has_echo.T)
        return medians.clip(0) + _HARMLESS_DECORRELATION

    return mismatch


def clean_motion_frames(values: Array, recorded: Mask) -> Mask:
    """Which recorded frames of motion (row, column, time) are free of stray tracking errors.

    Such errors are as fine as the speckle, whereas a wave is smooth along its front at least:
    the mismatch is the second difference, down and then across, of the change between two frames.
    """
    rows, columns = (max(count // _SAMPLED_PIXELS, 1) for count in values.shape[:2])
    sample = values[::rows, ::columns].compress(recorded, axis=-1).astype(np.float32, copy=False)
    if min(sample.shape[:2]) < 8:
        return recorded
    recorded = recorded.copy()
    recorded[recorded] = is_fresh = ~stale_frames(sample)
    sample = sample.compress(is_fresh, axis=-1)
    has_data = np.isfinite(sample).all(axis=-1) & (sample != sample[..., :1]).any(axis=-1)
    sample[~has_data] = 0
    sample /= np.ptp(sample, axis=-1).max() or 1
    sample = np.ascontiguousarray(sample.transpose(2, 0, 1))
    middle, rough = sample[:, 1:-1, 1:-1], np.diff(np.diff(sample, 2, axis=1), 2, axis=2)

    def mismatch(first: IntArray, second: IntArray) -> FloatArray:
        roughness, change = (
            _band_medians(np.square(each[second] - each[first]), has_data[1:-1, 1:-1])
            for each in (rough, middle)
        )
        return (roughness - _SMOOTH_SHARE * change).clip(0) + _HARMLESS_HEIGHT**2

    recorded[recorded] = clean_frames(mismatch, len(sample))
    return recorded


def stale_frames(values: Array) -> Mask:
    """Those that only repeat the one before, amid frames that change: a buffer read twice."""
    is_repeat = np.append(False, (values[..., 1:] == values[..., :-1]).all(axis=(0, 1)))
    return is_repeat & ~np.append(is_repeat[1:], True) & ~np.append([True, True], is_repeat[1:-1])


def spoilt_frames_note(recorded: Mask, is_clean: Mask) -> tuple[Finding, ...]:
    if not (spoilt := np.count_nonzero(recorded & ~is_clean)):
        return ()
    message = (
        f"{spoilt} of {len(recorded)} frames did not match the rest, as happens during a push, "
        f"and {'was' if spoilt == 1 else 'were'} left out."
    )
    return (Finding(Problem.CORRECTED, message),)


def _band_medians(values: FloatArray, counts: Mask) -> FloatArray:
    """From (pair, depth, line) to (pair, band), over the cells that count.

    A median ignores the few lines at the source, where real motion decorrelates the echoes.
    """
    if not (count := np.count_nonzero(counts)):
        return np.zeros((len(values), 1))
    cells = values.reshape(len(values), -1).compress(counts.ravel(), axis=1)
    bands = np.array_split(cells, np.clip(count // 32, 1, _DEPTH_BANDS), axis=1)
    return np.stack([median(band) for band in bands], axis=1)
