"""What a lesion's finite thickness adds to the residuals.

The equations take tissue to go on unchanged beside the plane. A ball does not: waves pass round it
on both sides, so it reads with too little contrast and casts a false shadow. So a ball of the
lesion's size and moduli is given the incident wave that best matches the motion around the lesion.
Its exact field leaves residuals in the equations, and the fit chooses how much of these the data
hold: all for a ball, and none for a cylinder across the plane.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.ndimage import uniform_filter1d

from swecore.methods.wave_inversion.ball import scattered_wave
from swecore.methods.wave_inversion.geometry import Domain
from swecore.methods.wave_inversion.snapshots import Snapshots
from swecore.support.arrays import ComplexArray, FloatArray, IntArray
from swecore.support.units import MM

# The incident wave is fitted out to this distance from the ball's surface.
_MARGIN_M = 3.5 * MM
_MOST_DEGREES = 24
# Waves that travel along the beam barely show in it. This share of the best seen order's weight
# keeps them from being fitted to noise; from 0.03 to 0.15 the tuning cases read alike.
_RIDGE = 0.1
# A domain that sees less of a ball has the source's axis in it, and such a ball is a ring.
_LEAST_SEEN = 0.8
# Radial tables have this many points in a cell.
_OVERSAMPLING = 3


@dataclass(frozen=True, eq=False)
class Ball:
    """offsets_m: of each node from its centre, along the rows plus i times down the columns.
    tissue: log μ₁ and μ₂/μ₁, outside it and inside it, as (2, 2).
    """

    offsets_m: ComplexArray
    radius_m: float
    tissue: FloatArray
    cell_m: float

    def within(self, columns: slice) -> "Ball":
        """As a domain with these columns sees it, whose rows may run the other way."""
        offsets_m = self.offsets_m[:, columns]
        row, column = np.unravel_index(abs(offsets_m).argmin(), offsets_m.shape)
        steps = np.array([np.gradient(offsets_m, axis=axis)[row, column] for axis in (0, 1)])
        down, along = steps / abs(steps)
        return replace(self, offsets_m=(offsets_m / along).real + 1j * (offsets_m / down).real)

    def on_nodes(self) -> FloatArray:
        """Its tissue, (2, rows, columns)."""
        share = ((self.radius_m - abs(self.offsets_m)) / self.cell_m + 0.5).clip(0, 1)
        parts = np.stack([1 - share, share]) * np.exp(-self.tissue[0])[:, None, None]
        compliance = parts.sum(axis=0)
        return np.stack([-np.log(compliance), np.tensordot(self.tissue[1], parts, 1) / compliance])


def exact_motion(
    ball: Ball, snapshots: Snapshots, domain: Domain, density_kg_m3: float
) -> tuple[FloatArray, FloatArray] | None:
    """The ball's field in a domain, or None if the ball does not lie within it.

    Returns snapshots of the wave that it scatters, (3, snapshots, rows, columns), and near the ball
    those of the incident wave's flux ψ.
    """
    weights, spectrum = domain.equations.flux_weights, snapshots.spectrum
    assert weights is not None
    distance_m, reach_m, omega = abs(ball.offsets_m), ball.radius_m + _MARGIN_M, spectrum.omega
    near = (distance_m < reach_m) & (weights > 0) & (domain.unknown_flux == 0)
    if (
        near[distance_m < ball.radius_m].sum() * ball.cell_m**2
        < _LEAST_SEEN * np.pi * ball.radius_m**2
    ):
        return None
    outside, inside = (np.exp(size) * (1 + 1j * omega * lag) for size, lag in ball.tissue.T)
    k = (omega * np.sqrt(density_kg_m3 / outside))[:, None, None]
    degrees = min(int(abs(k).max() * reach_m) + 2, _MOST_DEGREES)
    step_m, orders = ball.cell_m / _OVERSAMPLING, np.arange(-degrees - 1, degrees + 2)
    r_m = step_m * (np.arange(distance_m.max() / step_m + 3) + 0.5)

    # u_z = u_r sin θ + u_θ cos θ, which moves each order up and down by one.
    radial, azimuthal = scattered_wave(
        omega, (outside, inside), density_kg_m3, ball.radius_m, r_m, degrees
    )
    up, down = (
        uniform_filter1d(azimuthal + way * radial, _OVERSAMPLING, axis=1) / 2 for way in (-1j, 1j)
    )
    inner = int(reach_m / step_m) + _OVERSAMPLING + 2
    bessel = _bessel(k * r_m[:inner, None], degrees + 1)

    # Spreading from the source changes a wave's amplitude by the root of the wedge's width.
    spreading = np.sqrt(weights / weights[near].mean()).clip(min=0.3)
    motion = spectrum.analysis @ (snapshots.values[1] * spreading)[:, near] / (1j * omega[:, None])
    amounts = _incident_amounts(
        up[:, :inner] + k / 2 * bessel[..., 2:],
        down[:, :inner] - k / 2 * bessel[..., :-2],
        ball.offsets_m[near] / step_m,
        motion,
    )
    series = np.zeros((len(omega), len(r_m), len(orders)), complex)
    series[..., 2:] += up * amounts
    series[..., :-2] += down * amounts
    scattered = _summed(series, ball.offsets_m.ravel() / step_m).reshape(-1, *near.shape)

    # The flux lies on each cell's right edge.
    flux, around = np.zeros_like(scattered), distance_m < reach_m
    edges = (ball.offsets_m[around] + ball.cell_m / 2) / step_m
    flux[:, around] = -_summed(bessel[..., 1:-1] * amounts, edges)
    flux *= (weights + np.gradient(weights, axis=1) / 2) / ball.cell_m / spreading
    rates = spectrum.synthesis * (1j * omega) ** np.arange(3)[:, None, None]
    return np.tensordot(rates, scattered, 1).real, np.tensordot(rates, flux, 1).real


def _incident_amounts(
    up: ComplexArray, down: ComplexArray, places: ComplexArray, motion: ComplexArray
) -> ComplexArray:
    """(frequency, 1, order): the mixture of incident orders that gives this motion at these places.

    up, down: (frequency, r, order), the parts of each order's u_z that turn once more or less.
    """
    below, share = _between(places)
    turns = _turns(places, up.shape[-1] + 2)
    up, down = (each.astype(np.complex64) for each in (up, down))
    basis = (up[:, below] * (1 - share) + up[:, below + 1] * share) * turns[:, 2:]
    basis += (down[:, below] * (1 - share) + down[:, below + 1] * share) * turns[:, :-2]
    adjoint = basis.conj().mT
    gram = adjoint @ basis
    gram += _RIDGE * gram.real.max(axis=(1, 2), keepdims=True) * np.eye(gram.shape[-1])
    return np.linalg.solve(gram, adjoint @ motion[..., None].astype(np.complex64)).mT


def _summed(series: ComplexArray, places: ComplexArray) -> ComplexArray:
    """(frequency, place) of Σ series(r, m)·e^{imθ}, for a table (frequency, r, order)."""
    (below, share), count = _between(places), series.shape[-1]
    turns = _turns(places, count)
    matrix = sparse.csr_array(
        (
            np.hstack([turns * (1 - share), turns * share]).ravel(),
            (below[:, None] * count + np.arange(2 * count)).ravel(),
            np.arange(len(places) + 1) * 2 * count,
        ),
        (len(places), series[0].size),
    )
    return (matrix @ series.reshape(len(series), -1).T.astype(np.complex64)).T


def _between(places: ComplexArray) -> tuple[IntArray, FloatArray]:
    """The row of a radial table before each place, which is in its steps, and the share beyond."""
    share, below = np.modf((abs(places) - 0.5).clip(min=0))
    return below.astype(int), share[:, None].astype(np.float32)


def _turns(places: ComplexArray, count: int) -> ComplexArray:
    """e^{imθ} as (place, order), for `count` orders about 0."""
    turn = np.exp(1j * np.angle(places)).astype(np.complex64)[:, None]
    rising = np.cumprod(np.broadcast_to(turn, (len(places), count // 2)), axis=1)
    return np.hstack([rising[:, ::-1].conj(), np.ones_like(turn), rising])


def _bessel(x: ComplexArray, highest: int) -> ComplexArray:
    """Jₘ(x) for m from −highest to highest along the last axis, by Jacobi and Anger's series."""
    count = 2 * (highest + int(abs(x).max()) + 4)
    angles = 2 * np.pi * np.arange(count) / count
    series = np.fft.fft(np.exp(1j * (x * np.sin(angles)).astype(np.complex64))) / count
    return series[..., np.arange(-highest, highest + 1)]
