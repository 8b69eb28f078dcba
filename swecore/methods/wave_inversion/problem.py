"""Turn measured motion into an inverse problem: nodes, snapshots, their errors, and equations."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from swecore.data.motion import Motion
from swecore.methods.wave_inversion import noise, snapshots
from swecore.methods.wave_inversion.gaps import bridged
from swecore.methods.wave_inversion.geometry import AcrossPlane, Geometry
from swecore.methods.wave_inversion.misfit import Allowance, Misfit
from swecore.methods.wave_inversion.nodes import Nodes
from swecore.motion.drift import noise_level
from swecore.motion.phasor import fit_phasor
from swecore.support.arrays import FloatArray, Mask
from swecore.support.progress import Progress

# Larger pictures get wider cells, which bounds time and memory.
_MOST_NODES = 9000
_NODES_PER_WAVELENGTH = 8
_DRAFT_COARSENING = 1.7
# Pulses are used up to the frequency at which a wave turns by this phase from node to node.
_MOST_PHASE_PER_NODE_RAD = 1.2
# Simulations may hold no noise at all. This much is assumed, relative to the motion's power.
_LEAST_VARIANCE = 1e-8
_VARIANCE_SMOOTHING = 0.7
# The correlation of the noise is measured on this many frames at the end.
_NOISE_FRAMES = 128


@dataclass(frozen=True, eq=False)
class Patch:
    """The misfit on some columns of the nodes."""

    misfit: Misfit
    columns: slice


@dataclass(frozen=True, eq=False)
class Problem:
    """angular_frequency, modulus_pa: typical of the wave, and where the descent starts."""

    nodes: Nodes
    patches: tuple[Patch, ...]
    angular_frequency: float
    modulus_pa: float
    geometry: Geometry


def pose(
    motion: Motion, lost: Mask, geometry: Geometry, speed_m_s: float, progress: Progress
) -> Problem | None:
    """The problem for a wave of about this speed. None if the picture has no room for equations."""
    spacing_m = _spacing_m(motion, geometry, speed_m_s)
    nodes = Nodes.covering(motion.grid, spacing_m, geometry.axis_x_m)
    if not (regions := geometry.equations(nodes.grid)):
        return None
    progress.check()
    movie, gap_m = bridged(motion, lost, nodes)
    movie -= movie.mean(axis=-1, keepdims=True)
    movie /= np.sqrt(np.mean([np.var(row, dtype=float) for row in movie]))
    progress.check()
    pictures, leftover = _snapshots(movie, motion, speed_m_s / nodes.sides_m[1])
    if geometry.is_tracked:
        pictures = noise.with_roughness(pictures)
    pictures = noise.with_misplacement(pictures, geometry.jitter_m + gap_m, nodes.sides_m)
    pictures = noise.with_gaps(pictures, gap_m / speed_m_s)
    progress.check()
    density, correlation = motion.setup.density, noise.Correlation.of(leftover)
    allowance = Allowance(density, correlation, geometry.stray_force_per_m, geometry.smoothing)
    patches = tuple(
        Patch(Misfit(equations, pictures.columns(columns), allowance), columns)
        for equations, columns in regions
    )
    modulus_pa = density * speed_m_s**2
    return Problem(nodes, patches, pictures.angular_frequency, modulus_pa, geometry)


def _spacing_m(motion: Motion, geometry: Geometry, speed_m_s: float) -> float:
    spacing_m, most_nodes = geometry.spacing_m, _MOST_NODES
    if frequency_hz := motion.setup.vibration_frequency_hz:
        spacing_m = min(spacing_m, speed_m_s / frequency_hz / _NODES_PER_WAVELENGTH)
    elif isinstance(geometry, AcrossPlane):
        most_nodes //= 4  # An equation at every node, in each of four bands.
    while np.prod(Nodes.covering(motion.grid, spacing_m).grid.shape) > most_nodes:
        spacing_m *= 1.05
    return spacing_m * (_DRAFT_COARSENING if geometry.is_draft else 1)


def _snapshots(
    movie: FloatArray, motion: Motion, nodes_per_s: float
) -> tuple[snapshots.Snapshots, FloatArray]:
    """The snapshots, and a movie of little but noise."""
    interval_s, sample = motion.frame_interval_s, movie[..., -_NOISE_FRAMES:]
    if frequency_hz := motion.setup.vibration_frequency_hz:
        fit = fit_phasor(movie, motion.t_s, frequency_hz)
        recurrence = 2 * np.cos(2 * np.pi * frequency_hz * interval_s)
        leftover = sample[..., 2:] + sample[..., :-2] - recurrence * sample[..., 1:-1]
        pictures = snapshots.of_vibration(fit.amplitude, _steadied(fit.variance / 2), frequency_hz)
    else:
        leftover = np.diff(sample, 2)
        highest_hz = _MOST_PHASE_PER_NODE_RAD * nodes_per_s / (2 * np.pi)
        variance = _steadied(noise_level(movie).astype(float) ** 2)
        pictures = snapshots.of_pulse(movie, variance, interval_s, highest_hz)
    return pictures, np.diff(leftover, 2)


def _steadied(variance: FloatArray) -> FloatArray:
    return gaussian_filter(variance, _VARIANCE_SMOOTHING) + _LEAST_VARIANCE
