import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pydicom import Dataset, dcmread

from swecore.data.grid import step
from swecore.export.secondary_capture import write_secondary_capture
from swecore.io.inputs import Input
from swecore.io.reading import NeedsRecipe
from swecore.io.recipe import Recipe
from swecore.motion.timing import even_motion
from swecore.motion.tracking import Tracked
from swecore.support.errors import InputError
from tests.io import lab_files
from tests.io.lab_files import MOVIE, T_S, X_M, Z_M, opened, save, ultrasonix

RF = (MOVIE * 1000).astype(np.int16)
IQ = (RF + 1j * RF[::-1]).astype(np.complex64)
GREY = np.random.default_rng(0).integers(0, 256, (2, 20, 30), np.uint8)
MATLAB = ["v5.mat", "v73.mat"]


def assert_on_the_grid(found):
    assert_allclose(found.frames.grid.z_m, Z_M)
    assert_allclose(found.frames.grid.x_m, X_M)


@pytest.mark.parametrize("tagged", [False, True])
def test_ultrasonix_rf(tmp_path, tagged):
    found = opened(ultrasonix(tmp_path / "a.rf", RF.T, tagged=tagged, probe=2, density=256))
    assert_array_equal(found.frames.values, RF)
    assert step(found.frames.grid.z_m) == pytest.approx(19.25e-6)
    assert step(found.frames.grid.x_m) == pytest.approx(152.4e-6)
    assert_allclose(found.t_s, T_S)
    assert found.setup.center_frequency_hz is None


def test_ultrasonix_pulse_inversion_pairs_are_added(tmp_path):
    found = opened(ultrasonix(tmp_path / "a.rf", RF[:, :6].T, density=3))
    assert_array_equal(found.frames.values, RF[:, 0:6:2] + RF[:, 1:6:2])


def test_ultrasonix_custom_sequence_takes_its_spacing_from_a_recipe(tmp_path):
    path = ultrasonix(tmp_path / "a.rf", RF.T, probe=0, rate=0, density=0, sf=0)
    with pytest.raises(NeedsRecipe, match="depth and lateral spacing"):
        opened(path)
    depth, lateral = {"step": 0.2, "start": 5, "unit": "mm"}, {"step": 300, "start": -1000}
    found = opened(path, depth=depth, lateral=lateral | {"unit": "µm"})
    assert_on_the_grid(found)
    assert found.t_s is None


@pytest.mark.parametrize("tagged", [False, True])
def test_ultrasonix_bmode_types(tmp_path, tagged):
    lines = opened(ultrasonix(tmp_path / "a.bpr", GREY, kind=2, tagged=tagged))
    assert lines.calibrated
    assert_allclose(lines.bmode.values * 255, GREY[0].T, atol=1e-3)
    for kind, pixels in ((4, GREY), (8, GREY * np.uint32(0x010101))):
        picture = opened(ultrasonix(tmp_path / "a.b", pixels, kind=kind, tagged=tagged))
        assert not picture.calibrated
        assert_allclose(picture.bmode.values * 255, GREY[0], atol=1e-3)


@pytest.mark.parametrize(
    ("header", "words"),
    [({"probe": 10}, "curved"), ({"kind": 2**22}, "beamformed first"), ({"kind": 512}, "Doppler")],
)
def test_ultrasonix_refusals(tmp_path, header, words):
    with pytest.raises(InputError, match=words):
        opened(ultrasonix(tmp_path / "a.rf", RF.T, **header))


def test_iq_file_with_an_ultrasonix_header_is_not_taken_for_rf(tmp_path):
    with pytest.raises(InputError, match="interleaved"):
        opened(ultrasonix(tmp_path / "a.iq", RF.T))


def test_strips_in_one_file_several_files_or_an_axis(tmp_path):
    strips = np.split(RF[:, :6], 3, axis=1)
    names = ("s1.rf", "s2.rf", "s10.rf")
    for name, strip in zip(names, strips, strict=True):
        ultrasonix(tmp_path / name, strip.T)
    whole = opened(ultrasonix(tmp_path / "whole.rf", RF[:, :6].T))
    one_file = ultrasonix(tmp_path / "all.rf", np.concatenate(strips, axis=-1).T)
    np.save(tmp_path / "all.npy", np.array(strips))
    array = {"variable": "array", "holds": "rf", "axes": ("strip", "depth", "lateral", "time")}
    array |= {"depth": {"step": 19.25, "unit": "µm"}, "frame_rate_hz": 4000}
    array |= {"lateral": {"step": 0.3, "start": -0.75, "unit": "mm"}}
    for found in (
        opened(tmp_path / "s1.rf", strip_files=names, line_delay_s=1e-4),
        opened(one_file, strips_per_file=3, line_delay_s=1e-4),
        opened(tmp_path / "all.npy", **array, line_delay_s=1e-4),
    ):
        assert_array_equal(found.frames.values, whole.frames.values)
        assert_allclose(found.frames.grid.x_m, whole.frames.grid.x_m)
        assert_allclose(found.t_s, T_S)
        assert_allclose(found.line_delay_s, [0, 1e-4] * 3)


