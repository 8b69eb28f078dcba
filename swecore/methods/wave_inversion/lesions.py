"""Compact lesions as a few numbers each: an outline, a contrast and the width of the edge.

Total variation finds a lesion, but charges for its edge, and so reads it too faint and too ragged.
Once found, a lesion is therefore fitted by itself with no such charge. The penalty then acts only
on what the lesions leave over, which keeps whatever structure they cannot describe.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.special import ndtr

from swecore.methods.wave_inversion.nodes import Nodes
from swecore.support.arrays import FloatArray, Mask
from swecore.support.units import MM

# The tuned values here were chosen on the tuning cases of `swecore validate`.
# A lesion's step in log modulus must exceed this, and this many of its own SDs.
_LEAST_CONTRAST, _LEAST_SDS = 0.15, 5
# A region with a part that is this far off in log modulus is several tissues, and no one lesion.
_MOST_UNEVENNESS = 0.35
_LEAST_RADIUS_M = 1.0 * MM
_MOST_LESIONS = 3
# An outline has one harmonic for each such length of its radius, within these limits.
_RADIUS_PER_HARMONIC_M, _HARMONICS = 0.9 * MM, (2, 9)
# An outline must overlap the region that was found by this Dice coefficient.
_LEAST_OVERLAP = 0.8
# The blurred edge that the penalty left reaches this many nodes beyond the outline.
_MARGIN = 3
# Where a node is sampled across an edge, in cells.
_SAMPLES = np.array([-0.375, -0.125, 0.125, 0.375])[:, None, None]

# The places of a lesion's parameters. The rest are its outline's harmonics, in mean radii.
CONTRAST, ANGLE, ROUNDNESS, LOG_EDGE, LOG_RADIUS = range(5)
_SHARPEST_EDGE_CELLS = 0.15
_NEGLIGIBLE = 1e-7
# The prior's means, and its SDs. Those of the harmonics fall as the order to the power 1.5.
_PRIOR_MEANS, _PRIOR_SDS = (0, 0, 0.7, np.log(0.2 * MM)), (1.0, 0.5, 0.4, 0.5)
_SHIFT_SD, _HARMONIC_SD = 0.2, 0.16


@dataclass(frozen=True, eq=False)
class LesionModel:
    """A lesion whose outline lies at R·(1 + Σ aₙ cos nθ + bₙ sin nθ) from its centre.

    centre_m: x + iz.
    parameters: the step in the log of the modulus's size, and in its scaled angle; the roundness,
        from 0 for a cylinder across the plane to about 1 for a ball; the logs of the edge's SD and
        of R, in metres; then a₁, b₁, a₂…
    """

    nodes: Nodes
    centre_m: complex
    parameters: FloatArray
    contrast_sd: float = 0.0

    @property
    def cell_m(self) -> float:
        return self.nodes.cell_m

    @cached_property
    def offsets_m(self) -> np.ndarray:
        return self.nodes.places_m - self.centre_m

    @property
    def is_real(self) -> bool:
        """Whether the data bear the lesion out."""
        return bool(
            abs(self.parameters[CONTRAST]) > max(_LEAST_CONTRAST, _LEAST_SDS * self.contrast_sd)
        )

    @property
    def radius_m(self) -> float:
        return float(np.exp(self.parameters[LOG_RADIUS]))

    @cached_property
    def depth_m(self) -> FloatArray:
        """How far each node lies inside the outline."""
        waves = _harmonics(np.angle(self.offsets_m), len(self.parameters[5:]) // 2)
        return self.radius_m * (1 + waves @ self.parameters[5:]) - abs(self.offsets_m)

    @property
    def extent(self) -> Mask:
        """The lesion with its edge."""
        return self.depth_m > -1.5 * (self.cell_m + np.exp(self.parameters[LOG_EDGE]))

    def template(self) -> FloatArray:
        """What the lesion adds to the solver's unknowns, (2, rows, columns)."""
        inside, weights = self._samples[:2]
        softness = np.exp(-self.parameters[CONTRAST] * inside).mean(axis=0)
        return np.stack([-np.log(softness), self.parameters[ANGLE] * np.sum(weights * inside, 0)])

    def derivatives(self) -> FloatArray:
        """Of `template` by each parameter, (parameters, 2, rows, columns)."""
        inside, weights, place, edge_m = self._samples
        bell = weights * np.exp(-(place**2) / 2) / np.sqrt(2 * np.pi)
        steps, share = self.parameters[:2, None, None], np.sum(weights * inside, axis=0)
        by_depth = steps * bell.sum(axis=0) / edge_m
        waves = _harmonics(np.angle(self.offsets_m), len(self.parameters[5:]) // 2)
        out = np.zeros((len(self.parameters), *by_depth.shape))
        out[CONTRAST, 0] = out[ANGLE, 1] = share
        out[LOG_EDGE] = -steps * np.sum(bell * place, axis=0)
        out[LOG_RADIUS] = by_depth * (self.depth_m + abs(self.offsets_m))
        out[5:] = by_depth * self.radius_m * np.moveaxis(waves, -1, 0)[:, None]
        # The Jacobian skips zeros, and would be slow on the denormal numbers of the edge's tails.
        return np.where(abs(out) < _NEGLIGIBLE, 0, out)

    def prior(self) -> tuple[FloatArray, FloatArray]:
        """The mean and the SD of each parameter."""
        orders = np.arange(len(self.parameters[5:])) // 2 + 1
        outline = np.where(orders == 1, _SHIFT_SD, _HARMONIC_SD / orders**1.5)
        means = np.r_[_PRIOR_MEANS, self.parameters[LOG_RADIUS], 0 * orders]
        return means, np.r_[_PRIOR_SDS, 1, outline]

    def moved(self, change: FloatArray, sd: FloatArray) -> "LesionModel":
        """With its parameters changed as far as a linear model holds, and within bounds."""
        shift_m = self.radius_m * np.linalg.norm(change[LOG_RADIUS:])
        excess = max(1, shift_m / (1.5 * self.cell_m), abs(change[CONTRAST]) / 0.5)
        parameters = self.parameters + change.clip(-0.7, 0.7) / excess
        parameters[ROUNDNESS] = parameters[ROUNDNESS].clip(0, 1.2)
        least = np.log([_SHARPEST_EDGE_CELLS * self.cell_m, _LEAST_RADIUS_M])
        parameters[[LOG_EDGE, LOG_RADIUS]] = np.maximum(parameters[[LOG_EDGE, LOG_RADIUS]], least)
        return replace(self, parameters=parameters, contrast_sd=float(sd[CONTRAST]))

    @cached_property
    def _samples(self) -> tuple[FloatArray, FloatArray, FloatArray, float]:
        """Across each cell: the share of lesion, its weight in the compliance, and depth in SDs."""
        edge_m = float(np.exp(self.parameters[LOG_EDGE]))
        place = (self.depth_m + _SAMPLES * self.cell_m) / edge_m
        softness = np.exp(-self.parameters[CONTRAST] * (inside := ndtr(place)))
        return inside, softness / softness.sum(axis=0), place, edge_m


def _harmonics(angle_rad: FloatArray, count: int) -> FloatArray:
    """cos θ, sin θ, cos 2θ… along a new last axis."""
    turn = np.exp(1j * angle_rad)[..., None]
    return np.cumprod(np.broadcast_to(turn, (*angle_rad.shape, count)), axis=-1).view(float)


def find_lesions(
    unknowns: FloatArray, is_measured: Mask, nodes: Nodes, known: list[LesionModel]
) -> tuple[list[LesionModel], FloatArray]:
    """The strongest regions that differ from the commonest tissue, and the tissue without them."""
    if not is_measured.any():
        return known, unknowns
    departure, regions = unknowns[0] - np.median(unknowns[0][is_measured]), []
    for step in (departure, -departure):
        labels, count = ndimage.label(step > _LEAST_CONTRAST)
        strengths = ndimage.sum_labels(step * is_measured, labels, np.arange(1, count + 1))
        for index in np.argsort(strengths)[::-1][:_MOST_LESIONS]:
            region = labels == index + 1
            # The edge lies at half the step.
            cores, _ = ndimage.label(region & (step > np.quantile(step[region], 0.8) / 2))
            core = ndimage.binary_fill_holes(cores == np.bincount(cores[cores > 0]).argmax())
            regions.append((strengths[index], core))
    lesions, rest = list(known), unknowns
    is_taken = np.any(
        [np.zeros(nodes.shape, bool), *(each.depth_m > -_MARGIN * nodes.cell_m for each in known)],
        axis=0,
    )
    for _, core in sorted(regions, key=lambda each: -each[0]):
        is_whole = core.sum() == core[1:-1, 1:-1].sum() and is_measured[core].mean() > 0.5
        if not is_whole or (core & is_taken).any() or len(lesions) == _MOST_LESIONS:
            continue
        if lesion := _outlined(core, nodes):
            covered = ndimage.binary_dilation(core, iterations=_MARGIN)
            without = _filled(rest, covered)
            if lesion := _matched(lesion, rest - without, covered):
                lesions.append(lesion)
                rest, is_taken = without, is_taken | covered
    return lesions, rest


def _outlined(core: Mask, nodes: Nodes) -> LesionModel | None:
    """A lesion of no contrast with about this region's outline, if one can have it."""
    areas = nodes.framed(nodes.grid.areas_m2)[core]
    centre_m = complex(np.average(nodes.places_m[core], weights=areas))
    offsets_m = nodes.places_m - centre_m
    if (radius_m := np.sqrt(areas.sum() / np.pi)) < _LEAST_RADIUS_M:
        return None
    count = int(np.clip(radius_m / _RADIUS_PER_HARMONIC_M, *_HARMONICS))
    # The nodes on both sides of the region's border straddle its outline.
    border = offsets_m[ndimage.binary_dilation(core) & ~ndimage.binary_erosion(core)]
    design = np.column_stack([np.ones(len(border)), _harmonics(np.angle(border), count)])
    mean, *shape = np.linalg.lstsq(design, abs(border))[0]
    if mean < _LEAST_RADIUS_M:
        return None
    parameters = np.r_[_PRIOR_MEANS, np.log(mean), shape / mean]
    lesion = LesionModel(nodes, centre_m, parameters)
    inside = lesion.depth_m > 0
    return (
        lesion
        if 2 * (inside & core).sum() >= _LEAST_OVERLAP * (inside.sum() + core.sum())
        else None
    )


def _matched(lesion: LesionModel, seen: FloatArray, where: Mask) -> LesionModel | None:
    """With the contrast and edge that best match what was seen, if any match it well."""
    fits = []
    for edge_m in lesion.cell_m * np.array([0.4, 0.8, 1.4, 2.4]):
        share = ndtr(lesion.depth_m[where] / edge_m)
        steps = seen[:, where] @ share / (share @ share)
        # The blur at the edge says little about whether the inside is one tissue.
        error = abs(
            ndimage.gaussian_filter(
                (seen[0] - steps[0] * ndtr(lesion.depth_m / edge_m)) * (lesion.depth_m > 0), 1.5
            )
        ).max()
        fits.append((np.std(seen[0][where] - steps[0] * share), error, edge_m, steps))
    _, error, edge_m, steps = min(fits, key=lambda fit: fit[0])
    parameters = lesion.parameters.copy()
    # The penalty has blurred the edge.
    parameters[:2], parameters[LOG_EDGE] = steps, np.log(0.6 * edge_m)
    return replace(lesion, parameters=parameters) if error < _MOST_UNEVENNESS else None


def _filled(unknowns: FloatArray, hole: Mask) -> FloatArray:
    """With a hole given the typical tissue of its rim."""
    rim = ndimage.binary_dilation(hole, iterations=_MARGIN) & ~hole
    return np.where(hole, np.median(unknowns[:, rim], axis=1)[:, None, None], unknowns)
