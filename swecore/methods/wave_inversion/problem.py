"""Turn measured motion into an inverse problem: nodes, snapshots, their errors, and equations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from swecore.data.motion import Motion
from swecore.methods.wave_inversion import geometry, noise, snapshots
from swecore.methods.wave_inversion.gaps import bridged
from swecore.methods.wave_inversion.misfit import Misfit
from swecore.methods.wave_inversion.model import WaveModel
from swecore.methods.wave_inversion.nodes import Nodes
from swecore.motion.drift import noise_level
from swecore.motion.phasor import fit_phasor
from swecore.motion.wave import Wave
from swecore.support.arrays import FloatArray, Mask
from swecore.support.progress import Progress

# Larger pictures get wider cells, which bounds time and memory.
_MOST_NODES = 9000
_NODES_PER_WAVELENGTH = 8
# Each way, by `WaveModel.is_in_plane`. Fewer leave no room for a few test fields.
_FEWEST_NODES = {True: 12, False: 6}
# Pulses are used up to the frequency at which a wave turns by this phase from node to node.
_MOST_PHASE_PER_NODE_RAD = 1.2
# Simulations may hold no noise at all. This much is assumed, relative to the motion's power.
_LEAST_VARIANCE = 1e-8
_VARIANCE_SMOOTHING = 0.7
# The correlation of the noise is measured on this many frames at the end.
_NOISE_FRAMES = 128


@dataclass(frozen=True, eq=False)
class InverseProblem:
    """misfits: those of every domain of every shot.
    angular_frequency, modulus_pa: typical of the waves.
    """

    nodes: Nodes
    misfits: tuple[Misfit, ...]
    angular_frequency: float
    modulus_pa: float
    model: WaveModel


def pose(
    waves: Sequence[Wave],
    lost: Sequence[Mask],
    model: WaveModel,
    coarsening: float,
    progress: Progress,
) -> InverseProblem | None:
    """The problem of all shots on one set of nodes, or None if they leave no room for equations.

    lost: for each shot, the pixels whose motion is not the tissue's.
    """
    speed_m_s = float(np.median([wave.survey.speed_m_s for wave in waves]))
    cell_m = coarsening * _cell_m([wave.motion for wave in waves], model, speed_m_s)
    nodes = Nodes.covering(waves[0].motion.grid, cell_m, model.is_in_plane)
    if min(nodes.shape) < _FEWEST_NODES[model.is_in_plane]:
        return None
    shots = progress.map(
        lambda shot: _misfits(waves[shot], lost[shot], nodes, model, speed_m_s), range(len(waves))
    )
    if not (misfits := tuple(misfit for each, _ in shots for misfit in each)):
        return None
    omega = float(np.mean([omega for _, omega in shots]))
    return InverseProblem(
        nodes, misfits, omega, waves[0].motion.setup.density * speed_m_s**2, model
    )


def _cell_m(motions: Sequence[Motion], model: WaveModel, speed_m_s: float) -> float:
    cell_m, most_nodes = model.cell_m, _MOST_NODES
    if frequency_hz := max(each.setup.vibration_frequency_hz or 0 for each in motions):
        cell_m = min(cell_m, speed_m_s / frequency_hz / _NODES_PER_WAVELENGTH)
    elif not model.is_in_plane:
        most_nodes //= 4  # An equation at every node, in each of four bands.
    while np.prod(Nodes.covering(motions[0].grid, cell_m, model.is_in_plane).shape) > most_nodes:
        cell_m *= 1.05
    return cell_m


def _misfits(
    wave: Wave, lost: Mask, nodes: Nodes, model: WaveModel, speed_m_s: float
) -> tuple[list[Misfit], float]:
    """One shot's misfits, and its typical angular frequency."""
    motion, sources, cells_per_s = wave.motion, wave.survey.sources, speed_m_s / nodes.cell_m
    movie, gap_m = bridged(motion, lost, nodes)
    movie -= movie.mean(axis=-1, keepdims=True)
    movie /= np.sqrt(np.mean([np.var(row, dtype=float) for row in movie]))
    pictures, leftover = _snapshots(movie, motion, cells_per_s)
    if model.is_in_plane:
        domains = geometry.in_plane_domains(nodes, sources, pictures, model.spreads)
        pictures = noise.with_roughness(pictures)
    else:
        domains = geometry.antiplane_domains(nodes, sources)
    pictures = noise.with_misplacement(pictures, model.jitter_m + gap_m, nodes.sides_m)
    pictures = noise.with_gaps(pictures, gap_m / speed_m_s)
    correlation, misfits = noise.Correlation.of(leftover), []
    for domain in domains:
        own = pictures.columns(domain.columns)
        if domain.unknown_flux is not None:
            own = noise.with_unknown_flux(own, domain.unknown_flux, cells_per_s)
        sides_m = nodes.sides_m[0][:, domain.columns], nodes.sides_m[1][:, domain.columns]
        misfits.append(Misfit(domain, own, correlation, model, sides_m, motion.setup.density))
    return misfits, pictures.angular_frequency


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
    # Four phases of a vibration leave room for only one difference.
    return pictures, np.diff(leftover, min(2, leftover.shape[-1] - 1))


def _steadied(variance: FloatArray) -> FloatArray:
    return gaussian_filter(variance, _VARIANCE_SMOOTHING) + _LEAST_VARIANCE
