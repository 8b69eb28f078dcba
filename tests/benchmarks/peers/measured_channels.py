"""Beamform a file of MUST's channel data with ShearScope and with PyMUST, and compare them.

    python -m tests.benchmarks.peers.measured_channels PWI_disk.mat [picture.png]

That file, of a turning disk, is measured, and comes with PyMUST's examples.
"""

import sys

import numpy as np
import pymust
from matplotlib.figure import Figure
from scipy.io import loadmat
from scipy.ndimage import uniform_filter

from swecore.io.inputs import Input
from swecore.io.reading import read
from swecore.motion.beamforming import F_NUMBER


def by_pymust(path, grid):
    """Baseband IQ (depth, line, frame) on the same grid and with the same aperture and band."""
    file, (z, x) = loadmat(path, simplify_cells=True), grid.positions
    param = pymust.utils.Param(file["param"])
    param.TXdelay, param.t0 = param.TXdelay[None] * 1.0, np.array([param.t0])
    # Nearly all that the sampling holds, like ShearScope, and not the pulse's nominal band.
    param.fnumber, param.bandwidth = F_NUMBER, 90 * param.fs / 2 / param.fc
    channels = pymust.rf2iq(file["RF"].astype(float), param)
    matrix = pymust.dasmtx(1j * np.array(channels.shape[:2]), x.copy(), z.copy(), param)
    iq = matrix @ channels.reshape(-1, channels.shape[-1], order="F")
    baseband = np.exp(-4j * np.pi * param.fc * z / param.c)[..., None]
    return iq.reshape(*grid.shape, -1, order="F") * baseband


def phase_steps(iq):
    """From frame to frame, which is what tracking measures."""
    return np.angle(uniform_filter(np.vecdot(iq[..., :-1], iq[..., 1:]), (7, 3)))


def main(path, picture=None):
    frames = read(Input(path=path)).frames
    ours, theirs = frames.values, by_pymust(path, frames.grid)
    power = uniform_filter(np.mean(np.abs(theirs) ** 2, axis=-1), (21, 7))
    is_bright = power > power.max() / 10
    coherence = abs(np.vdot(ours, theirs)) / np.linalg.norm(ours) / np.linalg.norm(theirs)
    steps = [phase_steps(each)[is_bright] for each in (ours, theirs)]
    difference = np.angle(np.exp(1j * np.subtract(*steps)))
    print(f"Complex correlation of the pictures: {coherence:.4f}")
    print(f"Phase steps: {steps[1].std():.3f} rad RMS, differing by {difference.std():.4f} rad RMS")
    if picture:
        figure = Figure((10, 5), layout="constrained")
        top, bottom, left, right = np.multiply(frames.grid.bounds, 1e3)
        pictures = {"ShearScope": ours, "PyMUST": theirs}
        for axes, (title, iq) in zip(figure.subplots(1, 2), pictures.items(), strict=True):
            db = 20 * np.log10(np.abs(iq[..., 0]) / np.abs(iq[..., 0]).max() + 1e-9)
            axes.imshow(db, "gray", vmin=-40, extent=(left, right, bottom, top))
            axes.set(title=title, xlabel="Lateral (mm)", ylabel="Depth (mm)")
        figure.savefig(picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
