"""Small files that open in milliseconds, for tests of the window."""

import numpy as np

Z_M = np.linspace(10e-3, 30e-3, 41)
X_M = np.linspace(-15e-3, 15e-3, 61)


def write_pulse(path, speed_m_s=2.0, rows=41, **variables):
    """A pulse spreading both ways from a push at x = 0, through uniform tissue."""
    t_s = np.arange(80) / 5000
    distance = np.abs(X_M)[None, :, None]
    lag = (t_s - 3e-3 - distance / speed_m_s) / 0.8e-3
    wave = 1e-5 * np.exp(-(lag**2) / 2) / np.sqrt(1 + distance / 2e-3)
    rng = np.random.default_rng(0)
    arrays = {
        "displacement_m": wave + rng.normal(0, 1e-8, (rows, len(X_M), len(t_s))),
        "z_m": np.linspace(Z_M[0], Z_M[-1], rows),
        "x_m": X_M,
        "t_s": t_s,
        "source": "push",
        "source_x_m": 0.0,
    }
    np.savez(path, **arrays | variables)
    return path


def write_ray_scan(path):
    """A 200 Hz vibration on a quarter disc, from the Kalman filter's own model."""
    angle, radius = np.linspace(0, np.pi / 2, 16), np.linspace(1e-3, 15e-3, 29)
    t_s, d = np.arange(200) / 5000, radius[:, None] - 0.5e-3
    wave = 1e-4 * np.exp(-120 * d) * np.cos(2 * np.pi * 200 * t_s - 650 * d) / np.sqrt(d)
    np.savez(
        path,
        velocity_m_s=np.broadcast_to(wave, (len(angle), *wave.shape)),
        angle_rad=angle,
        radius_m=radius,
        t_s=t_s,
        source="needle-across",
        source_radius_m=0.5e-3,
        vibration_frequency_hz=200.0,
    )
    return path


def write_maps(path, background_m_s=2.0, lesion_m_s=4.0):
    """Finished maps: a lesion 10 mm across at x = 5 mm and z = 20 mm, and a hole at top left."""
    z, x = np.meshgrid(Z_M, X_M, indexing="ij")
    speed = np.where(np.hypot(x - 5e-3, z - 20e-3) <= 5e-3, lesion_m_s, background_m_s)
    speed[:6, :6] = np.nan
    np.savez(
        path,
        z_m=Z_M,
        x_m=X_M,
        swv_m_s=speed,
        youngs_modulus_pa=3000 * speed**2,
        confidence=np.where(np.isnan(speed), 0.0, 0.9),
    )
    return path
