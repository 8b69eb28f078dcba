"""What a lesion's finite thickness adds to the residuals.

The equations take tissue to go on unchanged beside the plane. A ball does not: waves pass round it
on both sides, so it reads with too little contrast and casts a false shadow. So a ball of the
lesion's size and moduli is given the incident wave that best matches the motion around the lesion.
Its exact field leaves residuals in the equations, and the fit chooses how much of these the data
hold: all for a ball, and none for a cylinder across the plane.
"""

from dataclasses import dataclass, replace

import numpy as np

from swecore.methods.wave_inversion.ball import bessel, scattered_wave
from swecore.methods.wave_inversion.geometry import Domain
from swecore.methods.wave_inversion.snapshots import Snapshots
from swecore.support.arrays import ComplexArray, FloatArray
from swecore.support.kernel import inner_kernel, kernel
from swecore.support.lanes import load, store, zeros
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
# This many frequencies are summed at a time, each in two lanes.
_FREQUENCIES = 16
_LANES = 2 * _FREQUENCIES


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
    radial, azimuthal = _over_cells(radial), _over_cells(azimuthal)
    up, down = (azimuthal - 1j * radial) / 2, (azimuthal + 1j * radial) / 2
    inner = int(reach_m / step_m) + _OVERSAMPLING + 2
    standing = bessel(k * r_m[:inner, None], degrees + 1)

    # Spreading from the source changes a wave's amplitude by the root of the wedge's width.
    spreading = np.sqrt(weights / weights[near].mean()).clip(min=0.3)
    motion = spectrum.analysis @ (snapshots.values[1] * spreading)[:, near] / (1j * omega[:, None])
    amounts = _incident_amounts(
        up[:, :inner] + k / 2 * standing[..., 2:],
        down[:, :inner] - k / 2 * standing[..., :-2],
        ball.offsets_m[near] / step_m,
        motion,
    )
    series = np.zeros((len(omega), len(r_m), len(orders)), np.complex64)
    series[..., 2:] += up * amounts
    series[..., :-2] += down * amounts
    scattered = _summed(series, ball.offsets_m.ravel() / step_m).reshape(-1, *near.shape)

    # The flux lies on each cell's right edge.
    flux, around = np.zeros_like(scattered), distance_m < reach_m
    edges = (ball.offsets_m[around] + ball.cell_m / 2) / step_m
    flux[:, around] = -_summed(standing[..., 1:-1] * amounts, edges)
    flux *= (weights + np.gradient(weights, axis=1) / 2) / ball.cell_m / spreading
    rates = spectrum.synthesis * (1j * omega) ** np.arange(3)[:, None, None]
    return np.tensordot(rates, scattered, 1).real, np.tensordot(rates, flux, 1).real


def _over_cells(table: ComplexArray) -> ComplexArray:
    """The running mean of a radial table (frequency, r, order) over a cell's width."""
    half, count = _OVERSAMPLING // 2, table.shape[1]
    padded = np.pad(table.astype(np.complex64), ((0, 0), (half, half), (0, 0)), "symmetric")
    parts = (padded[:, n : n + count] for n in range(1, _OVERSAMPLING))
    return sum(parts, padded[:, :count]) * np.float32(1 / _OVERSAMPLING)


def _incident_amounts(
    up: ComplexArray, down: ComplexArray, places: ComplexArray, motion: ComplexArray
) -> ComplexArray:
    """(frequency, 1, order): the mixture of incident orders that gives this motion at these places.

    up, down: (frequency, r, order), the parts of each order's u_z that turn once more or less.
    """
    count, turns = up.shape[-1], _turns(places, up.shape[-1] + 2)
    # With the motion as its last column, one product gives both sides of the normal equations.
    basis = np.empty((len(places), count + 1), np.complex64)
    normal = np.empty((len(up), count, count + 1), np.complex64)
    for n, tables in enumerate(np.stack([up, down], axis=1).astype(np.complex64)):
        _fill_basis(tables, abs(places), turns, basis)
        basis[:, count] = motion[n]
        normal[n] = basis[:, :count].conj().T @ basis
    gram = normal[..., :count]
    gram += _RIDGE * gram.real.max(axis=(1, 2), keepdims=True) * np.eye(count)
    return np.linalg.solve(gram, normal[..., count:]).mT.astype(np.complex64)


def _summed(series: ComplexArray, places: ComplexArray) -> ComplexArray:
    """(frequency, place) of Σ series(r, m)·e^{imθ}, for a table (frequency, r, order)."""
    count = len(series)
    table = np.zeros((*series.shape[1:], -(-count // _FREQUENCIES) * _FREQUENCIES), np.complex64)
    table[..., :count] = series.transpose(1, 2, 0)
    sums = np.empty((2, len(places), table.shape[-1]), np.complex64)
    turns = _turns(places, series.shape[-1])
    _sum_orders(table.view(np.float32), abs(places), turns, sums.view(np.float32))
    return (sums[0] + 1j * sums[1]).T[:count]


@inner_kernel
def _between(distance: float) -> tuple[int, np.float32]:
    """The row of a radial table before a distance, which is in its steps, and the share beyond."""
    place = max(distance - 0.5, 0)
    return int(place), np.float32(place - int(place))


@kernel
def _turns(places: ComplexArray, count: int) -> ComplexArray:
    """e^{imθ} as (place, order), for `count` orders about 0."""
    turns, middle = np.ones((len(places), count), np.complex64), count // 2
    for n, place in enumerate(places):
        turn = power = place / abs(place) if place != 0 else 1 + 0j
        for m in range(1, middle + 1):
            turns[n, middle + m], turns[n, middle - m] = power, power.conjugate()
            power *= turn
    return turns


@inner_kernel
def _fill_basis(
    tables: ComplexArray, distances: FloatArray, turns: ComplexArray, basis: ComplexArray
) -> None:
    for n in range(len(distances)):
        r, share = _between(distances[n])
        for m in range(tables.shape[-1]):
            near = tables[0, r, m] * turns[n, m + 2] + tables[1, r, m] * turns[n, m]
            far = tables[0, r + 1, m] * turns[n, m + 2] + tables[1, r + 1, m] * turns[n, m]
            basis[n, m] = near + (far - near) * share


@inner_kernel
def _sum_orders(
    table: FloatArray, distances: FloatArray, turns: ComplexArray, sums: FloatArray
) -> None:
    """The sums with the real parts of the turns, and with the imaginary ones."""
    for first in range(0, table.shape[-1], _LANES):
        for n in range(len(distances)):
            r, share = _between(distances[n])
            real = imaginary = zeros(table, _LANES)
            for m in range(table.shape[1]):
                near = load(table, (r, m, first), _LANES)
                value = near + (load(table, (r + 1, m, first), _LANES) - near) * share
                real += value * turns[n, m].real
                imaginary += value * turns[n, m].imag
            store(sums, (0, n, first), real)
            store(sums, (1, n, first), imaginary)
