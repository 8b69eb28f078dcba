"""The manual's way from bare MATLAB files to a paper: in Python, the shell and the window."""

import csv
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest

from shearscope.editing.editor import Tool
from shearscope.importing.dialog import ImportDialog
from shearscope.panels.accuracy import AccuracyPanel
from shearscope.panels.series import SeriesPanel
from tests.app.sheets import type_down
from tests.cli.commands import swecore_command
from tests.test_manual import DOCS, examples, run_python

UNITS = {"depth": "mm", "lateral": "mm", "time": "ms"}
PRACTICE = runpy.run_path(str(DOCS / "practice_files.py"))
HEATED_KPA = [PRACTICE["heated_modulus_kpa"](each) for each in PRACTICE["TEMPERATURES_C"]]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("lab"))
        PRACTICE["write_phantom"]()
        PRACTICE["write_heating"]()
        yield folder


def column(path, name):
    return [
        float(row[name]) for row in csv.DictReader(Path(path).read_text("utf-8-sig").splitlines())
    ]


def test_in_python_and_the_shell(lab):
    table = run_python("from-matlab.md")["phantom"].accuracy_table()
    bias = dict(
        zip(zip(table["ROI"], table["Method"], strict=True), table["Bias (%)"], strict=True)
    )
    assert table["n"] == [3] * 4
    assert abs(bias["Lesion", "wave-inversion"]) < 10 < abs(bias["Lesion", "cross-correlation"])
    assert column("heating.csv", "Temperature (°C)") == list(PRACTICE["TEMPERATURES_C"])
    assert column("heating.csv", "Mean (kPa)") == pytest.approx(HEATED_KPA, rel=0.05)

    for line in examples("from-matlab.md", "sh").replace("\\\n", "").splitlines():
        assert swecore_command(*shlex.split(line)[1:]).status == 0, line
    assert column("bias.csv", "Bias (%)") == column("table-1.csv", "Bias (%)")
    assert column("series.csv", "Mean (kPa)") == column("heating.csv", "Mean (kPa)")
    for name in ("figure-1.pdf", "figure-2.pdf", "figure-3.pdf", "heating.pdf", "bias.pdf"):
        assert Path(name).read_bytes().startswith(b"%PDF")


def open_folder(qtbot, user, folder):
    """Answer the one import dialog, and switch on sharing."""
    user.open_with_dialog(*sorted(folder.iterdir()))
    dialog = user.dialog(ImportDialog)
    form = dialog.form
    qtbot.waitUntil(lambda: not dialog.is_busy, timeout=60_000)
    answers = {form.holds: "Displacement", form.unit: "µm", form.source: "Radiation"}
    answers |= {form.rulers[axis].unit: unit for axis, unit in UNITS.items()}
    for choice, text in answers.items():
        texts = map(choice.itemText, range(choice.count()))
        user.choose(choice, next(each for each in texts if each.startswith(text)))
        qtbot.waitUntil(lambda: not dialog.is_busy, timeout=60_000)
    user.press(dialog.open_button)
    qtbot.waitUntil(lambda: bool(user.session.study.entries), timeout=60_000)
    user.wait()
    user.use(user.window.commands.share_new)


def test_bias_by_method_in_the_window(qtbot, user, lab, tmp_path):
    open_folder(qtbot, user, lab / "phantom")
    for row, (name, x_mm) in enumerate({"Lesion": 0, "Background": 10.5}.items()):
        user.take(Tool.CIRCLE)
        user.drag((x_mm - 3.5, 15.5), (x_mm + 3.5, 22.5))
        user.rename_row(user.roi_table, row, name)
    algorithm = user.algorithm
    user.wait()
    user.press(algorithm.also_run.button)
    user.press(algorithm.extras["cross-correlation"])
    user.show_tab("Accuracy")
    panel = user.panel(AccuracyPanel)
    user.wait()
    assert "nominal value" in panel.answers.chart.note.text()
    type_down(panel.sheet, 1, ["36", "8"])
    user.wait()
    user.press(panel.answers.save_button)
    user.give_path(tmp_path / "table.csv")
    assert column(tmp_path / "table.csv", "Nominal (kPa)") == [36, 36, 8, 8]
    assert np.abs(column(tmp_path / "table.csv", "Bias (%)")[::2]).max() < 10
    for tab, name in enumerate(("bias.svg", "profiles.svg"), start=1):
        panel.answers.tabs.setCurrentIndex(tab)
        panel.answers.chart.menu.save_picture.trigger()
        user.give_path(tmp_path / name)
        assert "cross-correlation" in (tmp_path / name).read_text("utf-8")


def test_a_heating_series_in_the_window(qtbot, user, lab, tmp_path):
    user.session.edit("Quicker", user.session.study.with_settings(method="cross-correlation"))
    open_folder(qtbot, user, lab / "heating")
    user.take(Tool.RECTANGLE)
    user.click((8, 20))
    user.show_tab("Series")
    panel = user.panel(SeriesPanel)
    user.press(panel.from_names)
    user.wait()
    panel.answers.chart.menu.save_numbers.trigger()
    user.give_path(tmp_path / "heating.csv")
    assert column(tmp_path / "heating.csv", "Mean (kPa)") == pytest.approx(HEATED_KPA, rel=0.05)