@pytest.mark.parametrize("delay_s", [5e-5, -5e-5])
def test_firing_delay_is_undone(tmp_path, delay_s):
    t_s, fired = np.arange(40) / 4000, np.arange(4)[:: 1 if delay_s > 0 else -1] * 5e-5
    strip = np.broadcast_to(np.sin(1000 * (t_s + fired[:, None])), (12, 4, 40))
    variables = {"velocity_m_s": np.dstack([strip] * 2), "z_m": Z_M, "x_m": X_M[:4]}
    path = save(tmp_path, "npz", variables | {"frame_rate_hz": 4000})
    found = opened(path, strips_per_file=2, line_delay_s=delay_s)
    tracked = Tracked(found.frames, np.ones((12, 8)))
    motion = even_motion(tracked, found.t_s, found.line_delay_s, found.setup)
    assert np.abs(motion.values - np.sin(1000 * t_s))[..., 1:].max() < 1e-3


def test_strips_keep_their_own_positions_and_delays(tmp_path):
    for name, lines in (("a", slice(0, 3)), ("b", slice(3, 7))):
        own = {"x_m": X_M[lines], "line_delay_s": T_S[lines] / 9}
        save(tmp_path, "npz", {"velocity_m_s": MOVIE[:, lines], "z_m": Z_M} | own, stem=name)
    found = opened(tmp_path / "a.npz", strip_files=("a.npz", "b.npz"))
    assert_on_the_grid(found)
    assert_allclose(found.line_delay_s, T_S[:7] / 9)


def test_strips_that_do_not_belong_together(tmp_path):
    first = ultrasonix(tmp_path / "a.rf", RF.T)
    other = ultrasonix(tmp_path / "b.rf", RF.T, rate=2000)
    with pytest.raises(InputError, match="Strip 2 differs"):
        opened(first, strip_files=("a.rf", "b.rf"))
    with pytest.raises(InputError, match=r"strips that start with a\.rf"):
        opened(other, strip_files=("a.rf", "c.rf"))
    with pytest.raises(InputError, match="9 frames do not divide into 2"):
        opened(first, strips_per_file=2)
    with pytest.raises(InputError, match="longer than a frame"):
        opened(first, line_delay_s=1e-4)


def test_fingerprint_follows_every_file(tmp_path):
    strips = [ultrasonix(tmp_path / name, RF.T) for name in ("a.rf", "b.rf")]
    for source, count in (
        (Input(path=str(strips[0]), recipe=Recipe(strip_files=("a.rf", "b.rf"))), 2),
        (Input(path=str(lab_files.qiba(tmp_path, [IQ], Z_M, X_M, T_S, "v5.mat"))), 3),
    ):
        assert len(source.files()) == count
        for path in source.files():
            before = source.fingerprint()
            path.write_bytes(b"changed")
            assert source.fingerprint() != before


@pytest.mark.parametrize("container", MATLAB)
@pytest.mark.parametrize("split", [False, True])
def test_verasonics_workspace(tmp_path, container, split):
    pushes = np.stack([IQ, 2 * IQ], axis=-1)
    path = save(tmp_path, container, lab_files.workspace(pushes, Z_M, X_M, 1 / 4000, split=split))
    found = opened(path)
    assert_array_equal(found.frames.values, IQ)
    assert_on_the_grid(found)
    assert_allclose(found.t_s, 5e-4 + T_S)
    assert found.setup.center_frequency_hz == 5e6
    assert_array_equal(found.shots[1].frames.values, 2 * IQ)
    assert "buffer 2, push 1 of 2" in opened(path, push=1).format_name
    assert_array_equal(opened(path, push=2).frames.values, 2 * IQ)


def test_verasonics_without_its_event_list_has_no_rate(tmp_path):
    variables = lab_files.workspace(IQ, Z_M, X_M, 1 / 4000, mhz=15.625) | {"Event": None}
    found = opened(save(tmp_path, "v5.mat", variables))
    assert found.t_s is None
    assert found.setup.center_frequency_hz == 15.625e6


def test_verasonics_without_recon_does_not_guess_between_grids(tmp_path):
    variables = lab_files.workspace(IQ, Z_M, X_M, 1 / 4000) | {"Recon": None}
    with pytest.raises(NeedsRecipe, match="PData"):
        opened(save(tmp_path, "v5.mat", variables))


