"""Known maps, painted in many ways, must be read back."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import ImageDraw
from scipy.spatial import KDTree

import swecore
from swecore.io.pictures.bar import find_bars
from swecore.io.pictures.choices import Scale
from swecore.io.pictures.decoding import Blend, Decoder
from swecore.io.pictures.palette import Palette
from swecore.io.recipe import Recipe
from swecore.maps import Quantity, SpeedKind
from swecore.support.errors import InputError
from tests.io.pictures.screens import (
    RECIPE,
    Scan,
    box,
    dataset,
    jpeg,
    opened,
    palette,
    region,
    save_dicom,
    scores,
    shares_read,
)

BESIDE = Scan().shown(plain_pane=(90, 400))
STACKED = Scan(shape=(250, 380)).shown(pane=(296, 260), plain_pane=(42, 260))
BLUISH, SEPIA = (0.96, 0.96, 1.08), (1.12, 1.0, 0.8)

SCREENS = {
    "one pane": (Scan(), "RGB"),
    "opaque, with ink in the bar's colours": (Scan(ink="#00ebfa").shown(opacity=1), "RGB"),
    "side by side, as JPEG": (BESIDE.shown(tint=BLUISH, opacity=0.65), 90),
    "the lower of two, faint": (STACKED.shown(opacity=0.3, tint=SEPIA), "YBR_FULL"),
    "a fan, as a PNG": (Scan(is_fan=True, ink="yellow").shown(palette=palette("turbo")), "png"),
    "stacked, as a JPEG file": (STACKED.shown(opacity=0.8, palette=palette("jet_r")), "jpg"),
    "a palette picture": (BESIDE.shown(opacity=1, palette=palette("viridis")), "PALETTE COLOR"),
    "a lying bar": (Scan().shown(bar=box(520, 200, 10, 240), bar_trim="none"), "png"),
    "a thin, framed bar": (Scan().shown(bar=box(330, 500, 150, 5), bar_trim="frame"), "RGB"),
    "a bar within the pane": (Scan(is_fan=True).shown(bar=box(95, 34, 70, 8), labels=()), "RGB"),
    "from black": (BESIDE.shown(palette=palette("inferno"), opacity=0.8), "RGB"),
    "through white": (Scan(shares=(0.3, 0.8)).shown(palette=palette("bwr"), opacity=1), "RGB"),
    "through grey, over speckle": (BESIDE.shown(palette=palette("coolwarm")), "RGB"),
    "uniform, where the bar only darkens": (
        Scan(shares=(0.15, 0.15), ripple=0.01).shown(opacity=1),
        "RGB",
    ),
}


def saved(path, scan, coding):
    if coding == "png":
        scan.image().save(path, "PNG", compress_level=0)
    elif coding == "jpg":
        path.write_bytes(jpeg(scan.image(), 92, "4:2:0"))
    else:
        save_dicom(path, scan, coding=coding)
    return path


@pytest.mark.parametrize("name", SCREENS)
def test_a_known_map_is_read_back(tmp_path, name):
    scan, coding = SCREENS[name]
    found = opened(saved(tmp_path / "IM1", scan, coding))
    score, facts = scores(found, scan), dict(found.picture.facts)
    assert score["shown"] > 88
    assert score["bias"] < 1.5
    assert score["pixel"] < 2.5
    assert score["wrong"] < 0.3
    assert score["stray"] < 0.05
    assert float(facts["Opacity"].rstrip("%")) == pytest.approx(100 * scan.display.opacity, abs=2)
    assert (facts["Plain pane"] == "found") == bool(scan.display.plain_pane)
    assert found.calibrated == (coding not in ("png", "jpg"))


@pytest.mark.parametrize("coding", ["RGB", 90])
def test_a_stepped_bar_gives_the_middle_of_each_band(tmp_path, coding):
    scan = Scan(ink=None, ripple=0).shown(bands=10, opacity=1)
    shares = shares_read(opened(save_dicom(tmp_path / "a", scan, coding=coding)), scan)
    assert np.nanmedian(shares) == pytest.approx(0.25, abs=0.01)


def test_ticks_across_the_bar_do_not_cut_it_short(tmp_path):
    image = Scan().image()
    for row, colour in ((140, "white"), (180, "black"), (220, "white"), (260, "black")):
        ImageDraw.Draw(image).line((820, row, 833, row), colour)
    assert scores(opened(save_dicom(tmp_path / "a", Scan(), [image])), Scan())["pixel"] < 1


def test_a_steep_stretch_does_not_cut_a_short_bar():
    scan = Scan().shown(bar=box(100, 820, 70, 14), palette=palette("nipy_spectral")[5:-6])
    assert find_bars(np.asarray(scan.image()), (1, 1, 1))[0].box == scan.display.bar


def test_matching_agrees_with_a_search_of_the_whole_bar():
    bar = Palette.of(np.array(palette("turbo"), float))
    fine = np.linspace(0, 1, 5000)
    rng = np.random.default_rng(0)
    pixels = bar.colours_at(rng.uniform(size=(50, 40))) + rng.normal(0, 2, (50, 40, 3))
    pixels = np.rint(pixels).clip(0, 255).astype(np.uint8)
    distance, nearest = KDTree(bar.colours_at(fine)).query(pixels)
    place, own = Decoder(bar, Blend(1.0, (1, 1, 1)), False).match(pixels, None)[:2]
    assert_allclose(np.interp(place, np.arange(255), bar.shares), fine[nearest], atol=0.002)
    assert_allclose(own, distance, atol=0.5)


def test_only_the_pane_is_kept_and_it_can_be_repainted(tmp_path):
    scan = Scan(ink=None).shown(pane=(31, 30), tint=BLUISH)  # The pane touches the banner.
    whole = [region(box(0, 0, *scan.display.size))]
    dataset([scan.image()], whole).save_as(tmp_path / "a", enforce_file_format=True)
    for found in map(opened, (tmp_path / "a", saved(tmp_path / "b", scan, "png"))):
        assert_allclose(found.picture.colours.shape[:2], scan.shape, atol=2)
        apart = np.abs(found.picture.colours.astype(int) - found.picture.repainted).max(axis=-1)
        assert np.quantile(apart[found.maps.valid], 0.99) <= 4


def test_values_at_the_bars_end_are_counted_as_clipped(tmp_path):
    scan = Scan(shares=(0.3, 1.6), ink=None)
    result = swecore.reconstruct(save_dicom(tmp_path / "a", scan), recipe=RECIPE)
    truth = scan.truth()[result.maps.valid]
    clipped = result.maps[Quantity.CLIPPED][result.maps.valid]
    assert clipped.mean() == pytest.approx(np.mean(truth == 1), abs=0.01)
    assert (truth[clipped == 1] > 0.97).all()
    assert "reads 60 kPa, and may be more" in result.findings[0].message
    assert (result.method, result.maps.speed_kind) == ("scanner", SpeedKind.SCANNER)
    table = swecore.roi_table(result, [swecore.circle("Lesion", 30.6, 14, 4)])
    assert table["Clipped (%)"] == [100]


@pytest.mark.parametrize(
    ("scale", "speeds"),
    [
        ({"high": 48, "unit": "kPa"}, [2, 4]),
        ({"high": 16, "unit": "KPA", "modulus": "shear"}, [2, 4]),
        ({"low": 1, "high": 5, "unit": "m/s"}, [2, 5]),
        ({"high": 4, "unit": "m/s", "middle": 8**0.5}, [2, 4]),
        ({"low": 1, "high": 5, "unit": "m/s", "descending": True}, [4, 1.0078]),
    ],
)
def test_scales(scale, speeds):
    assert_allclose(Scale(**scale).speed_m_s(np.array([0.25, 1]), 1000), speeds, rtol=1e-4)


def test_colour_doppler_stays_in_colour_and_gives_no_numbers(tmp_path):
    flow = ((0, 255, 255), (0, 0, 255), (0, 0, 0), (255, 0, 0), (255, 255, 0))
    scan = Scan(shares=(0.2, 0.85)).shown(palette=flow, opacity=1, labels=("-30", "30 cm/s"))
    found = opened(path := save_dicom(tmp_path / "a", scan), None)
    assert found.maps is None
    assert (found.picture.colours == np.asarray(scan.image())[90:350, 30:370]).all()
    with pytest.raises(InputError, match="no scale, so it gives no numbers"):
        swecore.reconstruct(path)


def test_a_map_in_other_colours_than_the_bar_gives_no_values(tmp_path):
    image = Scan().shown(palette=((255, 0, 255), (120, 0, 200)), opacity=1).image()
    image.paste(Scan().image().crop((780, 60, 900, 340)), (780, 60))
    assert not opened(save_dicom(tmp_path / "a", Scan(), [image])).maps.valid.any()


def test_a_second_bar_and_a_logo_mislead_nothing(tmp_path):
    scan = BESIDE.shown(opacity=0.7, palette=palette("viridis"))
    image = scan.image()
    other = Scan().shown(bar=box(340, 820, 240, 14)).image()
    image.paste(other.crop((780, 330, 900, 590)), (780, 330))
    ImageDraw.Draw(image).ellipse((40, 96, 58, 114), fill=palette("viridis")[40])
    score = scores(opened(save_dicom(tmp_path / "a", scan, [image])), scan)
    assert (score["bias"] < 1, score["stray"]) == (True, 0)


def test_a_screenshot_is_in_pixels_until_its_ruler_is_given(tmp_path):
    path, lesion = saved(tmp_path / "a", Scan(), "png"), swecore.circle("A", 234, 207, 30)
    result = swecore.reconstruct(path, recipe=RECIPE)
    row = swecore.roi_table(result, [lesion]).records()[0]
    inside = np.hypot(*(np.indices((260, 340)) - np.reshape((116.5, 203.5), (2, 1, 1)))) < 15
    assert row["E mean (kPa)"] == pytest.approx(60 * Scan().truth()[inside].mean(), rel=0.01)
    assert np.isnan(row["Area (mm²)"])
    swecore.write_maps(tmp_path / "r.npz", result, swecore.default_thresholds(result.maps))
    assert not opened(tmp_path / "r.npz", None).calibrated
    ruler = {"start": (90, 380), "end": (290, 380), "end_mm": 20}
    maps = swecore.reconstruct(path, recipe=RECIPE.replace(ruler=ruler)).maps
    same = swecore.measure(maps, swecore.circle("A", 23.35, 11.65, 3))
    assert same["youngs_modulus_pa"].mean / 1e3 == pytest.approx(row["E mean (kPa)"], rel=0.002)
    assert same.area_m2 == pytest.approx(np.pi * 1.5e-3**2)


def test_a_pane_drawn_backwards_is_turned_round(tmp_path):
    scan = Scan()
    mirrored = [region(box(90, 30, *scan.shape), (0.12e-3, -0.15e-3))]
    dataset([scan.image()], mirrored).save_as(tmp_path / "a", enforce_file_format=True)
    found, usual = opened(tmp_path / "a"), opened(save_dicom(tmp_path / "b", scan))
    assert_allclose(found.maps[Quantity.SPEED], usual.maps[Quantity.SPEED][:, ::-1])
    assert (found.picture.colours == usual.picture.colours[:, ::-1]).all()


def test_the_users_corrections_stand(tmp_path):
    path = save_dicom(tmp_path / "a", BESIDE)
    given = {"pane": box(120, 60, 200, 280), "plain_pane": False, "opacity": 0.52}
    found = opened(path, RECIPE.replace(corrections=given))
    assert found.maps.grid.shape == (200, 280)
    assert dict(found.picture.facts).items() >= {("Opacity", "52%"), ("Plain pane", "none")}
    assert scores(found, BESIDE)["bias"] < 3  # The tissue has not moved with the crop.
    with pytest.raises(InputError, match="outside the picture"):
        opened(path, RECIPE.replace(corrections={"bar": box(500, 20, 200, 10)}))


@pytest.mark.parametrize(
    ("name", "high", "opacity", "limits"),
    [("mach30", 300, 100, (28, 31)), ("aixplorer", 150, 50, (55, 70))],
)
def test_real_screens(shared_data, name, high, opacity, limits):
    recipe = Recipe(holds="elastogram", scale={"high": high, "unit": "kPa"})
    found = opened(shared_data / f"elastograms/{name}.png", recipe)
    assert limits[0] < np.nanmean(found.maps["youngs_modulus_pa"]) / 1e3 < limits[1]
    assert float(dict(found.picture.facts)["Opacity"][:-1]) == pytest.approx(opacity, abs=3)
