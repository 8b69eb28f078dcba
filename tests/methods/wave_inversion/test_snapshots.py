import numpy as np

from swecore.methods.wave_inversion.snapshots import of_pulse

T_S = np.arange(120) / 4000
QUIET = np.full((1, 1), 1e-12)


def test_derivatives_hold_for_a_record_that_starts_and_ends_in_motion():
    omega = 2 * np.pi * 130
    sine, cosine = (
        of_pulse(
            np.array([[np.sin(omega * T_S + 1), np.cos(omega * T_S + 1)]]),
            QUIET * [1, 1],
            T_S[1],
            300,
        )
        .values[:, :, 0]
        .transpose(2, 0, 1)
    )
    size = np.abs(sine[0]).max()
    np.testing.assert_allclose(sine[1] / omega, cosine[0], atol=0.005 * size)
    np.testing.assert_allclose(sine[2] / omega**2, -sine[0], atol=0.005 * size)


def test_offset_and_drift_leave_no_trace():
    pulse = np.exp(-(((T_S - 0.01) / 0.002) ** 2))
    movie = np.array([[pulse, pulse + 5 + 100 * T_S]])
    values = of_pulse(movie, QUIET * [1, 1], T_S[1], 400).values[:, :, 0]
    for clean, drifting in values.transpose(0, 2, 1):
        np.testing.assert_allclose(drifting, clean, atol=1e-9 * np.abs(clean).max())
