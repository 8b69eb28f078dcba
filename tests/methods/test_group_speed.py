import numpy as np
import pytest

import swecore
from swecore.analysis.radon import radon_speed
from swecore.data.setup import Setup
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.methods.group_speed import PATH_M, Reporting, as_reported, group_speed
from swecore.support.units import MM
from tests.exact_push import DENSITY, GRID, push

ROI = swecore.circle("ROI", PATH_M / MM, 20, 10)


def peak_speed(motion):
    """From a line through the times at which each column's velocity peaks."""
    mask = ROI.mask(GRID)
    columns = mask.any(axis=0)
    velocity = np.einsum("zx,zxt->xt", mask, motion.velocity())[columns]
    frame = velocity.argmax(axis=1)
    before, top, after = (velocity[np.arange(len(frame)), frame + step] for step in (-1, 0, 1))
    peak_s = (frame + (before - after) / (before - 2 * top + after) / 2) * motion.frame_interval_s
    return 1 / np.polyfit(GRID.x_m[columns], peak_s, 1, w=np.sqrt(mask.sum(axis=0)[columns]))[0]


@pytest.mark.parametrize(("kpa", "pa_s"), [(3, 0.5), (3, 5), (6, 0), (6, 2), (12, 5), (30, 1)])
def test_it_is_the_speed_of_the_exact_waves_peak(kpa, pa_s):
    motion, _ = push(kpa * 1e3 / 3, pa_s, length_m=10 * MM)
    found = group_speed(np.array(kpa * 1e3 / 3), np.array(pa_s), DENSITY)
    assert found == pytest.approx(peak_speed(motion), rel=0.025)


def test_it_is_what_the_radon_sum_finds_behind_a_shorter_push():
    found = radon_speed(*push(2000, 1.7), ROI).speed_m_s
    assert group_speed(np.array(2000), np.array(1.7), DENSITY) == pytest.approx(found, rel=0.04)


@pytest.mark.parametrize(
    ("setup", "kind", "name"),
    [
        (Setup(source="push"), SpeedKind.PUSH_GROUP, "Stiffness"),
        (Setup(source="needle"), SpeedKind.ELASTIC, "Young's modulus"),
        (Setup(vibration_frequency_hz=100), SpeedKind.ELASTIC, "Young's modulus"),
    ],
)
def test_only_a_pushs_map_is_converted_and_it_takes_another_name(setup, kind, name):
    ones = np.ones(GRID.shape)
    maps = Maps.from_moduli(GRID, 2000 * ones, 1.7 * ones, ones)
    shown = as_reported(maps, setup, Reporting(reported_speed="group"))
    assert (shown.speed_kind, shown.label(Quantity.YOUNGS_MODULUS)) == (kind, name)
    assert shown["elasticity_pa"] is maps["elasticity_pa"]
    assert as_reported(maps, setup, Reporting()) is maps
