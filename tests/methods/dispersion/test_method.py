from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import convolve1d

from swecore.data.acquisition import Signal
from swecore.data.findings import Problem
from swecore.data.grid import CartesianGrid
from swecore.data.setup import Setup
from swecore.maps import Quantity, SpeedKind
from swecore.methods.dispersion.method import METHOD, DispersionParameters, estimate
from swecore.motion.survey import Survey
from swecore.support.errors import Cancelled
from swecore.support.progress import Progress
from swecore.support.units import MM, UM
from tests.exact_push import GRID, box, push

BESIDE_THE_PUSH = box(4, 10).mask(GRID)


def mapped(motion, survey, **parameters):
    return estimate(motion, survey, DispersionParameters(**parameters)).trusted(0.5)


def worst_error(maps, elasticity_pa):
    return np.abs(maps[Quantity.ELASTICITY][maps.valid] / elasticity_pa - 1).max(initial=0)


@pytest.mark.parametrize(
    ("elasticity_pa", "viscosity_pa_s"),
    [(700, 0.0), (3000, 0.0), (16000, 0.0), (1500, 0.7), (3000, 1.0), (3000, 2.0), (30000, 3.0)],
)
def test_moduli_are_recovered_from_a_noisy_drifting_late_record(elasticity_pa, viscosity_pa_s):
    flaws = {"noise_m": 0.05 * UM, "drift_m_s": 2 * MM, "frames": slice(2, None)}
    maps = mapped(*push(elasticity_pa, viscosity_pa_s, **flaws))
    shown = BESIDE_THE_PUSH & maps.valid
    assert shown.sum() > 0.9 * BESIDE_THE_PUSH.sum()
    assert maps[Quantity.ELASTICITY][shown].mean() == pytest.approx(elasticity_pa, rel=0.03)
    assert maps[Quantity.VISCOSITY][shown].mean() == pytest.approx(viscosity_pa_s, 0.05, 0.02)
    assert worst_error(maps, elasticity_pa) < 0.25
    assert maps.speed_kind is SpeedKind.ELASTIC


@pytest.mark.parametrize("smoothing", [[0.5, 0.5], [0.25, 0.5, 0.25]])
def test_noise_that_was_smoothed_in_time_costs_no_pixels(smoothing):
    motion, survey = push(700, noise_m=0.3 * UM)
    smoothed = mapped(replace(motion, values=convolve1d(motion.values, smoothing)), survey)
    assert smoothed.valid.sum() > 0.9 * mapped(motion, survey).valid.sum() > 0
    assert np.nanmedian(smoothed[Quantity.ELASTICITY]) == pytest.approx(700, rel=0.02)


def test_a_short_push_diffracts_without_bias_and_leaves_holes_where_it_did_not_reach():
    maps = mapped(*push(3000, 1.0, length_m=3 * MM, noise_m=0.05 * UM))
    assert np.nanmean(maps[Quantity.ELASTICITY][BESIDE_THE_PUSH]) == pytest.approx(3000, rel=0.02)
    assert not maps.valid[np.abs(GRID.z_m - 20 * MM) > 14 * MM].any()
    assert not maps.valid[:, np.abs(GRID.x_m) < 2 * MM].any()


@pytest.mark.parametrize("frames", [slice(24, None), slice(64)], ids=["late", "early"])
def test_a_cut_record_gives_holes_and_not_errors(frames):
    maps = mapped(*push(3000, 1.0, frames=frames))
    assert 0.1 < maps.valid.mean() < mapped(*push(3000, 1.0)).valid.mean()
    assert worst_error(maps, 3000) < 0.12


def test_confidence_predicts_error():
    noises = np.array([0.05, 0.3, 1]) * UM
    runs = [estimate(*push(3000, 2.0, noise_m=n), DispersionParameters()) for n in noises]
    error = np.abs(np.array([each[Quantity.ELASTICITY] for each in runs]) / 3000 - 1)
    band = np.digitize([each[Quantity.CONFIDENCE] for each in runs], [0.5, 0.8])
    holes, fair, good = (np.nanquantile(error[band == index], 0.95) for index in range(3))
    assert good < fair < min(holes, 0.1)


def test_noise_or_stillness_gives_no_map():
    motion, survey = push(3000, noise_m=1e4 * UM)
    assert not mapped(motion, survey).valid.any()
    assert not mapped(replace(motion, values=0 * motion.values), survey).valid.any()


def test_a_vessel_is_a_hole_and_spoils_nothing():
    motion, survey = push(3000, 1.0)
    vessel = np.hypot(GRID.positions[0] - 20 * MM, GRID.positions[1] - 7 * MM) < 1.5 * MM
    motion.values[vessel] = np.random.default_rng(0).normal(0, 50 * UM, (vessel.sum(), 160))
    motion.quality[vessel] = 0.3
    maps = mapped(motion, survey)
    assert not maps.valid[vessel].any()
    assert maps.valid.mean() > 0.5
    assert worst_error(maps, 3000) < 0.1


def test_velocity_density_and_patch_size_are_honoured():
    motion, survey = push(3000, 1.0)
    dense = Setup(density_kg_m3=1100)
    motion = replace(motion, values=motion.velocity(), signal=Signal.VELOCITY, setup=dense)
    maps = mapped(motion, survey, patch_size_m=11 * MM)
    assert np.nanmedian(maps[Quantity.ELASTICITY]) == pytest.approx(3300, rel=0.02)


def test_data_that_do_not_suit_it_are_explained():
    motion, survey = push(3000)
    sliver = replace(
        motion,
        values=motion.values[:, 30:50],
        quality=motion.quality[:, 30:50],
        grid=CartesianGrid(GRID.z_m, GRID.x_m[30:50]),
    )
    for maps in (mapped(motion, Survey()), mapped(sliver, survey)):
        assert [each.problem for each in maps.findings] == [Problem.MODEL_MISMATCH]
    assert METHOD.objection(motion) is None
    assert "needle" in METHOD.objection(replace(motion, setup=Setup(source="needle")))
    assert "pulse" in METHOD.objection(replace(motion, setup=Setup(vibration_frequency_hz=99)))


def test_it_can_be_cancelled():
    with pytest.raises(Cancelled):
        estimate(*push(3000), DispersionParameters(), Progress(is_cancelled=lambda: True))


@pytest.mark.parametrize("noise_m", [0.02 * UM, 1 * UM])
def test_two_layers_are_told_apart_with_a_hole_between(noise_m):
    (soft, survey), (stiff, _) = (push(each, 0.5, noise_m=noise_m) for each in (2000, 6000))
    is_deep = GRID.positions[0] > 20 * MM
    maps = mapped(
        replace(soft, values=np.where(is_deep[..., None], stiff.values, soft.values)), survey
    )
    error = maps[Quantity.ELASTICITY] / np.where(is_deep, 6000, 2000) - 1
    assert np.nanquantile(np.abs(error), 0.95) < 0.15
    assert maps.valid[is_deep].any()
    assert maps.valid[~is_deep].any()
