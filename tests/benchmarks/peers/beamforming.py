"""128 channels × 110 frames of plane-wave RF to IQ pictures 40 mm deep, at F/1.5."""

import contextlib
import io
from dataclasses import replace

import numba
import numpy as np
import pyuff_ustb as uff
from scipy.signal import hilbert
from ultraspy.beamformers.das import DelayAndSum
from ultraspy.scan import GridScan
from ustb.enums import Window
from ustb.midprocess import DAS

from swecore.motion.beamforming import F_NUMBER, beamform, grid_for
from tests.benchmarks.peers.comparison import Comparison
from tests.motion.plane_waves import brightest, channels_of

POINT, FRAMES = (4.05e-3, 25e-3), 110


def ustb(channels, grid):
    x_m, (z, x) = channels.element_x_m, grid.positions
    source = uff.Point(distance=np.inf, azimuth=channels.angles_rad[0], elevation=0.0)
    probe = uff.LinearArray(N=len(x_m), pitch=x_m[1] - x_m[0])
    speed = channels.sound_speed_m_s
    das = DAS()
    das.channel_data = uff.ChannelData(
        data=channels.samples[:, :, None],
        probe=probe,
        sequence=[uff.Wave(wavefront=uff.Wavefront.plane, source=source, sound_speed=speed)],
        sampling_frequency=channels.sampling_frequency_hz,
        initial_time=channels.first_sample_s[0],
        modulation_frequency=0.0,
        sound_speed=speed,
    )
    das.scan = uff.Scan(x=x.ravel(), y=0 * x.ravel(), z=z.ravel())
    das.receive_apodization.window = Window.boxcar
    das.receive_apodization.f_number = np.array([F_NUMBER] * 2)
    # A plane wave's source is at infinity, which USTB multiplies by zero.
    with contextlib.redirect_stdout(io.StringIO()), np.errstate(invalid="ignore"):
        return das.go().data.reshape(*grid.shape, -1)


def ultraspy(channels, grid):
    x_m = channels.element_x_m
    probe = np.array([x_m, 0 * x_m, 0 * x_m])[:, None]
    das = DelayAndSum(on_gpu=False)
    setups = {
        "emitted_probe": probe,
        "received_probe": probe,
        "transmissions_idx": [0],
        "sampling_freq": channels.sampling_frequency_hz,
        "central_freq": channels.center_frequency_hz,
        "sound_speed": channels.sound_speed_m_s,
        "t0": channels.first_sample_s[0],
        "f_number": F_NUMBER,
    }
    zeros = dict.fromkeys(("emitted_thetas", "received_thetas", "delays"), 0 * x_m[None])
    for name, value in (setups | zeros).items():
        das.update_setup(name, value)
    analytic = hilbert(channels.samples.T[:, None].astype(np.float32))
    iq = das.beamform_packet(analytic, GridScan(grid.x_m, grid.z_m, on_gpu=False))
    return iq.swapaxes(0, 1)


def comparisons():
    numba.set_num_threads(1)
    one = channels_of([[POINT]], [0], count=128, depth=0.04)
    rf = np.repeat(np.rint(1000 * one.samples).astype(np.int16), FRAMES, axis=-1)
    channels = replace(
        one, samples=rf, angles_rad=np.zeros(FRAMES), first_sample_s=np.zeros(FRAMES)
    )
    grid = grid_for(channels)

    def error_um(iq):
        return 1e6 * np.hypot(*np.subtract(brightest(iq[..., 0], grid), POINT))

    for peer in (ustb, ultraspy):
        yield Comparison(
            "Beamforming 128 channels × 110 frames",
            peer.__name__,
            lambda peer=peer: peer(channels, grid),
            lambda: beamform(channels, grid),
            error_um,
            "µm",
        )
