"""What was found on a screen, with a tool to correct each part."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIntValidator
from PySide6.QtWidgets import (
    QButtonGroup,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSlider,
    QWidget,
)

from shearscope import theme
from shearscope.pictures.canvas import Marking
from shearscope.pictures.scale_form import number_in, show_number
from shearscope.widgets.controls import Choice, tool_button
from swecore.io.pictures.choices import Corrections, DepthRuler
from swecore.io.pictures.layout import ScreenLayout
from swecore.io.pictures.screen import Screen
from swecore.support.units import MM

_MM_PER_CM = 10


class FoundForm(QWidget):
    """chosen: the `Marking` that a drag is to set. reset: the one that is to be found again."""

    chosen = Signal(object)
    reset = Signal(object)
    changed = Signal()
    opacity_given = Signal(float)

    def __init__(self, ruler: DepthRuler | None) -> None:
        super().__init__()
        self.tools = {
            mark: QPushButton(theme.icon("square", mark.color), mark.title) for mark in Marking
        }
        self.texts = {mark: theme.label(role="muted", wrap=True) for mark in Marking}
        self.resets = {
            mark: tool_button("restore", "Undo this correction", partial(self.reset.emit, mark))
            for mark in Marking
        }
        self.no_plain_pane = tool_button("close", "This picture has no plain pane")
        self.pane = Choice(tip="Which of the file's calibrated panes to read")
        self.start, self.end = QLineEdit(), QLineEdit()
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(10, 100)
        self.opacity.setTracking(False)
        self.opacity_text = QLineEdit()
        self.opacity_text.setValidator(QIntValidator(10, 100, self))
        self.opacity_text.setFixedWidth(46)
        self.opacity_reset = tool_button("restore", "Find the opacity again")
        self.depths = QWidget()
        self._lay_out()
        self.show_ruler(ruler)
        group = QButtonGroup(self)
        for mark, tool in self.tools.items():
            tool.setCheckable(True)
            tool.setAutoDefault(False)
            tool.setStyleSheet(
                f"* {{ text-align: left }} :checked {{ background: {theme.SELECTION} }}"
            )
            tool.setToolTip(mark.instruction)
            tool.clicked.connect(lambda _=False, mark=mark: self.chosen.emit(mark))
            group.addButton(tool)
        for field in (self.start, self.end):
            field.textEdited.connect(lambda: self.changed.emit())
        self.opacity.sliderMoved.connect(lambda value: self.opacity_text.setText(str(value)))
        self.opacity.valueChanged.connect(lambda value: self.opacity_given.emit(value / 100))
        self.opacity_text.textEdited.connect(self._take_typed_opacity)

    def _take_typed_opacity(self, text: str) -> None:
        if self.opacity_text.hasAcceptableInput():
            self.opacity_given.emit(self.locale().toInt(text)[0] / 100)

    def show_ruler(self, ruler: DepthRuler | None) -> None:
        show_number(self.start, ruler.start_mm / _MM_PER_CM if ruler else 0)
        show_number(self.end, ruler.end_mm / _MM_PER_CM if ruler else None)
        self.depths.setVisible(ruler is not None)

    def depths_mm(self) -> tuple[float, float] | None:
        start, end = number_in(self.start) or 0, number_in(self.end)
        return None if end is None else (start * _MM_PER_CM, end * _MM_PER_CM)

    def show_layout(
        self, screen: Screen, layout: ScreenLayout, given: Corrections, ruler: DepthRuler | None
    ) -> None:
        if ruler:
            calibration = f"{ruler.pixel_m / MM:.3g} mm a pixel"
        else:
            calibration = "Calibrated by the file" if layout.region else "Not calibrated: pixels"
        red, green, blue = layout.tint
        is_grey = max(layout.tint) - min(layout.tint) < 0.02
        states = {
            Marking.RULER: (calibration, ruler),
            Marking.BAR: (_state(layout.bar, given.bar), given.bar),
            Marking.PANE: (_state(layout.pane, given.pane), given.pane),
            Marking.PLAIN_PANE: (_state(layout.plain_pane, given.plain_pane), given.plain_pane),
            Marking.TINT: (
                "Grey" if is_grey else f"RGB {red:.2f}, {green:.2f}, {blue:.2f}",
                given.tint,
            ),
        }
        for mark, (text, correction) in states.items():
            self.texts[mark].setText(text)
            self.resets[mark].setEnabled(correction is not None)
        self.no_plain_pane.setEnabled(layout.plain_pane is not None)
        numbers = {number: f"Pane {number}" for number in range(1, len(screen.regions) + 1)}
        self.pane.offer({None: "Automatic"} | numbers, self.pane.currentData())
        self.pane.setVisible(len(numbers) > 1)
        self.opacity.setEnabled(layout.fit is not None)
        self.opacity_reset.setEnabled(given.opacity is not None)
        self.opacity_text.setEnabled(layout.fit is not None)
        if not self.opacity_text.hasFocus():
            self.opacity_text.setText(f"{100 * layout.fit.opacity:.0f}" if layout.fit else "")
        self.opacity.blockSignals(True)
        self.opacity.setValue(round(100 * layout.fit.opacity) if layout.fit else 100)
        self.opacity.blockSignals(False)

    def _lay_out(self) -> None:
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(1, 1)
        extras: dict[Marking, list[QWidget]] = {
            Marking.PANE: [self.pane],
            Marking.PLAIN_PANE: [self.no_plain_pane],
        }
        self.pane.setFixedWidth(100)
        for mark in Marking:
            row = grid.rowCount()
            grid.addWidget(self.tools[mark], row, 0)
            grid.addLayout(_row(self.texts[mark], *extras.get(mark, ())), row, 1)
            grid.addWidget(self.resets[mark], row, 2)
            if mark is Marking.RULER:
                grid.addWidget(self.depths, row + 1, 0, 1, 3)
        words = [theme.label(text) for text in ("The drag ran from", "to", "cm")]
        self.depths.setLayout(_row(words[0], self.start, words[1], self.end, words[2]))
        row = grid.rowCount()
        grid.addWidget(theme.label("Opacity (%)"), row, 0)
        grid.addLayout(_row(self.opacity, self.opacity_text), row, 1)
        grid.addWidget(self.opacity_reset, row, 2)


def _state(found: object, given: object) -> str:
    return ("Marked by you" if given else "Found") if found else "None"


def _row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        row.addWidget(widget)
    return row
