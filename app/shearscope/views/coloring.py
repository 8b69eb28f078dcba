"""How the middle view colours its map, and the controls that change it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QFrame, QSlider

from shearscope import theme
from shearscope.session import Session
from shearscope.views.raster import DIVERGING, GRAY
from shearscope.widgets.controls import Choice, NumberField
from swecore.analysis.map_comparison import Limits, shared_limits
from swecore.maps import Maps, Quantity

_COLORMAPS = {"Viridis": "viridis", "Inferno": "inferno", "Turbo": "turbo", "Grey": GRAY}
_SIGNED = Quantity.ELASTICITY_CONTRAST, Quantity.VISCOSITY_CONTRAST
_DEFAULT_OPACITY_PERCENT = 70


class Coloring(QFrame):
    """A typed range belongs to its quantity, and stays from one acquisition to the next."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._fixed: dict[Quantity, Limits] = {}
        self.automatic = QCheckBox("Fit the range to each map")
        self.low, self.high = NumberField(), NumberField()
        self.colors = Choice()
        for title, name in _COLORMAPS.items():
            self.colors.addItem(title, name)
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(10, 100)
        self.opacity.setValue(_DEFAULT_OPACITY_PERCENT)
        self.opacity.setToolTip("How much the colours hide the B-mode under them (%)")
        self._problem = theme.label(role="error", wrap=True)
        self._lay_out()
        self.automatic.clicked.connect(lambda on: self._fix(None if on else self.levels))
        self.low.entered.connect(lambda low: self._enter(low, self.levels[1]))
        self.high.entered.connect(lambda high: self._enter(self.levels[0], high))
        self.colors.activated.connect(self.changed)
        self.opacity.valueChanged.connect(self.changed)
        for field in (self.low, self.high):
            field.refused.connect(self._complain)
        session.result_changed.connect(self._refresh)
        session.quantity_changed.connect(self._refresh)

    @property
    def levels(self) -> Limits:
        quantity = self._session.quantity
        return self._fixed.get(quantity) or automatic_levels(self._session.maps, quantity)

    @property
    def colormap(self) -> str:
        return DIVERGING if self._session.quantity in _SIGNED else self.colors.currentData()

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
        self._fixed.pop(self._session.quantity, None)
        if levels:
            self._fixed[self._session.quantity] = levels
        self._refresh()
        self.changed.emit()

    def _complain(self, text: str) -> None:
        self._problem.setText(text)
        self._problem.setVisible(bool(text))
        self.adjustSize()

    def _refresh(self) -> None:
        quantity = self._session.quantity
        self.automatic.setChecked(quantity not in self._fixed)
        self.colors.setEnabled(quantity not in _SIGNED)
        for field, level in zip((self.low, self.high), self.levels, strict=True):
            field.set_unit(quantity.unit)
            field.show_value(float(f"{level:.4g}"))
        self._complain("")


def automatic_levels(maps: Maps | None, quantity: Quantity) -> Limits:
    if maps is None or quantity is Quantity.CONFIDENCE:
        return 0.0, 1.0
    low, high = shared_limits([maps[quantity]])
    reach = max(-low, high)
    return (-reach, reach) if quantity in _SIGNED else (low, high)
