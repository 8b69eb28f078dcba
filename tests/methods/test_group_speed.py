import numpy as np
import pytest

import swecore
from swecore.analysis.radon import radon_speed
from swecore.data.setup import Setup
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.methods.confidence import precision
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


@pytest.mark.parametrize("pa_s", [0, 1, 5])
def test_confidence_is_that_of_the_stiffness_when_the_moduli_are_uncertain(pa_s):
    draws = np.exp(np.random.default_rng(0).normal(0, [[0.05], [0.025]], (2, 20_000)))
    error = np.log(group_speed(2000 * draws[0], pa_s * draws[1], DENSITY) ** 2).std()
    ones = np.ones(GRID.shape)
    maps = Maps.from_moduli(GRID, 2000 * ones, pa_s * ones, 0.5 * ones)
    shown = as_reported(maps, Setup(source="push"), Reporting(reported_speed="group"))
    assert shown["confidence"] == pytest.approx(precision(error, tolerated=0.05), abs=0.01)
