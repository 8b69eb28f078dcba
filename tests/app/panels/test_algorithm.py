import numpy as np
import pytest
from PySide6.QtWidgets import QCheckBox, QComboBox

from shearscope.editing.settings import change_settings
from swecore.maps import Quantity
from swecore.methods import all_methods
from swecore.settings import PRESETS, Settings
from swecore.support.units import si_per
from tests.app.acquisitions import write_pulse


@pytest.fixture
def panel(user, window, session, pulse_file):
    change_settings(session, "Method", {"method": "cross-correlation"}, shared=True)
    user.open(pulse_file)
    user.wait()
    return user.algorithm


def row_named(panel, name):
    return next(row for row in panel.rows if row.declaration.name.endswith(name))


def set_another_value(user, row):
    declared, control = row.declaration, row.control
    if isinstance(control, QCheckBox):
        user.press(control)
        return not declared.default
    if isinstance(control, QComboBox):
        value = next(each for each in declared.choices if each != declared.default)
        user.choose(control, value)
        return value
    if declared.name == "frames_left_out":
        user.type(control, "7 1 - 3")
        return "1-3, 7"
    if declared.name == "further_frequencies_hz":
        user.type(control, "200 300")
        return "200, 300"
    if declared.kind is int:
        value = (declared.default or declared.low) + (
            1 if declared.default != declared.high else -1
        )
    elif declared.default:
        value = declared.default * (0.9 if declared.default * 1.1 > declared.high else 1.1)
    else:
        value = (declared.low + 3 * declared.high) / 4
    user.type(control, f"{value / si_per(declared.unit):.10g}")
    return pytest.approx(value)


def test_every_parameter_has_a_control_that_reaches_the_settings(user, session, panel):
    session.close()  # The values matter here, not their maps.
    assert {row.declaration.name for row in panel.rows} == set(Settings().qualified_values())
    before = session.study
    for row in panel.rows:
        expected = set_another_value(user, row)
        assert session.settings.qualified_values()[row.declaration.name] == expected, (
            row.declaration
        )
        assert row.declaration.unit in row.toolTip()
        session.document.undo_stack.undo()
        assert session.study == before
    for name, method in all_methods().items():
        user.choose(panel.method, method.title)
        assert session.settings.method == name
    for name, values in PRESETS.items():
        user.choose(panel.preset, name)
        assert (session.settings, panel.preset.currentText()) == (Settings().updated(values), name)
    user.choose(panel.preset, "Defaults")
    assert session.settings == Settings()
    user.press(panel.extras["ekf"])
    assert session.study.extra_methods == ("ekf",)


def test_a_corrected_frame_rate_changes_only_its_own_acquisition(user, session, panel, tmp_path):
    user.open(write_pulse(tmp_path / "slow.npz", t_s=np.arange(80) / 2500))
    row = row_named(panel, "frame_rate_hz")
    assert (row.control.text(), row.control.placeholderText()) == ("", "2500")

    def speeds():
        user.wait()
        maps = (session.scheduler.outcome(entry.id).result.maps for entry in session.study.entries)
        return [np.nanmedian(each[Quantity.SPEED]) for each in maps]

    user.type(row.control, "7500")
    assert speeds() == pytest.approx([2, 3], rel=0.05)
    user.press(row.revert)
    assert speeds() == pytest.approx([2, 1], rel=0.05)


def test_a_half_typed_value_stays_with_its_acquisition(user, window, session, panel, maps_file):
    user.open(maps_file)
    field = row_named(panel, "frame_rate_hz").control
    field.setFocus()
    user.keys("9", field)
    window.commands.previous.trigger()
    assert [entry.overrides for entry in session.study.entries] == [{}, {"frame_rate_hz": 9}]
    assert field.text() == ""


def test_a_setting_can_be_one_acquisitions_own(user, session, panel):
    user.choose(panel.scope, "This acquisition only")
    user.type(row_named(panel, "min_confidence").control, "0.8")
    assert session.entry.overrides == {"min_confidence": 0.8}
    user.choose(panel.scope, "All acquisitions")
    user.type(row_named(panel, "min_confidence").control, "0.7")
    assert (session.entry.overrides, session.study.settings.values) == ({}, {"min_confidence": 0.7})


def test_a_bad_value_is_explained_and_changes_nothing(user, session, panel):
    before = session.study
    for name, text, explanation in (
        ("min_confidence", "2", "from 0 to 1"),
        ("min_confidence", "nan", "from 0 to 1"),
        ("frame_rate_hz", "1,500", "a point for decimals"),
        ("particles", "100.5", "whole number"),
    ):
        field = row_named(panel, name).control
        shown = field.text()
        user.type(field, text)
        assert explanation in panel.problem.text()
        assert (session.study, field.text()) == (before, shown)
