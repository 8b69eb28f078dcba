"""How the middle view colours its map, and the controls that change it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QFrame, QSlider

from shearscope import theme
from shearscope.session import Session
from shearscope.views.raster import DIVERGING, GRAY
from shearscope.widgets.controls import Choice, NumberField
from swecore.analysis.map_comparison import Limits
from swecore.study.colors import SIGNED, Colors

_COLORMAPS = {"viridis": "Viridis", "inferno": "Inferno", "turbo": "Turbo", GRAY: "Grey"}
_DEFAULT_OPACITY_PERCENT = 70


class Coloring(QFrame):
    """Edits the study's `Colors`. The opacity is only the window's, as no export uses it."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.automatic = QCheckBox("Fit the range to the study")
        self.low, self.high = NumberField(), NumberField()
        self.colors = Choice()
        self.colors.offer(_COLORMAPS)
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(10, 100)
        self.opacity.setValue(_DEFAULT_OPACITY_PERCENT)
        self.opacity.setToolTip("How much the colours hide the B-mode under them (%)")
        self._problem = theme.label(role="error", wrap=True)
        self._lay_out()
        self.automatic.clicked.connect(lambda on: self._fix(None if on else self.levels))
        self.low.entered.connect(lambda low: self._enter(low, self.levels[1]))
        self.high.entered.connect(lambda high: self._enter(self.levels[0], high))
        self.colors.activated.connect(self._choose_palette)
        self.opacity.valueChanged.connect(self.changed)
        for field in (self.low, self.high):
            field.refused.connect(self._complain)
        for signal in (session.colors_changed, session.quantity_changed):
            signal.connect(self._refresh)
        session.colors_changed.connect(self.changed)
        self._refresh()

    @property
    def levels(self) -> Limits:
        return self._session.colors.ranges[self._session.quantity]

    @property
    def colormap(self) -> str:
        return DIVERGING if self._session.quantity in SIGNED else self._session.study.colors.palette

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _lay_out(self) -> None:
        self.setProperty("role", "popup")
        form = QFormLayout(self)
        form.addRow(self.automatic)
        form.addRow("Highest", self.high)
        form.addRow("Lowest", self.low)
        form.addRow("Colours", self.colors)
        form.addRow("Opacity", self.opacity)
        form.addRow(self._problem)
        self._complain("")

    def _enter(self, low: float | None, high: float | None) -> None:
        if low is None or high is None:
            self._fix(None)
        elif low < high:
            self._fix((low, high))
        else:
            self._complain("The highest value must exceed the lowest.")

    def _fix(self, levels: Limits | None) -> None:
        session = self._session
        self._edit("Set colour range", session.study.colors.with_range(session.quantity, levels))

    def _choose_palette(self) -> None:
        palette = self.colors.currentData()
        self._edit("Change colours", self._session.study.colors.replace(palette=palette))

    def _edit(self, label: str, colors: Colors) -> None:
        self._session.edit(label, self._session.study.replace(colors=colors))

    def _complain(self, text: str) -> None:
        self._problem.setText(text)
        self._problem.setVisible(bool(text))
        self.adjustSize()

    def _refresh(self) -> None:
        quantity, colors = self._session.quantity, self._session.study.colors
        self.automatic.setChecked(quantity not in colors.ranges)
        self.colors.show_value(colors.palette)
        self.colors.setEnabled(quantity not in SIGNED)
        for field, level in zip((self.low, self.high), self.levels, strict=True):
            field.set_unit(quantity.unit)
            field.show_value(float(f"{level:.4g}"))
        self._complain("")
