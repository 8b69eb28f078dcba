"""Pulses whose peak reaches each pixel at a known time."""

import numpy as np

from swecore.data.acquisition import Signal
from swecore.data.grid import CartesianGrid
from swecore.data.motion import Motion
from swecore.data.setup import Setup

GRID = CartesianGrid(np.arange(6) * 0.5e-3, (np.arange(101) - 50) * 0.3e-3)
T_S = 1e-3 + np.arange(130) / 4000
HEIGHT_M = 20e-6


def arrival_s(source_x_m=0.0, near_m_s=2.0, far_m_s=2.0, interface_m=7e-3):
    distance = np.abs(GRID.positions[1] - source_x_m)
    near = np.minimum(distance, interface_m)
    return 8e-3 + near / near_m_s + (distance - near) / far_m_s


def pulse(time_s, noise_m=0.0):
    shape = np.exp(-(((T_S - time_s[..., None]) / 1.5e-3) ** 2) / 2)
    return HEIGHT_M * shape + np.random.default_rng(0).normal(0, noise_m, shape.shape)


def as_motion(values, signal=Signal.DISPLACEMENT, quality=1.0, **setup):
    quality = np.broadcast_to(quality, GRID.shape)
    return Motion(values.astype(np.float32), signal, quality, GRID, T_S, Setup(**setup))
