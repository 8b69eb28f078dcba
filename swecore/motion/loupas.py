"""Phase tracking with the local frequency (Loupas, Powers and Gill 1995), for material points.

Loupas's estimator divides the phase between two frames by the window's own mean frequency.
Summed from frame to frame, its errors add up. This one departs from it in three ways:

- Each frame is first moved back by the displacement known so far and compared with one key
  frame. Only a small remainder is measured, errors do not accumulate, and a window follows its
  tissue.
- Each short block's estimate is placed where its echo energy lies, not at its centre.
- A parabola through neighbouring blocks, weighted by that energy, gives the value on the grid.

Lengths here are in samples of the envelope, and wavenumbers in radians per sample.
"""

import numpy as np

from swecore.motion.warping import move_back, spread, unmoved
from swecore.support.arrays import ComplexArray, FloatArray, Mask
from swecore.support.kernel import inner_kernel, kernel

F32 = np.float32

BLOCKS_PER_WINDOW = 3
# The fit's Gaussian taper and its reach, in blocks. Together they resolve about one window.
_TAPER = 1.8
_REACH = 4
_TAPERS = np.exp(-0.5 * (np.arange(-_REACH, _REACH + 1) / _TAPER) ** 2).astype(F32)
# Slope and curvature are held back by this share of the weight, for where echoes are one-sided.
_SLOPE_RIDGE, _CURVE_RIDGE = 0.01, 0.1
# The key frame is renewed once a line's correlation with it has fallen by this factor.
_RENEWAL = 0.85
_SUDDEN = 0.88
# A fall in correlation that marks a lost track. A slip of one cycle costs about twice as much.
_SLIP_FALL = 0.25
_SLIP_REACH = 2
_ALIASING_RAD = 0.8 * np.pi
# One half, raised by what a central difference loses within the envelope's band.
_DIFFERENCE_GAIN = F32(0.55)
_TINY = F32(1e-15)


