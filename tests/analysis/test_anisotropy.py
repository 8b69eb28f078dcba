import numpy as np
import pytest

from swecore.analysis.anisotropy import fit_ellipse
from swecore.support.errors import InputError

ANGLES = np.radians(np.arange(0, 180, 15.0))


def speeds(angle_rad, along, across, fibres_deg):
    """The distance to a point of an ellipse, from its polar equation."""
    off = angle_rad - np.radians(fibres_deg)
    return along * across / np.hypot(across * np.cos(off), along * np.sin(off))


@pytest.mark.parametrize("fibres_deg", [10, 90, 170])
def test_an_exact_ellipse_is_recovered(fibres_deg):
    fit = fit_ellipse(ANGLES, speeds(ANGLES, 3.6, 1.8, fibres_deg))
    found = fit.along_m_s, fit.across_m_s, np.degrees(fit.fibre_rad)
    assert found == pytest.approx((3.6, 1.8, fibres_deg))
    assert fit.speed_at(ANGLES) == pytest.approx(speeds(ANGLES, 3.6, 1.8, fibres_deg))


def test_the_stated_errors_are_those_of_repeated_trials():
    rng, true = np.random.default_rng(0), speeds(ANGLES, 3.6, 1.8, 40)
    fits = [fit_ellipse(ANGLES, true * rng.normal(1, 0.04, len(true))) for _ in range(400)]
    for value, error, exact in (
        ("along_m_s", "along_error_m_s", 3.6),
        ("across_m_s", "across_error_m_s", 1.8),
        ("fibre_rad", "fibre_error_rad", np.radians(40)),
    ):
        values, errors = ([getattr(fit, name) for fit in fits] for name in (value, error))
        assert np.mean(values) == pytest.approx(exact, rel=0.015)
        assert np.mean(errors) == pytest.approx(np.std(values), rel=0.15)


def test_a_circle_has_no_direction():
    fit = fit_ellipse(ANGLES, np.full(len(ANGLES), 2.0))
    assert (fit.along_m_s, fit.has_direction) == (pytest.approx(2), False)


@pytest.mark.parametrize("degrees", [[0, 90, 180, 270, 45], [85, 88, 91, 94]])
def test_angles_that_fix_no_ellipse_are_refused(degrees):
    angles = np.radians(degrees)
    with pytest.raises(InputError, match="180°"):
        fit_ellipse(angles, speeds(angles, 3.6, 1.8, 0))
