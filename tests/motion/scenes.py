"""Echoes and waves with exact answers, made without the product's own simulator."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import hankel2

from swecore.data.acquisition import Frames, Signal
from swecore.data.grid import CartesianGrid
from swecore.data.motion import Motion
from swecore.data.setup import Setup

SOUND_M_S = 1540.0
SAMPLING_HZ = 40e6
DZ = SOUND_M_S / 2 / SAMPLING_HZ
PITCH = 0.3e-3


def analytic_echoes(move, frames, *, samples=640, lines=8, carrier_hz=5e6, snr_db=40, beam=0):
    """Complex echoes (depth, line, frame) of point scatterers displaced by move(z, x, frame).

    The real part is RF of 60% bandwidth. `beam` is the beam's SD in lines.
    """
    rng = np.random.default_rng(1)
    period = SAMPLING_HZ / carrier_hz
    across = 3 if beam else 1
    shape = (lines * across, round(2 * samples / period))
    z = rng.uniform(-30, samples + 30, shape) * DZ
    line = np.broadcast_to(np.arange(shape[0])[:, None], shape)
    strength = rng.standard_normal(shape)[..., None]
    reach = np.arange(-round(2.5 * period), round(2.5 * period) + 1)
    echoes = np.empty((samples, shape[0], frames), complex)
    for frame in range(frames):
        at = ((z + move(z, line / across * PITCH, frame)) / DZ)[..., None]
        sample = np.rint(at).astype(int) + reach
        cycles = (sample - at) / period
        pulse = strength * np.exp(-0.5 * (cycles / 0.625) ** 2 + 2j * np.pi * cycles)
        inside = (sample >= 0) & (sample < samples)
        index, pulse = (sample * shape[0] + line[..., None])[inside], pulse[inside]
        real, imag = (np.bincount(index, p, samples * shape[0]) for p in (pulse.real, pulse.imag))
        echoes[..., frame] = (real + 1j * imag).reshape(samples, -1)
    if beam:
        echoes = gaussian_filter1d(echoes, beam * across, axis=1)[:, ::across]
    noise = rng.standard_normal((*echoes.shape, 2)) @ [1, 1j]
    return echoes / echoes.real.std() + noise * 10 ** (-snr_db / 20)


def frames_of(values, every=1):
    """Frames of every so many samples of echoes."""
    grid = CartesianGrid(np.arange(len(values))[::every] * DZ, np.arange(values.shape[1]) * PITCH)
    return Frames(Signal.IQ if np.iscomplexobj(values) else Signal.RF, values[::every], grid)


def demodulated(echoes, frequency_hz):
    turns = np.arange(len(echoes)) * frequency_hz / SAMPLING_HZ
    return echoes * np.exp(-2j * np.pi * turns)[:, None, None]


def image_grid(rows=48, columns=96):
    return CartesianGrid(np.arange(rows) * 0.4e-3, np.arange(columns) * PITCH)


def plane_pulse(grid, t_s, speed, *, angle=0.0, start_s=2e-3, width_s=0.5e-3):
    """A Gaussian pulse of 10 µm that passes the first column's top pixel at `start_s`."""
    z, x = grid.positions
    arrival = start_s + (x * np.cos(angle) + z * np.sin(angle)) / speed
    return 1e-5 * np.exp(-0.5 * ((t_s - arrival[..., None]) / width_s) ** 2)


def cylindrical_pulse(distance_m, t_s, speed, *, width_s=0.4e-3):
    """The exact wave about a line source that is driven by a zero-mean pulse."""
    count = 4 * len(t_s)
    omega = 2 * np.pi * np.fft.rfftfreq(count, t_s[1] - t_s[0])[1:]
    drive = 1j * omega * np.exp(-0.5 * (omega * width_s) ** 2 - 4j * omega * width_s)
    radii, where = np.unique(np.hypot(distance_m, 0.4e-3).round(9), return_inverse=True)
    spectrum = np.pad(hankel2(0, omega * radii[:, None] / speed) * drive, ((0, 0), (1, 0)))
    traces = np.fft.irfft(spectrum, count)[:, : len(t_s)]
    return 1e-5 * traces[where] / np.abs(traces).max()


def motion_of(values, grid, t_s, *, noise_m=5e-8, quality=None, seed=0, **setup):
    noise = noise_m * np.random.default_rng(seed).standard_normal(values.shape)
    quality = np.ones(grid.shape, np.float32) if quality is None else quality
    values = (values + noise).astype(np.float32)
    return Motion(values, Signal.DISPLACEMENT, quality, grid, t_s, Setup(**setup))
