import statistics
from dataclasses import replace

import numpy as np
import pytest

import swecore
from swecore.maps import Quantity, SpeedKind
from swecore.study.outcomes import Outcome, outcome_of
from swecore.study.summary import Spread, Verdict, summarise, verdict
from tests.study.studies import CIRCLE, GRID, measured_of, result_of, study_of


def test_spread_matches_the_standard_library():
    speeds = [1.3, 1.9, 1.4, 1.45, 1.6, 1.2]
    (series,) = summarise(measured_of(speeds))
    moduli = [3000 * speed**2 for speed in speeds]
    lower, median, upper = statistics.quantiles(moduli, method="inclusive")
    spread = series[Quantity.YOUNGS_MODULUS]
    assert series.n == 6
    assert spread.mean == pytest.approx(statistics.mean(moduli))
    assert spread.sd == pytest.approx(statistics.stdev(moduli))
    assert spread.iqr_over_median == pytest.approx((upper - lower) / median)


@pytest.mark.parametrize(
    ("speeds", "expected"),
    [
        ([2], Verdict.TOO_FEW),
        ([2, 2], Verdict.TOO_FEW),
        ([2, 2, 2], Verdict.RELIABLE),
        ([1, 1.85, 2, 2.15, 9], Verdict.RELIABLE),  # Exactly 15% and 30%.
        ([1, 1.84, 2, 2.15, 9], Verdict.UNRELIABLE),
        ([1, 2, 2, 2.29, 9], Verdict.UNRELIABLE),  # 14.5% in m/s, but 31% in kPa.
    ],
)
def test_verdict(speeds, expected):
    assert summarise(measured_of(speeds))[0].verdict is expected


def test_an_undefined_spread_is_not_reliable():
    assert verdict(5, Spread(), Spread()) is Verdict.UNRELIABLE


def test_what_cannot_count_is_listed_with_its_reason():
    study = study_of(6)
    study = study.with_entry(study.entries[1].id, rejection="Breathed")
    mostly_holes = np.where(GRID.positions[1] < 4e-3, 9.0, np.nan)
    measured = measured_of([2, 9, mostly_holes, 2, 2, 2], study)
    failed = Outcome(study.entries[3], "auto", failure="Unreadable")
    bare = replace(measured.outcomes[4], measurements=())
    outcomes = (*measured.outcomes[:3], failed, bare, measured.outcomes[5])
    (series,) = summarise(replace(measured, outcomes=outcomes))
    assert (series.n, series[Quantity.SPEED].mean) == (2, pytest.approx(2))
    reasons = [each.reason.split(" (")[0] for each in series.left_out]
    assert reasons == ["Rejected: Breathed", "Too few valid pixels", "Failed: Unreadable", "No ROI"]


def test_rois_of_one_name_are_one_series_and_count_once_an_acquisition():
    study = study_of(3, rois=())
    for x_mm, entry in enumerate([*study.entries, study.entries[0]]):
        study = study.with_roi(swecore.circle("Liver", x_mm, 20, 10), entry.id)
    summary = summarise(measured_of([2, 2, 2], study))
    assert [(each.roi_name, each.n) for each in summary] == [("Liver", 3), ("Liver (2)", 1)]


def test_kinds_of_speed_are_never_pooled():
    elastic = result_of(1, "wave-inversion", SpeedKind.ELASTIC)
    first, second = summarise(measured_of([2, 2, elastic]))
    assert (first.n, second.n) == (2, 1)
    assert "wave-inversion" in first.left_out[0].reason


def test_a_preview_is_never_measured():
    with pytest.raises(ValueError, match="preview"):
        outcome_of(study_of(1).entries[0], replace(result_of(2), is_preview=True), [CIRCLE])
