"""Each export is read back by a library other than the one that wrote it."""

import json
import shutil
import subprocess

import mat4py
import numpy as np
import pydicom
import pytest
import scipy.io
import SimpleITK as sitk
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image as Pillow
from read_roi import read_roi_zip
from roifile import ROI_TYPE, ImagejRoi

from swecore.analysis.thresholds import classify, default_thresholds
from swecore.data.grid import CartesianGrid, Image, PolarGrid
from swecore.data.result import Result
from swecore.data.roi import Circle, Ellipse, Polygon, Rectangle, Roi
from swecore.export.imagej import write_imagej_rois
from swecore.export.maps import CLASS_LAYER, MAP_SUFFIXES, ROI_LAYER, write_maps
from swecore.export.plain import ARRAY_SUFFIXES
from swecore.export.secondary_capture import write_secondary_capture
from swecore.io.imagej import read_imagej_marks
from swecore.maps import Maps, Quantity
from swecore.settings import Settings
from swecore.support.errors import InputError
from tests.io.lab_files import opened

# Its top left corner is at x = −3.15 mm and z = 4.9 mm.
GRID = CartesianGrid(5e-3 + 0.2e-3 * np.arange(30), -3e-3 + 0.3e-3 * np.arange(20))
ROIS = (
    Roi(name="=1+1 é/μ", shape=Rectangle(x_m=-1.95e-3, z_m=6.1e-3, width_m=1.2e-3, height_m=8e-4)),
    Roi(name="<b>", shape=Ellipse(x_m=0, z_m=8e-3, width_m=2.1e-3, height_m=1.3e-3)),
    Roi(name="<b>", shape=Circle(x_m=-3e-3, z_m=10e-3, diameter_m=2.05e-3), color="#102030"),
    Roi(name="edge", shape=Polygon(points_m=((1e-3, 4e-3), (2.6e-3, 5.55e-3), (1e-3, 6.75e-3)))),
)
RGB = np.random.default_rng(0).integers(0, 256, (31, 45, 3), np.uint8)


def result_on(grid):
    z, x = grid.positions
    elasticity = np.where(z > 9e-3, np.nan, 1e3 + 1.2e6 * z + 2e5 * (x + 5e-3))
    maps = Maps.from_moduli(grid, elasticity, 1 + 0 * z, 0.9 + 0 * z, density_kg_m3=1060)
    bmode = Image(grid, np.full(grid.shape, 0.4))
    return Result(maps.trusted(0.5), Settings(), "wave-inversion", bmode=bmode)


RESULT = result_on(GRID)
SPEED = RESULT.maps[Quantity.SPEED]
THRESHOLDS = default_thresholds(RESULT.maps)
CLASSES = classify(RESULT.maps, THRESHOLDS)
MASKS = np.dstack([roi.mask(GRID) for roi in ROIS])


def written(path, result=RESULT, **options):
    write_maps(path, result, THRESHOLDS, ROIS, **options)
    return path


def test_npz_has_the_fixed_layout_and_no_pickle(tmp_path):
    with np.load(written(tmp_path / "a.npz")) as file:
        saved = dict(file)
    assert_array_equal(saved["z_m"], GRID.z_m)
    assert_allclose(saved["youngs_modulus_pa"], 3 * 1060 * SPEED**2)
    assert_array_equal(saved["tissue_class"] == -1, np.isnan(SPEED))
    assert (saved["method"], saved["speed_kind"]) == ("wave-inversion", "elastic")
    assert list(saved["class_names"]) == [each.name for each in THRESHOLDS.classes]
    assert saved["threshold_source"] == THRESHOLDS.source
    assert json.loads(str(saved["settings"]))["min_confidence"] == 0.5


