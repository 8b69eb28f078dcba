import re

import numpy as np
import pypdf
import pytest
from PySide6.QtCore import QLocale

import swecore
from shearscope.exporting.report_preview import ReportPreview
from shearscope.liver.panel import LiverPanel
from shearscope.panels.acquisitions import value_of
from swecore.study.exam import Job
from tests.app.acquisitions import write_pulse
from tests.exact_push import GRID, push
from tests.study.studies import CIRCLE


@pytest.fixture
def panel(user, session):
    session.edit("Start", swecore.new_study([], liver_exam=True))
    return user.panel(LiverPanel)


def enter(user, field, text):
    user.type(field, text)
    user.wait()


def test_typed_values_get_a_category_once_there_are_enough(user, panel, session):
    enter(user, panel.form.values, "6.0, 6.2 5.9")
    assert (panel.median.text(), panel.category.text()) == ("6.0 kPa (1.41 m/s)", "")
    assert panel.needs.text().startswith("Add 2 more")
    enter(user, panel.form.values, "6.0 6.2 5.9 6.4 6.1")
    assert (panel.needs.text(), panel.category.text()[:11]) == ("", "Under 9 kPa")
    session.document.undo_stack.undo()
    assert panel.form.values.text() == "6 6.2 5.9"


@pytest.mark.parametrize(("text", "words"), [("6,1", "with spaces"), ("6100", "not a stiffness")])
def test_what_is_no_stiffness_changes_nothing(user, panel, session, text, words):
    enter(user, panel.form.values, text)
    assert session.study.typed_values == ()
    assert words in panel.form.problem.text()


def test_a_decimal_comma_is_one_where_that_is_the_custom(user, panel, session):
    QLocale.setDefault(QLocale("de_DE"))
    try:
        enter(user, panel.form.values, "6,1 7,2")
    finally:
        QLocale.setDefault(QLocale.c())
    assert [each.value for each in session.study.typed_values] == pytest.approx([6100, 7200])


def test_files_opened_after_a_visit_is_dated_are_the_next_visit(user, panel, session, tmp_path):
    enter(user, panel.form.values, "6.0 6.2 5.9 6.4 6.0")
    enter(user, panel.form.date, "2026-01-05")
    session.edit("Set", session.study.with_roi(CIRCLE).with_settings(method="piecewise-linear"))
    user.open(*(write_pulse(tmp_path / f"{n}.npz", 1.98 + n / 100, source="") for n in range(5)))
    enter(user, panel.form.date, "2026-07-06")
    assert panel.change.text().startswith("Not judged")
    user.press(panel.confirm_button)
    user.wait()
    assert panel.reading.modulus.median == pytest.approx(12e3, rel=0.02)
    assert re.fullmatch(r"Stiffer: \+\d+\.\d% since 2026-01-05 \(6.0 kPa\).", panel.change.text())
    assert panel.trend.shown.x_names == {0: "2026-01-05", 182: "2026-07-06"}


def test_from_the_welcome_page_to_a_report_there_is_one_number(user, window, session, tmp_path):
    motion, _ = push(2000, 2.0, noise_m=5e-8)
    arrays = {"displacement_m": motion.values, "t_s": motion.t_s, **GRID.axes}
    np.savez(tmp_path / "a.npz", source="push", source_x_m=0.0, **arrays)
    user.press(window.welcome.jobs[Job.LIVER_EXAM])
    user.give_path(tmp_path / "a.npz")
    user.click((8, 20))
    panel = user.panel(LiverPanel)
    user.wait()
    kpa = f"{panel.reading.modulus.median / 1e3:.1f}"
    assert value_of(session, session.entry) == f"{kpa} kPa"
    assert user.table()["Stiffness (kPa)", "Mean"] == kpa
    user.keys("Ctrl+P")
    user.press(user.dialog(ReportPreview).save_button)
    user.give_path(tmp_path / "report.pdf")
    assert f"median {kpa} kPa" in pypdf.PdfReader(tmp_path / "report.pdf").pages[0].extract_text()
