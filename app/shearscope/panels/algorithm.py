"""The method and its settings. Every control is made from a parameter's declaration."""

from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.editing.settings import change_settings, revert_setting
from shearscope.session import Session
from shearscope.widgets.controls import Choice, Fold
from shearscope.widgets.parameter import ParameterRow
from swecore.data.grid import CartesianGrid, step
from swecore.data.selection import Crop, FrameSelection
from swecore.data.setup import Setup, Spacing, Timing
from swecore.methods import AUTO, all_methods, plugin_failures
from swecore.settings import METHOD, PRESETS, Settings, Trust, declared, parameter_groups, qualified
from swecore.support.errors import InputError
from swecore.support.parameters import Declaration, Scalar, declarations

# Facts about one file, unlike the settings, which are choices about a study.
_CORRECTION_GROUPS = Timing, Setup, Spacing, FrameSelection, Crop
_CORRECTIONS = {each.name: each for group in _CORRECTION_GROUPS for each in declarations(group)}
_AUTO_SUMMARY = "Chooses a method from the data, and says why."
_ABSENT = "This method is not installed. The study keeps its settings."


class AlgorithmPanel(QScrollArea):
    """Filled once a worker has loaded the methods, which `prepare` or a first showing starts."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows: list[ParameterRow] = []
        self.extras: dict[str, QCheckBox] = {}
        self._sections: dict[str, QWidget] = {}
        self._shown: object = None
        self._shown_extras: tuple[str, ...] = ()
        self.method, self.preset = Choice(), Choice()
        self.scope, self.correction_scope = _scope(shared=True), _scope(shared=False)
        self.summary = theme.label(role="muted", wrap=True)
        self.problem = theme.label(role="error", wrap=True)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._lane = session.jobs.lane(self)

    def showEvent(self, event: QShowEvent) -> None:
        self.prepare()

    def prepare(self) -> None:
        session = self._session
        if self.widget() is None:
            self._lane.run(lambda _: session.pipeline, lambda _: self._build())

    def _build(self) -> None:
        session = self._session
        self._extras_column = _column()
        self._fill_choices()
        cut_off = self._row(declarations(Trust)[0])
        cut_off.add_slider()
        self._sections = {
            name: self._section(method.title, method.declarations)
            for name, method in all_methods().items()
            if method.declarations
        }
        placed = {Trust, *_CORRECTION_GROUPS}
        general = {
            title: group for title, group in parameter_groups().items() if group not in placed
        }
        selection = *declarations(FrameSelection), *declarations(Crop)
        corrections = [each for each in _CORRECTIONS.values() if each not in selection]
        leaving_out = Fold("Frames and crop", _column(*map(self._row, selection)), role="more")
        self.also_run = Fold("Also run on every acquisition", self._extras_column)
        body = _column(
            _line("Settings for", self.scope),
            _line("Method", self.method),
            self.summary,
            *(theme.label(each, "warning", wrap=True) for each in plugin_failures()),
            _line("Preset", self.preset),
            cut_off,
            self.also_run,
            *self._sections.values(),
            *(Fold(t, _column(*map(self._row, declarations(g)))) for t, g in general.items()),
            self._section(
                "Corrections to the file", corrections, self.correction_scope, leaving_out
            ),
            margin=10,
        )
        self.setWidget(body)
        self._show_problem("")
        for signal in (session.study_changed, session.scene_changed, session.result_changed):
            signal.connect(self._refresh)
        session.entry_changed.connect(self._refresh)
        self._refresh()

    def _fill_choices(self) -> None:
        self.method.addItem("Automatic", AUTO)
        for name, method in all_methods().items():
            self.method.addItem(method.title, name)
            tip = f"{method.summary}\nAdds it to tables and comparisons."
            self._offer_extra(name, method.title, tip)
        self.method.activated.connect(
            lambda: self._change("Change method", {METHOD: self.method.currentData()})
        )
        self.preset.setPlaceholderText("Custom")
        self.preset.setToolTip("Replace the method and its settings with a named set")
        self._presets = {"Defaults": {}, **PRESETS}
        self.preset.addItems(list(self._presets))
        self.preset.textActivated.connect(self._apply_preset)

    def _offer_extra(self, name: str, title: str, tip: str) -> None:
        self.extras[name] = box = QCheckBox(title.replace("&", "&&"))
        box.setToolTip(theme.literal(tip))
        box.clicked.connect(self._choose_extras)
        cast(QVBoxLayout, self._extras_column.layout()).addWidget(box)

    def _section(
        self, title: str, group: Iterable[Declaration], scope: Choice | None = None, *more: QWidget
    ) -> QWidget:
        rows = [self._row(each) for each in group]
        parts: list[QWidget] = [_line("Correct", scope)] if scope else []
        parts += [row for row in rows if not row.declaration.advanced]
        parts += more
        if folded := [row for row in rows if row.declaration.advanced]:
            parts.append(Fold("More", _column(*folded), role="more") if parts else _column(*folded))
        section = Fold(title, _column(*parts))
        section.button.setChecked(len(folded) < len(rows))
        return section

    def _row(self, declaration: Declaration) -> ParameterRow:
        row = ParameterRow(declaration)
        row.edited.connect(partial(self._edit, row))
        row.released.connect(self._session.end_gesture)
        row.reverted.connect(lambda: self._revert(row))
        row.refused.connect(lambda why: self._show_problem(why, row))
        self.rows.append(row)
        return row

    def _edit(self, row: ParameterRow, value: Scalar, is_drag: bool) -> None:
        name, label = row.declaration.name, row.declaration.label
        self._change(f"Set {label}", {name: value}, name if is_drag else None, row)

    def _revert(self, row: ParameterRow) -> None:
        try:
            revert_setting(self._session, f"Reset {row.declaration.label}", row.declaration.name)
        except InputError as error:
            self._show_problem(str(error), row)

    def _change(
        self,
        label: str,
        changes: Mapping[str, Scalar],
        merge_key: Hashable = None,
        row: ParameterRow | None = None,
    ) -> None:
        scope = self.correction_scope if changes.keys() <= _CORRECTIONS.keys() else self.scope
        try:
            shared = scope.currentData()
            change_settings(self._session, label, changes, shared=shared, merge_key=merge_key)
        except InputError as error:
            self._shown = None
            self._refresh()
            self._show_problem(str(error), row)
        else:
            self._show_problem("")

    def _apply_preset(self, name: str) -> None:
        self._change("Apply preset", _choices(Settings().updated(self._presets[name])))

    def _choose_extras(self) -> None:
        chosen = tuple(name for name, box in self.extras.items() if box.isChecked())
        self._session.edit("Choose methods", self._session.study.replace(extra_methods=chosen))

    def _show_problem(self, text: str, row: QWidget | None = None) -> None:
        """Under the control that it is about."""
        above = row or self.summary
        if (parent := above.parentWidget()) and isinstance(column := parent.layout(), QVBoxLayout):
            column.removeWidget(self.problem)
            column.insertWidget(column.indexOf(above) + 1, self.problem)
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _refresh(self) -> None:
        session, study = self._session, self._session.study
        overrides = session.entry.overrides if session.entry else {}
        state = study.settings, overrides, study.extra_methods, session.scene, session.result
        if state == self._shown:  # As at every step of an ROI's drag.
            return
        self._shown, settings = state, session.settings
        values, facts = settings.qualified_values(), _facts(session)
        overrides = qualified(overrides, kept=True)
        for row in self.rows:
            name = row.declaration.name
            row.show_value(values[name], facts.get(name), is_own=name in overrides)
        self._show_methods(settings, is_own=METHOD in overrides)
        chosen = _choices(settings)
        matches = (n for n, p in self._presets.items() if _choices(Settings().updated(p)) == chosen)
        self.preset.setCurrentIndex(self.preset.findText(next(matches, "")))

    def _show_methods(self, settings: Settings, *, is_own: bool) -> None:
        session, method = self._session, settings.method
        self.method.setPlaceholderText(method)
        self.method.show_value(method)
        summaries = {AUTO: _AUTO_SUMMARY} | {n: each.summary for n, each in all_methods().items()}
        summary = summaries.get(method, _ABSENT)
        self.summary.setText(summary + " Chosen for this acquisition alone." * is_own)
        in_use = {method, *session.study.extra_methods}
        if method == AUTO:
            from swecore.methods.auto import INVERSION

            result = session.result
            in_use.add(result.method if result and not result.is_preview else INVERSION)
        if session.study.extra_methods != self._shown_extras:
            self._shown_extras = session.study.extra_methods
            self.also_run.button.setChecked(True)
        for name, section in self._sections.items():
            section.setVisible(name in in_use)
        for name in session.study.extra_methods:
            if name not in self.extras:
                self._offer_extra(name, f"{name} (not installed)", _ABSENT)
        for name in self.extras:
            is_extra = name in session.study.extra_methods
            self.extras[name].setChecked(is_extra)
            self.extras[name].setVisible(is_extra or name != session.study.settings.method)


def _choices(settings: Settings) -> dict[str, Scalar]:
    values = settings.qualified_values()
    names = (each.name for group in declared().values() for each in group)
    return {METHOD: settings.method} | {n: values[n] for n in names if n not in _CORRECTIONS}


def _facts(session: Session) -> dict[str, Scalar]:
    """What applies to the acquisition on screen when a correction is left empty."""
    if (scene := session.scene) is None:
        return {}
    setup, t_s = scene.acquisition.setup, scene.t_s
    facts = dict(setup) | {"sound_speed_m_s": setup.sound_speed, "density_kg_m3": setup.density}
    if setup.source_x_m is None and session.result:
        facts["source_x_m"] = session.result.source_x_m
    if t_s is not None and len(t_s) > 1:
        facts["frame_rate_hz"] = 1 / float(np.median(np.diff(t_s)))
    if isinstance(scene.grid, CartesianGrid) and scene.calibrated:
        facts["lateral_step_m"] = step(scene.grid.x_m)
        if scene.acquisition.bmode is None:  # Tracking thins the samples of echoes.
            facts["depth_step_m"] = step(scene.grid.z_m)
    return facts


def _scope(*, shared: bool) -> Choice:
    choice = Choice()
    choice.offer({True: "All acquisitions", False: "This acquisition only"}, shared)
    choice.setToolTip("Which acquisitions the next change below applies to")
    return choice


def _line(title: str, control: QWidget) -> QWidget:
    line, label = QWidget(), theme.label(title)
    label.setMinimumWidth(80)
    control.setAccessibleName(title)
    layout = QHBoxLayout(line)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(label)
    layout.addWidget(control, 1)
    return line


def _column(*widgets: QWidget, margin: int = 0) -> QWidget:
    column = QWidget()
    layout = QVBoxLayout(column)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(5)
    for widget in widgets:
        layout.addWidget(widget)
    if margin:
        layout.addStretch()
    return column
