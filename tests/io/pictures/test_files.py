from io import BytesIO

import gdcm
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from pydicom import dcmread, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate

from swecore.data.grid import step
from swecore.io.facts import facts_of
from swecore.io.pictures.files import open_screen
from swecore.io.recipe import Recipe
from swecore.support.errors import InputError
from tests.io.pictures.screens import box, dataset, opened, region

ROWS, COLUMNS = np.indices((60, 90))
COLOURS = np.dstack([4 * ROWS, 2 * COLUMNS, 250 - ROWS - COLUMNS]).astype(np.uint8)
FRAMES = [Image.fromarray(COLOURS), Image.fromarray(COLOURS[::-1])]


def saved(path, data):
    data.save_as(path, enforce_file_format=True)
    return path


def assert_holds_the_frames(path, atol=0):
    screen = open_screen(path)
    assert screen.frame_count == 2
    for index, frame in enumerate(FRAMES):
        assert_allclose(screen.frame(index).astype(int), frame, atol=atol)


@pytest.mark.parametrize(
    "syntax", ["ImplicitVRLittleEndian", "DeflatedExplicitVRLittleEndian", "ExplicitVRBigEndian"]
)
def test_uncompressed_syntaxes(tmp_path, syntax):
    data = dataset(FRAMES)
    data.file_meta.TransferSyntaxUID = getattr(uid, syntax)
    assert_holds_the_frames(saved(tmp_path / "IM1", data))


@pytest.mark.parametrize(
    "syntax",
    [
        "JPEGLosslessProcess14_1",
        "JPEGLosslessProcess14",
        "JPEGLSLossless",
        "JPEG2000Lossless",
        "RLELossless",
    ],
)
def test_lossless_syntaxes(tmp_path, syntax):
    reader, change = gdcm.ImageReader(), gdcm.ImageChangeTransferSyntax()
    data = dataset(FRAMES)
    data.SOPClassUID = uid.UltrasoundMultiFrameImageStorage
    reader.SetFileName(str(saved(tmp_path / "plain", data)))
    assert reader.Read()
    change.SetTransferSyntax(gdcm.TransferSyntax(getattr(gdcm.TransferSyntax, syntax)))
    change.SetInput(reader.GetImage())
    assert change.Change()
    fragments = change.GetOutput().GetDataElement().GetSequenceOfFragments()
    texts = [fragments.GetFragment(index).GetByteValue().GetBuffer() for index in range(2)]
    streams = [text.encode("utf-8", "surrogateescape") for text in texts]
    data.file_meta.TransferSyntaxUID = change.GetTransferSyntax().GetString()
    data.add_new("PixelData", "OB", encapsulate(streams))
    path = saved(tmp_path / "packed", data)
    assert dcmread(path).file_meta.TransferSyntaxUID.is_compressed
    assert_holds_the_frames(path)


def test_a_later_kind_of_jpeg_2000(tmp_path):
    data, streams = dataset(FRAMES), [BytesIO(), BytesIO()]
    for frame, stream in zip(FRAMES, streams, strict=True):
        frame.save(stream, "JPEG2000", no_jp2=True)
    data.file_meta.TransferSyntaxUID = uid.JPEG2000MCLossless
    data.add_new("PixelData", "OB", encapsulate([each.getvalue() for each in streams]))
    assert_holds_the_frames(saved(tmp_path / "a.dcm", data))


@pytest.mark.parametrize(("coding", "atol"), [("YBR_FULL", 3), (98, 5)])
def test_ybr_becomes_rgb(tmp_path, coding, atol):
    assert_holds_the_frames(saved(tmp_path / "a.dcm", dataset(FRAMES, coding=coding)), atol)


@pytest.mark.parametrize("is_implicit", [True, False])
def test_a_bare_data_set_with_no_preamble(tmp_path, is_implicit):
    data = dataset(FRAMES, [region(box(0, 0, 60, 90))])
    data.file_meta = FileMetaDataset()
    data.save_as(path := tmp_path / "IM1", implicit_vr=is_implicit, little_endian=True)
    assert b"DICM" not in path.read_bytes()
    assert_holds_the_frames(path)
    assert opened(path, None).bmode.values.shape == (60, 90)


def test_video_is_refused_by_name(tmp_path):
    data = dataset(FRAMES, coding=90)
    data.file_meta.TransferSyntaxUID = uid.MPEG4HP41
    with pytest.raises(InputError, match=r"MPEG-4.*Export it as JPEG"):
        opened(saved(tmp_path / "a.dcm", data), None)


@pytest.mark.parametrize("suffix", ["png", "tif", "bmp"])
def test_a_screenshot_is_known_by_its_contents(tmp_path, suffix):
    FRAMES[0].save(path := tmp_path / f"a.{suffix}")
    assert_array_equal(open_screen(path.rename(tmp_path / "bare")).frame(0), COLOURS)


def test_a_tiffs_pages_are_a_loop(tmp_path):
    FRAMES[0].copy().save(
        path := tmp_path / "a.tif", save_all=True, append_images=[FRAMES[1].copy()]
    )
    assert_holds_the_frames(path)


def test_either_of_two_panes_can_be_chosen_and_both_are_named(tmp_path):
    panes = [region(box(0, 0, 60, 40), (2e-4, 2.5e-4)), region(box(0, 40, 60, 50), (4e-4, 5e-4))]
    grey = FRAMES[0].convert("L").convert("RGB")
    path = saved(tmp_path / "a.dcm", dataset([grey], panes))
    for number, width, step_m in ((None, 50, 5e-4), (1, 40, 2.5e-4), (2, 50, 5e-4)):
        found = opened(path, Recipe(pane=number))
        assert found.bmode.values.shape == (60, width)
        assert step(found.bmode.grid.x_m) == pytest.approx(step_m)
    facts = dict(facts_of(found))
    assert facts["Pane 1"].endswith("0.2 × 0.25 mm")
    assert facts["Pane 2"].endswith("0.4 × 0.5 mm, read")
    with pytest.raises(InputError, match="no pane 3"):
        opened(path, Recipe(pane=3))
