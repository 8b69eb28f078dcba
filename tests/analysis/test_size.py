"""Sizes, margins and alignments, against the exact figures of circles and ellipses."""

import numpy as np
import pytest
from skimage.transform import estimate_transform

import swecore
from swecore.analysis.alignment import Alignment, Landmark
from swecore.analysis.margin import coverage
from swecore.analysis.size import leeway_of, size_of
from swecore.data.grid import CartesianGrid
from swecore.data.source import Source
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.support.units import MM

GRID = CartesianGrid(np.arange(0, 40, 0.2) * MM, np.arange(-20, 20, 0.2) * MM)
RADIUS_MM = np.hypot(GRID.positions[0] / MM - 20, GRID.positions[1] / MM)


def disc(x_mm, diameter_mm):
    return swecore.circle("", x_mm, 20, diameter_mm).shape


def cone(uncertainty):
    """50 kPa at the centre, falling by 2 kPa a millimetre."""
    speed, ones = np.sqrt((50 - 2 * RADIUS_MM).clip(5) / 3), np.ones(GRID.shape)
    layers = {Quantity.SPEED: speed, Quantity.CONFIDENCE: ones}
    layers |= {Quantity.MODULUS_UNCERTAINTY: uncertainty * ones} if uncertainty else {}
    return Maps(GRID, layers, SpeedKind.ELASTIC)


@pytest.mark.parametrize("angle", [0, 0.5])
def test_a_turned_ellipse_is_a_spheroid_about_its_long_axis_or_its_needle(angle):
    shape = Alignment.by_hand((0, 0.02), (0, 0), -angle).moved(
        swecore.ellipse("", 0, 20, 30, 20).shape
    )
    size = size_of(shape)
    assert (size.longest_m, size.across_m) == pytest.approx((30 * MM, 20 * MM), rel=1e-3)
    assert size.volume_m3 == pytest.approx(np.pi / 6 * 30 * 20**2 * MM**3, rel=0.005)
    about = size_of(shape, Source("needle", 0, 0.02, angle))
    assert about.volume_m3 == pytest.approx(np.pi / 6 * 30**2 * 20 * MM**3, rel=0.005)
    assert not size_of(shape, Source("needle", 0.03, 0.02)).is_about_needle


def test_an_outline_with_no_area_has_no_volume():
    assert size_of(swecore.polygon("", [(0, 0), (1, 0), (2, 0)]).shape).volume_m3 == 0


def test_an_edge_moves_as_far_as_the_intervals_hold_its_level():
    """The level is 30 kPa, which 37.5 − 20% and 25 + 20% reach. A cell is 0.2 mm."""
    leeway = leeway_of(cone(0.2), disc(0, 20))
    diameters = [np.sqrt(4 * each.area_m2 / np.pi) / MM for each in (leeway.least, leeway.greatest)]
    assert diameters == pytest.approx([12.5 - 0.4, 25 + 0.4], abs=0.25)


def test_there_is_no_leeway_without_an_interval_or_an_edge():
    assert leeway_of(cone(0), disc(0, 20)) is None
    assert leeway_of(cone(0.2), swecore.circle("", 18.5, 38, 1).shape) is None


@pytest.mark.parametrize("diameter_mm", [19.7, 20, 20.3])
def test_a_sharp_edge_is_bracketed_and_an_outline_off_it_has_no_leeway(diameter_mm):
    speed = np.where(diameter_mm / 2 > RADIUS_MM, 4.0, 2.0)
    maps = Maps(GRID, {**cone(0.1).layers, Quantity.SPEED: speed}, SpeedKind.ELASTIC)
    leeway = leeway_of(maps, true := disc(0, diameter_mm))
    assert 0.95 * true.area_m2 < leeway.least.area_m2 < true.area_m2
    assert 1.05 * true.area_m2 > leeway.greatest.area_m2 > true.area_m2
    assert leeway_of(maps, disc(0, 18)) is leeway_of(maps, disc(0, 22)) is None


def test_the_least_margin_of_nested_circles():
    found = coverage(disc(2, 10), disc(0, 20), 5 * MM)
    assert found.least.length_m / MM == pytest.approx(3, abs=0.01)
    assert np.divide(found.least.on_zone_m, MM) == pytest.approx((10, 20), abs=0.2)
    assert (found.uncovered, found.uncovered_m2) == ((), 0)
    assert found.band.area_m2 == pytest.approx(disc(0, 20).area_m2, rel=0.02)
    assert found.band_share == pytest.approx(
        1 - (100 * np.pi - lens(10, 10, 2)) / (75 * np.pi), abs=0.01
    )


def test_tumour_beyond_the_zone_is_a_negative_margin():
    found = coverage(disc(7, 10), disc(0, 20), 5 * MM)
    assert found.least.length_m / MM == pytest.approx(-2, abs=0.01)
    exact_m2 = (25 * np.pi - lens(5, 10, 7)) * MM**2
    assert [found.uncovered_m2, found.uncovered[0].area_m2] == pytest.approx([exact_m2] * 2, 0.02)


def lens(r, s, d):
    """The area common to two circles of radii r and s, d apart."""
    angles = np.arccos(
        [(d * d + r * r - s * s) / (2 * d * r), (d * d + s * s - r * r) / (2 * d * s)]
    )
    return np.dot([r * r, s * s], angles - np.sin(2 * angles) / 2)


def test_landmarks_give_the_motion_that_scikit_image_finds():
    rng = np.random.default_rng(0)
    own = rng.uniform(0, 0.04, (4, 2))
    seen = Alignment(dx_m=0.003, dz_m=-0.001, angle_rad=0.2).apply(own) + rng.normal(
        0, 3e-4, (4, 2)
    )
    pairs = zip(own.tolist(), seen.tolist(), strict=True)
    found = Alignment.fitted([Landmark(own_m=a, reference_m=b) for a, b in pairs])
    reference = estimate_transform("euclidean", own, seen)
    np.testing.assert_allclose(found.apply(own), reference(own), atol=1e-9)
    np.testing.assert_allclose(found.undo(found.apply(own)), own)
    assert found.misfit_m == pytest.approx(np.sqrt(np.mean(reference.residuals(own, seen) ** 2)))
