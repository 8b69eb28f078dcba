"""Files as NumPy, MATLAB, Octave and HDF5 libraries really write them."""

import gzip
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat

from swecore.export.plain import write_variables
from swecore.io.errors import NeedsRecipe
from swecore.support.errors import InputError
from tests.io.lab_files import CONTAINERS, MOVIE, PLAIN, T_S, X_M, Z_M, opened, save

I, Q = (MOVIE * 1000).astype(np.int16), (MOVIE[::-1] * 1000).astype(np.int16)  # noqa: E741
AXES = PLAIN | {"velocity_m_s": None}


@pytest.mark.parametrize("container", ["npz", "h5"])
@pytest.mark.parametrize("names", [("r", "i"), ("Re", "Im"), ("real", "imag"), ("I", "Q")])
@pytest.mark.parametrize("order", [1, -1])
def test_pairs_of_integers_are_complex(tmp_path, container, names, order):
    pairs = np.rec.fromarrays([I, Q][::order], names=names[::order])
    found = opened(save(tmp_path, container, AXES | {"iq": pairs}))
    assert_array_equal(found.frames.values, I + 1j * Q)


@pytest.mark.parametrize("container", ["v5.mat", "v73.mat"])
def test_a_struct_of_two_parts_is_complex(tmp_path, container):
    found = opened(save(tmp_path, container, AXES | {"iq": {"Q": Q, "I": I}}))
    assert_array_equal(found.frames.values, I + 1j * Q)


def test_none_saved_by_numpy_is_absent(tmp_path):
    np.savez(tmp_path / "a.npz", **PLAIN, source_x_m=None, frame_rate_hz=None)
    found = opened(tmp_path / "a.npz")
    assert (found.setup.source_x_m, found.faults) == (None, {})


def test_octaves_own_formats_name_the_remedy(tmp_path):
    text = b"# Created by Octave 10.3.0\n# name: z_m\n# type: matrix\n"
    paths = [tmp_path / f"{number}.mat" for number in range(4)]
    for path, content in zip(paths, (text, b"Octave-1-L\0", gzip.compress(text)), strict=False):
        path.write_bytes(content)
    with h5py.File(paths[3], "w") as file:
        file.update({"rf/type": "matrix", "rf/value": MOVIE.T})
        file["rf"].attrs["OCTAVE_NEW_FORMAT"] = 1
    for path in paths:
        with pytest.raises(InputError, match=r"Octave.*-v7"):
            opened(path)


@pytest.mark.parametrize("is_circular", [True, False])
def test_a_group_with_many_links_to_it_is_looked_at_once(tmp_path, is_circular):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        group = file
        for _ in range(1 if is_circular else 8):
            target = file if is_circular else group.create_group("next")
            group.update({f"link{number}": target for number in range(30)})
            group = target
    with pytest.raises(InputError, match="no array of two or more dimensions"):
        opened(tmp_path / "a.h5")


def test_duke_3d_export_lists_its_depths_backwards(tmp_path):
    volume = {"arfidata": np.stack([0 * MOVIE, MOVIE], axis=2), "elev": [1.0, 0.0]}
    axes = {"axial": Z_M[::-1] * 1e3, "lat": X_M * 1e3, "t": T_S}
    found = opened(save(tmp_path, "v5.mat", volume | axes))
    assert_allclose(found.frames.values, MOVIE * 1e-6, rtol=1e-6)
    assert_allclose(found.frames.grid.z_m, Z_M)


@pytest.mark.parametrize("container", CONTAINERS)
def test_empty_optional_values_are_absent(tmp_path, container):
    names = "line_delay_s rf bmode truth_swv_m_s angle_rad radius_m source_x_m frame_rate_hz"
    found = opened(
        save(tmp_path, container, PLAIN | dict.fromkeys(names.split(), np.zeros((0, 0))))
    )
    assert_array_equal(found.frames.values, MOVIE)
    assert (found.line_delay_s, found.faults) == (None, {})


@pytest.mark.parametrize("name", ["swv_m_s", "bmode", "rf"])
def test_a_vast_picture_is_refused_before_it_is_read(tmp_path, name):
    axis = np.arange(12000) * 1e-5
    with h5py.File(save(tmp_path, "h5", {"z_m": axis, "x_m": axis}), "a") as file:
        file.create_dataset(name, (12000, 12000), "f8", chunks=(100, 100))
    with pytest.raises(InputError, match="12000 × 12000 is over the limit"):
        opened(tmp_path / "scan.h5")


def cube(kind, tilt=0.0):
    """A wave that runs both ways from x = 0, with as many depths as frames."""
    z, x, t = np.meshgrid(np.arange(30), np.arange(-12, 13), np.arange(30), indexing="ij")
    wave = np.exp(-(((t - np.abs(x - tilt * (z - 15)) - 5) / 3) ** 2) - ((z - 12) / 15) ** 2)
    noise, real, imaginary = np.random.default_rng(0).normal(size=(3, *wave.shape))
    speckle = (real + 1j * imaginary)[..., :1]
    values = speckle * np.exp(0.3j * wave) if kind == "iq" else wave + 0.1 * noise
    return values, {"z_m": z[:, 0, 0] * 2e-4, "x_m": x[0, :, 0] * 3e-4, "frame_rate_hz": 5e3}


@pytest.mark.parametrize("kind", ["iq", "velocity_m_s"])
@pytest.mark.parametrize("is_from_matlab", [True, False])
def test_equal_axes_are_put_in_order_by_their_values(tmp_path, kind, is_from_matlab):
    values, axes = cube(kind)
    found = opened(save(tmp_path, "h5", axes | {kind: values.T if is_from_matlab else values}))
    assert_array_equal(found.frames.values, values)


def test_a_wave_that_fits_both_orders_is_asked_about_only_in_hdf5(tmp_path):
    values, axes = cube("velocity_m_s", tilt=0.5)
    assert_array_equal(
        opened(save(tmp_path, "npz", axes | {"velocity_m_s": values})).frames.values, values
    )
    with pytest.raises(NeedsRecipe, match="first or its last axis could be time"):
        opened(save(tmp_path, "h5", axes | {"velocity_m_s": values}))


def test_text_beyond_ascii_is_written_to_mat_files_in_whole_characters(tmp_path):
    names = ["Läsion", "肝臓", "😀 liver", "plain"]
    write_variables(path := tmp_path / "a.mat", {"names": names, "note": "2 µm", "z_m": Z_M})
    found = loadmat(path, simplify_cells=True)
    assert (list(found["names"]), found["note"]) == (names, "2 µm")
    assert "肝臓".encode("utf-16-le") in path.read_bytes()
    if octave := shutil.which("octave-cli"):
        script = f"load('{path}'); printf('%s|', names{{:}}, note)"
        printed = subprocess.check_output([octave, "--eval", script], encoding="utf-8")
        assert printed == "|".join([*names, "2 µm|"])