def track(
    envelope: ComplexArray, wavenumber: float, block: int
) -> tuple[FloatArray, FloatArray, Mask, FloatArray]:
    """Track a complex envelope (line, frame, depth) in blocks of `block` samples.

        u = −arg Σ conj(s₀) s / k

    s₀ is the key frame, s a later one, and k the mean wavenumber of the echo in the window: the
    carrier's `wavenumber` plus the envelope's own turn (Loupas et al. 1995, doi:10.1109/58.393110).

    Returns the displacement since the first frame (block, line, frame) and, as (block, line), the
    mean correlation, whether the track was lost, and the largest step of phase between frames.
    """
    lines, frames, depths = envelope.shape
    shift = np.empty((lines, frames, depths // block), F32)
    figures = np.zeros((lines, 3, depths // block), F32)
    _track(envelope.view(F32), F32(wavenumber), block, shift, figures)
    correlation, lost, largest_step = figures.transpose(1, 2, 0)
    # The fit carries a slip into the neighbouring blocks.
    near_slip = lost > 0
    for _ in range(_SLIP_REACH):
        near_slip[1:] |= near_slip[:-1]
        near_slip[:-1] |= near_slip[1:]
    return shift.transpose(2, 0, 1), correlation, near_slip, largest_step


@kernel
def _track(
    envelope: FloatArray, wavenumber: F32, block: int, shifts: FloatArray, figures: FloatArray
) -> None:
    lines, frames, blocks = shifts.shape
    count = blocks * block
    key, moved = np.empty((2, count), F32), np.empty((2, count), F32)
    shift, offsets, share = np.empty(blocks, F32), np.empty(count, F32), np.empty(count, F32)
    terms = np.empty((4, count), F32)  # Room for what each sample adds to its block's sums.
    # Rows of per-block figures have `_REACH` zeros at each end, so windows need no bounds checks.
    padded = blocks + 2 * _REACH
    keyed, sums = np.zeros((3, padded), F32), np.zeros((4, padded), F32)
    evidence, fit = np.zeros(padded, F32), np.empty((2 * _REACH + 1, blocks), F32)
    seen, usual = np.empty((3, blocks), F32), np.empty(blocks, F32)
    for line in range(lines):
        for b in range(blocks):
            shift[b] = shifts[line, 0, b] = 0
        # For a literal 0, Numba would compile `_record` twice.
        age, first_match, last_match = int(np.intp(0)), F32(0), F32(0)
        for frame in range(1, frames):
            if frame == 1:
                for n in range(count):
                    offsets[n] = 0
                unmoved(envelope[line, 0], key)
                unmoved(envelope[line, 1], moved)
            else:
                spread(shift, block, offsets)
                if age == 0:
                    move_back(envelope[line, frame - 1], offsets, block, wavenumber, key)
                move_back(envelope[line, frame], offsets, block, wavenumber, moved)
            if age == 0:
                _weigh(key, wavenumber, block, share, terms, keyed)
                _design_fit(keyed, fit)
            _correlate(key, moved, share, offsets, block, terms, sums)
            _measure(keyed, sums, evidence, seen)
            _apply_fit(fit, evidence, F32(2 * np.pi) / abs(wavenumber), shift)
            match = _record(seen, age, F32(1 / (frames - 1)), usual, figures[line])
            for b in range(blocks):
                shifts[line, frame, b] = shift[b]
            if age == 0:
                first_match = match
            # A sudden fall may be a slip, which a new key frame would hide.
            has_faded = _SUDDEN * last_match < match < _RENEWAL * first_match
            age, last_match = 0 if has_faded else age + 1, match


@inner_kernel
def _weigh(
    key: FloatArray,
    wavenumber: F32,
    block: int,
    share: FloatArray,
    terms: FloatArray,
    keyed: FloatArray,
) -> None:
    """Fill `share` with each sample's energy times its local wavenumber.

    The rows of `keyed` get each block's energy, its sum of shares, and their centroid's distance
    from the block's centre, in blocks.
    """
    real, imag, count = key[0], key[1], len(share)
    for n in range(count):
        terms[0, n] = real[n] * real[n] + imag[n] * imag[n]
        share[n] = wavenumber * terms[0, n]
    for n in range(count - 2):
        turn = real[n + 1] * (imag[n + 2] - imag[n]) - imag[n + 1] * (real[n + 2] - real[n])
        share[n + 1] += _DIFFERENCE_GAIN * turn
    per_block = F32(1 / block)
    for n in range(count):
        place = (F32(np.int32(n)) + F32(0.5)) * per_block
        terms[1, n], terms[2, n] = share[n], share[n] * (place - np.floor(place) - F32(0.5))
    _sum_blocks(terms, block, keyed)
    for b in range(keyed.shape[1]):
        keyed[2, b] = min(max(keyed[2, b] / (keyed[1, b] + _TINY), F32(-1)), F32(1))


@kernel
def _sum_blocks(terms: FloatArray, block: int, sums: FloatArray) -> None:
    """Fill each row of `sums`, between its padding, with the blocks' sums of that of `terms`."""
    for row in range(len(sums)):
        values, out = terms[row], sums[row, _REACH:-_REACH]
        if block == 4:  # The usual size for RF. Only a fixed stride is vectorised.
            for b in range(len(out)):
                out[b] = values[4 * b] + values[4 * b + 1] + values[4 * b + 2] + values[4 * b + 3]
        else:
            for b in range(len(out)):
                total = F32(0)
                for j in range(block):
                    total += values[np.uintp(b * block + j)]
                out[b] = total


@kernel
def _design_fit(keyed: FloatArray, fit: FloatArray) -> None:
    """The weights (neighbour, block) that turn `evidence` into the parabola's central value."""
    weights, centroids, blocks = keyed[1], keyed[2], fit.shape[1]
    inverse = np.empty((3, blocks), F32)
    for b in range(blocks):
        m0 = m1 = m2 = m3 = m4 = F32(0)
        for j in range(2 * _REACH + 1):
            x, w = F32(j - _REACH) + centroids[b + j], _TAPERS[j] * weights[b + j]
            m0, m1, m2 = m0 + w, m1 + w * x, m2 + w * x * x
            m3, m4 = m3 + w * x * x * x, m4 + w * x * x * x * x
        # The first row of the inverse of the normal matrix.
        scale = F32(1) / (abs(m0) + _TINY)
        p, q, r = m1 * scale, m2 * scale, m3 * scale
        slope, curve = q + F32(_SLOPE_RIDGE), m4 * scale + F32(_CURVE_RIDGE)
        c0, c1, c2 = slope * curve - r * r, q * r - p * curve, p * r - q * slope
        scale /= max(c0 + p * c1 + q * c2, F32(_SLOPE_RIDGE * _CURVE_RIDGE))
        inverse[0, b], inverse[1, b], inverse[2, b] = c0 * scale, c1 * scale, c2 * scale
    for j in range(2 * _REACH + 1):
        for b in range(blocks):
            x = F32(j - _REACH) + centroids[b + j]
            fit[j, b] = _TAPERS[j] * (inverse[0, b] + x * (inverse[1, b] + x * inverse[2, b]))


@inner_kernel
def _correlate(
    key: FloatArray,
    moved: FloatArray,
    share: FloatArray,
    offsets: FloatArray,
    block: int,
    terms: FloatArray,
    sums: FloatArray,
) -> None:
    """Per block: conj(key) · moved (two rows), the energy of `moved`, and the weighted offset."""
    for n in range(len(share)):
        a, b, c, d = key[0, n], key[1, n], moved[0, n], moved[1, n]
        terms[0, n], terms[1, n], terms[2, n] = a * c + b * d, a * d - b * c, c * c + d * d
    for n in range(len(share)):
        terms[3, n] = share[n] * offsets[n]
    _sum_blocks(terms, block, sums)


@inner_kernel
def _measure(keyed: FloatArray, sums: FloatArray, evidence: FloatArray, seen: FloatArray) -> None:
    """Fill `evidence` with each block's displacement times its weight.

    The phase is taken over two windows, where it cannot slip in a dark speckle, and each block
    adds its own small difference from it. `seen` gets the correlation over one window and over
    two, and that phase.
    """
    real, imag, energy, known, key_energy = sums[0], sums[1], sums[2], sums[3], keyed[0]
    near, wide, step = seen[0], seen[1], seen[2]
    for b in range(len(near)):
        c = b + _REACH
        x, y = real[c - 1] + real[c] + real[c + 1], imag[c - 1] + imag[c] + imag[c + 1]
        e = energy[c - 1] + energy[c] + energy[c + 1]
        k = key_energy[c - 1] + key_energy[c] + key_energy[c + 1]
        has_echo = min(key_energy[c], energy[c]) > _TINY
        near[b] = np.sqrt((x * x + y * y) / (e * k + _TINY)) if has_echo else F32(0)
    for b in range(len(near)):
        x = y = e = k = F32(0)
        for j in range(_REACH - 3, _REACH + 4):
            x, y = x + real[b + j], y + imag[b + j]
            e, k = e + energy[b + j], k + key_energy[b + j]
        size = np.sqrt(x * x + y * y) + _TINY
        wide[b] = size / (np.sqrt(e * k) + F32(2) * _TINY)
        step[b] = _angle(x / size, y / size)
        c = b + _REACH
        remainder = (imag[c] * x - real[c] * y) / size
        evidence[c] = known[c] - step[b] * key_energy[c] - remainder


@kernel
def _angle(cos: F32, sin: F32) -> F32:
    """atan2 of a unit vector to 10⁻⁴ rad, in a form that vectorises."""
    t = sin / (F32(1) + abs(cos))
    t /= F32(1) + np.sqrt(F32(1) + t * t)
    tt = t * t
    angle = F32(4) * t * (F32(1) - tt * (F32(1 / 3) - tt * (F32(1 / 5) - tt * F32(0.125))))
    return angle if cos >= 0 else np.copysign(F32(np.pi), sin) - angle


@kernel
def _apply_fit(fit: FloatArray, evidence: FloatArray, period: F32, shift: FloatArray) -> None:
    """No step can exceed a period. Without that bound, blocks with no speckle would overflow."""
    for b in range(len(shift)):
        total = F32(0)
        for j in range(2 * _REACH + 1):
            total += fit[j, b] * evidence[b + j]
        shift[b] = min(max(total, shift[b] - period), shift[b] + period)


@kernel
def _record(seen: FloatArray, age: int, weight: F32, usual: FloatArray, figures: FloatArray) -> F32:
    """Add one frame to a line's figures (see `track`), and return its mean correlation.

    usual: each block's mean correlation over the `age` frames since the key frame.
    """
    near, wide, step = seen[0], seen[1], seen[2]
    correlation, lost, largest_step = figures[0], figures[1], figures[2]
    total, newest = F32(0), F32(1 / (age + 1))
    for b in range(len(near)):
        before = usual[b] if age else wide[b]
        # Noise makes a low correlation wander, so it must fall further to count.
        has_fallen = before - wide[b] > max(F32(_SLIP_FALL), F32(2) * (F32(1) - before))
        lost[b] += F32(has_fallen | (abs(step[b]) > F32(_ALIASING_RAD)))
        usual[b] = before + newest * (wide[b] - before)
        correlation[b] += weight * near[b]
        largest_step[b] = max(largest_step[b], abs(step[b]) if wide[b] > F32(0.75) else F32(0))
        total += wide[b]
    return total / F32(len(near))
