"""Leave out frames, crop and filter, as the user has chosen."""

from dataclasses import replace

import numpy as np

from swecore.data.acquisition import Frames, Signal
from swecore.data.grid import CartesianGrid
from swecore.data.motion import Motion
from swecore.data.selection import Crop, Filters, FrameSelection
from swecore.data.source import Source
from swecore.motion.phasor import vibration_basis
from swecore.support.arrays import FloatArray
from swecore.support.errors import InputError
from swecore.support.progress import Progress, chunks

_LEAST_CELLS = 4
_ORDER = 2
_ROWS_PER_CHUNK = 16
# Where less of the motion's energy than this goes the chosen way, what is left is leakage.
_LEAST_KEPT_SHARE = 0.25


def with_frames_blanked(frames: Frames, selection: FrameSelection) -> Frames:
    """Frames that are left out become blank ones, which tracking skips and timing bridges."""
    is_kept = selection.kept(frames.values.shape[-1])
    if is_kept.all():
        return frames
    blank = 0 if frames.signal.is_echo else np.float32(np.nan)
    return replace(frames, values=np.where(is_kept, frames.values, blank))


def cropped(motion: Motion, crop: Crop) -> Motion:
    """An image shrinks to the crop. A ray scan keeps its grid, with no data outside."""
    inside = crop.mask(motion.grid)
    if inside.all():
        return motion
    rows, columns = inside.any(axis=1), inside.any(axis=0)
    if min(rows.sum(), columns.sum()) < _LEAST_CELLS:
        raise InputError("The crop leaves almost none of the picture. Widen it, or clear it.")
    if not isinstance(motion.grid, CartesianGrid):
        values = motion.values * inside[..., None]
        return replace(motion, values=values, quality=motion.quality * inside)
    block, angles = np.ix_(rows, columns), motion.beam_angle_rad
    return replace(
        motion,
        values=motion.values[block],
        quality=motion.quality[block],
        grid=CartesianGrid(motion.grid.z_m[rows], motion.grid.x_m[columns]),
        beam_angle_rad=None if angles is None else angles[block],
    )


def with_source_stated(motion: Motion, source: Source) -> Motion:
    """For motion that no longer shows where its wave began: a needle or push in the plane."""
    setup = motion.setup.replace(
        source=source.kind,
        source_x_m=source.x_at(float(motion.image_grid.z_m.mean())),
        source_angle_rad=source.angle_rad,
        source_placement="exact",
    )
    return replace(motion, setup=setup)


def band_passed(motion: Motion, filters: Filters, progress: Progress) -> Motion:
    """Each edge of the band is a second-order Butterworth filter, run forwards only.

    Every pixel is then delayed alike, and the motion still obeys the wave equation up to the last
    frame, which it would not if the filter also ran back from the record's abrupt end. A steady
    vibration is given the filter's gain directly, so that it has no start-up transient.
    """
    edges = {"highpass": filters.band_low_hz, "lowpass": filters.band_high_hz}
    if not any(edges.values()):
        return motion
    from scipy.signal import butter, sosfilt, sosfreqz

    rate_hz, vibration_hz = 1 / motion.frame_interval_s, motion.setup.frequencies_hz
    if max(hz or 0 for hz in edges.values()) >= rate_hz / 2:
        raise InputError(f"The band must lie under half the frame rate, {rate_hz / 2:.5g} Hz.")
    sections = np.vstack(
        [butter(_ORDER, hz, kind, fs=rate_hz, output="sos") for kind, hz in edges.items() if hz]
    )

    def filtered(rows: slice) -> FloatArray:
        values, steady = motion.values[rows], np.zeros(1)
        if vibration_hz:
            basis, tones = vibration_basis(motion.t_s, vibration_hz), slice(2 * len(vibration_hz))
            phasors = values @ np.linalg.pinv(basis)[tones].T
            values = values - phasors @ basis[:, tones].T
            gains = np.abs(sosfreqz(sections, vibration_hz, fs=rate_hz)[1]).repeat(2)
            steady = (phasors * gains) @ basis[:, tones].T
        if motion.signal is Signal.DISPLACEMENT:
            values = values - values[..., :1]
        return (sosfilt(sections, values) + steady).astype(np.float32)

    parts = progress.map(filtered, chunks(len(motion.values), _ROWS_PER_CHUNK))
    return replace(motion, values=np.concatenate(parts))


def one_way(
    motion: Motion, filters: Filters, source_x_m: float | None, progress: Progress
) -> Motion:
    """The waves that travel the chosen way along the rows (Manduca et al. 2003).

        v±(x, t) = (v ± Hₓ Hₜ v) / 2

    H is the Hilbert transform, and + travels right (doi:10.1016/S1361-8415(03)00038-0). Velocity
    is filtered, since a lasting displacement has no direction. Pixels that such a wave hardly
    reaches get no quality.
    """
    if filters.keep_direction == "both":
        return motion
    from scipy import fft

    if not isinstance(grid := motion.grid, CartesianGrid):
        raise InputError("Waves can be chosen by their direction in an image, not in a ray scan.")
    way = np.full(len(grid.x_m), 1 if filters.keep_direction == "rightward" else -1, np.float32)
    if filters.keep_direction == "outward":
        if source_x_m is None:
            raise InputError("Outward needs one source of known position. Keep left or right.")
        way = np.sign(grid.x_m - source_x_m).astype(np.float32)
    velocity, (_, columns, frames) = motion.velocity(), motion.values.shape
    # Twice the size, so that a wave that leaves by one edge does not come back by the other.
    size = fft.next_fast_len(2 * columns), fft.next_fast_len(2 * frames, real=True)
    both_hilberts = -np.outer(np.sign(fft.fftfreq(size[0])), np.sign(fft.rfftfreq(size[1])))

    def filtered(rows: slice) -> FloatArray:
        spectrum = fft.rfft2(velocity[rows], size) * both_hilberts.astype(np.float32)
        turned = fft.irfft2(spectrum, size)[:, :columns, :frames]
        return (velocity[rows] + way[:, None] * turned) / 2

    kept = np.concatenate(progress.map(filtered, chunks(len(velocity), _ROWS_PER_CHUNK)))
    is_reached = np.vecdot(kept, kept) >= _LEAST_KEPT_SHARE * np.vecdot(velocity, velocity)
    moving = replace(
        motion, values=kept, signal=Signal.VELOCITY, quality=motion.quality * is_reached
    )
    if motion.signal is Signal.VELOCITY:
        return moving
    return replace(moving, values=moving.displacement(), signal=Signal.DISPLACEMENT)