@pytest.mark.parametrize("suffix", ARRAY_SUFFIXES)
@pytest.mark.parametrize("grid", [GRID, PolarGrid(np.linspace(0, 1.5, 9), GRID.z_m)])
def test_results_open_again_as_finished_maps(tmp_path, suffix, grid):
    result = result_on(grid)
    found = opened(written(tmp_path / f"a{suffix}", result))
    assert (found.maps.speed_kind, type(found.maps.grid)) == (result.maps.speed_kind, type(grid))
    assert found.maps.quantities == result.maps.quantities
    for quantity in result.maps.quantities:
        assert_array_equal(found.maps[quantity], result.maps[quantity])
    assert_allclose(found.bmode.values, 0.4, atol=0.002)


def test_mat_holds_masks_and_names_as_cells(tmp_path):
    saved = scipy.io.loadmat(written(tmp_path / "a.mat"), simplify_cells=True)
    assert_array_equal(saved["swv_m_s"], SPEED)
    assert_array_equal(saved["roi_masks"], MASKS)
    assert list(saved["roi_names"]) == [roi.name for roi in ROIS]


def test_mat_through_mat4py(tmp_path):
    write_maps(tmp_path / "a.mat", RESULT, THRESHOLDS)
    saved = mat4py.loadmat(str(tmp_path / "a.mat"))
    assert_array_equal(saved["swv_m_s"], SPEED)
    assert_array_equal(saved["tissue_class"], CLASSES)
    assert (saved["z_m"], saved["x_m"]) == (GRID.z_m.tolist(), GRID.x_m.tolist())
    assert saved["class_names"] == list(THRESHOLDS.names)


def test_nrrd_geometry_and_channels_through_itk(tmp_path):
    image = sitk.ReadImage(written(tmp_path / "a.nrrd"))
    assert image.GetSize() == (20, 30, 1)
    assert_allclose(image.GetSpacing()[:2], (0.3, 0.2))
    assert_allclose(image.GetOrigin()[:2], (-3, 5))
    names = json.loads(image.GetMetaData("channels"))
    channels = sitk.GetArrayFromImage(image)[0]
    assert_allclose(channels[..., names.index("swv_m_s")], SPEED, rtol=1e-6)
    assert_array_equal(channels[..., names.index(CLASS_LAYER)], CLASSES)
    assert_array_equal(channels[..., -len(ROIS) :], MASKS)


def test_nrrd_of_one_layer_is_a_label_image(tmp_path):
    labels = sitk.GetArrayFromImage(sitk.ReadImage(written(tmp_path / "a.nrrd", layer=ROI_LAYER)))
    assert labels.dtype == np.uint16
    assert_array_equal(labels[0], (MASKS * [1, 2, 3, 4]).max(axis=-1))


def test_a_fan_is_resampled_where_it_lies(tmp_path):
    fan = result_on(PolarGrid(np.linspace(0, 1.5, 40), GRID.z_m))
    image = sitk.ReadImage(written(tmp_path / "a.nrrd", fan, layer=Quantity.ELASTICITY))
    at_mm = lambda x, z: image[image.TransformPhysicalPointToIndex((x, z, 0))]  # noqa: E731
    assert at_mm(7, 3) == pytest.approx(1e3 + 3600 + 2400, rel=0.02)
    assert np.isnan(at_mm(2, 2))


def test_tiff_calibration_and_channels_through_pillow(tmp_path):
    with Pillow.open(written(tmp_path / "a.tif")) as tiff:
        description = dict(line.split("=") for line in tiff.tag_v2[270].split())
        assert_allclose([float(tiff.tag_v2[tag]) for tag in (282, 283)], [1 / 0.3, 1 / 0.2])
        assert (description["unit"], float(description["xorigin"])) == ("mm", pytest.approx(10.5))
        assert_allclose(np.array(tiff), SPEED, rtol=1e-6)
        tiff.seek(tiff.n_frames - len(ROIS) - 1)
        assert_array_equal(np.array(tiff), CLASSES)
        tiff.seek(tiff.n_frames - 1)
        assert_array_equal(np.array(tiff), MASKS[..., -1])


