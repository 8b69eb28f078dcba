import re

import pytest
from PIL import Image
from typer.testing import CliRunner

from swecore.cli import application


def test_the_demo_prints_both_papers_results_and_saves_their_figures(tmp_path):
    arguments = ["demo", "-o", str(tmp_path / "figures")]
    printed = CliRunner().invoke(application(), arguments, catch_exceptions=False).stdout

    def numbers(start):
        line = [line for line in printed.splitlines() if line.startswith(start)][-1]
        line = re.sub(r"\[.*?\]", "", line)  # The intervals.
        return [float(number) for number in re.findall(r"(?<!± )\b\d+\.\d+", line)]

    assert "n is 1 data set." in printed
    for roi, true_kpa in {"Inclusion": 54.4, "Partially ablated": 21.6, "Background": 4.8}.items():
        *_, default_kpa, printed_kpa = numbers(roi)
        assert printed_kpa == true_kpa
        assert default_kpa == pytest.approx(true_kpa, rel=0.25)
    # On its own model, the filter must do as well as the paper says.
    assert numbers("ekf, formula")[2] < 2.70
    assert numbers("ekf, formula")[3] < 2.18
    figures = list((tmp_path / "figures").iterdir())
    assert len(figures) == 4
    for path in figures:
        assert str(path) in printed
        with Image.open(path) as figure:
            assert figure.width > 1000
