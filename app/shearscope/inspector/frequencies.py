"""Choose the band that is fitted, and the frequency at which the phase speed is read and mapped."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from shearscope import theme
from shearscope.editing.settings import change_settings
from shearscope.session import Session
from shearscope.widgets.controls import NumberField
from swecore.maps import Quantity
from swecore.settings import declared, full_names
from swecore.support.errors import InputError

_PHASE_SPEED = "phase-speed"
_CAPTIONS = {"fit_from_hz": "Fit from", "fit_to_hz": "to", "phase_frequency_hz": "Read at"}


class Frequencies(QWidget):
    """They are settings of the study, as in the Algorithm tab."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.fields = {name: NumberField("Hz") for name in _CAPTIONS}
        self.map_button = QPushButton("Map it", autoDefault=False)
        self.map_button.setToolTip("Map the phase speed at this frequency, in every acquisition")
        self.map_button.clicked.connect(self._map)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for index, (name, field) in enumerate(self.fields.items()):
            field.setFixedWidth(64)
            field.setPlaceholderText("Auto")
            field.entered.connect(partial(self._enter, name))
            field.refused.connect(session.notified)
            grid.addWidget(theme.label(_CAPTIONS[name], "muted"), *divmod(2 * index, 4))
            grid.addWidget(field, *divmod(2 * index + 1, 4))
        grid.addWidget(self.map_button, 1, 2, 1, 2)

    def refresh(self) -> None:
        """Call it only once a wave has been computed, since the methods are slow to import."""
        values = self._session.settings.qualified_values()
        for name, field in self.fields.items():
            value = values[full_names(name)[0]]
            field.show_value(None if value is None else float(value))

    def _enter(self, name: str, value: float | None) -> None:
        every = {each.name: each for group in declared().values() for each in group}
        changes = {name: every[full_names(name)[0]].default if value is None else value}
        try:
            change_settings(self._session, "Choose frequencies", changes, shared=True)
        except InputError as error:
            self._session.notified.emit(str(error))
        self.refresh()

    def _map(self) -> None:
        session = self._session
        if _PHASE_SPEED not in session.methods:
            methods = *session.study.extra_methods, _PHASE_SPEED
            session.edit("Map the phase speed", session.study.replace(extra_methods=methods))
        session.show_method(_PHASE_SPEED)
        session.show_quantity(Quantity.SPEED)