@pytest.mark.parametrize("suffix", [*MAP_SUFFIXES, ".jpg"])
def test_a_failed_write_is_explained_and_leaves_nothing(tmp_path, suffix):
    with pytest.raises(InputError, match=r"could not be written|end the name with"):
        written(tmp_path / "absent" / f"a{suffix}")
    assert not list(tmp_path.iterdir())


def test_imagej_rois_count_from_pixel_corners_through_read_roi(tmp_path):
    write_imagej_rois(tmp_path / "a.zip", ROIS, GRID)
    rectangle, oval, _, polygon = read_roi_zip(tmp_path / "a.zip").values()
    assert [each["type"] for each in (rectangle, oval, polygon)] == ["rectangle", "oval", "polygon"]
    boxes = [[each[n] for n in ("left", "top", "width", "height")] for each in (rectangle, oval)]
    assert_allclose(boxes, [[2, 4, 4, 4], [7, 12.25, 7, 6.5]], atol=1e-5)
    assert_allclose(polygon["x"], np.array([4.15, 5.75, 4.15]) / 0.3, atol=1e-5)
    assert_allclose(polygon["y"], [-4.5, 3.25, 9.25], atol=1e-5)
    assert_array_equal(np.argwhere(MASKS[..., 0])[[0, -1]], [[4, 2], [7, 5]])


def test_imagej_rois_come_back_the_same(tmp_path):
    write_imagej_rois(tmp_path / "a.zip", ROIS, GRID)
    for found, roi in zip(read_imagej_marks(tmp_path / "a.zip", GRID).rois, ROIS, strict=True):
        assert (found.name, found.color, found.shape.kind) == (roi.name, roi.color, roi.shape.kind)
        assert_allclose(found.shape.bounds, roi.shape.bounds, atol=1e-8)
        assert_array_equal(found.mask(GRID), roi.mask(GRID))


def test_whole_pixel_rois_from_imagej(tmp_path):
    ImagejRoi(roitype=ROI_TYPE.RECT, left=2, top=4, right=6, bottom=8).tofile(tmp_path / "cyst.roi")
    (found,) = read_imagej_marks(tmp_path / "cyst.roi", GRID).rois
    assert found.name == "cyst"
    assert_array_equal(found.mask(GRID), MASKS[..., 0])


@pytest.fixture
def exam(tmp_path):
    write_secondary_capture(path := tmp_path / "exam.dcm", RGB)
    dataset = pydicom.dcmread(path)
    dataset.PatientName, dataset.PatientID = "Phantöm^Gel", "P-0042"
    dataset.save_as(path)
    return path


def test_capture_names_the_patient_only_when_asked(tmp_path, exam):
    write_secondary_capture(tmp_path / "plain.dcm", RGB)
    write_secondary_capture(tmp_path / "named.dcm", RGB, identifiers_from=exam)
    plain, named = (pydicom.dcmread(tmp_path / name) for name in ("plain.dcm", "named.dcm"))
    assert (plain.PatientName, plain.PatientID) == ("", "")
    assert (named.PatientName, named.PatientID) == ("Phantöm^Gel", "P-0042")
    assert (
        named.StudyInstanceUID == pydicom.dcmread(exam).StudyInstanceUID != plain.StudyInstanceUID
    )
    assert_array_equal(sitk.GetArrayFromImage(sitk.ReadImage(tmp_path / "plain.dcm"))[0], RGB)


@pytest.mark.skipif(not shutil.which("dciodvfy"), reason="dicom3tools is not installed")
@pytest.mark.parametrize("is_named", [False, True])
def test_capture_passes_dciodvfy(tmp_path, exam, is_named):
    path = tmp_path / "a.dcm"
    write_secondary_capture(path, RGB, "μ₁\\\n" * 30, identifiers_from=exam if is_named else None)
    checked = subprocess.run(["dciodvfy", path], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
    assert "Error" not in checked.stderr
