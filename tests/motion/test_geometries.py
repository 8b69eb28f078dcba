"""Swapped axes, a curved probe's sector, and what the row-wise readings make of each source."""

from functools import cache

import numpy as np
import pytest

import swecore
from swecore.analysis.radon import radon_speed
from swecore.data.grid import CartesianGrid, PolarGrid
from swecore.data.roi import Rectangle, Roi
from swecore.io.inputs import Input
from swecore.maps import Quantity
from swecore.motion.survey import survey
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from tests.motion.fields import GRID, MM, line_force, with_speckle_noise
from tests.motion.scenes import DZ, PITCH, analytic_echoes, demodulated, motion_of, plane_pulse

T_S = 5e-4 + np.arange(64) / 6000
ROW_METHODS = ["particle-filter", "piecewise-linear", "dispersion"]


@cache
def push():
    return line_force(T_S, 2.0, 0.02, radius_m=0.8 * MM, length_m=14 * MM)


def wave_of(tmp_path, **variables):
    np.savez(tmp_path / "a.npz", t_s=T_S, **variables)
    source, pipeline = Input(path=str(tmp_path / "a.npz")), Pipeline()
    return pipeline.waves(source, Settings())[0], pipeline.recording(source, Settings())


def speeds(values, method):
    arrays = {"displacement_m": with_speckle_noise(values, 2e-8), "t_s": T_S, **GRID.axes}
    maps = swecore.reconstruct(arrays, method=method).maps
    return maps[Quantity.SPEED][maps.valid], maps.findings


@pytest.mark.parametrize("is_swapped", [False, True])
@pytest.mark.parametrize("x_mm", [-4, -14])
def test_a_square_array_with_depth_and_lateral_swapped_is_put_right(tmp_path, x_mm, is_swapped):
    grid = CartesianGrid(GRID.z_m, GRID.x_m[16:96])
    values = with_speckle_noise(push()(x_mm * MM, grid=grid), 1e-7).astype(np.float32)
    stored = values.swapaxes(0, 1) if is_swapped else values
    wave, recording = wave_of(tmp_path, displacement_m=stored, source="push", **grid.axes)
    np.testing.assert_array_equal(wave.motion.values, values)
    assert ("swapped" in str(recording.tracked.findings)) == is_swapped


def test_a_sector_is_tracked_along_its_beams(tmp_path):
    angle_rad, tilt = np.pi / 2 + np.linspace(-0.2, 0.2, 48), 0.08
    radius_m = 45 * MM + np.arange(760) * DZ
    coarse = PolarGrid(angle_rad, np.linspace(radius_m[0], radius_m[-1], 20))
    beams = (np.pi / 2 - angle_rad)[:, None]
    true = push()(52 * MM * np.tan(tilt), tilt, coarse, beams, z_m=52 * MM)

    def move(z, x, frame):
        beam = np.rint(x[:, 0] / PITCH).astype(int)
        depths = coarse.radius_m - radius_m[0]
        return np.array([np.interp(z[n], depths, true[n, :, frame]) for n in beam])

    iq = demodulated(analytic_echoes(move, len(T_S), samples=760, lines=48), 5e6)[::4]
    axes = {"angle_rad": angle_rad, "radius_m": radius_m[::4]}
    wave, recording = wave_of(tmp_path, iq=iq.swapaxes(0, 1), center_frequency_hz=5e6, **axes)
    motion, source = wave.motion, wave.survey.source
    z, x = motion.grid.positions
    good = motion.quality > 0.9
    np.testing.assert_allclose(motion.beam_angle_rad, np.arctan2(x, z), atol=1e-6)
    assert not good[np.abs(np.arctan2(x, z)) > 0.201].any()
    expected = push()(52 * MM * np.tan(tilt), tilt, motion.grid, motion.beam_angle_rad, 52 * MM)
    error = (motion.values - expected)[good].std(axis=-1)
    assert np.median(error) < 0.05 * np.median(expected[good].std(axis=-1))
    assert (source.kind, source.angle_rad) == ("push", pytest.approx(tilt, abs=0.005))
    assert source.x_at(52 * MM) == pytest.approx(52 * MM * np.tan(tilt), abs=0.1 * MM)
    bmode = recording.acquisition.bmode
    assert bmode.values[bmode.grid.shape[0] // 2].mean() > 0.3
    assert bmode.values[0, 0] == 0

    saved = swecore.tracked_motion(tmp_path / "a.npz", crop_top_m=48 * MM)
    again, _ = wave_of(tmp_path, **{name: each for name, each in saved.items() if name != "t_s"})
    np.testing.assert_array_equal(
        again.motion.beam_angle_rad, motion.beam_angle_rad[z[:, 0] >= 48 * MM]
    )


@pytest.mark.parametrize("method", [*ROW_METHODS, "cross-correlation"])
def test_a_tilted_source_gives_the_true_speed(method):
    found, _ = speeds(push()(0.0, 0.5), method)
    assert found.size > 0.25 * GRID.areas_m2.size
    assert np.median(found) == pytest.approx(2, rel=0.03)


def test_the_radon_sum_follows_a_tilted_source_and_refuses_a_comb():
    roi = Roi(name="a", shape=Rectangle(x_m=7 * MM, z_m=16 * MM, width_m=7 * MM, height_m=6 * MM))
    tilted, comb = (
        motion_of(values, GRID, T_S)
        for values in (push()(0.0, 0.5), push()(-6 * MM) + push()(14 * MM))
    )
    assert radon_speed(tilted, survey(tilted), roi).speed_m_s == pytest.approx(2, rel=0.03)
    assert "2 pushes" in radon_speed(comb, survey(comb), roi).reason


@pytest.mark.parametrize("method", ROW_METHODS)
def test_a_comb_is_refused(method):
    found, findings = speeds(push()(-8 * MM) + push()(8 * MM), method)
    assert not found.size
    assert "2 pushes" in findings[0].message


@pytest.mark.parametrize("method", [*ROW_METHODS, "cross-correlation"])
@pytest.mark.parametrize("degrees", [0, 40, 90])
def test_a_plane_wave_gives_the_true_speed_or_none(method, degrees):
    found, _ = speeds(plane_pulse(GRID, T_S, 4.0, angle=np.radians(degrees), start_s=5e-3), method)
    assert np.count_nonzero(np.abs(found / 4 - 1) > 0.08) < 0.01 * GRID.areas_m2.size
    assert found.size or degrees or method == "dispersion"
