import struct
import subprocess
import sys

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from swecore.data.acquisition import Signal
from swecore.data.grid import PolarGrid
from swecore.export.plain import ARRAY_SUFFIXES, write_acquisition
from swecore.io.inputs import Input
from swecore.io.pixels import brightness
from swecore.io.reading import NeedsRecipe, read
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.support.errors import Cancelled, InputError
from swecore.support.progress import Progress
from tests.io.lab_files import CONTAINERS, MOVIE, PLAIN, T_S, X_M, Z_M, opened, save

HABITS = {
    "clean": PLAIN,
    "rows and columns": PLAIN | {"z_m": Z_M[:, None], "x_m": X_M[None], "t_s": T_S[:, None]},
    "letter case": {name.upper(): value for name, value in PLAIN.items()},
    "rate as 1×1 integer": PLAIN | {"t_s": None, "frame_rate_hz": np.array([[4000]], np.uint16)},
    "rate and times agree": PLAIN | {"frame_rate_hz": 4000.0},
    "descending": {name: np.flip(value) for name, value in PLAIN.items()},
    "strays": PLAIN | {"notes": "pig 3", "empty": np.zeros(0), "t": T_S * 7, "bmode": 1.0},
    "time first": PLAIN | {"velocity_m_s": MOVIE.T},
    "spare axis": PLAIN | {"velocity_m_s": MOVIE[:, :, None]},
    "meshgrid": PLAIN | dict(zip(("x_m", "z_m"), np.meshgrid(X_M, Z_M), strict=True)),
    "single precision": {name: value.astype(np.float32) for name, value in PLAIN.items()},
    "big-endian": PLAIN | {"velocity_m_s": MOVIE.astype(">f4")},
    "unset scalars": PLAIN | {"source_x_m": np.nan, "vibration_frequency_hz": np.zeros(0)},
}


def motion_of(path, **settings):
    return Pipeline().motion(Input(path=str(path)), Settings().updated(settings))


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("habit", HABITS)
def test_files_as_people_save_them_read_like_clean_ones(tmp_path, container, habit):
    found = opened(save(tmp_path, container, HABITS[habit], stem="foie é 2"))
    assert_array_equal(found.frames.values, MOVIE)
    assert found.frames.values.dtype.isnative
    assert_allclose(found.frames.grid.z_m, Z_M, atol=1e-9)
    assert_allclose(found.frames.grid.x_m, X_M, atol=1e-9)
    assert_allclose(found.t_s, T_S, atol=1e-9)
    assert not found.faults


@pytest.mark.parametrize("container", CONTAINERS)
def test_ray_scan_with_scalars(tmp_path, container):
    angles = np.linspace(2.5, 3.6, 12)
    variables = {
        "velocity_m_s": MOVIE,
        "angle_rad": np.angle(np.exp(1j * angles)),
        "radius_m": X_M + 2e-3,
        "source": "Needle_across ",
        "density_kg_m3": np.int32(1060),
    }
    found = opened(save(tmp_path, container, variables))
    assert isinstance(found.frames.grid, PolarGrid)
    assert_allclose(found.frames.grid.angle_rad, angles)
    assert (found.setup.source, found.setup.density, found.t_s) == ("needle-across", 1060, None)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    ("name", "values"), [("rf", (MOVIE * 1000).astype(np.int16)), ("iq", MOVIE + 1j * MOVIE[::-1])]
)
def test_echoes_keep_their_type(tmp_path, container, name, values):
    frames = opened(save(tmp_path, container, PLAIN | {"velocity_m_s": None, name: values})).frames
    assert (frames.signal, frames.values.dtype) == (Signal(name), values.dtype)
    assert_array_equal(frames.values, values)


@pytest.mark.parametrize("container", ["v5.mat", "v73.mat"])
def test_layout_inside_one_struct(tmp_path, container):
    assert_array_equal(opened(save(tmp_path, container, {"acq": PLAIN})).frames.values, MOVIE)


def matlab_string(name):
    """A double-quoted string as version 7 stores it: an object that points into a hidden table."""

    def element(kind, content):
        return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)

    def matrix(matlab_class, *parts):
        return element(14, element(6, struct.pack("<II", matlab_class, 0)) + b"".join(parts))

    pointer = np.array([0xDD000000, 2, 1, 1, 1, 1], "<u4").tobytes()
    ids = matrix(13, element(5, struct.pack("<ii", 6, 1)), element(1, b""), element(6, pointer))
    return matrix(17, *(element(1, text) for text in (name.encode(), b"MCOS", b"string")), ids)


def test_matlab_objects_trouble_only_what_needs_them(tmp_path):
    path = save(tmp_path, "v5.mat", PLAIN)
    path.write_bytes(path.read_bytes() + matlab_string("operator") + matlab_string("source"))
    found = opened(path)
    assert_array_equal(found.frames.values, MOVIE)
    assert list(found.faults) == ["source"]
    assert "single quotes" in found.faults["source"]


def test_scalars_in_hdf5_attributes(tmp_path):
    path = save(tmp_path, "h5", PLAIN | {"t_s": None})
    with h5py.File(path, "a") as file:
        file.attrs.update({"frame_rate_hz": 4000, "source": "push"})
    assert_allclose(opened(path).t_s, T_S)
    assert opened(path).setup.source == "push"


