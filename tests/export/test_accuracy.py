import numpy as np
import pytest

import swecore
from swecore.data.roi import Line
from swecore.export.accuracy import accuracy_table, bias_plot, profiles_plot
from swecore.export.tables import study_tables
from swecore.study.outcomes import Measured, outcome_of
from swecore.support.errors import InputError
from tests.study.studies import GRID, measured_of, result_of, study_of

LESION = swecore.rectangle("Lesion", 8, 20, 6, 6).replace(nominal_pa=40e3)
AROUND = swecore.rectangle("Around", -8, 20, 6, 6).replace(nominal_pa=10e3)
STUDY = study_of(3, (LESION, AROUND))


def moduli_kpa(scale, seed):
    noise = np.random.default_rng(seed).normal(1, 0.05, GRID.shape)
    return np.where(GRID.x_m > 0, 40 * scale, 10) * noise


KPA = {
    (entry.id, method): moduli_kpa(scale + 0.02 * n, n)
    for n, entry in enumerate(STUDY.entries)
    for method, scale in (("low", 0.7), ("right", 0.98))
}


def results_of(entry):
    return [result_of(np.sqrt(KPA[entry.id, m] / 3), m) for m in ("low", "right")]


def measured(study=STUDY):
    pairs = ((e, result) for e in study.entries for result in results_of(e))
    return Measured(study, tuple(outcome_of(e, r, study.rois_for(e)) for e, r in pairs))


def test_each_figure_is_what_the_pixels_give():
    row = accuracy_table(measured()).records()[0]
    lesion, around = (
        np.array([KPA[e.id, "low"][roi.mask(GRID)] for e in STUDY.entries])
        for roi in (LESION, AROUND)
    )
    means = lesion.mean(axis=1)
    expected = {
        "Bias (%)": 100 * (lesion.mean() / 40 - 1),
        "RMSE (kPa)": np.sqrt(np.mean((lesion - 40) ** 2)),
        "CV (%)": 100 * means.std(ddof=1) / means.mean(),
        "Repeatability (kPa)": 2.77 * means.std(ddof=1),
        "Contrast": np.mean(means / around.mean(axis=1)),
        "Contrast (nominal)": 4,
    }
    assert (row["ROI"], row["Method"], row["Reference"]) == ("Lesion", "low", "Around")
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    low, right = bias_plot(measured()).curves
    assert (low.y[0], right.y[0]) == pytest.approx((-28, 0), abs=0.7)


def test_profiles_show_repeats_their_mean_and_the_nominal_value():
    study = STUDY.with_entry(STUDY.entries[2].id, rejection="Moved")
    plot = profiles_plot(measured(study), results_of, study.entries[0])
    curves = {curve.name: curve.points for curve in plot.curves}
    assert [curve.name for curve in plot.legend] == ["low", "right", "Nominal"]
    repeats = [curves[f"low, scan{n}.npz"][1] for n in (0, 1)]
    np.testing.assert_allclose(curves["low"][1], np.mean(repeats, axis=0))
    assert np.interp([-8, 8], *curves["Nominal"]) == pytest.approx([10, 40])

    study = study.with_line(Line(name="Down", start_m=(8e-3, 12e-3), end_m=(8e-3, 22e-3)))
    plot = profiles_plot(measured(study), results_of, study.entries[0], "Down")
    assert plot.x_limits == pytest.approx((0, 10))


def test_without_a_nominal_value_there_is_no_table_and_a_reason():
    plain = measured_of([2.0, 2.1])
    assert "Accuracy" not in [table.title for table in study_tables(plain)]
    with pytest.raises(InputError, match="nominal value"):
        bias_plot(plain)


def test_namesakes_with_different_nominal_values_give_no_bias():
    table = accuracy_table(
        measured(STUDY.with_roi(LESION.replace(nominal_pa=1e3), STUDY.entries[0].id))
    )
    assert np.isnan(table["Bias (%)"][0])
    assert any("different nominal" in note for note in table.notes)
