"""Loops, folders, and one scale for many pictures."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image, ImageDraw, ImageFont

import swecore
from swecore.export.batch import applied_to
from swecore.io.inputs import Input
from swecore.io.pictures.answers import answered, layout_of, with_legends
from swecore.io.pictures.files import folder_of
from swecore.io.pictures.folders import list_exams
from swecore.io.pictures.legend import are_alike, legend_of
from swecore.support.errors import InputError
from swecore.support.progress import SILENT
from tests.io.pictures.screens import (
    HIGH_KPA,
    RECIPE,
    Scan,
    box,
    jpeg,
    opened,
    save_dicom,
    scores,
    shares_read,
)

SCAN = Scan(shape=(200, 260))
OTHER_SCALE = SCAN.shown(labels=("0", "30", "80 kPa"))
ROI = swecore.circle("Lesion", 23.4, 10.8, 3)


@pytest.fixture(scope="module")
def loop(tmp_path_factory):
    """Two frames with no map, and then three maps of four frames each."""
    bare = SCAN.shown(opacity=0)
    frames = [bare.image(0), bare.image(1), *(SCAN.image(n, n // 4) for n in range(12))]
    return save_dicom(tmp_path_factory.mktemp("loop") / "IM1", SCAN, frames, coding=88)


def test_a_loop_counts_maps_and_not_frames(loop):
    found = opened(loop)
    runs = [each.frames for each in found.picture.loop.decode(SILENT)]
    assert runs == [range(2, 6), range(6, 10), range(10, 14)]
    table = swecore.loop_table(loop, [ROI], recipe=RECIPE)
    inside = ROI.mask(found.maps.grid)
    truth = [HIGH_KPA * SCAN.truth(push)[inside].mean() for push in range(3)]
    assert_allclose(table["E mean (kPa)"], [*truth, np.median(truth)], rtol=0.01)
    assert_allclose(table["Time (s)"][:3], [0.1, 0.3, 0.5])


def test_the_last_frame_is_read_unless_others_are_chosen(loop):
    assert scores(opened(loop), SCAN, push=2)["pixel"] < 2
    assert scores(opened(loop, RECIPE.replace(frame=6)), SCAN, push=0)["pixel"] < 2
    assert not opened(loop, RECIPE.replace(frame=1)).maps.valid.any()
    # The last map shows in one frame of these, and counts as much as the others.
    median = shares_read(opened(loop, RECIPE.replace(first_frame=1, frame=11)), SCAN)
    truth = np.median([SCAN.truth(push) for push in range(3)], axis=0)
    assert np.nanmedian(np.abs(median / truth - 1)) < 0.015
    with pytest.raises(InputError, match="no frame 15"):
        opened(loop, RECIPE.replace(frame=15))


def test_frames_on_another_scale_are_never_read(tmp_path):
    path = save_dicom(tmp_path / "a", SCAN, [OTHER_SCALE.image(), SCAN.image(1, 1)], coding=88)
    assert [each.frames for each in opened(path).picture.loop.decode(SILENT)] == [range(1, 2)]
    with pytest.raises(InputError, match="labels in frame 1 differ"):
        opened(path, RECIPE.replace(frame=1))


@pytest.fixture
def folder(tmp_path):
    (disc := tmp_path / "disc/DICOM").mkdir(parents=True)
    save_dicom(disc / "IM1", SCAN, coding=92)
    save_dicom(disc / "IM2", replace(SCAN, seed=2).shown(banner="10:41", opacity=0.8), coding=75)
    save_dicom(disc / "IM3", OTHER_SCALE, coding=92, patient=("DOE^JOHN", "77"))
    (disc / "notes.txt").write_text("Fasted")
    (disc / "IM4").write_bytes((disc / "IM1").read_bytes()[:140])
    (disc.parent / "DICOMDIR").write_bytes(bytes(128) + b"DICM")
    return disc.parent


def test_a_folder_is_listed_by_exam(folder):
    exams = list_exams(folder_of(folder / "DICOMDIR"))
    assert {str(visit): [each.path.name for each in own] for visit, own in exams.items()} == {
        "DOE JOHN, ID 77  ·  2026-05-01": ["IM3"],
        "ROE JANE, ID 8214  ·  2026-05-01": ["IM1", "IM2"],
    }


def test_one_answer_serves_only_the_same_labels(folder):
    first, alike, other = (Input(path=str(folder / f"DICOM/IM{n}")) for n in (1, 2, 3))
    answer = with_legends(RECIPE, layout_of(first))
    assert answered(alike, [answer]).recipe == answer
    assert answered(other, [answer]).recipe is None
    with pytest.raises(InputError, match="labels differ from those that were read as 0 to 60 kPa"):
        opened(other.path, answer)


def test_a_batch_refuses_other_labels_even_with_a_recipe_typed_by_hand(folder, tmp_path):
    study = applied_to(swecore.Study(rois=(ROI,)), [folder], tmp_path / "out", RECIPE)
    outcomes = swecore.analyse(study).measured.outcomes
    assert [(each.entry.name, bool(each.failure)) for each in outcomes] == [
        ("IM1", False),
        ("IM2", False),
        ("IM3", True),
    ]
    with pytest.raises(InputError, match="IM3 and IM1 have different labels"):
        swecore.new_study([folder / f"DICOM/IM{n}" for n in (3, 1, 2)], recipe=RECIPE)


def test_a_batch_takes_its_scale_from_the_studys_own_pictures(folder, tmp_path):
    first = Input(path=str(folder / "DICOM/IM1"))
    study = swecore.Study().adding(first.replace(recipe=with_legends(RECIPE, layout_of(first))))
    entries = applied_to(study, [folder], tmp_path / "out").entries
    assert [bool(each.input.recipe) for each in entries] == [True, True, False]


@pytest.mark.parametrize(("size", "level", "gap"), [(13, 90, 4), (10, 255, 30), (18, 130, 16)])
def test_one_digit_of_a_dim_or_distant_label_tells_two_scales_apart(size, level, gap):
    scan = SCAN.shown(labels=(), bar=box(120, 355, 150, 12))  # The pane is just within reach.

    def legend(text, frame, quality):
        image, font = scan.image(frame), ImageFont.load_default(size)
        ImageDraw.Draw(image).text((350, 120 - gap), text, (level,) * 3, font, "ls")
        return legend_of(np.asarray(Image.open(BytesIO(jpeg(image, quality)))), scan.display.bar)

    assert are_alike(legend("60 kPa", 0, 75), legend("60 kPa", 1, 90))
    assert not are_alike(legend("60 kPa", 0, 90), legend("80 kPa", 0, 90))


def test_a_saved_answer_holds_nothing_of_a_banner_beside_the_bar(tmp_path):
    def legend(name):
        scan = SCAN.shown(banner=name, bar=box(42, 30, 150, 12), pane=(90, 200))
        source = Input(path=str(save_dicom(tmp_path / name, scan)))
        return with_legends(RECIPE, layout_of(source)).scale.legend

    assert legend("ROE JANE") == legend("DOE JOHN")


def test_no_export_holds_the_patients_name(folder, tmp_path):
    study = swecore.new_study([folder / "DICOM/IM1"], [ROI], recipe=RECIPE, liver_exam=True)
    analysis = swecore.analyse(study)
    assert analysis.measured.liver_values[0].basis == "Scanner's picture"
    assert analysis.results()[0].bmode.values.shape == SCAN.shape
    analysis.save_everything(tmp_path / "out")
    swecore.save_study(study, tmp_path / "out/a.shearscope")
    for path in filter(lambda each: each.is_file(), (tmp_path / "out").rglob("*")):
        assert b"JANE" not in path.read_bytes()


def test_the_example_is_read_from_its_colours():
    result = swecore.reconstruct("example:scanner-loop")
    assert result.is_simulated
    table = swecore.loop_table("example:scanner-loop", [swecore.circle("Lesion", 0, 19, 7)])
    assert table["Map"][-1] == "Median of 8"
    assert table["E mean (kPa)"][-1] == pytest.approx(36, rel=0.04)