def test_channel_data_that_cannot_be_beamformed_say_why(tmp_path):
    variables = lab_files.workspace(IQ, Z_M, X_M, 1 / 4000) | {"IQData": None}
    for path, words in (
        (save(tmp_path, "v5.mat", variables), "without the Trans, TX, Receive and Event"),
        (save(tmp_path, "h5", {"tracks/track_0/data/raw_data": MOVIE}), "beamformed first"),
        (lab_files.uff(tmp_path / "a.uff", RF, Z_M, X_M, kind="uff.channel_data"), "no probe"),
    ):
        with pytest.raises(InputError, match=words):
            opened(path)


@pytest.mark.parametrize("container", MATLAB)
def test_qiba_opens_from_any_of_its_files(tmp_path, container):
    t_s = np.array([-4, -2, 2, 4, 6, 8, 10, 12, 14]) * 1e-4
    files = Input(path=str(lab_files.qiba(tmp_path, [IQ, -IQ], Z_M, X_M, t_s, container))).files()
    for path in files:
        found = opened(path)
        assert_array_equal(found.frames.values, IQ)
        assert_allclose(found.t_s, t_s)
        assert_on_the_grid(found)
    assert_array_equal(opened(files[0], push=2).frames.values, -IQ)
    files[2].write_bytes(files[2].read_bytes()[:-4])
    with pytest.raises(InputError, match="cut short"):
        opened(files[0])
    files[2].unlink()
    with pytest.raises(InputError, match=r"IQimag\.bin is missing"):
        opened(files[1])


@pytest.mark.parametrize("container", [*MATLAB, "h5"])
@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"cc_coef": MOVIE * 0},
        {"arfidata": np.stack([MOVIE * 0, MOVIE], axis=2), "elev": np.array([-0.2, 0])},
        {"axial": Z_M * 100, "lat": X_M * 100, "t": None, "T": T_S * 1e3, "numrefs": 2.0},
    ],
)
def test_duke_variants_differ_in_units(tmp_path, container, variant):
    variables = {"arfidata": MOVIE, "axial": Z_M * 1e3, "lat": X_M * 1e3, "t": T_S} | variant
    found = opened(save(tmp_path, container, variables))
    assert_allclose(found.frames.values, MOVIE * 1e-6, rtol=1e-6)
    assert_on_the_grid(found)
    assert_allclose(found.t_s, T_S)


@pytest.mark.parametrize("from_matlab", [True, False])
@pytest.mark.parametrize("movie", [MOVIE, IQ])
def test_uff_ignores_its_playback_rate(tmp_path, movie, from_matlab):
    found = opened(lab_files.uff(tmp_path / "a.uff", movie, Z_M, X_M, from_matlab=from_matlab))
    assert_array_equal(found.frames.values, movie)
    assert_on_the_grid(found)
    assert found.t_s is None


def region(left, right, **changes):
    item = Dataset()
    item.update(
        {
            "RegionSpatialFormat": 1,
            "RegionDataType": 1,
            "RegionLocationMinX0": left,
            "RegionLocationMaxX1": right,
            "RegionLocationMinY0": 2,
            "RegionLocationMaxY1": 19,
            "PhysicalUnitsXDirection": 3,
            "PhysicalUnitsYDirection": 3,
            "PhysicalDeltaX": 0.03,
            "PhysicalDeltaY": 0.02,
            "ReferencePixelY0": -5,
        }
        | changes
    )
    return item


def dicom(path, *regions):
    write_secondary_capture(path, np.dstack([GREY[0]] * 3))
    dataset = dcmread(path)
    dataset.SequenceOfUltrasoundRegions = list(regions)
    dataset.save_as(path)
    return opened(path)


def test_dicom_is_cropped_to_its_largest_calibrated_region(tmp_path):
    trace = region(0, 29, RegionSpatialFormat=4, PhysicalUnitsXDirection=4)
    found = dicom(tmp_path / "IM0001", trace, region(0, 4, PhysicalDeltaX=0.5), region(5, 29))
    assert_allclose(found.bmode.values * 255, GREY[0, 2:, 5:], atol=1e-3)
    assert_allclose(found.bmode.grid.z_m[:2], [1e-3, 1.2e-3])
    assert step(found.bmode.grid.x_m) == pytest.approx(0.3e-3)


@pytest.mark.parametrize("regions", [[], [region(5, 59)]], ids=["no regions", "resized"])
def test_dicom_without_a_sound_calibration_stays_in_pixels(tmp_path, regions):
    assert not dicom(tmp_path / "a.dcm", *regions).calibrated
