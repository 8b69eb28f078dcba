"""Write the simulated MATLAB files of "From MATLAB files to a paper" into the working folder.

    python docs/practice_files.py

Like a lab's own, they hold bare arrays: uz (µm; depth, lateral, time), z and x (mm), and t (ms).
"""

from pathlib import Path

import numpy as np
from scipy.io import savemat

import swecore
from swecore.support.units import KPA, MM, MS, UM

REPEATS = 3
TEMPERATURES_C = range(25, 85, 5)


def save(path: str, displacement_m: np.ndarray, *axes: np.ndarray) -> None:
    z_m, x_m, t_s = axes
    Path(path).parent.mkdir(exist_ok=True)
    uz = np.float32(displacement_m / UM)
    savemat(path, {"uz": uz, "z": z_m / MM, "x": x_m / MM, "t": t_s / MS})


def write_phantom() -> None:
    """A push beside a lesion of 36 kPa in 8 kPa, tracked in echoes with fresh speckle each time."""
    for seed in range(1, REPEATS + 1):
        motion = swecore.tracked_motion(f"example:push-lesion:{seed}")
        arrays = (motion[name] for name in ("displacement_m", "z_m", "x_m", "t_s"))
        save(f"phantom/scan{seed}.mat", *arrays)


def heated_modulus_kpa(temperature_c: float) -> float:
    """A made-up tissue that sets at about 60 °C."""
    return 6 + 54 / (1 + np.exp((60 - temperature_c) / 4))


def write_heating() -> None:
    """A pulse that spreads from x = 0 through uniform tissue, by formula, with noise."""
    z_m, x_m = np.linspace(10, 30, 41) * MM, np.linspace(-15, 15, 61) * MM
    t_s, distance_m = np.arange(100) * 0.2 * MS, np.abs(x_m)[:, None]
    for temperature_c in TEMPERATURES_C:
        speed_m_s = np.sqrt(heated_modulus_kpa(temperature_c) * KPA / 3000)
        lag = (t_s - 3 * MS - distance_m / speed_m_s) / (0.8 * MS)
        pulse_m = 10 * UM * np.exp(-(lag**2) / 2) / np.sqrt(1 + distance_m / (2 * MM))
        noise_m = np.random.default_rng(temperature_c).normal(0, 0.1 * UM, (len(z_m), *lag.shape))
        save(f"heating/sample_{temperature_c}C.mat", pulse_m + noise_m, z_m, x_m, t_s)


if __name__ == "__main__":
    write_phantom()
    write_heating()
