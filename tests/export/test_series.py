from datetime import date

import numpy as np
import pytest

from swecore.export.series import anisotropy_plot, anisotropy_table, series_plot
from swecore.export.study_folder import save_overview
from swecore.export.tables import summary_table
from swecore.maps import Quantity
from swecore.study.positions import ANGLE, TEMPERATURE
from swecore.support.errors import InputError
from tests.analysis.test_anisotropy import speeds
from tests.study.studies import measured_of, result_of, study_of


def series(values, positions, axis=TEMPERATURE, groups=None):
    study = study_of(len(values))
    places = zip(study.entries, positions, groups or [None] * len(values), strict=True)
    entries = [entry.replace(position=position, group=group) for entry, position, group in places]
    return measured_of(values, study.replace(entries=entries, position_axis=axis))


def test_repeats_are_pooled_and_steps_are_not():
    plot = series_plot(series([3.0, 2.0, 2.2, np.nan, 9], [60, 40, 40, 50, None]), Quantity.SPEED)
    (curve,) = plot.curves
    np.testing.assert_allclose(curve.points, [[40, 50, 60], [2.1, np.nan, 3]])
    np.testing.assert_allclose(curve.error, [0.2 / 2**0.5, np.nan, np.nan])
    assert (plot.x_label, plot.y_label) == ("Temperature (°C)", "Group speed (m/s)")
    assert (plot.table()["n"], plot.notes) == ([2, 0, 1], ("Left out, with no position: 1.",))


def test_groups_are_curves_or_else_steps():
    values, groups = [1.0, 2, 3, 4], ["a", "a", "b", "b"]
    plot = series_plot(series(values, [1, 2, 1, 2], groups=groups))
    assert [(c.name, c.y) for c in plot.curves] == [("Liver, a", [3, 12]), ("Liver, b", [27, 48])]
    assert series_plot(series(values, [None] * 4, groups=groups)).x_names == {0: "a", 1: "b"}


def test_dates_lie_as_far_apart_as_they_are():
    days = [date(2026, 1, 1), date(2026, 1, 11), date(2026, 3, 2)]
    plot = series_plot(series([1.0, 2, 3], days))
    assert list(np.diff(plot.curves[0].x)) == [10, 50]
    assert plot.table()["Date"][0] == next(iter(plot.x_names.values())) == "2026-01-01"
    with pytest.raises(InputError, match="all one kind"):
        series_plot(series([1.0, 2], [days[0], 3]))


def test_probe_angles_give_the_fibres_speeds():
    angles = np.arange(0, 180, 20.0)
    muscle = series(list(speeds(np.radians(angles), 4, 2, 30)), angles, ANGLE)
    (row,) = anisotropy_table(muscle).records()
    assert (row["Along (m/s)"], row["Across (m/s)"], row["Fibres (°)"]) == pytest.approx((4, 2, 30))
    assert anisotropy_plot(muscle).curves[1].name == "4.00 along, 2.00 m/s across, fibres at 30°"
    few = series([2.0, 3], [0, 90], ANGLE)
    assert "4 or more angles" in anisotropy_table(few).notes[0]


def test_a_series_taken_for_repeats_is_pointed_out():
    rising = measured_of(list(np.linspace(2, 7, 12)))
    assert any("give them positions" in note for note in summary_table(rising).notes)
    with pytest.raises(InputError, match="their positions"):
        series_plot(rising)


def test_a_folder_holds_the_plot_only_while_the_study_is_a_series(tmp_path):
    def export(measured):
        save_overview(tmp_path, measured, lambda _: [result_of(2.0)], ["figure.svg"])
        return sorted(path.name for path in tmp_path.glob("*.svg"))

    assert export(series([2.0, 3], [40, 50])) == ["figure.svg", "series.svg"]
    assert export(measured_of([2.0, 3])) == ["figure.svg"]
