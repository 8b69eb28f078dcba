"""The exact scattering of shear waves by a ball of incompressible tissue, in its central plane.

Any wave that is the same across the plane is a sum over m of u = ∇χ × n, with χ = Jₘ(k₀r)·e^{imθ}
and n the plane's normal. Each of these is expanded in vector spherical harmonics about n. Their
toroidal and poloidal parts, with the harmonic pressure that replaces a compression wave, then meet
the ball one degree l at a time (as in Einspruch, Witterholt and Truell 1960). Time goes as e^{iωt}.
"""

import numpy as np
from scipy.special import gammaln, spherical_jn

from swecore.support.arrays import ComplexArray, FloatArray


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
    outer, inner = (each[:, None, None] for each in moduli)
    inertia = density_kg_m3 * omega[:, None, None] ** 2
    k0, k1 = (omega[:, None, None] * np.sqrt(density_kg_m3 / each) for each in (outer, inner))
    l = np.arange(1, degrees + 1)  # noqa: E741
    within, beyond = (
        np.r_[radius_m, part][:, None] for part in np.split(r_m, [np.searchsorted(r_m, radius_m)])
    )

    def shear(values: ComplexArray, k: ComplexArray, mu: ComplexArray, r: FloatArray) -> tuple:
        """From z_{l−1} and z_l: the toroidal (motion, traction), and the poloidal four."""
        z, slope = values[..., 1:], k * values[..., :-1] - (l + 1) / r * values[..., 1:]
        poloidal = (
            l * (l + 1) * z / r,
            z / r + slope,
            2 * mu * l * (l + 1) * (slope - z / r) / r,
            mu * ((2 * (l * (l + 1) - 1) / r**2 - k**2) * z - 2 * slope / r),
        )
        return np.stack([z, mu * (slope - z / r)]), np.stack(poloidal)

    def pressure(power: np.ndarray, mu: ComplexArray, r: FloatArray) -> ComplexArray:
        potential = (r / radius_m) ** power * np.ones_like(mu)
        return np.stack(
            [
                power * potential / r,
                potential / r,
                (2 * mu * power * (power - 1) / r**2 - inertia) * potential,
                2 * mu * (power - 1) * potential / r**2,
            ]
        )

    orders = np.arange(degrees + 1)
    incident = shear(spherical_jn(orders, k0 * within), k0, outer, within)
    standing = shear(spherical_jn(orders, k1 * within), k1, inner, within)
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
    radial = poloidal[0] @ (1j * m * weight * even)
    return radial, poloidal[1] @ (-(m**2) * weight * even) - 1j * k0 * toroidal[0] @ (weight * odd)


def _matched(
    incident: ComplexArray, inside: list[ComplexArray], outside: list[ComplexArray]
) -> ComplexArray:
    """The total field less the incident one, when motion and traction are continuous.

    Each array is (quantity, frequency, r, degree), and its first r is the ball's surface.
    """
    fields = [each / each[:1, :, :1] for each in (*inside, *outside)]
    signs = np.repeat([1, -1], len(inside))
    matrix = np.stack([each[:, :, 0] for each in fields], axis=-1) * signs
    amounts = np.linalg.solve(
        np.moveaxis(matrix, 0, -2), np.moveaxis(incident[:, :, :1], (0, 2), (2, 3))
    )
    parts = [each[:, :, 1:] * amounts[:, None, :, n, 0] for n, each in enumerate(fields)]
    half = len(inside)
    return np.concatenate([sum(parts[:half]) - incident[:, :, 1:], sum(parts[half:])], axis=2)


def _spherical_hankel(x: ComplexArray, degrees: int) -> ComplexArray:
    """Outgoing, of degrees 0 to `degrees`, by the upward recurrence: SciPy's are far slower."""
    values = [np.exp(-1j * x) / x, 1j * np.exp(-1j * x) / x]
    for degree in range(degrees):
        values.append((2 * degree + 1) / x * values[-1] - values[-2])
    return np.concatenate(values[1:], axis=-1)


def _equator_weights(l: np.ndarray, m: np.ndarray) -> tuple[FloatArray, FloatArray]:  # noqa: E741
    """4π times the squares of Yₗᵐ on the equator, and of its slope there."""

    def squared(order: np.ndarray) -> FloatArray:
        a, b = (l + order).clip(min=0) / 2, (l - order).clip(min=0) / 2
        size = np.exp(gammaln(a + 0.5) + gammaln(b + 0.5) - gammaln(a + 1) - gammaln(b + 1))
        return np.where(((l + order) % 2 == 0) & (order <= l), (2 * l + 1) / np.pi * size, 0)

    return squared(abs(m)), (l - abs(m)) * (l + abs(m) + 1) * squared(abs(m) + 1)
