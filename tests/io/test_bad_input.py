"""Whatever the bytes, reading gives an acquisition or one message that names the file."""

import zipfile
from itertools import count
from typing import get_args

import h5py
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_array_equal

from swecore.data.grid import step
from swecore.export.secondary_capture import write_secondary_capture
from swecore.io.facts import facts_of
from swecore.io.preview import preview_of
from swecore.io.recipe import AxisName
from swecore.support.errors import InputError
from tests.io import channel_files, lab_files
from tests.io.lab_files import CONTAINERS, MOVIE, PLAIN, T_S, X_M, Z_M, opened, save, ultrasonix

RF = (MOVIE * 1000).astype(np.int16)
IQ = RF + 1j * RF[::-1]

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
# For readers that beamform, each of whose examples takes ten times as long.
fewer = settings(seeded, max_examples=40)

odd_values = st.one_of(
    st.none(),
    st.text("ab1. ", max_size=4),
    st.floats(),
    arrays.arrays(
        st.sampled_from(["u1", "i2", "f4", "f8", "c8", "?"]),
        st.lists(st.sampled_from([0, 1, 2, 7, 9, 12]), max_size=3).map(tuple),
        elements=st.sampled_from([0, 1]),
    ),
)


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """Call it for a new folder."""
    root, numbers = tmp_path_factory.mktemp("bad"), count()

    def folder():
        (path := root / str(next(numbers))).mkdir()
        return path

    return folder


def sound_or_explained(path, **recipe):
    try:
        found = opened(path, **recipe)
    except InputError as error:
        message = str(error)
    else:
        main = found.frames or found.maps or found.bmode
        assert all(step(axis) > 0 for axis in main.grid.axes.values())
        assert found.frames is None or found.frames.values.shape[:2] == main.grid.shape
        assert found.t_s is None or len(found.t_s) == found.frames.values.shape[2]
        assert facts_of(found)
        return found
    assert message.startswith(f"{path.name}: ")
    assert "\n" not in message
    return None


