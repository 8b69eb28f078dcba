from datetime import date

import pytest

from swecore.study.positions import read_names, typed_position
from swecore.support.errors import InputError


@pytest.mark.parametrize(
    ("names", "positions", "axis", "groups"),
    [
        ("heat_40C.mat heat_37p5C.mat heat_100C.mat", [40, 37.5, 100], "Temperature °C", None),
        ("001_t_30s.h5 002_t_60s.h5", [30, 60], "Time s", None),
        ("rep1_20C rep2_20C rep1_30C", [20, 20, 30], "Temperature °C", None),
        ("L7-4_angle-30 L7-4_angle-60", [30, 60], "Angle °", None),
        ("a_-30deg a_0deg a_30deg", [-30, 0, 30], "Angle °", None),
        ("temp_-20 temp_-10", [-20, -10], "Temperature °C", None),
        ("left_0deg left_90deg right_0deg", [0, 90, 0], "Angle °", ["left", "left", "right"]),
        ("s1_5min s2_5min s1_9min", [5, 5, 9], "Time min", ["s1", "s2", "s1"]),
        ("scan-1 scan-2 baseline", [1, 2, None], "", [None, None, "baseline"]),
        ("x_2026-03-04 x_20260901", [date(2026, 3, 4), date(2026, 9, 1)], "", None),
    ],
)
def test_names_give_positions_groups_and_the_axis(names, positions, axis, groups):
    found = read_names(names.split())
    assert [each.position for each in found.conditions] == positions
    assert [each.group for each in found.conditions] == (groups or [None] * len(positions))
    assert f"{found.axis.label} {found.axis.unit}".strip() == axis


@pytest.mark.parametrize("names", [[], ["a", "b"], ["a_5C"], ["run1.h5", "run2.h5"]])
def test_names_that_hold_no_series_are_refused(names):
    with pytest.raises(InputError, match="Type the positions"):
        read_names(names)


def test_typed_positions():
    texts = " -2.5", "2026-03-04", ""
    assert list(map(typed_position, texts)) == [-2.5, date(2026, 3, 4), None]
    for text in ("nan", "1e999", "2026-13-01", "warm"):
        with pytest.raises(InputError, match="not a position"):
            typed_position(text)
