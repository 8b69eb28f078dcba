"""Exact waves check the numbers; simulated lesions check edges, gaps and confidence."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import binary_erosion
from scipy.special import hankel2

import swecore
from swecore.data.acquisition import Signal
from swecore.data.findings import Problem
from swecore.data.grid import CartesianGrid, PolarGrid
from swecore.data.motion import Motion
from swecore.data.setup import Setup
from swecore.io.inputs import Input
from swecore.maps import Quantity
from swecore.methods.wave_inversion import schedule
from swecore.methods.wave_inversion.method import METHOD, WaveInversionParameters, estimate
from swecore.motion.survey import survey
from swecore.motion.wave import Wave
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.support.errors import Cancelled
from swecore.support.progress import SILENT, Progress
from swecore.support.units import MM, UM
from tests.exact_push import GRID, box, push


def invert(motion, progress=SILENT):
    return estimate(motion, survey(motion), WaveInversionParameters(), progress).trusted(0.5)


def assert_uniform(maps, where, elasticity_pa, viscosity_pa_s, rel=0.02):
    assert maps.valid[where].mean() > 0.9
    shown = where & maps.valid
    assert maps[Quantity.ELASTICITY][shown] == pytest.approx(elasticity_pa, rel=rel)
    assert maps[Quantity.VISCOSITY][shown] == pytest.approx(viscosity_pa_s, rel=0.05, abs=0.05)


def vibration(grid, modulus_pa, frequency_hz, frames=173, noise=0.03):
    t_s, omega = 0.37 + np.arange(frames) / 5000, 2 * np.pi * frequency_hz
    radius = np.hypot(*grid.positions).clip(0.75 * MM)
    phasor = hankel2(0, omega * np.sqrt(1000 / modulus_pa) * radius)
    values = (phasor[..., None] * np.exp(1j * omega * t_s)).real
    values += noise * values.std() * np.random.default_rng(0).standard_normal(values.shape)
    setup = Setup(source="needle-across", vibration_frequency_hz=frequency_hz)
    return Motion(values.astype("f4"), Signal.VELOCITY, np.ones(grid.shape), grid, t_s, setup)


@pytest.mark.parametrize(
    ("elasticity_pa", "viscosity_pa_s", "changes"),
    [
        (1000, 0, {}),
        (16000, 0.5, {}),
        (3000, 2, {"drift_m_s": 1e-3}),
        (4000, 0.3, {"frames": slice(22, 62)}),
    ],
)
def test_an_exact_push_gives_its_tissue(elasticity_pa, viscosity_pa_s, changes):
    motion, _ = push(elasticity_pa, viscosity_pa_s, noise_m=0.05 * UM, **changes)
    assert_uniform(invert(motion), box(3, 9).mask(GRID), elasticity_pa, viscosity_pa_s)


def test_noise_costs_coverage_but_adds_no_bias():
    clean, noisy = (invert(push(4000, 0.5, noise_m=noise * UM)[0]) for noise in (0.05, 2))
    assert 0.05 < noisy.valid.mean() < clean.valid.mean() - 0.2
    assert np.nanmedian(noisy[Quantity.ELASTICITY]) == pytest.approx(4000, rel=0.04)


def test_a_wave_that_viscosity_carries_is_not_taken_for_a_failed_fit():
    result = reconstruct(push(1000, 5, noise_m=0.002 * UM)[0])
    assert result.method == "wave-inversion"
    assert np.nanmedian(result.maps[Quantity.VISCOSITY]) == pytest.approx(5, rel=0.05)


def test_velocity_and_a_flipped_sign_give_the_same_tissue():
    motion, _ = push(4000, 0.5, noise_m=0.02 * UM)
    motion = replace(motion, values=-motion.velocity(), signal=Signal.VELOCITY)
    assert_uniform(invert(motion), box(3, 9).mask(GRID), 4000, 0.5)


def test_a_vessel_is_a_hole_and_spoils_nothing_behind_it():
    motion, _ = push(4000, 0.5, noise_m=0.05 * UM)
    z, x = GRID.positions
    vessel = np.hypot(z - 20 * MM, x - 5 * MM) < 2 * MM
    garbage = 30 * UM * np.random.default_rng(1).standard_normal(motion.values.shape, np.float32)
    values = np.where(vessel[..., None], garbage, motion.values)
    maps = invert(replace(motion, values=values, quality=np.where(vessel, 0.2, 1)))
    assert not maps.valid[vessel].any()
    assert_uniform(maps, box(9, 13).mask(GRID), 4000, 0.5, rel=0.03)


@pytest.mark.parametrize(
    "grid",
    [
        PolarGrid(np.radians(np.arange(0, 91.0, 3)), (1.05 + 0.3 * np.arange(30)) * MM),
        PolarGrid(np.radians(np.arange(0, 91.0, 3)), 0.3 * np.arange(34) * MM),
        CartesianGrid(np.arange(-20, 21) * 0.4 * MM, np.arange(-22, 30) * 0.3 * MM),
    ],
    ids=["rays", "rays from the centre", "image"],
)
def test_the_hankel_wave_gives_its_tissue(grid):
    maps = invert(vibration(grid, 2500 + 2j * np.pi * 170 * 2, 170))
    radius = np.hypot(*grid.positions)
    assert_uniform(maps, (radius > 2 * MM) & (radius < 6 * MM), 2500, 2)
    assert not maps.valid[radius < 0.7 * MM].any()


def reconstruct(motion, columns=slice(None), **scalars):
    arrays = {"z_m": GRID.z_m, "x_m": GRID.x_m[columns], "t_s": motion.t_s}
    return swecore.reconstruct(arrays | {"displacement_m": motion.values[:, columns]} | scalars)


def assert_inverted(result, where, modulus_pa=12e3, rel=0.03):
    assert result.method == "wave-inversion"
    modulus = result.maps[Quantity.YOUNGS_MODULUS][where.mask(result.maps.grid)]
    assert np.isfinite(modulus).mean() > 0.9
    assert np.nanmean(modulus) == pytest.approx(modulus_pa, rel=rel)


def test_a_push_outside_the_picture():
    motion, _ = push(4000, 0.5, noise_m=0.05 * UM)
    assert_inverted(reconstruct(motion, slice(52, None)), box(6, 11))


def test_a_wrongly_stated_source_does_no_harm():
    motion, _ = push(4000, 0.5, noise_m=0.05 * UM)
    assert_inverted(reconstruct(motion, source_x_m=6 * MM), box(3, 9))


def test_two_pushes_at_once():
    motion, _ = push(4000, 0.5, noise_m=0.05 * UM)
    comb = motion.values[:, 28:] + motion.values[:, 28:][:, ::-1]
    values = np.pad(comb, ((0, 0), (28, 0), (0, 0)))
    assert_inverted(reconstruct(replace(motion, values=values), slice(28, None)), box(3, 9))


def test_waves_too_short_for_coarse_cells_still_find_their_model(shared_data):
    path = shared_data / "vibrator-fem" / "200-hz.npz"
    speed = swecore.reconstruct(path).maps[Quantity.SPEED]
    assert np.isfinite(speed).mean() > 0.8
    assert np.nanmean(abs(speed / np.load(path)["truth_swv_m_s"] - 1)) < 0.04


def test_a_wave_that_does_not_spread():
    motion, _ = push(4000)
    delay_s = 2e-3 + np.abs(GRID.positions[1])[..., None] / 2
    values = 5 * UM * np.exp(-(((motion.t_s - delay_s) / 1e-3) ** 2))
    values += 0.05 * UM * np.random.default_rng(0).standard_normal(values.shape)
    assert_inverted(reconstruct(replace(motion, values=values)), box(3, 9), rel=0.02)


def test_a_second_shot_narrows_the_interval_and_widens_the_map():
    motion, _ = push(4000, 0.5, noise_m=1.5 * UM)
    waves = [
        Wave(each, survey(each))
        for each in (motion, replace(motion, values=motion.values[::-1].copy()))
    ]
    one, both = (
        METHOD.estimate_jointly(waves[:n], METHOD.parameters(), SILENT).trusted(0.5) for n in (1, 2)
    )
    assert both.valid.mean() > one.valid.mean() + 0.03
    narrowing = both[Quantity.MODULUS_UNCERTAINTY] / one[Quantity.MODULUS_UNCERTAINTY]
    assert np.nanmean(narrowing) < 1
    error = abs(12e3 / both[Quantity.YOUNGS_MODULUS] - 1)[both.valid]
    assert np.mean(error <= both[Quantity.MODULUS_UNCERTAINTY][both.valid]) > 0.9


def test_auto_shows_nothing_wrong_of_a_pulse_that_no_tissue_explains():
    motion, _ = push(4000, noise_m=0.02 * UM)
    # Each row runs on a clock of its own, as if strips had been joined without aligning them.
    lags = np.random.default_rng(0).integers(0, 12, len(GRID.z_m) // 4 + 1).repeat(4)
    values = np.stack(
        [np.roll(row, lag, -1) for row, lag in zip(motion.values, lags, strict=False)]
    )
    result = reconstruct(replace(motion, values=values))
    assert np.all(abs(result.maps[Quantity.SPEED][result.maps.valid] / 2 - 1) < 0.25)


def test_auto_uses_the_kalman_filter_on_a_wave_made_from_its_formula():
    result = swecore.reconstruct("example:liver-pointwise")
    assert (result.method, "no physical wave" in result.reason) == ("ekf", True)
    true = result.truth[Quantity.ELASTICITY]
    assert np.nanmean(np.abs(result.maps[Quantity.ELASTICITY] / true - 1)) < 0.01


@pytest.mark.parametrize(
    "part", [np.s_[30:32, :], np.s_[26:34, :], np.s_[:, 36:45], np.s_[:, 39:41]]
)
def test_a_tiny_picture_is_declined_in_words(part):
    motion, wave = push(4000, noise_m=0.05 * UM)
    grid = CartesianGrid(GRID.z_m[part[0]], GRID.x_m[part[1]])
    motion = replace(motion, values=motion.values[part], quality=motion.quality[part], grid=grid)
    maps = estimate(motion, wave, WaveInversionParameters(), SILENT)
    assert not maps.valid.any()
    assert [each.problem for each in maps.findings] == [Problem.MODEL_MISMATCH]


def test_it_can_be_cancelled():
    reports = []
    progress = Progress(lambda done, label: reports.append(done), lambda: bool(reports))
    with pytest.raises(Cancelled):
        invert(push(4000, noise_m=0.05 * UM)[0], progress)
    assert len(reports) == 1


def speed_errors(name, method):
    result = swecore.reconstruct(f"example:{name}", method)
    truth = result.truth.image(Quantity.SPEED).on(result.maps.grid)
    return result, np.abs(result.maps[Quantity.SPEED] / truth - 1)


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("needle-phantom", "particle-filter"),
        ("push-lesion", "piecewise-linear"),
        ("liver-wave", "ekf"),
    ],
)
def test_auto_at_least_halves_the_published_error_on_lesions(name, published):
    (result, ours), (_, theirs) = speed_errors(name, "auto"), speed_errors(name, published)
    assert result.method == "wave-inversion"
    assert result.maps.valid.mean() > 0.8
    assert np.nanmean(ours) < min(0.04, np.nanmean(theirs) / 2)
    sure = result.maps[Quantity.CONFIDENCE] > 0.8
    assert np.nanmean(ours[sure]) < np.nanmean(ours[~sure])


@pytest.mark.parametrize("is_found_late", [False, True])
def test_a_ball_keeps_its_contrast_and_casts_no_shadow(is_found_late, monkeypatch):
    if is_found_late:
        blind = tuple(replace(step, finds_lesions=False) for step in schedule.COARSE)
        monkeypatch.setattr(schedule, "COARSE", blind)
    result = Pipeline().result(Input(path="example:two-pushes"), Settings())
    maps, truth = result.maps, result.truth.image(Quantity.YOUNGS_MODULUS).on(result.maps.grid)
    error = truth / maps[Quantity.YOUNGS_MODULUS] - 1
    is_ball = truth > np.sqrt(np.nanmax(truth) * np.nanmin(truth))
    inside, outside = (binary_erosion(each, iterations=4) for each in (is_ball, ~is_ball))
    assert abs(error[inside].mean()) < 0.08
    assert np.nanmax(abs(error[outside])) < 0.1
    assert np.mean((abs(error) <= maps[Quantity.MODULUS_UNCERTAINTY])[maps.valid]) > 0.9


def test_still_clutter_in_a_shadow_is_a_hole_and_spoils_nothing_behind_it():
    motion, _ = push(4000, 0.5, noise_m=0.05 * UM)
    z, x = GRID.positions
    shadow = (z > 18 * MM) & (abs(x - 5 * MM) < 1.5 * MM)
    values = np.where(shadow[..., None], 0.2 * motion.values, motion.values)
    maps = invert(replace(motion, values=values, quality=np.where(shadow, 0.85, 0.995)))
    assert not maps.valid[shadow & box(3, 8).mask(GRID)].any()
    assert_uniform(maps, box(9, 13).mask(GRID), 4000, 0.5, rel=0.03)


def test_a_slow_pulse_gives_no_viscosity_and_its_preview_is_already_close():
    pipeline, source = Pipeline(), Input(path="example:needle-phantom")
    preview, final = pipeline.preview(source, Settings()), pipeline.result(source, Settings())
    assert (preview.is_preview, final.is_preview) == (True, False)
    assert Quantity.VISCOSITY not in final.maps.quantities
    difference = np.abs(preview.maps[Quantity.SPEED] / final.maps[Quantity.SPEED] - 1)
    assert np.isfinite(difference).mean() > 0.8
    assert 0 < np.nanmedian(difference) < 0.05
