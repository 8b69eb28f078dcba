import json

import numpy as np
import pytest

from swecore.analysis import tuning
from swecore.analysis.agreement import Truth, class_areas, confusion, labelled_classes
from swecore.analysis.presets import built_in_presets, load_preset, save_preset
from swecore.analysis.thresholds import NO_CLASS, built_in, classify, default_thresholds
from swecore.maps import Maps, Quantity
from swecore.support.errors import InputError
from swecore.support.units import MM
from tests.analysis.exact_maps import (
    box,
    fan_grid,
    image_grid,
    liver_maps,
    millimetres,
    viscous_maps,
    youngs_maps,
)

E = Quantity.YOUNGS_MODULUS
LIVER, NEUTRAL = built_in("liver"), built_in("neutral")
GRID = image_grid(1, 1)
Z, X = millimetres(GRID)
# Normal, fibrosis and cirrhosis in the quarter disc, in mm².
LIVER_AREAS = np.pi / 4 * np.array([13**2 - 10**2, 6**2 - 1, 10**2 - 6**2])


@pytest.mark.parametrize(
    ("kpa", "pa_s", "both", "either"),
    [
        (2.06, 1.72, 0, 0),
        (2.56, 2.27, 1, 1),
        (4.68, 5.19, 2, 2),
        (2.06, 5.19, 0, 2),
        (4.68, 2.27, 1, 2),
        (2.31, 1.885, 1, 1),
        (6.67, 1.5, 0, 2),
        (np.nan, 5.19, NO_CLASS, NO_CLASS),
        (4.68, np.nan, NO_CLASS, NO_CLASS),
    ],
)
def test_the_papers_decision_tree(kpa, pa_s, both, either):
    maps = viscous_maps(GRID, kpa, pa_s)
    assert (classify(maps, LIVER) == either).all()
    assert (classify(maps, LIVER.replace(combine="both")) == both).all()


def test_only_viscoelastic_ray_scans_get_the_papers_thresholds():
    assert "Tran" in default_thresholds(liver_maps()).name
    for maps in viscous_maps(GRID, 2, 2), youngs_maps(fan_grid(), 5), Maps.empty(fan_grid()):
        assert default_thresholds(maps).names == ("Soft", "Intermediate", "Stiff")


def test_shear_thresholds_never_class_a_youngs_modulus():
    maps = youngs_maps(GRID, 6)
    assert (classify(maps, LIVER) == NO_CLASS).all()
    assert "Shear elasticity" in LIVER.objection(maps)
    assert NEUTRAL.objection(maps) is None


def test_areas_and_confusion_on_a_fan():
    maps = liver_maps()
    areas = class_areas(maps.grid, classify(maps, LIVER), 3)
    np.testing.assert_allclose(areas / MM**2, LIVER_AREAS)
    too_high = tuning.with_cut(LIVER.replace(combine="both"), Quantity.ELASTICITY, 0, 3000)
    known = Truth(maps, maps.grid).classes(too_high)
    found = confusion(maps.grid, known, classify(maps, too_high), 3)
    np.testing.assert_allclose(found.shares, [[1, 0, 0], [1, 0, 0], [0, 0, 1]])
    assert found.agreement == pytest.approx(1 - LIVER_AREAS[1] / LIVER_AREAS.sum())


def test_a_graded_truth_on_another_grid_goes_through_the_thresholds():
    fine = image_grid()
    known = Truth(youngs_maps(fine, millimetres(fine)[0]), GRID).classes(NEUTRAL)
    assert np.array_equal(known, np.digitize(Z, [10, 30]))


def test_labelled_rois_give_known_classes_except_where_they_disagree():
    rois = box(0, 9, 4, 2, "Soft"), box(3, 9, 4, 2, "Stiff"), box(9, 9, 2, 2, "Other")
    known = labelled_classes(GRID, rois, NEUTRAL)
    found = confusion(GRID, known, classify(youngs_maps(GRID, 5), NEUTRAL), 3)
    np.testing.assert_allclose(found.amounts / MM**2, [[6, 0, 0], [0, 0, 0], [6, 0, 0]])
    assert np.isnan(found.shares[1]).all()


def test_a_moved_cut_pushes_its_neighbour_and_is_no_longer_the_papers():
    moved = tuning.with_cut(LIVER, Quantity.ELASTICITY, 0, 4000)
    assert [cuts.values for cuts in moved.cuts] == [(4000, 4000), (1.885, 3.146)]
    assert (moved.name, moved.source[:10]) == ("Custom", "Set by eye")
    assert tuning.with_cut(LIVER, Quantity.ELASTICITY, 0, 2310) == LIVER
    assert tuning.with_class(LIVER, 0, name="F0").source == LIVER.source


@pytest.mark.parametrize("index", range(3))
def test_removing_an_added_class_restores_the_cuts(index):
    more = tuning.splitting_class(LIVER, index)
    assert len({each.color for each in more.classes}) == 4
    back = tuning.without_class(more, index + 1)
    assert (back.classes, back.cuts) == (LIVER.classes, LIVER.cuts)


def test_any_number_of_classes():
    thresholds = NEUTRAL
    for index in range(2, 20):
        thresholds = tuning.splitting_class(thresholds, index)
    assert classify(youngs_maps(GRID, 1e9), thresholds).max() == 20


def test_speed_converts_exactly_but_shear_values_are_never_carried_over():
    maps = youngs_maps(GRID, Z)
    on_speed = tuning.on_quantities(NEUTRAL, [Quantity.SPEED], maps)
    assert np.array_equal(classify(maps, on_speed), classify(maps, NEUTRAL))
    on_youngs = tuning.on_quantities(LIVER, [E], maps)
    assert on_youngs.cuts[0].values == (13.5e3, 26.5e3)  # Thirds of 0.5 to 39.5 kPa.
    assert "Tran" not in on_youngs.name + on_youngs.source


@pytest.mark.parametrize("name", ["ablation", "liver", "neutral"])
def test_presets_survive_saving_and_windows_editors(name, tmp_path):
    path, preset = tmp_path / "mine é.json", built_in_presets()[name]
    save_preset(path, preset)
    assert load_preset(path) == load_preset(name) == preset
    text = path.read_text("utf-8").replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        path.write_bytes(text.encode(encoding))
        assert load_preset(path) == preset


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("10000.0", "10.0", "in pascals"),
        ("10000.0", "40000", "must ascend"),
        ("10000.0", "10000,5", "3 classes need 2 values"),
        ("10000.0", "NaN", "finite"),
        ("10000.0", "10 kPa", "line 1"),
        ("youngs_modulus_pa", "stiffness", "youngs_modulus_pa"),
        ("#56b4e9", "blue", "colour"),
        ('"Soft"', '"Stiff"', "name of its own"),
        ('"source"', '"origin"', "at source, this is missing"),
        ('"source"', '"name"', "given twice"),
    ],
)
def test_a_badly_edited_preset_names_the_file_and_the_cause(old, new, cause, tmp_path):
    path = tmp_path / "edited.json"
    path.write_text(json.dumps(NEUTRAL.model_dump(mode="json")).replace(old, new))
    with pytest.raises(InputError, match=rf"edited\.json.*{cause}"):
        load_preset(path)


@pytest.mark.parametrize("content", [b"", b"[]", b"\x80\x04\x95pickle", b"[" * 10**5, None])
def test_other_files_are_refused(content, tmp_path):
    path = tmp_path / "other.json"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=r"other\.json"):
        load_preset(path)
