"""Histograms of two ROIs, how they differ, and the profile along a calliper."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QFormLayout, QWidget

from shearscope import theme
from shearscope.exporting.plots import PlotView
from shearscope.readings import name_of
from shearscope.session import Session
from shearscope.widgets.controls import Choice
from swecore.analysis.profile import line_profile, roi_histograms
from swecore.analysis.roi_comparison import compare_rois
from swecore.analysis.statistics import measure
from swecore.data.roi import Line, Roi
from swecore.export.plot import Curve, Plot, Style, from_zero
from swecore.maps import Maps, Quantity
from swecore.support.units import MM, si_per, significant

Item = TypeVar("Item", Roi, Line)

# Each field of a `Comparison`: its caption, its unit and its definition.
_FIGURES = {
    "ratio": ("Ratio of means", "", "The ROI's mean divided by the reference's"),
    "contrast_db": ("Contrast", " dB", "20 log₁₀ of the ratio"),
    "cnr": (
        "CNR",
        "",
        "The difference of the means over its standard error, from their 95% intervals.\n"
        "For maps with no intervals, over √(SD² + SD²)",
    ),
}
_PROVISIONAL = "These maps are provisional."
# In pixels. In a narrower panel the plots stand under the controls.
_CONTROLS_WIDTH, _WIDE = 270, 760


class MeasurementsPanel(QWidget):
    """It follows the ROIs and callipers as they are dragged."""

    def __init__(
        self,
        session: Session,
    ) -> None:
        super().__init__()
        self._session = session
        self.quantity, self.target, self.reference, self.line = (Choice() for _ in range(4))
        self.caution = theme.label(_PROVISIONAL, "warning")
        self.figures = {name: theme.label(role="heading") for name in _FIGURES}
        self.histogram = PlotView(session, "Histogram")
        self.profile = PlotView(session, "Line profile")
        self._lay_out()
        self.quantity.activated.connect(
            lambda: session.show_quantity(Quantity(self.quantity.currentData()))
        )
        for combo in (self.target, self.reference, self.line):
            combo.activated.connect(lambda: self._refresh())
        for signal in (session.result_changed, session.quantity_changed, session.rois_changed):
            signal.connect(self._refresh)
        session.selection_changed.connect(self._follow_selection)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_selection()

    def resizeEvent(self, event: QResizeEvent) -> None:
        way = QBoxLayout.Direction
        self._row.setDirection(way.LeftToRight if self.width() >= _WIDE else way.TopToBottom)

    def _lay_out(self) -> None:
        form = QFormLayout(controls := QWidget())
        form.setContentsMargins(6, 2, 4, 0)
        form.setLabelAlignment(Qt.AlignmentFlag.AlignVCenter)
        form.setVerticalSpacing(4)
        controls.setMinimumWidth(_CONTROLS_WIDTH)
        combos = {"Quantity": self.quantity, "ROI": self.target, "Reference": self.reference}
        for caption, combo in (combos | {"Calliper": self.line}).items():
            form.addRow(theme.label(caption, "muted"), combo)
        for name, (caption, _, tip) in _FIGURES.items():
            figure = self.figures[name]
            figure.setToolTip(tip)
            figure.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            form.addRow(theme.label(caption, "muted"), figure)
        form.addRow(self.caution)
        self._row = row = QBoxLayout(QBoxLayout.Direction.TopToBottom, self)
        row.setContentsMargins(0, 4, 0, 0)
        row.setSpacing(4)
        row.addWidget(controls)
        row.addWidget(self.histogram, 1)
        row.addWidget(self.profile, 1)

    def _follow_selection(self) -> None:
        """Selecting the reference, to move it, leaves the pair as it is."""
        selected = self._session.selected_id
        self._refresh(selected if selected != self.reference.currentData() else None)

    def _refresh(self, wanted: object = None) -> None:
        if not self.isVisible():
            return
        session, maps = self._session, self._session.maps
        quantities = maps.quantities if maps else ()
        self.quantity.offer(
            {q.value: name_of(session, q) for q in quantities}, session.quantity.value
        )
        target = _choose(self.target, session.rois, wanted)
        reference = _choose(self.reference, [roi for roi in session.rois if roi != target])
        line = _choose(self.line, session.lines, wanted)
        self.caution.setVisible(session.result is not session.final_result)
        self._show_comparison(maps, target, reference)
        if maps and target:
            self._show_histograms(maps, [target, reference] if reference else [target])
        else:
            self.histogram.reset("Draw an ROI on a picture." if maps else "No map yet.")
        if maps and line:
            self._show_profile(maps, line)
        else:
            self.profile.reset("Draw a calliper on a picture." if maps else "No map yet.")

    def _show_comparison(self, maps: Maps | None, target: Roi | None, other: Roi | None) -> None:
        comparison = None
        if maps and target and other:
            pair = measure(maps, target), measure(maps, other)
            comparison = compare_rois(*pair, self._session.quantity)
        for name, (_, unit, _) in _FIGURES.items():
            value = getattr(comparison, name) if comparison else np.nan
            self.figures[name].setText(significant(value) + ("" if np.isnan(value) else unit))

    def _show_histograms(self, maps: Maps, rois: Sequence[Roi]) -> None:
        quantity = self._session.quantity
        found = roi_histograms(maps, rois, quantity)
        if not found.areas_m2.any():
            self.histogram.reset("No trusted values here.")
            return
        middles = (found.edges[1:] + found.edges[:-1]) / 2 / si_per(quantity.unit)
        own = [roi.color for roi in rois]
        colors = own if len(set(own)) == len(own) else theme.SERIES
        curves = tuple(
            Curve(roi.name, middles, 100 * areas / areas.sum(), Style.BARS, color)
            for roi, areas, color in zip(rois, found.areas_m2, colors, strict=False)
            if areas.any()
        )
        labels = self._session.worded(maps.title(quantity)), "Share of the ROI (%)"
        heights = from_zero(*(curve.y for curve in curves))
        self.histogram.show_plot(
            Plot("Histogram", *labels, curves, y_limits=heights, notes=self._notes())
        )

    def _show_profile(self, maps: Maps, line: Line) -> None:
        quantity, unit = self._session.quantity, self._session.length_unit
        profile = line_profile(maps, line, quantity)
        if np.isnan(profile.values).all():
            self.profile.reset("No trusted values along this calliper.")
            return
        plot = Plot(
            "Line profile",
            f"Distance from the start ({unit})",
            self._session.worded(maps.title(quantity)),
            (Curve(line.name, profile.distance_m / MM, profile.values / si_per(quantity.unit)),),
            detail=f"{line.length_m / MM:.1f} {unit} long",
            x_limits=(0, line.length_m / MM),
            notes=self._notes(),
        )
        self.profile.show_plot(plot)

    def _notes(self) -> tuple[str, ...]:
        return (_PROVISIONAL,) if self._session.caveat else ()


def _choose(combo: Choice, items: Sequence[Item], wanted: object = None) -> Item | None:
    combo.offer({item.id: item.name for item in items}, wanted, combo.currentData())
    combo.setEnabled(bool(items))
    return items[combo.currentIndex()] if items else None
