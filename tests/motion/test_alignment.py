"""Shots of speckle that is moved by hand, through the whole pipeline."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, map_coordinates

import swecore
from swecore.data.findings import Problem
from swecore.support.units import MM

Z_M, X_M = np.arange(5, 25, 0.1) * MM, np.arange(-40, 41) * 0.3 * MM
T_S = np.arange(56) / 4000
CARRIER_HZ, SOURCE_M = 5e6, -6 * MM
# The tissue is stiffer to the right of this.
BORDER_M = 3 * MM
METHOD = "cross-correlation"


def shot(dx_m=0.0, dz_m=0.0, *, tissue=0, squeeze=0.0, noise=0.05):
    """IQ of tissue that has moved as a whole, and been squeezed in depth, before the push."""
    rng = np.random.default_rng(tissue)
    speckle = gaussian_filter(rng.standard_normal((400, 200, 2)) @ [1, 1j], (1.5, 1))
    z, x = np.meshgrid(Z_M * (1 + squeeze) - dz_m, X_M - dx_m, indexing="ij")
    echo = map_coordinates(speckle / speckle.std(), [100 + z / 1e-4, 100 + x / 3e-4])
    arrival_s = np.abs(x.clip(max=BORDER_M) - SOURCE_M) / 2 + (x - BORDER_M).clip(0) / 3
    spread = (1 + np.abs(x - SOURCE_M) / MM)[..., None] ** -0.5
    u_m = 2e-5 * spread * np.exp(-(((T_S - 2e-3 - arrival_s[..., None]) / 6e-4) ** 2))
    iq = echo[..., None] * np.exp(-4j * np.pi * CARRIER_HZ / 1540 * u_m)
    jitter = np.random.default_rng([tissue, int(abs(dx_m) * 1e6)]).standard_normal((*iq.shape, 2))
    return (iq + noise * jitter @ [1, 1j]).astype(np.complex64)


def reconstructed(iq, t_s=T_S, **settings):
    arrays = {"iq": iq, "z_m": Z_M, "x_m": X_M, "t_s": t_s, "center_frequency_hz": CARRIER_HZ}
    return swecore.reconstruct(arrays | {"source": "push"}, METHOD, **settings)


def speed_at(result, x_mm):
    return swecore.measure(result.maps, swecore.rectangle("", x_mm, 15, 1, 8))["swv_m_s"].mean


def left_out(result):
    return [f.message[:6] for f in result.findings if f.problem is Problem.SHOT_LEFT_OUT]


def test_tissue_that_moved_is_put_back():
    result = reconstructed(np.stack([shot(), shot(4.1 * MM, -1.25 * MM, noise=0.2)], -1))
    (finding,) = result.findings
    assert finding.message.startswith("Shot 2: The tissue had moved 4.1 mm laterally and -1.")
    assert result.sources[1][0].x_m == pytest.approx(SOURCE_M, abs=0.2 * MM)
    assert [speed_at(result, 0), speed_at(result, 6)] == pytest.approx([2, 3], rel=0.03)


@pytest.mark.parametrize("odd", [{"tissue": 1}, {"squeeze": 0.12}])
def test_the_shot_that_matches_no_other_is_left_out_even_if_it_is_first(odd):
    iq = np.stack([shot(**odd), shot(), shot()], -1)
    assert left_out(reconstructed(iq)) == ["Shot 1"]
    assert not left_out(reconstructed(iq, align_shots=False))


def test_a_shot_with_no_echoes_is_left_out():
    result = reconstructed(np.stack([0 * shot(), shot()], -1))
    assert left_out(result) == ["Shot 1"]
    assert result.bmode.values.any()
    assert speed_at(result, 0) == pytest.approx(2, rel=0.03)


@pytest.mark.parametrize("pause_s", [0, 1])
def test_one_record_of_echoes_is_split_and_aligned(pause_s):
    t_s = np.r_[T_S, T_S + len(T_S) / 4000 + pause_s]
    result = reconstructed(np.concatenate([shot(), shot(2 * MM, 0.5 * MM)], -1), t_s)
    assert [each[0].x_m for each in result.sources] == pytest.approx([SOURCE_M] * 2, abs=0.2 * MM)
    assert [speed_at(result, 0), speed_at(result, 6)] == pytest.approx([2, 3], rel=0.03)