@pytest.mark.parametrize("container", ["npz", "h5"])
def test_large_array_is_read_in_cancellable_pieces(tmp_path, container):
    movie = np.arange(12 * 7 * 60_000, dtype=np.float32).reshape(12, 7, -1)
    path = save(tmp_path, container, PLAIN | {"velocity_m_s": movie, "t_s": None})
    assert_array_equal(opened(path).frames.values, movie)
    reports = []
    with pytest.raises(Cancelled):
        read(
            Input(path=str(path)), Progress(lambda *r: reports.append(r), lambda: len(reports) > 1)
        )


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"z_m": Z_M * 1e3}, r"z_m.*probably in mm"),
        ({"x_m": X_M * 1e-3}, r"x_m.*wrong unit"),
        ({"x_m": None}, "lateral spacing is not stated"),
        ({"z_m": Z_M[1:]}, "order unclear"),
        ({"rf": MOVIE}, "rf and velocity_m_s"),
        ({"velocity_m_s": None, "iq": MOVIE}, "no Q part"),
        ({"angle_rad": np.arange(12) * 5.0, "radius_m": X_M + 2e-3}, "degrees"),
    ],
)
def test_doubtful_files_go_to_the_dialog(tmp_path, changes, words):
    with pytest.raises(NeedsRecipe, match=rf"scan\.npz: .*{words}.*import dialog"):
        opened(save(tmp_path, "npz", PLAIN | changes))


def test_uneven_spatial_axis_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"z_m.*unevenly"):
        opened(save(tmp_path, "npz", PLAIN | {"z_m": np.geomspace(5e-3, 20e-3, 12)}))


def test_a_gap_at_the_push_is_kept(tmp_path):
    t_s = T_S + np.where(np.arange(9) > 2, 5e-4, -1e-3)
    path = save(tmp_path, "npz", PLAIN | {"t_s": t_s, "frame_rate_hz": 4000})
    assert_array_equal(opened(path).t_s, t_s)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"frame_rate_hz": 5000}, r"t_s steps by 0\.00025 s, but frame_rate_hz is 5000"),
        ({"t_s": T_S[1:]}, "8 frame times"),
        ({"t_s": T_S * 0}, "repeat"),
        ({"t_s": None, "frame_rate_hz": 0}, "frame_rate_hz cannot be 0"),
        ({"t_s": None}, "no frame times"),
    ],
)
def test_bad_timing_is_refused_until_the_rate_is_set(tmp_path, changes, words):
    path = save(tmp_path, "npz", PLAIN | changes)
    with pytest.raises(InputError, match=rf"scan\.npz: .*{words}"):
        motion_of(path)
    assert motion_of(path, frame_rate_hz=2000).frame_interval_s == pytest.approx(5e-4)


@pytest.mark.parametrize(
    ("name", "bad", "good"),
    [("density_kg_m3", 1.05, 1000), ("source", "shaker", "push"), ("source_x_m", X_M, 0)],
)
def test_bad_scalar_blocks_only_until_it_is_set(tmp_path, name, bad, good):
    path = save(tmp_path, "npz", PLAIN | {name: bad})
    with pytest.raises(InputError, match=name):
        motion_of(path)
    assert getattr(motion_of(path, **{name: good}).setup, name) == good


def test_echoes_cannot_show_motion_across_the_plane(tmp_path):
    rf = np.random.default_rng(1).normal(size=(400, 7, 1)).repeat(9, axis=-1)
    variables = {"rf": rf, "z_m": np.arange(400) * 2e-5, "x_m": X_M, "t_s": T_S}
    with pytest.raises(InputError, match="needle-across"):
        motion_of(save(tmp_path, "npz", variables | {"source": "needle-across"}))


def test_bmode_of_any_scale_is_normalised():
    envelope = np.random.default_rng(2).rayleigh(size=(60, 50)) * np.geomspace(1, 30, 50)
    decibels = 20 * np.log10(envelope / envelope.max())
    unit = (1 + decibels / 60).clip(0)
    for picture in (unit, unit * 255, np.uint8(unit * 255), unit * 4095, decibels, envelope * 1e5):
        shown = brightness(picture)
        assert 0 <= shown.min() < 0.1
        assert shown.max() == pytest.approx(1)
        assert np.corrcoef(shown.ravel(), unit.ravel())[0, 1] > 0.99


def test_bmode_follows_the_axes_of_the_data(tmp_path):
    picture = np.linspace(0, 1, 24 * 7).reshape(24, 7)
    path = save(tmp_path, "npz", PLAIN | {"z_m": Z_M[::-1], "bmode": picture})
    bmode = opened(path).bmode
    assert_allclose(bmode.values, picture[::-1], atol=1e-6)
    assert_allclose(bmode.grid.z_m[[0, -1]], Z_M[[0, -1]])


@pytest.mark.parametrize("suffix", ARRAY_SUFFIXES)
def test_written_acquisition_reads_back_with_its_truth(tmp_path, suffix):
    extras = {"truth_swv_m_s": 2 + MOVIE[..., 0] / 9, "line_delay_s": np.arange(7) * 1e-5}
    first = opened(save(tmp_path, "npz", PLAIN | extras | {"source": "push", "source_x_m": 0}))
    write_acquisition(tmp_path / f"copy{suffix}", first)
    again = opened(tmp_path / f"copy{suffix}")
    assert again.setup == first.setup
    assert_array_equal(again.frames.values, MOVIE)
    assert_array_equal(again.truth["swv_m_s"], extras["truth_swv_m_s"])
    assert_array_equal(again.line_delay_s, extras["line_delay_s"])


def test_reading_imports_no_slow_library():
    slow = "{'h5py', 'pydicom', 'scipy', 'numba'}"
    code = f"import sys, swecore.io.reading, swecore.io.proposal; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