@pytest.mark.parametrize("kind", [*CONTAINERS, "rf", "npy", "dcm"])
def test_truncated_file_is_refused(tmp_path, kind):
    path, recipe = tmp_path / f"scan.{kind}", {}
    if kind == "rf":
        ultrasonix(path, RF.T)
    elif kind == "dcm":
        write_secondary_capture(path, np.zeros((90, 90, 3), np.uint8))
    elif kind == "npy":
        np.save(path, MOVIE)
        recipe = {"variable": "array", "holds": "rf", "axes": ("depth", "lateral", "time")}
    else:
        save(tmp_path, kind, PLAIN)
    whole = path.read_bytes()
    for length in (0, 3, 100, *np.linspace(len(whole) // 4, len(whole) - 1, 7).astype(int)):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=rf"^{path.name}: .*(empty|cut short|damaged)"):
            opened(path, **recipe)


def test_a_changed_byte_in_an_archive_is_caught(tmp_path):
    path = save(tmp_path, "npz", PLAIN)
    path.write_bytes(path.read_bytes().replace(MOVIE[5, 3].tobytes(), bytes(36)))
    with pytest.raises(InputError, match="damaged"):
        opened(path)


def test_missing_file_folder_and_foreign_files(tmp_path):
    (tmp_path / "notes.mat").write_text("depth,speed\n" * 40)
    with zipfile.ZipFile(tmp_path / "table.npz", "w") as archive:
        archive.writestr("sheet.xml", "<a/>")
    for name, words in (
        ("absent.npz", "No such file"),
        (".", "not a file"),
        ("notes.mat", "not a kind of file"),
        ("table.npz", "no NumPy arrays"),
    ):
        with pytest.raises(InputError, match=words):
            opened(tmp_path / name)


def test_pickle_is_never_loaded_and_blocks_only_when_needed(tmp_path):
    pickled = np.array({"gain": 3})
    assert_array_equal(
        opened(save(tmp_path, "npz", PLAIN | {"meta": pickled})).frames.values, MOVIE
    )
    for variables in (PLAIN | {"velocity_m_s": pickled}, {"everything": pickled}):
        with pytest.raises(InputError, match="is a pickle"):
            opened(save(tmp_path, "npz", variables))


@pytest.mark.parametrize("link", ["external", "soft", "virtual"])
def test_hdf5_links_to_other_files_are_not_followed(tmp_path, link):
    other = str(save(tmp_path, "h5", PLAIN, stem="other"))
    path = save(tmp_path, "h5", PLAIN | {"velocity_m_s": None})
    with h5py.File(path, "a") as file:
        if link == "virtual":
            layout = h5py.VirtualLayout(MOVIE.shape, MOVIE.dtype)
            layout[:] = h5py.VirtualSource(other, "velocity_m_s", MOVIE.shape)
            file.create_virtual_dataset("velocity_m_s", layout)
        else:
            file["far" if link == "soft" else "velocity_m_s"] = h5py.ExternalLink(
                other, "velocity_m_s"
            )
        if link == "soft":
            file["velocity_m_s"] = h5py.SoftLink("/far")
    with pytest.raises(InputError, match="link to another file"):
        opened(path)


def test_array_over_the_limit_is_refused_before_it_is_allocated(tmp_path):
    path = save(tmp_path, "h5", PLAIN | {"velocity_m_s": None})
    with h5py.File(path, "a") as file:
        file.create_dataset("rf", (12, 7, 10**10), "i2", chunks=(12, 7, 10))
    with pytest.raises(InputError, match="over the limit of 8 GiB"):
        opened(path)


@seeded
@given(
    frames=arrays.arrays("<i2", arrays.array_shapes(min_dims=3, max_dims=3, min_side=4)),
    tagged=st.booleans(),
)
def test_any_ultrasonix_frames_read_back(fresh, frames, tagged):
    found = opened(ultrasonix(fresh() / "a.rf", frames, tagged=tagged))
    assert_array_equal(found.frames.values, frames.T)


@seeded
@given(
    st.dictionaries(
        st.integers(0, 18), st.integers(-(2**31), 2**31 - 1) | st.integers(-1, 32), max_size=3
    )
)
def test_any_ultrasonix_header(fresh, changes):
    path = ultrasonix(fresh() / "a.rf", RF.T)
    header = np.fromfile(path, "<i4", 19)
    header[list(changes)] = list(changes.values())
    path.write_bytes(header.tobytes() + RF.T.tobytes())
    found = sound_or_explained(path)
    assert found or changes


def with_odd(*names):
    return given(st.dictionaries(st.sampled_from(names), odd_values, min_size=1, max_size=2))


@seeded
@example(changes={"truth_swv_m_s": np.zeros((0, 0))})
@with_odd(*PLAIN, "frame_rate_hz", "source", "bmode", "line_delay_s", "truth_swv_m_s", "rf")
def test_plain_layout_with_any_variable_odd(fresh, changes):
    sound_or_explained(save(fresh(), "npz", PLAIN | changes))


@seeded
@with_odd("swv_m_s", "confidence", "z_m", "speed_kind", "density_kg_m3", "bmode", "bmode_z_m")
def test_result_with_any_variable_odd(fresh, changes):
    variables = {"swv_m_s": 2 + MOVIE[..., 0] / 9, "z_m": Z_M, "x_m": X_M, "bmode": MOVIE[..., 1]}
    sound_or_explained(save(fresh(), "npz", variables | changes))


@seeded
@with_odd("arfidata", "axial", "lat", "t", "T", "elev", "numrefs")
def test_duke_file_with_any_variable_odd(fresh, changes):
    variables = {"arfidata": MOVIE, "axial": Z_M * 1e3, "lat": X_M * 1e3, "t": T_S}
    sound_or_explained(save(fresh(), "h5", variables | changes))


@seeded
@with_odd("data", "scan", "scan/z_axis", "scan/x_axis", "data/imag", "modulation_frequency")
def test_uff_with_any_variable_odd(fresh, changes):
    path = lab_files.uff(fresh() / "a.uff", IQ, Z_M, X_M)
    sound_or_explained(with_member(path, "b_data", *changes.popitem()))


def with_member(path, group, name, value):
    with h5py.File(path, "a") as file:
        file[group].pop(name, None)
        if value is not None:
            file[group][name] = value
    return path


@seeded
@with_odd("velocity_m_s", "x_m", "z_m", "t_s", "bmode", "tracking_quality", "line_delay_s")
def test_plane_with_any_variable_odd(fresh, changes):
    variables = {"velocity_m_s": MOVIE[0], "x_m": X_M, "t_s": T_S}
    sound_or_explained(save(fresh(), "npz", variables | changes))


@seeded
@with_odd("tracking_quality", "beam_angle_rad", "source_x_m", "vibration_frequency_hz", "t_s")
def test_saved_shots_of_motion_with_any_variable_odd(fresh, changes):
    shots = {"velocity_m_s": np.stack([MOVIE] * 2, -1), "tracking_quality": np.ones((12, 7, 2))}
    sound_or_explained(save(fresh(), "npz", PLAIN | shots | changes))


@seeded
@given(
    st.dictionaries(st.sampled_from(["a", "z", "dx", "PRF", "f0"]), odd_values, max_size=1),
    st.sampled_from(["shot", "repeat", "steering", "strip", 2, 3]),
)
def test_recipe_that_names_any_odd_variable(fresh, changes, last_axis):
    variables = {"a": np.stack([IQ] * 2, -1), "z": np.arange(12), "dx": 1, "PRF": 4, "f0": 5}
    sound_or_explained(
        save(fresh(), "npz", variables | changes),
        variable="a",
        holds="iq",
        axes=("depth", "lateral", "time", last_axis),
        depth={"variable": "z", "unit": "λ"},
        lateral={"variable": "dx", "unit": "λ"},
        time={"variable": "PRF", "unit": "kHz"},
        setup_variables=[{"name": "center_frequency_hz", "variable": "f0", "unit": "MHz"}],
    )


@seeded
@with_odd("transmit_angle_rad", "t_s", "iq")
def test_steered_echoes_with_any_variable_odd(fresh, changes):
    steered = {"velocity_m_s": None, "iq": IQ, "transmit_angle_rad": np.arange(9) % 3 / 10}
    sound_or_explained(save(fresh(), "npz", PLAIN | steered | changes))


@seeded
@given(
    st.lists(st.sampled_from([*get_args(AxisName), 1, 2]), min_size=2, max_size=4, unique=True),
    st.sampled_from(["rf", "iq", "velocity", "speed", "bmode"]),
    st.sampled_from([None, {"step": 0.3, "unit": "mm"}, {"variable": "x", "unit": None}]),
)
@example(["lateral", "time"], "velocity", None)
@example(["lateral", "time", "shot"], "velocity", None)
@example(["depth", "lateral", "time", "shot"], "iq", None)
def test_any_choices_in_the_import_dialog_are_drawn_or_explained(fresh, axes, holds, ruler):
    values = np.resize(IQ if holds == "iq" else RF, (12, 7, 9, 2)[: len(axes)])
    choices = {"variable": "a", "holds": holds, "axes": axes, "depth": ruler, "lateral": ruler}
    preview = preview_of(save(fresh(), "npz", {"a": values, "x": X_M}), choices)
    assert preview.recipe or preview.problem
    assert preview.picture is None or np.isfinite(preview.picture.grid.bounds).all()


@fewer
@with_odd(*channel_files.plain(), "sound_speed_m_s")
def test_channel_data_with_any_variable_odd(fresh, changes):
    sound_or_explained(save(fresh(), "npz", channel_files.plain() | changes))


@fewer
@with_odd(*channel_files.must()["param"], "c", "radius")
def test_must_file_with_any_parameter_odd(fresh, changes):
    variables = channel_files.must()
    param = {name: v for name, v in (variables["param"] | changes).items() if v is not None}
    sound_or_explained(save(fresh(), "v5.mat", variables | {"param": param}))


@fewer
@with_odd(
    *["data", "sampling_frequency", "initial_time", "sound_speed", "modulation_frequency", "PRF"],
    *["probe", "probe/geometry", "pulse/center_frequency", "sequence"],
    *(f"sequence/sequence_0002/{name}" for name in ("source", "source/azimuth", "delay")),
)
def test_uff_channel_data_with_any_variable_odd(fresh, changes):
    path = channel_files.uff(fresh() / "a.uff")
    sound_or_explained(with_member(path, "channel_data", *changes.popitem()))


@fewer
@given(st.data())
def test_rcv_data_with_any_field_odd(fresh, data):
    variables = with_one_field_odd(channel_files.vantage(pushes=[3.0]), data)
    sound_or_explained(save(fresh(), "v5.mat", variables))


@seeded
@given(st.data())
def test_workspace_with_any_field_odd(fresh, data):
    variables = with_one_field_odd(lab_files.workspace(IQ, Z_M, X_M, 1 / 4000), data)
    sound_or_explained(save(fresh(), "v5.mat", variables))


def with_one_field_odd(variables, data):
    name, value = data.draw(st.sampled_from(sorted(variables))), data.draw(odd_values)
    fields = getattr(getattr(variables[name], "dtype", None), "names", None)
    if fields and value is not None:
        variables[name][data.draw(st.sampled_from(fields))][0, data.draw(st.integers(0, 1))] = value
    elif isinstance(variables[name], dict) and value is not None:
        variables[name][data.draw(st.sampled_from(sorted(variables[name])))] = value
    else:
        variables[name] = value
    return variables
