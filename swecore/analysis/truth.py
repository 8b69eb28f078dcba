"""Maps against a simulation's truth, by the measures of Tran et al. (2021)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from swecore.analysis.agreement import Truth
from swecore.analysis.thresholds import Cuts, Thresholds, TissueClass, default_thresholds
from swecore.analysis.tuning import palette
from swecore.data.grid import PolarGrid
from swecore.maps import Maps, Quantity
from swecore.methods.viscoelastic import plane_wave_of
from swecore.support.arrays import FloatArray

SWEEP_STEPS = 10

_MODULI = Quantity.ELASTICITY, Quantity.VISCOSITY
_WAVE = Quantity.WAVENUMBER, Quantity.ATTENUATION


@dataclass(frozen=True, eq=False)
class RayProfile:
    """One row of a map, in SI, with NaN in holes.

    position_m: the radius along a ray, or the lateral position along a row of an image.
    true: the same quantities as `measured`, or none when the truth is unknown.
    """

    position_m: FloatArray
    measured: dict[Quantity, FloatArray]
    true: dict[Quantity, FloatArray]


@dataclass(frozen=True, eq=False)
class Sweep:
    """The error left when each cell takes its class's nominal value, as the thresholds move.

    cuts: (step, threshold), in SI. Step `SWEEP_STEPS` has the midpoints between nominal values.
    errors: as fractions. The paper's "ROC" is one minus these.
    """

    quantity: Quantity
    classes: tuple[TissueClass, ...]
    nominal: FloatArray
    cuts: FloatArray
    errors: FloatArray

    @property
    def steps(self) -> FloatArray:
        return np.arange(-SWEEP_STEPS, SWEEP_STEPS + 1.0)

    @property
    def best(self) -> int:
        """The index of the least error; of equals, the one nearest the midpoints."""
        return int(np.lexsort([np.abs(self.steps), self.errors])[0])


def moduli_in(maps: Maps) -> tuple[Quantity, ...]:
    """What these maps are judged on: μ₁ and μ₂ if they hold them, or else Young's modulus."""
    return tuple(q for q in _MODULI if q in maps.layers) or (Quantity.YOUNGS_MODULUS,)


def normalised_error(maps: Maps, truth: Maps, quantity: Quantity) -> float:
    """The mean of |true − measured| / true over the cells shown, or NaN if there are none.

    As in the paper, every cell counts alike, whatever its area.
    """
    return _mean_error(*_paired(maps, truth, quantity))


def ray_profile(
    maps: Maps, truth: Maps | None, ray: int, frequency_hz: float | None = None
) -> RayProfile:
    """k and α along a ray (counted from 0), or along a row of an image.

    Maps without k and α have them derived from μ₁ and μ₂ at the vibration's frequency. A pulse
    has no one frequency, so its profile is of the moduli themselves.
    """
    grid = maps.grid
    is_wave = frequency_hz is not None and moduli_in(maps) == _MODULI

    def along(source: Maps) -> dict[Quantity, FloatArray]:
        z, x = (each[ray] for each in grid.positions)
        values = {q: source.image(q).at(z, x) for q in source.quantities}
        if frequency_hz and all(q in values for q in _MODULI):
            elasticity, viscosity = (values[q] for q in _MODULI)
            wave = plane_wave_of(
                elasticity, viscosity, 2 * np.pi * frequency_hz, source.density_kg_m3
            )
            values |= zip(_WAVE, wave, strict=True)
        return {q: values[q] for q in (_WAVE if is_wave else moduli_in(maps)) if q in values}

    position_m = grid.radius_m if isinstance(grid, PolarGrid) else grid.x_m
    return RayProfile(position_m, along(maps), along(truth) if truth else {})


def threshold_sweeps(
    maps: Maps, truth: Maps, thresholds: Thresholds | None = None
) -> tuple[Sweep, ...]:
    """The paper's sweep for each modulus that rises from one true tissue to the next.

    All thresholds move together, ten steps each way from the midpoints to the nominal values.
    The tissues are the phantom's own; a graded phantom is divided into them by `thresholds`.
    """
    known, thresholds = Truth(truth, maps.grid), thresholds or default_thresholds(maps)
    if known.tissue_count > 1 and known.tissue_count != len(thresholds.classes):
        thresholds = _numbered_classes(known.tissue_count)
    labels = known.classes(thresholds)
    present = np.unique(labels[labels >= 0])
    classes = tuple(thresholds.classes[label] for label in present)
    sweeps = []
    for quantity in (q for q in moduli_in(maps) if q in truth.quantities):
        true = truth.image(quantity).on(maps.grid)
        nominal = np.array([np.median(true[labels == label]) for label in present])
        measured, expected = _paired(maps, truth, quantity)
        if len(nominal) > 1 and (np.diff(nominal) > 0).all() and measured.size:
            cuts = np.linspace(nominal[:-1], nominal[1:], 2 * SWEEP_STEPS + 1)
            errors = [_mean_error(nominal[np.digitize(measured, c)], expected) for c in cuts]
            sweeps.append(Sweep(quantity, classes, nominal, cuts, np.array(errors)))
    return tuple(sweeps)


def best_thresholds(sweeps: Sequence[Sweep]) -> Thresholds:
    """The thresholds at which each of one call's sweeps has its least error."""
    cuts = (
        Cuts(quantity=s.quantity, values=tuple(float(f"{v:.6g}") for v in s.cuts[s.best]))
        for s in sweeps
    )
    return Thresholds(
        name="Best of the sweep",
        source="Least error against a simulation's truth, by the sweep of Tran et al. (2021).",
        classes=sweeps[0].classes,
        cuts=tuple(cuts),
    )


def _paired(maps: Maps, truth: Maps, quantity: Quantity) -> tuple[FloatArray, FloatArray]:
    """Measured and true values, wherever a relative error exists."""
    measured, true = maps[quantity], truth.image(quantity).on(maps.grid)
    both = np.isfinite(measured) & (true > 0)
    return measured[both], true[both]


def _mean_error(measured: FloatArray, true: FloatArray) -> float:
    return float(np.mean(np.abs(measured / true - 1))) if true.size else np.nan


def _numbered_classes(count: int) -> Thresholds:
    """Classes for a phantom's tissues. The tissues decide the labels, so any cuts will do."""
    colors = enumerate(palette(count), 1)
    return Thresholds(
        name="",
        source="",
        classes=tuple(TissueClass(name=f"Tissue {n}", color=color) for n, color in colors),
        cuts=(Cuts(quantity=Quantity.YOUNGS_MODULUS, values=(0.0,) * (count - 1)),),
    )
