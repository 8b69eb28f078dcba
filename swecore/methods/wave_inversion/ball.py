"""The exact scattering of shear waves by a ball of incompressible tissue, in its central plane.

Any wave that is the same across the plane is a sum over m of u = ∇χ × n, with χ = Jₘ(k₀r)·e^{imθ}
and n the plane's normal. Each of these is expanded in vector spherical harmonics about n. Their
toroidal and poloidal parts, with the harmonic pressure that replaces a compression wave, then meet
the ball one degree l at a time, as in Mie's series for light. Time goes as e^{iωt}.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, jv

from swecore.support.arrays import ComplexArray, FloatArray


class _Wave(NamedTuple):
    """Components, each (frequency, r, degree). The first r, and tractions' only, is the surface."""

    motions: tuple[ComplexArray, ...]
    tractions: tuple[ComplexArray, ...]

    def on_surface(self) -> ComplexArray:
        """(frequency, degree, motions and tractions)."""
        parts = (each[:, 0] for each in (*self.motions, *self.tractions))
        return np.stack(np.broadcast_arrays(*parts), axis=-1)


def scattered_wave(
    omega: ComplexArray,
    moduli: tuple[ComplexArray, ComplexArray],
    density_kg_m3: float,
    radius_m: float,
    r_m: FloatArray,
    degrees: int,
) -> tuple[ComplexArray, ComplexArray]:
    """The radial and azimuthal motion that the ball adds to each incident wave, over e^{imθ}.

    omega: (frequencies,) in rad/s. moduli: μ₁ + iωμ₂ in Pa at each, outside and inside the ball.
    r_m: ascending distances from the centre, all above 0.
    Each result is (frequency, r, m), for m from −degrees to degrees, in χ's unit per metre.
    """
    omega, outer, inner = (each[:, None, None] for each in (omega, *moduli))
    k0, k1 = (omega * np.sqrt(density_kg_m3 / each) for each in (outer, inner))
    l = np.arange(1, degrees + 1)  # noqa: E741
    within, beyond = (
        np.r_[radius_m, part][:, None] for part in np.split(r_m, [np.searchsorted(r_m, radius_m)])
    )

    def shear(values: ComplexArray, k: ComplexArray, mu: ComplexArray, r: FloatArray) -> tuple:
        """From z_{l−1} and z_l: the toroidal wave, and the poloidal one."""
        z, over_r = values[..., 1:], values[..., 1:] * (1 / r)
        along = k * values[..., :-1] - l * over_r
        bend = along[:, :1] - 2 * over_r[:, :1]
        tractions = (
            2 * mu * l * (l + 1) * bend / radius_m,
            mu * ((2 * l * (l + 1) / radius_m**2 - k**2) * z[:, :1] - 2 * along[:, :1] / radius_m),
        )
        return _Wave((z,), (mu * bend,)), _Wave((l * (l + 1) * over_r, along), tractions)

    def pressure(power: np.ndarray, mu: ComplexArray, r: FloatArray) -> _Wave:
        over_r = ((r / radius_m) ** power / r)[None]
        bend = 2 * mu * (power - 1) / radius_m**2
        return _Wave((power * over_r, over_r), (power * bend - density_kg_m3 * omega**2, bend))

    incident = shear(_spherical_bessel(k0 * within, degrees), k0, outer, within)
    standing = shear(_spherical_bessel(k1 * within, degrees), k1, inner, within)
    outgoing = shear(_spherical_hankel(k0 * beyond, degrees), k0, outer, beyond)
    toroidal = _matched(incident[0], [standing[0]], [outgoing[0]])
    poloidal = _matched(
        incident[1],
        [standing[1], pressure(l, inner, within)],
        [outgoing[1], pressure(-l - 1, outer, beyond)],
    )

    m = np.arange(-degrees, degrees + 1)
    even, odd = _equator_weights(l[:, None], m)
    weight = 1j ** (l[:, None] - m) / (l * (l + 1))[:, None]
    radial = np.tensordot(poloidal[0], 1j * m * weight * even, 1)
    turning = np.concatenate([poloidal[1], k0 * toroidal[0]], axis=-1)
    return radial, np.tensordot(
        turning, np.vstack([-(m**2) * weight * even, -1j * weight * odd]), 1
    )


def _matched(incident: _Wave, inside: list[_Wave], outside: list[_Wave]) -> list[ComplexArray]:
    """The total motion less the incident one, when motion and traction are continuous."""
    matrix = np.stack([each.on_surface() for each in (*inside, *outside)], axis=-1)
    sizes, half = matrix[..., :1, :], len(inside)
    amounts = np.linalg.solve(matrix / sizes, incident.on_surface()[..., None])[..., 0]
    amounts = np.moveaxis(amounts / sizes[..., 0, :], -1, 0)[:, :, None]

    def total(waves: list[_Wave], amounts: ComplexArray, n: int) -> ComplexArray:
        first, *rest = (w.motions[n][:, 1:] * a for w, a in zip(waves, amounts, strict=True))
        return sum(rest, first)

    return [
        np.hstack(
            [total(inside, amounts[:half], n) - own[:, 1:], total(outside, -amounts[half:], n)]
        )
        for n, own in enumerate(incident.motions)
    ]


def bessel(x: ComplexArray, highest: int) -> ComplexArray:
    """Jₘ(x) for m from −highest to highest along the last axis, on which x has length 1."""
    rising = _from_ratios(jv(0, x), x, 0, highest)
    return np.concatenate([(rising * (-1) ** np.arange(highest + 1))[..., :0:-1], rising], axis=-1)


def _spherical_bessel(x: ComplexArray, degrees: int) -> ComplexArray:
    return _from_ratios(np.sin(x) / x, x, 1, degrees)


def _from_ratios(first: ComplexArray, x: ComplexArray, odd: int, highest: int) -> ComplexArray:
    """Bessel functions of orders 0 to `highest`, spherical if `odd`: SciPy's are far slower.

    Their ratios obey a recurrence which, downwards, soon forgets how it began.
    """
    ratios = [0 * x]
    for order in range(max(highest, int(1.2 * abs(x).max())) + 15, 0, -1):
        ratios.append(x / (2 * order + odd - x * ratios[-1]))
    return np.cumprod(np.concatenate([first, *ratios[: -highest - 1 : -1]], axis=-1), axis=-1)


def _spherical_hankel(x: ComplexArray, degrees: int) -> ComplexArray:
    """Outgoing, of degrees 0 to `degrees`, by the upward recurrence."""
    over_x = 1 / x
    values = [np.exp(-1j * x) * over_x * each for each in (1, 1j)]
    for degree in range(degrees):
        values.append((2 * degree + 1) * over_x * values[-1] - values[-2])
    return np.concatenate(values[1:], axis=-1)


def _equator_weights(l: np.ndarray, m: np.ndarray) -> tuple[FloatArray, FloatArray]:  # noqa: E741
    """4π times the squares of Yₗᵐ on the equator, and of its slope there."""

    def squared(order: np.ndarray) -> FloatArray:
        a, b = (l + order).clip(min=0) / 2, (l - order).clip(min=0) / 2
        size = np.exp(gammaln(a + 0.5) + gammaln(b + 0.5) - gammaln(a + 1) - gammaln(b + 1))
        return np.where(((l + order) % 2 == 0) & (order <= l), (2 * l + 1) / np.pi * size, 0)

    return squared(abs(m)), (l - abs(m)) * (l + abs(m) + 1) * squared(abs(m) + 1)
