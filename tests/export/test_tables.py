import csv
import io
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

import swecore
from swecore.data.findings import Finding, Problem
from swecore.export.table import save_tables
from swecore.export.tables import measurement_table, methods_table, study_tables, summary_table
from swecore.study.outcomes import Measured
from swecore.support.errors import InputError
from tests.app.acquisitions import write_pulse
from tests.study.studies import AWKWARD_NAMES, CIRCLE, GRID, measured_of, result_of, study_of


@pytest.fixture
def measured():
    names = *AWKWARD_NAMES, "-a\tb\n@c", 'say "x", y'
    rois = tuple(swecore.circle(name, 0, 20, 10) for name in names)
    return measured_of([2, np.nan], study_of(2, rois))


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers(measured, tmp_path):
    save_tables(tmp_path / "t.xlsx", study_tables(measured))
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert book.sheetnames == ["Measurements", "Summary", "Methods"]
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    columns = {cells[0]: cells[1:] for cells in book.active.iter_cols(values_only=True)}
    assert columns["ROI"][:3] == AWKWARD_NAMES
    assert columns["E mean (kPa)"][4:6] == (pytest.approx(12), None)


def test_csv_and_the_clipboard_hold_no_formula(measured, tmp_path):
    table = measurement_table(measured)
    table.save(tmp_path / "t.CSV")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "t.CSV").read_text("utf-8-sig"))))
    assert rows == list(csv.DictReader(io.StringIO(table.clipboard_text()), delimiter="\t"))
    assert [row["ROI"] for row in rows[:5]] == ["'=1+1", "<b>&", "$x^$", "'-a b @c", 'say "x", y']
    assert (rows[0]["Kind of speed"], rows[0]["Area (mm²)"]) == ("Group speed", "78.5398")
    assert (rows[5]["Speed mean (m/s)"], rows[5]["Status"]) == ("", "Too few valid pixels (0%)")


def test_table_1_averages_each_acquisitions_mean_and_sd():
    stripes = np.where(np.arange(GRID.shape[1]) % 2, 1.0, -1.0)
    study = study_of(2, (swecore.rectangle("Inclusion", 0, 20, 10, 5),))
    first = measured_of([2 + 0.1 * stripes, 4 + 0.3 * stripes], study)
    second = measured_of([result_of(speed, "piecewise-linear") for speed in (1, 3)], study)
    assert methods_table(Measured.joining(study, [first, second])).records() == [
        {
            "ROI": "Inclusion",
            "Speed, particle-filter (m/s)": "3.00 ± 0.20",
            "Speed, piecewise-linear (m/s)": "2.00 ± 0.00",
            # Each pixel is converted first: 3 (2² + 0.1² + 4² + 0.3²) / 2, and not 3 × 3².
            "E, particle-filter (kPa)": "30.15 ± 4.21",
            "E, piecewise-linear (kPa)": "15.00 ± 0.00",
            "n": "2",
        }
    ]


def test_the_summary_prints_its_rule_and_what_it_left_out(measured):
    text = str(summary_table(measured))
    assert "type 7" in text
    assert text.count("Left out: scan1.npz. Too few valid pixels") == 1


def test_failures_are_noted_without_their_folders(tmp_path):
    files = write_pulse(tmp_path / "a.npz"), tmp_path / "Private/b.npz"
    analysis = swecore.analyse(swecore.new_study(files, [CIRCLE], ["piecewise-linear", "ekf"]))
    notes = " ".join(analysis.summary_table().notes)
    assert "Left out: b.npz. Failed: No such file" in notes
    assert "No maps by ekf" in notes
    assert "Private" not in notes + analysis.measurement_table().clipboard_text()


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.xlsx or \.csv"):
        swecore.roi_table(result_of(2), [CIRCLE]).save(tmp_path / "t.xls")


def test_a_diagnosis_reaches_the_summary_once():
    def diagnosed(percent):
        result, finding = result_of(2), Finding(Problem.MODEL_MISMATCH, f"Off by {percent}%.")
        return replace(result, maps=result.maps.noting(finding))

    notes = summary_table(measured_of([diagnosed(12), 2, diagnosed(30)])).notes
    assert [note for note in notes if "Off by" in note] == [
        "scan0.npz and 1 more, by particle-filter: Off by 12%."
    ]
