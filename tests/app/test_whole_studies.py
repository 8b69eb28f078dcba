"""The manual's phantom study and liver exam, through the real controls and from `swecore batch`."""

import csv

import numpy as np
import openpyxl
import pypdf
import pytest

from shearscope.editing.editor import Tool
from shearscope.liver.panel import LiverPanel
from swecore.study.exam import Job
from tests.app.acquisitions import write_pulse
from tests.cli.commands import swecore_command


def batch(study, folder, *options):
    assert swecore_command("batch", study, "-o", folder, "--jobs", 1, *options).status == 0
    return folder


def cells(workbook):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(workbook)}


def words(pdf):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(pdf).pages).split())


def test_a_phantom_study_gives_table_1_and_figure_2_and_is_regenerated(user, window, tmp_path):
    study = tmp_path / "phantom.shearscope"
    speeds = np.linspace(1.9, 2.1, 10)
    files = [write_pulse(tmp_path / f"{n}.npz", c, rows=11) for n, c in enumerate(speeds)]
    user.press(window.welcome.open_button)
    user.give_path(*files)
    user.choose(user.algorithm.method, "Particle filter")
    user.press(user.algorithm.also_run.button)
    user.press(user.algorithm.extras["piecewise-linear"])
    user.use(window.commands.share_new)
    places = {"Inclusion": (8, 14), "Partially ablated": (8, 24), "Background": (-8, 20)}
    for row, (name, place) in enumerate(places.items()):
        user.take(Tool.RECTANGLE)
        user.click(place)
        user.rename_row(user.roi_table, row, name)
    assert [roi.shape.area_m2 for roi in user.session.study.rois] == pytest.approx([50e-6] * 3)
    user.wait()
    user.choose(user.views.quantity, "Shear wave speed")
    user.type(user.views.coloring.high, "7")
    user.export("Methods side by side…", tmp_path / "table 1.csv")
    user.export("Figure…", tmp_path / "figure 2.svg")
    user.use(window.commands.save)
    user.give_path(study)

    table = (tmp_path / "table 1.csv").read_text("utf-8-sig")
    assert table == (batch(study, tmp_path / "first") / "methods.csv").read_text("utf-8-sig")
    rows = list(csv.DictReader(table.splitlines()))
    assert [(row["ROI"], row["n"]) for row in rows] == [(name, "10") for name in places]
    for method in ("particle-filter", "piecewise-linear"):
        means = [float(row[f"Speed, {method} (m/s)"].split()[0]) for row in rows]
        assert means == pytest.approx([2, 2, 2], rel=0.02)
    figure = (tmp_path / "figure 2.svg").read_text("utf-8")
    for text in ("Particle filter", "Piecewise-linear fit", "Group speed (m/s)", ">7<", *places):
        assert text in figure

    user.keys("Ctrl+N")
    user.press(window.welcome.recent[0])
    user.wait()
    assert user.views.map.key.levels == (0, 7)
    user.choose(user.algorithm.correction_scope, "All acquisitions")
    user.type(user.setting("frame_rate_hz"), "4000")
    user.wait()
    (again := tmp_path / "again").mkdir()
    user.export("Everything…", again)

    tables = cells(again / "tables.xlsx")
    second = batch(study, tmp_path / "second", "--set", "frame_rate_hz=4000")
    assert tables == cells(second / "tables.xlsx")
    assert float(tables["Methods"][1][1].split()[0]) == pytest.approx(1.6, rel=0.02)
    assert "Frame rate 4000 Hz" in words(again / "report.pdf")
    assert "Piecewise-linear fit" in words(again / "figure.pdf")


def test_a_liver_exam_gives_a_reliable_median_and_a_report(user, window, tmp_path):
    study = tmp_path / "exam.shearscope"
    speeds = 1.55, 1.59, 2.6, 1.61, 1.65, 1.6
    user.open_with_dialog(*(write_pulse(tmp_path / f"{n}.npz", c) for n, c in enumerate(speeds)))
    user.choose(user.algorithm.method, "Cross-correlation")
    user.type(user.title, "Exam <b>7")
    for number in range(len(speeds)):
        user.pick_row(user.acquisitions, number)
        user.wait()
        user.take(Tool.CIRCLE)
        user.click((8, 19 + number))
    circles = [roi.shape for entry in user.session.study.entries for roi in entry.rois]
    assert [circle.diameter_m for circle in circles] == [10e-3] * 6
    user.pick_row(user.acquisitions, 2)
    user.reject("Breathed in")
    window.commands.jobs[Job.LIVER_EXAM].trigger()
    panel = user.panel(LiverPanel)
    user.wait()
    reading = panel.reading
    assert (reading.n, reading.verdict) == (5, "Reliable")
    assert reading.speed.median == pytest.approx(1.6, rel=0.01)

    user.pick_row(user.acquisitions, 0)
    user.export("Report…", tmp_path / "report")
    user.export("Tables…", tmp_path / "tables")
    user.keys("Ctrl+S")
    user.give_path(study)
    folder = batch(study, tmp_path / "batch", "--report")
    assert cells(tmp_path / "tables.xlsx") == cells(folder / "tables.xlsx")
    report = words(tmp_path / "report.pdf")
    assert report == words(folder / "report.pdf")
    for text in ("Exam <b>7", reading.median, "Under 9 kPa", "Rejected: Breathed in"):
        assert text in report
