"""Echoes of tissue whose motion is known, read back with plain NumPy."""

import numpy as np
import pytest
from scipy.signal import hilbert

from swecore.simulation.acquiring import observe
from swecore.simulation.building import circle, rectangle, tissue
from swecore.simulation.phantom import Phantom, Region
from swecore.simulation.scenario import FrameTimes, ImageScan, Scanner, Scenario, SectorScan
from swecore.simulation.sources import Push

SCENARIO = Scenario(
    phantom=Phantom(background=tissue(9)),
    source=Push(),
    scan=ImageScan(depth_m=0.02),
    record=FrameTimes(frame_rate_hz=1000, frames=2),
    snr_db=200,
)
CYCLE_M = 1540 / 5e6 / 2


def frames(shift_m=0.0, seed=1, scenario=SCENARIO, **scanner):
    wave = np.zeros((*scenario.scan.grid.shape, 2), np.float32)
    wave[..., 1] = shift_m
    return observe(scenario.replace(scanner=Scanner(**scanner)), wave, seed)


def correlation(iq):
    first, second = iq[..., 0], iq[..., 1]
    return np.vdot(second, first) / np.linalg.norm(first) / np.linalg.norm(second)


def shift_of(iq):
    return np.angle(correlation(iq)) / (2 * np.pi) * CYCLE_M


def power_db(values):
    return 10 * np.log10(np.mean(abs(values) ** 2))


def test_speckle_has_rayleigh_statistics_and_follows_the_seed():
    envelope = abs(frames().values)
    assert envelope.mean() / envelope.std() == pytest.approx(1.91, abs=0.08)
    assert np.array_equal(envelope, abs(frames().values))
    assert not np.allclose(envelope, abs(frames(seed=2).values))


def test_each_line_shows_the_motion_of_its_own_tissue():
    shift_m = np.linspace(-30e-6, 30e-6, 128)
    iq = frames(shift_m).values
    found = np.array([shift_of(iq[:, line]) for line in range(128)])
    # Speckle moves the mean frequency of a line by a few per cent.
    assert abs(found - shift_m).max() < 1.5e-6


def test_the_speckle_itself_moves_deeper_and_not_only_its_phase():
    rf = frames(3 * CYCLE_M / 8, signal="rf").values[40:-40].astype(float)
    assert np.corrcoef(rf[:-3, :, 0].ravel(), rf[3:, :, 1].ravel())[0, 1] > 0.999


def test_iq_is_the_rf_at_baseband():
    rf, iq = frames(signal="rf"), frames().values
    carrier = np.exp(2j * np.pi * rf.grid.z_m / CYCLE_M)[:, None, None]
    demodulated = (hilbert(rf.values, axis=0) / carrier)[::4]
    assert correlation(np.stack([demodulated[10:-10], iq[10:-10]], -1)).real > 0.999


@pytest.mark.parametrize("snr_db", [0, 20, 40])
def test_noise_has_the_stated_power(snr_db):
    clean, noisy = frames().values, frames(scenario=SCENARIO.replace(snr_db=snr_db)).values
    assert power_db(clean) - power_db(noisy - clean) == pytest.approx(snr_db, abs=0.3)


def test_motion_recorded_directly_has_the_stated_noise():
    wave = np.full((*SCENARIO.scan.grid.shape, 2), 5e-6, np.float32)
    noisy = observe(SCENARIO.replace(snr_db=10), wave, 1).values
    assert power_db(wave) - power_db(noisy - wave) == pytest.approx(10, abs=0.1)


def test_drift_moves_the_tissue_and_clutter_stays_still():
    assert shift_of(frames(drift_m_s=0.01).values) == pytest.approx(10e-6, rel=0.03)
    assert shift_of(frames(10e-6, clutter_db=0).values) == pytest.approx(5e-6, rel=0.06)


def test_vessels_flicker_shadows_are_dark_and_lesions_have_their_brightness():
    bright = Region(shape=rectangle(12, 10, 12, 30), tissue=tissue(9, echo_db=6))
    scenario = SCENARIO.replace(phantom=SCENARIO.phantom.replace(regions=(bright,)), snr_db=40)
    shadow = rectangle(-14, 10, 6, 30)
    seen = frames(scenario=scenario, vessels=(circle(0, 10, 8),), shadows=(shadow,))

    def within(shape):
        return seen.values[shape.contains(*seen.grid.positions)]

    background = power_db(within(rectangle(-7, 10, 5, 20)))
    assert power_db(within(rectangle(12, 10, 9, 20))) - background == pytest.approx(6, abs=0.7)
    assert power_db(within(rectangle(-14, 10, 3, 20))) - background == pytest.approx(-40, abs=1)
    assert abs(correlation(within(circle(0, 10, 6)))) < 0.2


