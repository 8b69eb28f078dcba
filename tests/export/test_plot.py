import csv

import numpy as np
import pytest

from swecore.export.plot import Curve, Plot, Raster, Rule, Style
from swecore.support.errors import InputError

CURVES = (
    Curve("=1+1 $x$", [1, 2, 3], [4, np.nan, 6], Style.JOINED_DOTS, error=[0.1, 0.2, 0.3]),
    Curve("_fit", [1, 3], [4, 6], shade="#ffffff", caption="1 kPa/s"),
    Curve("Bins", [1, 2], [5, 7], Style.BARS),
)
PLOT = Plot("Heating", "Time (s)", "E (kPa)", CURVES, (Rule(2, "on"),), notes=("Simulated data.",))


def test_the_numbers_are_the_points_drawn(tmp_path):
    PLOT.save(tmp_path / "plot.csv")
    rows = list(csv.reader((tmp_path / "plot.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0] == ["Curve", "Time (s)", "E (kPa)", "Error bar (±)"]
    assert rows[1:3] == [["'=1+1 $x$", "1", "4", "0.1"], ["'=1+1 $x$", "2", "", "0.2"]]
    assert len(rows) == 1 + 7


def test_the_picture_keeps_names_and_notes_as_text(tmp_path):
    PLOT.save(tmp_path / "plot.svg")
    drawn = (tmp_path / "plot.svg").read_text("utf-8")
    for words in ("=1+1 $x$", "_fit", "Simulated data.", "E (kPa)", "1 kPa/s"):
        assert words in drawn


def test_a_rasters_cells_lie_where_the_table_says():
    raster = Raster("Level", np.arange(3.0), np.array([10.0, 20]), np.eye(2, 3), (0, 1))
    plot = Plot("Cells", "x", "y", raster=raster)
    assert [row for row in plot.table().rows if row[2]] == [(0, 10, 1), (1, 20, 1)]
    assert plot.figure().axes[0].images[0].get_extent() == [-0.5, 2.5, 5, 25]


def test_another_suffix_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.png"):
        PLOT.save(tmp_path / "scan.npz")
