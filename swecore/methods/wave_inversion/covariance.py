"""The covariance C = A·N·Aᵀ of the equations' residuals, one banded matrix for each band."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from swecore.methods.wave_inversion import banded
from swecore.methods.wave_inversion.equations import Equations
from swecore.methods.wave_inversion.noise import Correlation
from swecore.methods.wave_inversion.snapshots import BANDS, Snapshots
from swecore.methods.wave_inversion.stencils import KINDS
from swecore.support.arrays import FloatArray, IntArray
from swecore.support.kernel import inner_kernel, kernel
from swecore.support.lanes import load, row_sums, store, tiled, zeros
from swecore.support.progress import SILENT

# A band's covariance is a sum of products, one for each of a stencil's kinds as the right factor.
# All are worked on at once, one to a lane.
_LANES = BANDS * KINDS
_PAIR = 2 * _LANES
# The side of every stencil is a multiple of this.
_RUN = 3
# A band of this many elements takes a few milliseconds.
_WORTH_SHARING = 50_000


class _Products(NamedTuple):
    """mixtures: (kinds, lanes), the left factor in terms of the stencil's kinds.
    left, right: (rows, columns, lanes), the SDs of the errors that each factor acts on.
    """

    mixtures: FloatArray
    left: FloatArray
    right: FloatArray


@dataclass(frozen=True, eq=False)
class Covariance:
    """factors: each band's Cholesky factor L. band_ends: where each one's snapshots end, from 0."""

    factors: FloatArray
    band_ends: IntArray

    @classmethod
    def of(
        cls,
        equations: Equations,
        stencils: FloatArray,
        drag: FloatArray | None,
        snapshots: Snapshots,
        correlation: Correlation,
        variances: tuple[FloatArray, FloatArray],
    ) -> "Covariance":
        """drag: (rows, columns), the multiple of u̇ that adds to ü.
        variances: (bands, rows, columns), of the motion and of the stray acceleration.
        """
        noise, stray = variances
        omega_2, omega_4 = snapshots.moments[..., None, None]
        bands, (elastic, viscous, mass, _) = len(noise), np.eye(KINDS)
        shape = banded.shape_of(len(stencils), _bandwidth(equations, correlation))
        panels, lags = np.zeros((bands, *shape)), (correlation.down, correlation.along)

        def add(*terms: tuple[FloatArray, FloatArray | float, FloatArray | float]) -> None:
            mixtures = np.zeros((BANDS, KINDS, KINDS))
            sds = np.zeros((2, BANDS, KINDS, *equations.shape))
            for n, term in enumerate(terms):
                mixtures[:bands, n], sds[0, :bands, n], sds[1, :bands, n] = term
            scales = (sds * equations.node_weights).reshape(2, _LANES, *equations.shape)
            products = _Products(
                mixtures.reshape(_LANES, -1).T.copy(), *scales.transpose(0, 2, 3, 1).copy()
            )
            given = panels, stencils, products, equations.numbers, lags, equations.is_summed
            if panels[0].size < _WORTH_SHARING:
                _add_products(*given, 0, 1)
            else:
                # Each pair of equations is added by one of the two, so no two threads meet.
                SILENT.map(lambda first: _add_products(*given, first, 2), range(2))

        # Three errors are independent: that of u, which brings −ω² times itself to ü; that of u̇;
        # and the rest of that of ü.
        sd, wave = np.sqrt(noise), elastic - omega_2[:, 0] * mass
        rate = np.sqrt(omega_2) * sd
        rest = np.sqrt((omega_4 - omega_2**2).clip(min=0) * noise + stray)
        add((wave, sd, sd), (viscous, rate, rate), (mass, rest, rest), (wave, sd, -omega_2 * sd))
        if drag is not None:
            slow = drag * rate
            add((mass, 0, 0), (mass, slow, rate), (viscous, rate, slow), (mass, slow, slow))
        ends = np.array([0, *(band.stop for band in snapshots.bands)])
        return cls(np.stack([banded.factorised(each) for each in panels]), ends)

    def whiten(self, residuals: FloatArray) -> FloatArray:
        """L⁻¹ times residuals (snapshots, equations)."""
        return self._solved(residuals, True, False)

    def weigh(self, whitened: FloatArray) -> FloatArray:
        """L⁻ᵀ times whitened residuals, which makes them C⁻¹ times the residuals."""
        return self._solved(whitened, False, True)

    def solve(self, residuals: FloatArray) -> FloatArray:
        return self._solved(residuals, True, True)

    def _solved(self, given: FloatArray, lower: bool, upper: bool) -> FloatArray:
        count = given.shape[1]
        padded = np.zeros((len(given), banded.padded(count)))
        padded[:, :count] = given
        _solve(self.factors, self.band_ends, padded, lower, upper)
        return np.ascontiguousarray(padded[:, :count])


def _bandwidth(equations: Equations, correlation: Correlation) -> int:
    """How far apart two equations that share errors can be numbered."""
    centres, columns = equations.centres, equations.shape[1]
    down, along = (2 * equations.reach + len(n) - 1 for n in (correlation.down, correlation.along))
    to_end = columns - 1 - centres % columns
    last = centres + down * columns + (to_end if equations.is_summed else along)
    return int(np.max(np.searchsorted(centres, last, "right") - 1 - np.arange(len(centres))))


@inner_kernel
def _solve(factors: FloatArray, ends: IntArray, x: FloatArray, lower: bool, upper: bool) -> None:
    for band in range(len(factors)):
        if lower:
            banded.solve_lower(factors[band], x[ends[band] : ends[band + 1]])
        if upper:
            banded.solve_upper(factors[band], x[ends[band] : ends[band + 1]])


@kernel
def _add_products(
    panels: FloatArray,
    stencils: FloatArray,
    products: _Products,
    numbers: IntArray,
    lags: tuple[FloatArray, FloatArray],
    is_summed: bool,
    part: int,
    parts: int,
) -> None:
    """Add a part of left · correlation · rightᵀ, which must be symmetric in each band.

    Each equation's errors are spread to the potential once, and the equations in its own column
    and further right are applied to that. A flux is constant beyond what feeds it, so for those far
    to the right it is enough to know the sum of each row of their stencils.
    """
    side, below, beside = stencils.shape[1], len(lags[0]) - 1, len(lags[1]) - 1
    work = np.zeros((3, side + 2 * below, numbers.shape[1] + side + 2 * beside, _LANES))
    nodes = part * numbers.size // parts, (part + 1) * numbers.size // parts
    totals = _row_totals(stencils)
    _add_pairs(panels, stencils, products, totals, numbers, nodes, lags, is_summed, work)


@inner_kernel
def _add_pairs(
    panels: FloatArray,
    stencils: FloatArray,
    products: _Products,
    row_totals: FloatArray,
    numbers: IntArray,
    nodes: tuple[int, int],
    lags: tuple[FloatArray, FloatArray],
    is_summed: bool,
    work: FloatArray,
) -> None:
    (rows, columns), spread, sums = numbers.shape, work[2], work[0, 0, 0]
    side, below, beside = stencils.shape[1], len(lags[0]) - 1, len(lags[1]) - 1
    reach = side // 2
    for node in range(*nodes):
        i, j = divmod(node, columns)
        e = numbers[i, j]
        if e < 0:
            continue
        top, end = i - reach - below, min(j + reach + beside + 1, columns)
        _spread(stencils[e], i - reach, j - reach, products, lags, is_summed, work)
        for i2 in range(max(top - reach, 0), min(i + 2 * reach + below + 1, rows)):
            down = i2 - reach - top
            first_row, end_row = max(-down, 0), min(side, len(spread) - down)
            for j2 in range(j + (i2 > i), columns if is_summed else min(end + reach, columns)):
                f, first = numbers[np.uintp(i2), np.uintp(j2)], j2 - reach
                if f < 0:
                    continue
                total = zeros(spread, _LANES)
                if is_summed and first >= end - 1:
                    for r in range(first_row, end_row):
                        flux = load(spread, (down + r, end - 1, 0), _LANES)
                        total += tiled(load(row_totals, (f, r, 0), KINDS), BANDS) * flux
                else:
                    for run in range(0, side, _RUN):
                        for r in range(first_row, end_row):
                            part = zeros(spread, _LANES)
                            for n in range(_RUN):
                                weights = tiled(load(stencils, (f, r, run + n, 0), KINDS), BANDS)
                                at = down + r, first + run + n, 0
                                part += weights * load(spread, at, _LANES)
                            total += part
                store(sums, (0,), row_sums(total, BANDS))
                for band in range(len(panels)):
                    banded.add(panels[band], max(e, f), min(e, f), sums[band])


@kernel
def _row_totals(stencils: FloatArray) -> FloatArray:
    count, side = stencils.shape[:2]
    totals = np.empty((count, side, KINDS))
    for e in range(count):
        for r in range(side):
            total = zeros(totals, KINDS)
            for c in range(side):
                total += load(stencils, (e, r, c, 0), KINDS)
            store(totals, (e, r, 0), total)
    return totals


@inner_kernel
def _spread(
    stencil: FloatArray,
    top: int,
    left: int,
    products: _Products,
    lags: tuple[FloatArray, FloatArray],
    is_summed: bool,
    work: FloatArray,
) -> None:
    """Leave in `work[2]` one equation's covariance with the potential, in the rows it reaches."""
    (rows, columns), (down, along), side = products.left.shape[:2], lags, len(stencil)
    below, beside, nothing = len(down) - 1, len(along) - 1, zeros(work, _LANES)
    first, end = 0 if is_summed else left, min(left + side + beside, columns)
    for r in range(side):
        # The equation's weights on the noise, with zeros at both ends.
        total = nothing
        for c in range(end + beside - 1, first - beside - 1, -1):
            weight = nothing
            if first <= c < left + side:
                own = nothing
                if c >= left:
                    for k in range(3):
                        own += load(products.mixtures, (k, 0), _LANES) * stencil[r, c - left, k]
                total = total + own if is_summed else own
                weight = total * load(products.left, (top + r, c, 0), _LANES)
            store(work, (0, r, c + beside, 0), weight)
    for r in range(side):
        for c in range(first, end, 2):
            run = zeros(work, _PAIR)
            for n in range(2 * beside + 1):
                run += load(work, (0, r, c + n, 0), _PAIR) * along[np.uintp(abs(n - beside))]
            store(work, (1, r, c, 0), run)
    for r in range(max(-below, -top), min(side + below, rows - top)):
        for c in range(first, end, 2):
            run = zeros(work, _PAIR)
            for n in range(max(r - below, 0), min(r + below + 1, side)):
                run += load(work, (1, n, c, 0), _PAIR) * down[np.uintp(abs(n - r))]
            store(work, (2, r + below, c, 0), run)
        total = nothing
        for c in range(first, end):
            at = 2, r + below, c, 0
            own = load(work, at, _LANES) * load(products.right, (top + r, c, 0), _LANES)
            total = total + own if is_summed else own
            store(work, at, total)
        for c in range(end, end + side):
            store(work, (2, r + below, c, 0), total if is_summed else nothing)
