"""Finished maps of one stiff disc, which open in milliseconds."""

import numpy as np

Z_MM, X_MM = np.arange(5, 35.1, 0.25), np.arange(-15, 15.1, 0.25)


def write_disc(path, x_mm, diameter_mm):
    """48 kPa in 6.75 kPa, at a depth of 20 mm, and good to 10%."""
    z, x = np.meshgrid(Z_MM, X_MM, indexing="ij")
    speed = np.where(np.hypot(x - x_mm, z - 20) < diameter_mm / 2, 4.0, 1.5)
    np.savez(
        path,
        z_m=Z_MM / 1000,
        x_m=X_MM / 1000,
        swv_m_s=speed,
        youngs_modulus_pa=3000 * speed**2,
        confidence=np.ones_like(speed),
        modulus_uncertainty=np.full_like(speed, 0.1),
    )
    return path
