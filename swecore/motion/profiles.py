"""The motion along one axis of the grid, averaged in bands across it, and the wave in that."""

from dataclasses import dataclass

import numpy as np

from swecore.data.acquisition import Signal
from swecore.data.grid import step
from swecore.data.motion import POOR_QUALITY, Motion
from swecore.motion.flux import Flow, find_flow, in_bands
from swecore.motion.mirror import mirror_column, spreading_columns
from swecore.motion.phasor import fit_phasor
from swecore.support.arrays import FloatArray, Mask

# A vibration of fewer frames than this is replayed over so many, in this many periods.
_FEW_FRAMES, _REPLAYED_PERIODS = 24, 3
# A wave enters at one side when this share of its flux leads away from that side.
_ONE_WAY_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Profiles:
    """bands: (band, position along `axis_m`, time), at intervals of `interval_s`.

    good: which of them hold tracked pixels.
    flow: the wave that travels along them, if any does.
    """

    axis_m: FloatArray
    interval_s: float
    bands: FloatArray
    good: Mask
    flow: Flow | None

    @classmethod
    def of(cls, motion: Motion, axis: int) -> "Profiles":
        good, interval_s = motion.quality >= POOR_QUALITY, motion.frame_interval_s
        bands, good = in_bands(motion.values.swapaxes(1, axis), good.swapaxes(1, axis))
        frequency_hz = motion.setup.vibration_frequency_hz
        if frequency_hz and len(motion.t_s) < _FEW_FRAMES:
            turns = np.arange(_FEW_FRAMES) * _REPLAYED_PERIODS / _FEW_FRAMES
            phasor = fit_phasor(bands, motion.t_s, frequency_hz).amplitude
            bands = (phasor[..., None] * np.exp(2j * np.pi * turns)).real.astype(np.float32)
            interval_s = turns[1] / frequency_hz
        flow = find_flow(bands, motion.signal is Signal.DISPLACEMENT)
        return cls(list(motion.grid.axes.values())[axis], interval_s, bands, good, flow)

    def speed_m_s(self, slower_than: float) -> float:
        """The speed along the axis that is slower than this share of the wave's."""
        assert self.flow
        return step(self.axis_m) / self.interval_s / self.flow.slowness_quantile(slower_than)

    def mirror_m(self) -> float | None:
        """Where the wave starts, if that is one place within the picture."""
        column = None if self.flow is None else mirror_column(self.bands, self.good, self.flow)
        return None if column is None else self._position_m(column)

    def spreading_m(self) -> list[float]:
        """Every place, to about a cell, from which the wave spreads both ways."""
        return list(map(self._position_m, spreading_columns(self.flow))) if self.flow else []

    def side_of_entry(self) -> int:
        """−1 for a wave that comes in at the axis's start, +1 at its end, and 0 for any other."""
        if self.flow is None:
            return 0
        net = self.flow.net
        return -int(np.sign(net.sum())) if abs(net.sum()) > _ONE_WAY_SHARE * abs(net).sum() else 0

    def _position_m(self, column: float) -> float:
        return float(self.axis_m[0] + column * step(self.axis_m))
