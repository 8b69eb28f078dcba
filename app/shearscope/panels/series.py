"""Give acquisitions their groups and positions, and see an ROI along them."""

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.panels.answers import Answers, Question
from shearscope.session import Session
from shearscope.widgets.controls import Choice, decimal_mark, typed_number
from shearscope.widgets.sheet import Cells, Sheet
from swecore.export.plot import Plot
from swecore.export.series import anisotropy_plot, series_plot
from swecore.study.groups import PositionAxis, SeriesPosition
from swecore.study.outcomes import Measured
from swecore.study.positions import ANGLE, TEMPERATURE, TIMES, typed_position
from swecore.study.trends import is_angle
from swecore.support.errors import InputError

_GROUP = 1
_ELLIPSE = 1
_SHEET_WIDTH = 360
_USUAL_UNITS = {each.label.lower(): each.unit for each in (ANGLE, TEMPERATURE, TIMES["s"])}


class SeriesPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.sheet = Sheet("Acquisition", "Group", "Position")
        self.sheet.setToolTip("Type a number or a date as 2026-03-04, or paste a column")
        self.from_names = QPushButton("From names", autoDefault=False)
        self.from_names.setToolTip("Take the groups and positions from names such as heat_45C")
        self.label = QLineEdit(placeholderText="Time, Angle…")
        self.unit = QLineEdit(placeholderText="Unit")
        self.problem = theme.label(role="error", wrap=True)
        self.roi = Choice(tip="The ROI that is plotted, in the quantity of the map view")
        self.roi.setMinimumContentsLength(12)
        questions: dict[str, Question] = {
            "Plot": self._plot,
            "Ellipse": lambda measured: anisotropy_plot(measured, self._roi_names),
            "Table": lambda measured: self._plot(measured).table(),
        }
        self.answers = Answers(session, questions, self.roi)
        self._lay_out()
        self.sheet.edited.connect(self._enter)
        self.sheet.refused.connect(self._follow)
        self.from_names.clicked.connect(self._read_names)
        self.label.editingFinished.connect(self._name_the_axis)
        self.unit.editingFinished.connect(self._name_the_axis)
        self.roi.activated.connect(self.answers.refresh)
        session.study_changed.connect(self._follow)
        self._follow()

    @property
    def _roi_names(self) -> list[str]:
        return [name] if (name := self.roi.currentData()) else []

    def _plot(self, measured: Measured) -> Plot:
        return series_plot(measured, self._session.quantity, self._roi_names)

    def _lay_out(self) -> None:
        self.unit.setFixedWidth(56)
        controls, column = QHBoxLayout(), QVBoxLayout(left := QWidget())
        for widget in (self.from_names, theme.label("Position is", "muted"), self.label, self.unit):
            controls.addWidget(widget)
        left.setFixedWidth(_SHEET_WIDTH)
        column.setContentsMargins(2, 2, 0, 0)
        column.addLayout(controls)
        column.addWidget(self.sheet, 1)
        column.addWidget(self.problem)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 2, 0, 0)
        row.addWidget(left)
        row.addWidget(self.answers, 1)

    def _follow(self, problem: str = "") -> None:
        study = self._session.study
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self.sheet.show_rows([(e.name, e.group or "", _typed(e.position)) for e in study.entries])
        self.label.setText(study.position_axis.label)
        self.unit.setText(study.position_axis.unit)
        self.from_names.setEnabled(len(study.entries) > 1)
        self.answers.tabs.setTabVisible(_ELLIPSE, is_angle(study.position_axis))
        self.roi.offer(
            {"": "All ROIs"} | {name: name for name in study.roi_names}, self.roi.currentData()
        )

    def _enter(self, cells: Cells) -> None:
        """All of the cells, or none if one cannot be read."""
        study = self._session.study
        entries = list(study.entries)
        try:
            for (row, column), text in cells.items():
                if column == _GROUP:
                    entries[row] = entries[row].replace(group=text)
                else:
                    entries[row] = entries[row].replace(position=typed_position(text, typed_number))
        except InputError as error:
            self._follow(str(error))
        else:
            self._session.edit("Edit series", study.replace(entries=tuple(entries)))
            self._follow()

    def _read_names(self) -> None:
        try:
            self._session.edit("Series from names", self._session.study.with_positions_from_names())
        except InputError as error:
            self._follow(str(error))

    def _name_the_axis(self) -> None:
        study, label, unit = (
            self._session.study,
            self.label.text().strip(),
            self.unit.text().strip(),
        )
        if label != study.position_axis.label:
            unit = unit or _USUAL_UNITS.get(label.lower(), "")
        axis = PositionAxis(label=label, unit=unit)
        self._session.edit("Name the positions", study.replace(position_axis=axis))


def _typed(position: SeriesPosition | None) -> str:
    return (
        "" if position is None else PositionAxis().in_words(position).replace(".", decimal_mark())
    )
