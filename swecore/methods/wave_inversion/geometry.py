"""From a shot's sources to the equations that its motion obeys, and where they hold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from swecore.data.grid import CartesianGrid
from swecore.data.source import Source
from swecore.methods.wave_inversion.equations import Equations, antiplane, in_plane
from swecore.methods.wave_inversion.nodes import Nodes
from swecore.methods.wave_inversion.snapshots import Snapshots
from swecore.support.arrays import FloatArray, Mask
from swecore.support.units import MM

_USUAL_RADIUS_M = 0.75 * MM
# Equations keep this far from a source's surface: about a tracking window.
_CLEARANCE_M = 0.75 * MM
# A side with fewer clear columns has no room for a few test fields.
_FEWEST_COLUMNS = 9
# Within this distance of a comb's beam, about its width, the 1/r of spreading levels off.
_BEAM_M = 1.5 * MM
# Any constant width describes a wave that does not spread out of the plane.
_PLANE_WIDTH_M = 10 * MM
# The variance of the unknown flux, as `noise.with_unknown_flux` takes it. More lets the fit explain
# a lesion away, and less lets the flux's error into it. Chosen on the tuning cases.
_AXIS_FLUX = {"push": 4.0, "needle": 0.3}
_EDGE_FLUX, _COMB_FLUX, _PLANE_FLUX = 0.3, 0.1, 0.03
# What a comb's model leaves out, as a stray force over the stress, times the radius.
_COMB_STRAY = 0.3


@dataclass(frozen=True, eq=False)
class Domain:
    """A set of equations on some columns of the nodes, in the order in which it numbers them.

    unknown_flux: above 0 where the flux ψ starts from a value that was not measured: where a row
        enters from outside the picture, and on an axis, where a push is neither round nor well
        tracked.
    spreading_per_m: where waves cross, the loss of amplitude out of the plane, times two, that no
        one width can describe.
    stray_force_per_m: beside the model's own.
    """

    equations: Equations
    columns: slice
    unknown_flux: FloatArray | None = None
    spreading_per_m: FloatArray | None = None
    stray_force_per_m: FloatArray | float = 0.0


def radius_m(source: Source) -> float:
    return _USUAL_RADIUS_M if source.radius_m is None else source.radius_m


def antiplane_domains(nodes: Nodes, sources: Sequence[Source]) -> list[Domain]:
    equations = antiplane(nodes.grid)
    # A square grid meets the needle's surface raggedly, so it keeps further away.
    margin_m = nodes.cell_m * (2.5 if isinstance(nodes.grid, CartesianGrid) else 0.99)
    is_clear = np.ones(nodes.shape, bool)
    for source in sources:
        is_clear &= source.distance_m(nodes.grid) > radius_m(source) + margin_m
    kept = is_clear.ravel()[equations.centres]
    return [Domain(equations.only(kept), slice(None))] if kept.any() else []


def in_plane_domains(
    nodes: Nodes, sources: Sequence[Source], wave: Snapshots, spreads: bool
) -> list[Domain]:
    offsets = [_rising(nodes.framed(s.offset_m(nodes.grid))) for s in sources if s.is_in_plane]
    if not offsets or (len(offsets) > 1 and not spreads):
        return [_entering(nodes, wave, spreads)]
    if len(offsets) > 1:
        return [_comb(nodes, np.stack(offsets))]
    sides = (_side(nodes, way, way * offsets[0][:, ::way], sources[0], spreads) for way in (-1, 1))
    return [side for side in sides if side]


def _side(
    nodes: Nodes, way: int, distance_m: FloatArray, source: Source, spreads: bool
) -> Domain | None:
    """The tissue on one side of an axis, which is taken to be symmetric about it."""
    clearance_m = radius_m(source) + _CLEARANCE_M
    if (distance_m > clearance_m).any(axis=0).sum() < _FEWEST_COLUMNS:
        return None
    edges_m = _on_edges(distance_m)
    first = int((edges_m[:, 1:] > 0).any(axis=0).argmax())
    edges_m, is_clear = edges_m[:, first:], distance_m[:, first:] > clearance_m
    width = edges_m if spreads else edges_m.clip(max=clearance_m)
    equations = in_plane(width, *nodes.steps_m, is_clear)
    unknown = _AXIS_FLUX[source.kind] * ((edges_m[:, 1:] > 0) & (edges_m[:, 1:] < clearance_m))
    unknown = unknown if spreads else unknown.clip(max=_PLANE_FLUX)
    unknown[edges_m[:, 0] > 0, 0] = _EDGE_FLUX
    columns = slice(first, None) if way > 0 else slice(nodes.shape[1] - 1 - first, None, -1)
    return Domain(equations, columns, unknown) if len(equations.centres) else None


def _comb(nodes: Nodes, offsets_m: FloatArray) -> Domain:
    """Waves that travel both ways, from the beams on either side.

    With α and β the 1/r of those that go right and left, the out-of-plane term α·u₁′ − β·u₂′ is
    (α − β)/2 · u′ − (α + β)/2 · u̇/c − (α + β)²/8 · u, to second order in 1/kr where α ≈ β. The
    first part is that of a wedge whose width is √(r₁r₂), and the others are a drag and a spring.
    So the waves need not be parted.
    """
    energy = 1 / np.hypot(offsets_m, _BEAM_M)

    def curvature(is_upstream: Mask) -> FloatArray:
        weight = energy * is_upstream + 1e-9 * energy
        return np.average(offsets_m * energy**2, axis=0, weights=weight)

    # Beyond the outer beams all waves go one way, and the two means are the same.
    rightward, leftward = curvature(offsets_m > 0), curvature(offsets_m < 0)
    log_width = np.cumsum((rightward + leftward) / 2 * nodes.steps_m[1][:, None], axis=1)
    width = _PLANE_WIDTH_M * np.exp(np.pad(log_width, ((0, 0), (1, 0))))
    unknown = np.where(abs(offsets_m).min(axis=0) < _BEAM_M, _COMB_FLUX, 0)
    unknown[:, 0] = _COMB_FLUX
    equations = in_plane(width, *nodes.steps_m, np.ones(nodes.shape, bool))
    return Domain(
        equations,
        slice(None),
        unknown,
        (rightward - leftward) / 2,
        _COMB_STRAY * np.maximum(abs(rightward), abs(leftward)),
    )


def _entering(nodes: Nodes, wave: Snapshots, spreads: bool) -> Domain:
    """A wave from outside: about an upright axis where its rays meet, or else a plane wave."""
    power = np.sum(wave.values[0] ** 2, axis=(0, 1))
    # The flux is summed from the faint side, where its unknown start is small.
    way = 1 if power[0] < power[-1] else -1
    x_m = nodes.framed(nodes.grid.positions[1])
    offset_m = x_m - _origin_x_m(nodes, wave)
    is_beside = spreads and (offset_m.min() > 0 or offset_m.max() < 0)
    width = abs(offset_m) + _BEAM_M if is_beside else np.full(nodes.shape, _PLANE_WIDTH_M)
    unknown = np.zeros(nodes.shape)
    unknown[:, 0] = _EDGE_FLUX
    equations = in_plane(_on_edges(width[:, ::way]), *nodes.steps_m, np.ones(nodes.shape, bool))
    return Domain(equations, slice(None, None, way), unknown)


def _origin_x_m(nodes: Nodes, wave: Snapshots) -> float:
    """Of the point nearest to all rays, which follow the flow of energy −u̇∇u; NaN if ahead."""
    z, x = (nodes.framed(each) for each in nodes.grid.positions)
    flow = -np.sum(wave.values[1] * np.gradient(wave.values[0], axis=(1, 2)), axis=1)
    (z_down, z_along), (x_down, x_along) = np.gradient(z), np.gradient(x)
    down, along = flow / np.stack([z_down**2 + x_down**2, z_along**2 + x_along**2])
    ray = np.stack([down * z_down + along * z_along, down * x_down + along * x_along])
    # The root lets the strong wave near the source, which no lesion has bent, count the most.
    ray = (ray / (np.sqrt(np.hypot(*ray)) + 1e-30)).reshape(2, -1)
    normal, points = np.stack([ray[1], -ray[0]], axis=1), np.stack([z.ravel(), x.ravel()])
    origin = np.linalg.lstsq(normal, np.sum(normal * points.T, axis=1))[0]
    return float(origin[1]) if np.sum(ray * (points - origin[:, None])) > 0 else np.nan


def _rising(offset_m: FloatArray) -> FloatArray:
    """With the sign that grows along the rows: a sector's columns run from right to left."""
    return offset_m * np.sign(np.mean(offset_m[:, -1] - offset_m[:, 0]))


def _on_edges(values: FloatArray) -> FloatArray:
    padded = np.pad(values, ((0, 0), (1, 1)), "reflect", reflect_type="odd")
    return (padded[:, 1:] + padded[:, :-1]) / 2
