import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from shearscope.editing.settings import change_settings
from shearscope.inspector.window import Inspector
from tests.analysis.test_intervals import LEFT, write_halves
from tests.test_shots import arrays, pulse, saved


@pytest.fixture(autouse=True)
def quick_method(session):
    change_settings(session, "Method", {"method": "cross-correlation"}, shared=True)


def places_mm(user):
    return {m.shots: round(m.source.x_m * 1e3, 1) for m in user.window.editor.sources.markers}


def test_selected_files_are_combined_and_separated_with_undo(user, session, tmp_path):
    places = {"a.npz": -5e-3, "b.npz": 0, "c.npz": 5e-3}
    user.open(*(saved(tmp_path / name, arrays(pulse(x_m))).path for name, x_m in places.items()))
    rows, commands = user.acquisitions, user.window.commands
    commands.combine.trigger()
    assert "Select two or more" in user.answer("OK")
    last = rows.visualRect(rows.model().index(2)).center()
    QTest.mouseClick(rows.viewport(), Qt.LeftButton, Qt.ControlModifier, last)
    commands.combine.trigger()
    user.wait()
    assert [entry.name for entry in session.study.entries] == ["a.npz + c.npz", "b.npz"]
    assert places_mm(user) == {(0,): -5, (1,): 5}
    commands.separate.trigger()
    assert [entry.name for entry in session.study.entries] == ["a.npz", "c.npz", "b.npz"]
    user.keys("Ctrl+Z")
    user.keys("Ctrl+Z")
    assert [entry.name for entry in session.study.entries] == ["a.npz", "b.npz", "c.npz"]


def test_repeats_share_a_marker_which_moves_them_alone(user, session, tmp_path):
    shots = pulse(-5e-3), pulse(5e-3), pulse(5e-3, seed=1)
    user.open(saved(tmp_path / "scan.npz", arrays(*shots)).path)
    assert places_mm(user) == {(0,): -5, (1, 2): 5}
    user.drag((5, 16), (6, 16), (6.5, 16), view=0)
    assert {name.partition(".")[0] for name in session.entry.overrides} == {"shot-2", "shot-3"}
    for _ in ("at once", "in the new map"):
        assert places_mm(user) == {(0,): -5, (1, 2): pytest.approx(6.5, abs=0.2)}
        user.wait()
    assert session.result.findings[0].message.startswith("Shot 2, Shot 3: The wave starts at x = 5")
    user.window.commands.reset_sources.trigger()
    assert session.entry.overrides == {}


def test_a_needle_is_tilted_about_its_other_handle(user, session, tmp_path):
    user.open(saved(tmp_path / "scan.npz", arrays(pulse(0), source="needle")).path)
    upper, lower = np.array(user.window.editor.sources.markers[0].handles) * 1e3
    user.drag(lower, (1, lower[1]), (2, lower[1]), view=0)
    user.wait()
    (marker,) = user.window.editor.sources.markers
    assert np.array(marker.handles) * 1e3 == pytest.approx(
        np.array([upper, (2, lower[1])]), abs=0.15
    )
    tilt_rad = np.arctan(2 / (lower[1] - upper[1]))
    assert session.entry.overrides["source_angle_rad"] == pytest.approx(tilt_rad, abs=0.02)


def test_the_inspector_steps_through_the_shots_and_says_which_has_no_wave(user, tmp_path):
    user.open(saved(tmp_path / "scan.npz", arrays(pulse(0), pulse(1.0))).path)
    inspector = user.panel(Inspector)
    user.wait()
    assert (inspector.shot.currentText(), inspector.findings.text()) == ("Shot 1", "")
    user.press(inspector.next_shot)
    user.wait()
    assert inspector.shot.currentText() == "Shot 2"
    assert inspector.findings.text().startswith("No shear wave")


def test_the_roi_table_gives_intervals_and_their_map_can_be_seen(user, session, tmp_path):
    user.open(write_halves(tmp_path / "maps.npz"))
    session.edit("Add", session.study.with_roi(LEFT))
    row = user.table()
    assert float(row["Young's modulus (kPa)", "± 95%"]) == 1.2
    assert ("Young's modulus (kPa)", "SD") not in row
    user.choose(user.views.quantity, "Modulus uncertainty")
    assert float(user.table()["Modulus uncertainty (%)", "Mean"]) == 10
