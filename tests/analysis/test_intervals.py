"""An ROI's 95% interval, from the uncertainty map to the tables."""

import numpy as np
import pytest

import swecore
from swecore.analysis.roi_comparison import compare_rois
from swecore.study.wording import roi_value

Z_M, X_M = np.arange(10, 20) * 1e-3, (np.arange(-10, 10) + 0.5) * 1e-3
LEFT, RIGHT, BOTH = (
    swecore.rectangle(name, x_mm, 15, width_mm, 4)
    for name, x_mm, width_mm in [("Left", -5, 4), ("Right", 5, 4), ("Both", 0, 8)]
)


def write_halves(path, *, uncertain=True, gain=1.0):
    """12 kPa ± 10% on the left, and 48 kPa ± 25% on the right, each nearly flat."""
    is_left = np.broadcast_to(X_M < 0, (len(Z_M), len(X_M)))
    ripple = 1 + 1e-6 * np.random.default_rng(0).standard_normal(is_left.shape)
    maps = {"swv_m_s": gain * np.where(is_left, 2.0, 4.0) * ripple, "z_m": Z_M, "x_m": X_M}
    share = {"modulus_uncertainty": np.where(is_left, 0.1, 0.25)} if uncertain else {}
    np.savez(path, **maps, **share)
    return path


@pytest.fixture
def result(tmp_path):
    return swecore.reconstruct(write_halves(tmp_path / "maps.npz"))


def test_the_margin_is_the_mean_of_the_pixels_margins(result):
    found = swecore.measure(result.maps, BOTH)
    assert found["youngs_modulus_pa"].interval == pytest.approx((23_400, 36_600))
    assert found["swv_m_s"].margin == pytest.approx((2 * 0.05 + 4 * 0.125) / 2)
    assert roi_value(result.maps, found, swecore.Quantity.YOUNGS_MODULUS) == "30.0 ± 6.6 kPa"


def test_flat_regions_get_their_cnr_from_their_intervals(result):
    contrast = compare_rois(*(swecore.measure(result.maps, roi) for roi in (RIGHT, LEFT)))
    assert contrast.cnr == pytest.approx(36 / np.hypot(1.2, 12) * 1.96, rel=1e-4)


def test_the_interval_takes_the_place_of_the_sd_only_where_there_is_one(result, tmp_path):
    table = swecore.roi_table(result, [LEFT])
    assert table["E 95% margin (kPa)"] == pytest.approx([1.2])
    assert "SD" not in str(table)
    plain = swecore.reconstruct(write_halves(tmp_path / "plain.npz", uncertain=False))
    assert np.isnan(swecore.measure(plain.maps, LEFT)["swv_m_s"].margin)
    assert "E SD" in (text := str(swecore.roi_table(plain, [LEFT])))
    assert "margin" not in text


def test_repeats_do_not_narrow_the_interval(tmp_path):
    files = [write_halves(tmp_path / f"{n}.npz", gain=np.sqrt(n / 12)) for n in (11, 12, 13)]
    analysis = swecore.analyse(swecore.new_study(files, [LEFT]))
    assert analysis.summary_table()["E 95% margin (kPa)"] == pytest.approx([1.2])
    assert "12.00 [10.80, 13.20]" in str(analysis.methods_table())


def test_tissue_is_not_classed_on_uncertainty():
    thresholds = swecore.load_preset("ablation")
    cuts = thresholds.cuts[0].replace(quantity="modulus_uncertainty")
    with pytest.raises(ValueError, match="cannot be classed"):
        thresholds.replace(cuts=(cuts,))
