"""Choose, tune and check the tissue classes."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QHBoxLayout,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.classes.agreement import AgreementView
from shearscope.classes.files import ask_to_load, ask_to_save
from shearscope.classes.plot import ThresholdsPlot
from shearscope.classes.tables import ClassTable
from shearscope.session import Session
from shearscope.widgets.controls import Choice, tool_button
from swecore.analysis import tuning
from swecore.analysis.agreement import class_areas
from swecore.analysis.presets import built_in_presets
from swecore.analysis.thresholds import Thresholds, built_in
from swecore.maps import Quantity
from swecore.study.labels import with_label_renamed
from swecore.support.errors import InputError

AUTOMATIC = "The default for each map"


class ThresholdsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._presets = list(built_in_presets().values())
        self._before_drag: Thresholds | None = None
        self.preset = _combo("A set of classes and thresholds", [p.name for p in self._presets])
        self.preset.addItem(AUTOMATIC)
        self.load = tool_button("folder-open-outline", "Load a preset or classifier…", self._load)
        self.save = tool_button("content-save-outline", "Save as a preset…", self._save)
        self.source = theme.label(role="muted", wrap=True)
        self.quantities = _combo("What tissue is classed on", list(tuning.QUANTITY_CHOICES))
        self.combine = _combo(
            "Whether tissue must reach both values of a threshold, or either", ["both", "either"]
        )
        self.add = tool_button("plus", "Add a class above the selected one", self._add_class)
        self.remove = tool_button("minus", "Remove the selected class", self._remove_class)
        self.plot = ThresholdsPlot(session)
        self.table = ClassTable()
        self.problem = theme.label(role="error", wrap=True)
        self.agreement = AgreementView(session)
        self._lay_out()
        self.preset.activated.connect(self._choose_preset)
        self.quantities.textActivated.connect(self._choose_quantities)
        self.combine.textActivated.connect(self._choose_combination)
        self.plot.dragged.connect(self._drag)
        self.plot.released.connect(self._end_drag)
        self.table.cut_typed.connect(self._type_cut)
        self.table.refused.connect(self._refuse)
        self.table.renamed.connect(self._rename)
        self.table.color_clicked.connect(self._recolor)
        session.classes_changed.connect(self._refresh)
        self._refresh()

    @property
    def thresholds(self) -> Thresholds:
        return self._session.thresholds or built_in("neutral")

    def _lay_out(self) -> None:
        self.combine.setFixedWidth(68)
        self.source.setAlignment(Qt.AlignmentFlag.AlignTop)
        for label in (self.source, self.problem):
            label.setMinimumWidth(60)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        column.addLayout(_row(self.preset, self.load, self.save))
        column.addWidget(self.source)
        column.addLayout(_row(self.quantities, self.combine, self.add, self.remove))
        column.addWidget(self.plot, 1)
        for widget in (self.table, self.problem, self.agreement):
            column.addWidget(widget)

    def _refresh(self) -> None:
        session, thresholds = self._session, self.thresholds
        maps, areas = session.maps, None
        self.problem.hide()
        self._show_choices(thresholds)
        if maps is None or not maps.valid.any():
            self.plot.show_note("No trusted values to class." if maps else "No map yet.")
        elif objection := thresholds.objection(maps):
            self.plot.show_note(objection)
        elif session.classes is not None:
            self.plot.show_classes(maps, thresholds)
            areas = class_areas(maps.grid, session.classes, len(thresholds.classes))
        self.table.show_classes(thresholds, areas, f"{session.length_unit}²")

    def _show_choices(self, thresholds: Thresholds) -> None:
        maps, is_cut = self._session.maps, thresholds.classifier is None
        is_preset = thresholds in self._presets
        self.preset.setPlaceholderText(thresholds.name or " ")
        self.preset.setCurrentIndex(self._presets.index(thresholds) if is_preset else -1)
        if not self._before_drag:  # A change in its height would move the plot under the pointer.
            self.source.setText(thresholds.source)
        self.source.setToolTip(
            theme.literal("\n".join([thresholds.source, *thresholds.describe()]))
        )
        choices = list(tuning.QUANTITY_CHOICES.values())
        is_listed = thresholds.quantities in choices
        self.quantities.setPlaceholderText(" and ".join(q.label for q in thresholds.quantities))
        self.quantities.setCurrentIndex(choices.index(thresholds.quantities) if is_listed else -1)
        self.quantities.setEnabled(maps is not None)
        self.combine.setCurrentText(thresholds.combine)
        self.combine.setVisible(len(thresholds.cuts) == 2)
        self.add.setEnabled(is_cut)
        self.remove.setEnabled(is_cut and len(thresholds.classes) > 2)

    def _apply(self, label: str, thresholds: Thresholds | None, merge_key: Hashable = None) -> None:
        self._session.edit(label, self._session.study.replace(thresholds=thresholds), merge_key)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._refuse(str(error))

    def _refuse(self, reason: str) -> None:
        """Put the controls back, and say why."""
        self._refresh()
        self.problem.setText(reason)
        self.problem.show()

    def _choose_preset(self, index: int) -> None:
        self._apply("Choose thresholds", [*self._presets, None][index])
        self._refresh()

    def _choose_quantities(self, title: str) -> None:
        quantities, maps = tuning.QUANTITY_CHOICES[title], self._session.maps
        with self._reporting():
            if maps and quantities != self.thresholds.quantities:
                changed = tuning.on_quantities(self.thresholds, quantities, maps)
                self._apply("Change the thresholds' quantity", changed)

    def _choose_combination(self, combine: str) -> None:
        self._apply("Change how thresholds combine", tuning.tuned(self.thresholds, combine=combine))

    def _drag(self, index: int, values: list[float]) -> None:
        # Each step starts afresh, so that a cut that was pushed along comes back.
        thresholds = self._before_drag = self._before_drag or self.thresholds
        for quantity, value in zip(thresholds.quantities, values, strict=True):
            thresholds = tuning.with_cut(thresholds, quantity, index, value)
        self._apply("Move threshold", thresholds, merge_key="threshold")

    def _end_drag(self) -> None:
        self._before_drag = None
        self._session.end_gesture()
        self._refresh()

    def _type_cut(self, index: int, quantity: str, value: float) -> None:
        self._apply(
            "Set threshold", tuning.with_cut(self.thresholds, Quantity(quantity), index, value)
        )

    def _rename(self, index: int, name: str) -> None:
        with self._reporting():
            renamed = tuning.with_class(self.thresholds, index, name=name)
            study = with_label_renamed(self._session.study, self.thresholds.names[index], name)
            self._session.edit("Rename class", study.replace(thresholds=renamed))

    def _recolor(self, index: int) -> None:
        thresholds = self.thresholds
        for place, color in enumerate(tuning.COLORS):
            QColorDialog.setCustomColor(place, QColor(color))
        chosen = QColorDialog.getColor(thresholds.classes[index].color, self, "Colour of the class")
        if chosen.isValid():
            self._apply("Recolour class", tuning.with_class(thresholds, index, color=chosen.name()))

    def _selected(self) -> int:
        """The selected class, or else the stiffest."""
        return self.table.currentRow() % len(self.thresholds.classes)

    def _add_class(self) -> None:
        self._apply("Add class", tuning.splitting_class(self.thresholds, self._selected()))

    def _remove_class(self) -> None:
        self._apply("Remove class", tuning.without_class(self.thresholds, self._selected()))

    def _load(self) -> None:
        ask_to_load(self, lambda loaded: self._apply("Load thresholds", loaded), self._refuse)

    def _save(self) -> None:
        ask_to_save(self, self.thresholds, self._session.notified.emit, self._refuse)


def _combo(tip: str, items: list[str]) -> Choice:
    combo = Choice(items, tip)
    combo.setMinimumWidth(60)  # Or else a long placeholder would widen the panel.
    return combo


def _row(first: QWidget, *others: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setSpacing(3)
    row.addWidget(first, 1)
    for widget in others:
        row.addWidget(widget)
    return row
