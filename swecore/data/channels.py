"""Echoes as the probe's elements recorded them, before beamforming."""

from dataclasses import dataclass

from swecore.support.arrays import Array, FloatArray


@dataclass(frozen=True, eq=False)
class Channels:
    """Plane waves fired by a linear array that lies along z = 0. Everything is in SI.

    samples: (sample, element, firing). Real for RF. Complex for IQ, whose oscillator at
        `demodulation_hz` has one phase at every firing's first sample.
    angles_rad: of each firing's wave, positive when it travels towards +x.
    first_sample_s: of each firing, counted from when its wave passes x = z = 0.
    center_frequency_hz: of the echoes.
    """

    samples: Array
    element_x_m: FloatArray
    sampling_frequency_hz: float
    angles_rad: FloatArray
    first_sample_s: FloatArray
    center_frequency_hz: float
    sound_speed_m_s: float
    demodulation_hz: float = 0.0
