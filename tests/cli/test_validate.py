import re

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from swecore.cli import application
from swecore.methods.group_speed import group_speed
from swecore.simulation.cases import CASE_SETS, CASES
from swecore.support.errors import InputError
from swecore.validation.trials import run_trials


def validate(*words):
    arguments = ["validate", *map(str, words)]
    return CliRunner().invoke(application(), arguments, catch_exceptions=False).stdout


def test_the_filter_is_scored_well_on_its_own_model_and_pulse_methods_are_left_out():
    cases = {"formula": CASES["rays-pointwise"]}
    (result,) = run_trials(cases, ["particle-filter", "ekf"])
    (trial,) = result.trials
    assert trial.method == "ekf"
    assert trial.score.speed_error < 0.02
    assert trial.score.shown > 0.9


def test_the_page_holds_the_printed_scores_and_its_pictures(tmp_path):
    printed = validate("*-pointwise", "--method", "ekf", "-o", tmp_path / "my page.md")
    page = (tmp_path / "my page.md").read_text(encoding="utf-8")
    scores = next(line for line in printed.splitlines() if line.startswith("ekf")).split()
    assert f"| {' | '.join(scores[1:-2])} |" in page
    assert "comes from [simulation]" in page
    assert re.findall("^## (.*) cases", page, re.MULTILINE) == ["Ideal"]
    assert re.findall(r"!\[.*\]\((.*)\)", page) == ["my%20page/cases.png"]
    with Image.open(tmp_path / "my page" / "cases.png") as picture:
        assert len(picture.getcolors(2**16)) > 100


def test_no_held_out_case_is_a_tuning_case():
    assert len(CASES) == sum(map(len, CASE_SETS.values()))
    held_out, tuning = (
        {case.scenario.phantom for case in CASE_SETS[name].values()}
        for name in ("held-out", "tuning")
    )
    assert not held_out & tuning


def test_the_zone_leaves_out_the_source_a_vessel_and_where_no_wave_went():
    case = CASES["push-vessel-clutter"]
    points_mm = {(20, 3): True, (20, -10): False, (17, -2): False, (0, 18): False}
    for (z, x), expected in points_mm.items():
        cell = case.scenario.scan.grid.cells_at(z / 1000, x / 1000)
        assert case.zone()[cell.row, cell.column] == expected


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["kidney"], "No case matches"),
        (["--method", "ekg"], "Did you mean ekf"),
        (["-o", "page.pdf"], "Markdown"),
        (["--measured", "absent.npz"], "Check the path"),
        (["--measured", __file__], "not the measured record"),
        (["rays-pointwise", "--method", "particle-filter"], "None of these methods applies"),
    ],
)
def test_a_bad_command_says_what_to_do(words, message):
    with pytest.raises(InputError, match=message):
        validate(*words)


def test_an_exam_of_a_very_viscous_liver_agrees_with_the_wave_without_noise():
    printed = validate("--liver-exams", "liver-7-5")
    row = next(line for line in printed.splitlines() if line.startswith("liver-7-5")).split()
    counted, true_speed, _, error = map(float, row[1:5])
    assert counted == 5
    assert true_speed == pytest.approx(group_speed(np.array(7e3 / 3), np.array(5), 1000), rel=0.03)
    assert abs(error) < 5
    with pytest.raises(InputError, match="No liver matches"):
        validate("--liver-exams", "kidney")