def layered(along_m=0.0, across_m=0.0, flanks_m=0.0, scenario=SCENARIO):
    wave = np.zeros((len(scenario.scan.ranges_m), scenario.scan.lines, 2, 3), np.float32)
    wave[:, :, 1, 0], wave[:, :, 1, 1], wave[:, :, 1, 2] = along_m, across_m, flanks_m
    return observe(scenario.replace(scanner=Scanner(beam_width_m=1.2e-3)), wave, 1)


def test_sideways_motion_moves_the_speckle_across_the_lines():
    iq = layered(across_m=60e-6).values
    slope = np.gradient(iq[..., 0], 0.3e-3, axis=1)[:, 8:-8]
    change = np.diff(iq, axis=-1)[:, 8:-8, 0]
    assert -np.vdot(slope, change).real / np.vdot(slope, slope).real == pytest.approx(
        60e-6, rel=0.03
    )


def test_the_slices_flanks_give_a_third_of_the_motion():
    assert shift_of(layered(flanks_m=9e-6).values) == pytest.approx(3e-6, rel=0.05)


def test_a_sectors_rays_show_the_motion_of_their_own_side():
    sector = SCENARIO.replace(scan=SectorScan(depth_m=0.02), solver="3-d")
    shift_m = 1e-5 * (sector.scan.positions(sector.scan.ranges_m)[1] > 0)
    seen = layered(shift_m, 0, shift_m, sector)
    x_m = seen.grid.positions[1]
    assert shift_of(seen.values[x_m > 3e-3]) == pytest.approx(1e-5, rel=0.03)
    assert shift_of(seen.values[x_m < -3e-3]) == pytest.approx(0, abs=1e-8)


def test_side_lobes_fill_a_shadow():
    def darkness_db(**scanner):
        iq = frames(shadows=(rectangle(0, 10, 4, 30),), **scanner).values
        return power_db(iq[:, 62:66]) - power_db(iq[:, :40])

    assert darkness_db() < -60
    assert -35 < darkness_db(side_lobe_db=-20) < -20
    assert darkness_db(side_lobe_db=-30) == pytest.approx(
        darkness_db(side_lobe_db=-20) - 10, abs=0.5
    )


def test_noise_grows_with_depth_by_the_two_way_attenuation():
    noisy = frames(scenario=SCENARIO.replace(snr_db=20), attenuation_db_cm_mhz=0.5)
    noise, z_m = noisy.values - frames().values, noisy.grid.z_m
    levels = [power_db(noise[abs(z_m - depth_m) < 1e-3]) for depth_m in (0.005, 0.015)]
    assert levels[1] - levels[0] == pytest.approx(2 * 0.5 * 5, abs=0.4)


def test_only_the_first_frames_after_a_push_are_spoilt():
    times = FrameTimes(frame_rate_hz=5000, frames=4, start_s=6e-4, frames_before=2)
    scenario = SCENARIO.replace(record=times, scanner=Scanner(spoilt_frames=2))
    iq = observe(scenario, np.zeros((*scenario.scan.grid.shape, 6), np.float32), 1).values
    assert times.t_s * 1e4 == pytest.approx([-4, -2, 6, 8, 10, 12])
    alike = [abs(correlation(iq[..., [0, frame]])) > 0.8 for frame in range(6)]
    assert alike == [True, True, False, False, True, True]


def test_the_heartbeat_reaches_its_stated_speed():
    times, scan = FrameTimes(frame_rate_hz=100, frames=85), ImageScan(lines=16, depth_m=0.01)
    scenario = SCENARIO.replace(record=times, scan=scan, scanner=Scanner(heartbeat_m_s=1e-3))
    iq = observe(scenario, np.zeros((*scan.grid.shape, 85), np.float32), 1).values
    speeds = [100 * shift_of(iq[..., frame : frame + 2]) for frame in range(84)]
    assert max(speeds) == pytest.approx(1e-3, rel=0.1)
    assert np.mean(speeds) == pytest.approx(0, abs=5e-5)
