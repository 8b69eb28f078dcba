"""Show a `Plot`, and copy or save its picture and its numbers."""

import html
import re
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from shearscope import theme
from shearscope.exporting.saver import Saver
from shearscope.session import Session
from shearscope.views import plot_items
from shearscope.views.key import Key
from shearscope.widgets.chart import Chart
from shearscope.widgets.controls import decimal_mark, tool_button
from shearscope.widgets.labels import LineLabel
from swecore.export.formats import FIGURE, TABLE, FileKind
from swecore.export.plot import SIMULATED, Plot, Style
from swecore.export.table import one_line
from swecore.study.exam import Job
from swecore.study.wording import RESEARCH_USE
from swecore.support.arrays import Array
from swecore.support.progress import Progress

_SAMPLES = {Style.DOTS: "●", Style.JOINED_DOTS: "●", Style.BARS: "■", Style.DASHED: "╍"}


class PlotMenu(QMenu):
    """source: gives the plot as it is at that moment, or None while there is none.

    is_of_result: false for a plot that has nothing to do with the maps on screen.
    """

    def __init__(self, session: Session, source: Callable[[], Plot | None], owner: QWidget) -> None:
        super().__init__(owner)
        self._session, self._source, self._saver = session, source, Saver(session, owner)
        self.is_of_result = True
        self.copy_picture = self.addAction("Copy picture", self._copy_picture)
        self.copy_numbers = self.addAction("Copy numbers", self._copy_numbers)
        self.save_picture = self.addAction("Save picture…", lambda: self._save(FIGURE))
        self.save_numbers = self.addAction("Save numbers…", lambda: self._save(TABLE))
        self.button = tool_button("export-variant", "Copy or save this plot, or its numbers")
        self.button.setMenu(self)
        self.button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.button.setStyleSheet(
            "QToolButton { padding: 0; } QToolButton::menu-indicator { image: none; }"
        )

    def _plot(self) -> Plot | None:
        """With what a picture that leaves the window must say of itself."""
        if (plot := self._source()) is None:
            return None
        session, result = self._session, self._session.result if self.is_of_result else None
        notes = [*plot.notes, *[f"{RESEARCH_USE}."] * (session.study.job is not Job.RESEARCH)]
        notes += [SIMULATED] * bool(result and result.is_simulated)
        return replace(plot, notes=tuple(dict.fromkeys(notes)))

    def _copy_picture(self) -> None:
        if (plot := self._plot()) is None:
            return

        def draw(progress: Progress) -> Array:
            from swecore.export.drawing import pixels_of

            return pixels_of(plot.figure())

        def copy(pixels: Array) -> None:
            height, width, _ = pixels.shape
            image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888)
            QGuiApplication.clipboard().setImage(image.copy())
            self._session.notified.emit("The picture is on the clipboard.")

        self._saver.run("Drawing…", draw, copy)

    def _copy_numbers(self) -> None:
        if plot := self._plot():
            QGuiApplication.clipboard().setText(plot.table().clipboard_text(decimal_mark()))
            self._session.notified.emit("The numbers are on the clipboard.")

    def _save(self, kind: FileKind) -> None:
        if plot := self._plot():
            self._saver.save(re.sub(r"\W+", "-", plot.title.lower()), kind, plot.save)


class PlotView(Chart):
    """`shown` is the plot on show, or None while `reset` has put a note in its place."""

    def __init__(self, session: Session, title: str) -> None:
        super().__init__(title, "", "")
        self.shown: Plot | None = None
        self.menu = PlotMenu(session, lambda: self.shown, self)
        self.header.addWidget(self.menu.button)
        self.key, self.legend = Key(), theme.label(wrap=True)
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        self.legend.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.legend.setMinimumWidth(1)
        for widget in (self.legend, self.key):
            self.column.addWidget(widget)
        self._frame(None)

    def reset(self, note: str = "", detail: str = "") -> None:
        super().reset(note, detail)
        self._frame(None)

    def show_plot(self, plot: Plot) -> None:
        super().reset(detail=plot.detail)
        self._frame(plot)
        self.title.setText(plot.title)
        canvas, names = self.plot, [(x, one_line(name)) for x, name in plot.x_names.items()]
        canvas.setLabels(bottom=theme.literal(plot.x_label), left=theme.literal(plot.y_label))
        canvas.getAxis("bottom").setTicks([names] if names else None)
        for side in ("bottom", "left"):
            canvas.getAxis(side).setStyle(maxTickLevel=1)
        canvas.setAspectLocked(plot.is_to_scale)
        if raster := plot.raster:
            canvas.addItem(plot_items.raster_item(raster))
            canvas.setRange(xRange=raster.extent[:2], yRange=raster.extent[2:], padding=0)
        for curve in plot.curves:
            canvas.addItem(plot_items.curve_item(curve))
            if curve.error is not None:
                canvas.addItem(plot_items.error_bars(curve))
        if plot.x_limits or plot.y_limits:
            canvas.setRange(xRange=plot.x_limits, yRange=plot.y_limits, padding=0.01)
        for rule in plot.rules:
            color = plot_items.color_of(rule.shade)
            line = self.mark(rule.position, color, upright=rule.upright)
            if rule.caption:
                line.pen.setStyle(Qt.PenStyle.DashLine)
                LineLabel(line, rule.caption.replace("{", "{{"), position=0.08, color=color)
        for caption in plot_items.captions(plot.curves, canvas.viewRange()[0]):
            canvas.addItem(caption, ignoreBounds=True)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.shown:
            self.menu.popup(event.globalPos())

    def _frame(self, plot: Plot | None) -> None:
        """All that stands around the axes."""
        self.shown, raster = plot, plot.raster if plot else None
        self.menu.button.setEnabled(plot is not None)
        entries = [
            f"<nobr><font color='{plot_items.color_of(curve.shade)}'>"
            f"{_SAMPLES.get(curve.style, '━')}</font> {_unbroken(curve.name)}</nobr>"
            for curve in (plot.legend if plot else ())
        ]
        self.legend.setText(" &nbsp; ".join(entries))
        self.legend.setVisible(bool(entries))
        self.key.setVisible(raster is not None)
        if raster:
            self.key.show_bar(raster.label, raster.limits, plot_items.colormap_of(raster))
        else:
            self.key.clear()


def _unbroken(name: str) -> str:
    """Markup in which a line does not break at a slash or a dash, as it would even in <nobr>."""
    return re.sub("([/–-])", "\\1\N{WORD JOINER}", html.escape(name))
