"""Figures 4 to 8 of Tran et al. (2021), on its liver by formula and as a physical wave."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from swecore.analysis.agreement import Truth, confusion
from swecore.analysis.thresholds import NO_CLASS, built_in, classify
from swecore.analysis.truth import normalised_error, ray_profile, threshold_sweeps
from swecore.data.grid import Image
from swecore.export.drawing import HOLE_COLOUR, add_colour_bar, draw_image, frame_axes, house_style
from swecore.export.table import Cell, Column, Table
from swecore.io.inputs import EXAMPLE_PREFIX, Input
from swecore.maps import Maps, Quantity
from swecore.methods import AUTO
from swecore.methods.contrast import NormalTissue, with_contrast
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.simulation.acquiring import truth_of
from swecore.simulation.examples import EXAMPLES
from swecore.support.progress import SILENT, Progress
from swecore.support.units import MM, si_per

_RAY = 59
_MODULI = Quantity.ELASTICITY, Quantity.VISCOSITY
_LIVER = EXAMPLES["liver-pointwise"].scenario
# The filter on its own model, then what becomes of it and of the default on a physical wave.
_RUNS = (
    ("liver-pointwise", "formula", "ekf"),
    ("liver-wave", "wave", "ekf"),
    ("liver-wave", "wave", AUTO),
)


@dataclass(frozen=True, eq=False)
class LiverStudy:
    """`runs` holds the maps of each method and data, by title."""

    truth: Maps
    runs: dict[str, Maps]

    def table(self) -> Table:
        liver, grid = built_in("liver"), self.truth.grid
        known = Truth(self.truth, grid).classes(liver)
        rows: list[tuple[Cell, ...]] = []
        for title, maps in self.runs.items():
            best = {s.quantity: s.errors[s.best] for s in threshold_sweeps(maps, self.truth)}
            classes = Image(maps.grid, classify(maps, liver).astype(float)).on(grid)
            given = np.nan_to_num(classes, nan=NO_CLASS).astype(int)
            shares = (
                *(normalised_error(maps, self.truth, quantity) for quantity in _MODULI),
                *(best.get(quantity, np.nan) for quantity in _MODULI),
                confusion(grid, known, given, len(liver.classes)).agreement,
                float(maps.valid.mean()),
            )
            rows.append((title, *(100 * float(share) for share in shares)))
        names = "μ₁", "μ₂", "μ₁ swept", "μ₂ swept", "Classed right", "Shown"
        notes = (
            "μ₁, μ₂: normalised error. Swept: the least error of the paper's threshold sweep,",
            "for which it reports 2.70% and 2.18%. Its classes are by its own thresholds.",
        )
        columns = Column("Method, data"), *(Column(f"{name} (%)", 2) for name in names)
        return Table(f"Ray scan at {_LIVER.snr_db:g} dB", columns, tuple(rows), notes)

    def maps_figure(self) -> Figure:
        """Figures 4 and 5: the true and the measured contrasts, and the classes."""
        panels = {"Truth": self.truth, **self.runs}
        contrasts = Quantity.ELASTICITY_CONTRAST, Quantity.VISCOSITY_CONTRAST
        with house_style():
            figure = Figure(figsize=(2.1 * len(panels) + 2, 6.9), layout="compressed")
            rows = figure.subplots(3, len(panels))
            for row, quantity in zip(rows, contrasts, strict=False):
                most = float(self.truth[quantity].max())
                limits = -0.2 * most, 1.2 * most
                drawn = [
                    draw_image(axes, maps.image(quantity), limits, unit=quantity.unit)
                    for axes, maps in zip(row, panels.values(), strict=True)
                ]
                add_colour_bar(row[-1], drawn, self.truth.title(quantity))
            _draw_classes(rows[-1], list(panels.values()))
            for index, axes in enumerate(rows.flat):
                title = list(panels)[index] if index < len(panels) else ""
                frame_axes(axes, self.truth.grid.bounds, title)
                axes.label_outer()
        return figure

    def ray_figure(self) -> Figure:
        """Figure 6: the wavenumber and the attenuation along the 60th ray."""
        frequency_hz = _LIVER.vibration_frequency_hz
        true = ray_profile(self.truth, None, _RAY, frequency_hz)
        with house_style():
            figure = Figure(figsize=(8, 3.1), layout="constrained")
            for axes, quantity in zip(figure.subplots(1, 2), true.measured, strict=True):
                radius_mm, values = true.position_m / MM, true.measured[quantity]
                axes.plot(radius_mm, values, "k", drawstyle="steps-mid", lw=1, label="Truth")
                for title, maps in self.runs.items():
                    found = ray_profile(maps, None, _RAY, frequency_hz)
                    values = found.measured.get(quantity, np.nan * found.position_m)
                    axes.plot(found.position_m / MM, values, ".", label=title)
                axes.set(xlabel="Radius on the 60th ray (mm)", ylabel=self.truth.title(quantity))
            _legend_below(figure)
        return figure

    def sweep_figure(self) -> Figure:
        """Figures 7 and 8: the error as the thresholds move, and 100% minus it."""
        with house_style():
            figure = Figure(figsize=(8, 5), layout="constrained")
            top, bottom = figure.subplots(2, 2, sharex="col")
            for index, (title, maps) in enumerate(self.runs.items()):
                for sweep in threshold_sweeps(maps, self.truth):
                    column = _MODULI.index(sweep.quantity)
                    upper = sweep.cuts[:, -1] / si_per(sweep.quantity.unit)
                    top[column].plot(upper, 100 * sweep.errors, f"C{index}.-", label=title)
                    bottom[column].plot(upper, 100 - 100 * sweep.errors, f"C{index}.-")
            for above, below, quantity in zip(top, bottom, _MODULI, strict=True):
                above.set(ylabel="Normalised error (%)", title=quantity.label)
                below.set_xlabel(f"Threshold B ({quantity.unit}); A moves with it")
                below.set_ylabel("100% − error, the paper's “ROC” (%)")
            _legend_below(figure)
        return figure


def study_liver(progress: Progress = SILENT) -> LiverStudy:
    pipeline, runs = Pipeline(), {}
    for index, (example, data, method) in enumerate(_RUNS):
        step = progress.part(index / len(_RUNS), (index + 1) / len(_RUNS))
        result = pipeline.result(
            Input(path=EXAMPLE_PREFIX + example), Settings(method=method), step
        )
        runs[f"{result.method}, {data}"] = result.maps
    return LiverStudy(with_contrast(truth_of(_LIVER), NormalTissue()), runs)


def _draw_classes(row: Sequence[Axes], panels: Sequence[Maps]) -> None:
    liver = built_in("liver")
    palette = ListedColormap([each.color for each in liver.classes], bad=HOLE_COLOUR)
    for axes, maps in zip(row, panels, strict=True):
        classes = classify(maps, liver)
        image = Image(maps.grid, np.where(classes == NO_CLASS, np.nan, classes))
        draw_image(axes, image, (-0.5, len(liver.classes) - 0.5)).set_cmap(palette)
    keys = [Patch(color=each.color, label=each.name) for each in liver.classes]
    keys.append(Patch(color=HOLE_COLOUR, label="Not trusted"))
    row[-1].legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _legend_below(figure: Figure) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
