"""The wave in a strip of tissue, by wavenumber and frequency."""

from dataclasses import dataclass

import numpy as np
from scipy.signal.windows import tukey

from swecore.methods.dispersion.strips import Patches, Strip
from swecore.support.arrays import FloatArray

_FREQUENCIES, _WAVENUMBERS = 96, 160
# The share of the ROI's width over which it fades out, to lower the side lobes.
_TAPER = 0.5
# Under this share of the peak, noise may stand higher than the wave.
_FAINTEST_RIDGE = 0.1


@dataclass(frozen=True, eq=False)
class Spectrum:
    """`amplitude` is (wavenumber, frequency), as a share of its peak, for the outgoing wave."""

    frequency_hz: FloatArray
    wavenumber_rad_m: FloatArray
    amplitude: FloatArray

    def ridge(self, frequency_hz: FloatArray) -> FloatArray:
        """The wavenumber of the highest amplitude at each frequency; NaN where that is faint."""
        peaks = self.wavenumber_rad_m[self.amplitude.argmax(axis=0)]
        peaks[self.amplitude.max(axis=0) < _FAINTEST_RIDGE] = np.nan
        return np.interp(frequency_hz, self.frequency_hz, peaks)


def spectrum_of(
    strip: Strip, patches: Patches, frame_interval_s: float, top_hz: float, top_rad_m: float
) -> Spectrum:
    """The two-dimensional Fourier transform of the velocity v, from zero up to these limits.

        A(k, f) = |Σ w(r) √r v(r, t) exp(i(kr − 2πft))|

    r is the distance from the push, √r undoes the wave's spreading, and w is a Tukey window. The
    patches on both sides of a push add in power.
    """
    frequency_hz = np.linspace(0, top_hz, _FREQUENCIES)
    wavenumber = np.linspace(0, top_rad_m, _WAVENUMBERS)
    t_s = np.arange(strip.velocity.shape[-1]) * frame_interval_s
    in_time = np.exp(-2j * np.pi * np.outer(t_s, frequency_hz))
    power = np.zeros((_WAVENUMBERS, _FREQUENCIES))
    for columns, radius_m, used in zip(
        patches.columns, patches.radius_m, patches.used, strict=True
    ):
        columns, radius_m = columns[used], radius_m[used]
        weights = tukey(len(columns), _TAPER) * np.sqrt(radius_m) * strip.usable[columns]
        velocity = strip.velocity[columns] - strip.velocity[columns].mean(axis=1, keepdims=True)
        across = np.exp(1j * np.outer(wavenumber, radius_m)) * weights
        power += np.abs(across @ velocity @ in_time) ** 2
    return Spectrum(frequency_hz, wavenumber, np.sqrt(power / power.max()))
