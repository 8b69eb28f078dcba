"""Figures for publication: maps beside their B-mode, and two maps with their difference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from matplotlib.axes import Axes

from swecore.analysis.map_comparison import Comparison, Limits, extents_of
from swecore.analysis.margin import COVERAGE_KEY, Coverage
from swecore.analysis.statistics import WITH_INTERVALS
from swecore.analysis.thresholds import Thresholds, classify, default_thresholds
from swecore.data.grid import Bounds, Image
from swecore.data.result import Result
from swecore.data.roi import Line, Roi, distinctly_colored
from swecore.export.coverage import draw_coverage
from swecore.export.drawing import (
    DIFFERENCE_COLOURS,
    Drawn,
    PaperFigure,
    draw_classes,
    draw_image,
    draw_rois,
    draw_sources,
    enclosing,
    save_figure,
)
from swecore.export.labels import draw_label
from swecore.export.panels import FigurePanel, panel_figure
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.methods import all_methods
from swecore.study.ablation import IN_ONE_PLANE
from swecore.study.colors import DEFAULT_COLORS, SIGNED, Colors
from swecore.study.exam import Job
from swecore.study.figure_style import BMODE, CLASSES, DEFAULT_STYLE, Mark, panels_on_offer
from swecore.study.model import Entry, Study
from swecore.study.wording import RESEARCH_USE, without_symbols
from swecore.support.errors import InputError

__all__ = [
    "comparison_figure",
    "draw_map",
    "maps_figure",
    "method_title",
    "save_figure",
    "statement",
    "study_figure",
]

# In font sizes, to clear the lateral axis's ticks and label.
_UNDER_THE_AXIS = 3.7


def maps_figure(
    results: Sequence[Result],
    rois: Sequence[Roi] = (),
    quantity: Quantity | str = Quantity.SPEED,
    colors: Colors = DEFAULT_COLORS,
    *,
    lines: Sequence[Line] = (),
    thresholds: Thresholds | None = None,
    coverage: Coverage | None = None,
    for_patient: bool = False,
    **style: Any,
) -> PaperFigure:
    """Figure 2 of Ingle and Varghese (2013): the B-mode with its ROIs, then a map for each result.

    The results are of one acquisition. Maps of one quantity share a scale. For a patient, each ROI
    carries its value, and the figure says that it is for research use.
    Further keywords are `panels`, `methods`, `marks`, `width_mm`, `font_pt`, `dpi` and `columns`.
    """
    chosen = DEFAULT_STYLE.updated(style)
    _require(chosen.methods, [result.method for result in results], "method")
    results = [each for each in results if not chosen.methods or each.method in chosen.methods]
    offered = panels_on_offer(results, thresholds)
    names = chosen.panels or (*[BMODE] * (BMODE in offered), Quantity(quantity).value)
    _require(names, offered, "panel")
    images = [result.maps.image(Quantity.SPEED) for result in results]
    if BMODE in names and results[0].bmode:
        images.append(results[0].bmode)
    painter = _Painter(
        results,
        distinctly_colored(rois),
        lines,
        colors.fitted(extents_of(result.maps) for result in results),
        thresholds,
        coverage,
        chosen.marks_shown(for_patient=for_patient),
        enclosing(images),
    )
    panels = [panel for name in dict.fromkeys(names) for panel in painter.panels(name)]
    if for_patient:
        panels = [
            FigurePanel(without_symbols(p.title), p.draw, without_symbols(p.scale)) for p in panels
        ]
    foot = " ".join([statement(results, for_patient=for_patient), *painter.notes(names)]).strip()
    return panel_figure(panels, painter.bounds, chosen, foot, results[0].maps.length_unit)


def study_figure(
    study: Study,
    entry: Entry,
    results: Sequence[Result],
    colors: Colors,
    quantity: Quantity | str | None = None,
    *,
    coverage: Coverage | None = None,
    for_patient: bool = False,
    **style: Any,
) -> PaperFigure:
    """One acquisition in the study's style, as far as it has the panels that this names.

    By default its speed, or for a patient its modulus.
    """
    for_patient = for_patient or study.job is not Job.RESEARCH
    return maps_figure(
        results,
        study.rois_for(entry),
        quantity or (Quantity.YOUNGS_MODULUS if for_patient else Quantity.SPEED),
        colors,
        lines=study.lines_for(entry),
        thresholds=study.thresholds,
        coverage=coverage,
        for_patient=for_patient,
        **dict(study.figure.possible_for(results, study.thresholds)) | style,
    )


def _require(names: Sequence[str], offered: Sequence[str], kind: str) -> None:
    if missing := [name for name in names if name not in offered]:
        raise InputError(
            f"These results have no {kind} {missing[0]!r} for the figure. "
            f"Choose from: {', '.join(offered)}."
        )


@dataclass(frozen=True)
class _Painter:
    """Names and callipers go on the first panel alone, and values on each map."""

    results: Sequence[Result]
    rois: Sequence[Roi]
    lines: Sequence[Line]
    colors: Colors
    thresholds: Thresholds | None
    coverage: Coverage | None
    marks: Sequence[Mark]
    bounds: Bounds

    def panels(self, name: str) -> Iterator[FigurePanel]:
        if name == BMODE:
            yield FigurePanel("B-mode", self._bmode)
            return
        results = [
            each for each in self.results if name in panels_on_offer([each], self.thresholds)
        ]
        if name == CLASSES:
            for each in results:
                yield FigurePanel(
                    f"{method_title(each.method)}\nClasses", partial(self._classes, each)
                )
            return
        quantity = Quantity(name)
        labels = {each.maps.title(quantity) for each in results}
        scale = labels.pop() if len(labels) == 1 else _plain_title(quantity)
        for each in results:
            title = f"{method_title(each.method)}\n{_meaning(each.maps, quantity)}"
            yield FigurePanel(title, partial(self._map, each, quantity), scale)

    def notes(self, panels: Sequence[str]) -> list[str]:
        has_margins = any(Quantity.MODULUS_UNCERTAINTY in r.maps.layers for r in self.results)
        has_values = Mark.VALUES in self.marks and self.rois and set(panels) & set(WITH_INTERVALS)
        key = [COVERAGE_KEY, IN_ONE_PLANE] if self.coverage and Mark.ROIS in self.marks else []
        return ["± gives the 95% interval.", *key] if has_margins and has_values else key

    def _bmode(self, axes: Axes) -> None:
        assert self.results[0].bmode
        draw_image(axes, self.results[0].bmode, self.colors.bmode_limits, "gray")
        self._mark(axes, self.results[0])

    def _map(self, result: Result, quantity: Quantity, axes: Axes) -> Drawn | None:
        drawn = draw_map(axes, result.maps, quantity, self.colors)
        self._mark(axes, result, quantity if Mark.VALUES in self.marks else None)
        return drawn if result.maps.valid.any() else None

    def _classes(self, result: Result, axes: Axes) -> None:
        maps = result.maps
        thresholds = self.thresholds or default_thresholds(maps)
        classes = classify(maps, thresholds)
        draw_classes(axes, maps.grid, classes, thresholds.classes, columns=1, drop=_UNDER_THE_AXIS)
        self._mark(axes, result)

    def _mark(self, axes: Axes, result: Result, valued: Quantity | None = None) -> None:
        is_first = axes is axes.figure.axes[0]
        if Mark.SOURCES in self.marks:
            draw_sources(axes, (each for shot in result.sources for each in shot), self.bounds)
        if self.coverage and Mark.ROIS in self.marks:
            draw_coverage(axes, self.coverage)
        draw_rois(
            axes,
            self.rois,
            outlined=Mark.ROIS in self.marks,
            named=is_first and Mark.NAMES in self.marks,
            values=(result.maps, valued) if valued else None,
            lines=self.lines if is_first and Mark.CALLIPERS in self.marks else (),
        )


def statement(results: Sequence[Result], *, for_patient: bool) -> str:
    """What a picture of these results must say of itself."""
    is_simulated = any(result.is_simulated for result in results)
    parts = [f"{RESEARCH_USE}; not a medical device."] * for_patient
    return " ".join(parts + ["Simulated data."] * is_simulated)


def method_title(name: str) -> str:
    method = all_methods().get(name)
    return method.title if method else name.capitalize()


def draw_map(axes: Axes, maps: Maps, quantity: Quantity, colors: Colors) -> Drawn:
    """`colors` are fitted ones, which have every range."""
    if not maps.valid.any():
        x, z = maps.grid.bounds.centre
        draw_label(axes, "No trusted\npixels", Bounds(z, z, x, x))
    palette = DIFFERENCE_COLOURS if quantity in SIGNED else colors.palette
    return draw_image(axes, maps.image(quantity), colors.ranges[quantity], palette, quantity.unit)


def comparison_figure(
    comparison: Comparison,
    titles: tuple[str, str],
    rois: tuple[Sequence[Roi], Sequence[Roi]] = ((), ()),
    colors: Colors = DEFAULT_COLORS,
    remarks: str = "",
    **style: Any,
) -> PaperFigure:
    """Two maps on one scale, and the second minus the first. `remarks` go under them.

    Further keywords are the sizes that `maps_figure` takes.
    """
    quantity, first, second = comparison.quantity, comparison.first, comparison.second
    shared, scale = colors.ranges.get(quantity, comparison.limits), _plain_title(quantity)

    def draw(image: Image, limits: Limits, palette: str, own: Sequence[Roi], axes: Axes) -> Drawn:
        drawn = draw_image(axes, image, limits, palette, quantity.unit)
        draw_rois(axes, own, named=axes is axes.figure.axes[0])
        return drawn

    difference = comparison.difference, comparison.difference_limits, DIFFERENCE_COLOURS, rois[0]
    panels = [
        FigurePanel(titles[0], partial(draw, first, shared, colors.palette, rois[0]), scale),
        FigurePanel(titles[1], partial(draw, second, shared, colors.palette, rois[1]), scale),
        FigurePanel("Difference, (b) − (a)", partial(draw, *difference), f"Δ {scale}"),
    ]
    foot = "\n".join(filter(None, (comparison.caution, remarks)))
    return panel_figure(panels, enclosing((first, second)), DEFAULT_STYLE.updated(style), foot)


def _meaning(maps: Maps, quantity: Quantity) -> str:
    """Which kind of speed a map shows, or was converted from."""
    kind = maps.speed_kind
    if kind is SpeedKind.UNSTATED or quantity not in (Quantity.SPEED, Quantity.YOUNGS_MODULUS):
        return ""
    return kind.value if quantity is Quantity.SPEED else f"From {kind[0].lower()}{kind[1:]}"


def _plain_title(quantity: Quantity) -> str:
    return f"{quantity.label} ({quantity.unit})" if quantity.unit else quantity.label
