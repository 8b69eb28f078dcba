"""The speeds along and across a muscle's fibres, from speeds measured at several probe angles."""

from dataclasses import dataclass

import numpy as np

from swecore.support.arrays import FloatArray
from swecore.support.errors import InputError
from swecore.support.units import DEGREE

# Three fix an ellipse, and a fourth shows whether it is one.
_FEWEST_ANGLES = 4
# The least standard error of one speed, as a share: a perfect fit to few points is luck.
_LEAST_SCATTER = 0.01
_MOST_ERROR = 0.15
_WIDEST_FIBRE_ERROR_RAD = 15 * DEGREE


@dataclass(frozen=True)
class Anisotropy:
    """Each error is a standard error.

    fibre_rad: the angle of the fastest wave, from 0 to π. Without `has_direction` it is noise.
    scatter: the SD of the measured speeds about the ellipse, as a share of them.
    """

    along_m_s: float
    across_m_s: float
    fibre_rad: float
    along_error_m_s: float
    across_error_m_s: float
    fibre_error_rad: float
    scatter: float

    @property
    def has_direction(self) -> bool:
        return self.fibre_error_rad <= _WIDEST_FIBRE_ERROR_RAD

    def speed_at(self, angle_rad: FloatArray) -> FloatArray:
        off = angle_rad - self.fibre_rad
        return 1 / np.hypot(np.cos(off) / self.along_m_s, np.sin(off) / self.across_m_s)


def fit_ellipse(angle_rad: FloatArray, speed_m_s: FloatArray) -> Anisotropy:
    """Fit the group speed of a shear wave that is polarised across the fibres.

        1/v² = cos²(θ − φ) / c∥² + sin²(θ − φ) / c⊥²  =  a + b cos 2θ + c sin 2θ

    This holds in a transversely isotropic solid whose fibres lie in the plane in which the probe
    turns. The second form is linear, and is fitted by least squares in relative error. Raises
    `InputError` if the angles do not fix the ellipse.
    """
    if len(np.unique(np.degrees(angle_rad).round(3) % 180)) < _FEWEST_ANGLES:
        raise InputError(f"An ellipse needs speeds at {_FEWEST_ANGLES} or more angles within 180°.")
    terms = np.stack([np.ones_like(angle_rad), np.cos(2 * angle_rad), np.sin(2 * angle_rad)], 1)
    design = terms * speed_m_s[:, None] ** 2
    a, b, c = fitted = np.linalg.lstsq(design, np.ones_like(speed_m_s))[0]
    # A relative error in 1/v² is twice that in v.
    scatter = np.sqrt(np.sum((design @ fitted - 1) ** 2) / (len(design) - 3)) / 2
    covariance = (2 * max(scatter, _LEAST_SCATTER)) ** 2 * np.linalg.inv(design.T @ design)
    amplitude, phase = np.hypot(b, c), np.arctan2(-c, -b)

    def error(*gradient: float) -> float:
        return float(np.sqrt(np.array(gradient) @ covariance @ gradient))

    along, across = a - amplitude, a + amplitude
    along_error = error(1, np.cos(phase), np.sin(phase)) / 2
    across_error = error(1, -np.cos(phase), -np.sin(phase)) / 2
    if along_error > _MOST_ERROR * along or across_error > _MOST_ERROR * across:
        raise InputError(
            "These speeds fix no ellipse. Turn the probe through 180°, and look for outliers."
        )
    return Anisotropy(
        along_m_s=float(along**-0.5),
        across_m_s=float(across**-0.5),
        fibre_rad=float(phase / 2 % np.pi),
        along_error_m_s=float(along_error * along**-1.5),
        across_error_m_s=float(across_error * across**-1.5),
        fibre_error_rad=error(0, np.sin(phase), -np.cos(phase)) / max(2 * float(amplitude), 1e-30),
        scatter=float(scatter),
    )
