import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from swecore.cli.info import info
from swecore.data.grid import step
from swecore.io.inputs import Input
from swecore.io.preview import preview_of
from swecore.io.proposal import inventory_of, likeliest_array, propose
from swecore.io.reading import NeedsRecipe
from swecore.io.recipe import Recipe, Ruler, load_recipe, save_recipe
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.support.errors import InputError
from tests.io.lab_files import MOVIE, PLAIN, T_S, X_M, Z_M, cells, opened, save

STEPS = {"depth": {"step": 0.2, "unit": "mm"}, "lateral": {"step": 300, "unit": "µm"}}
MAP = {"variable": "a", "axes": ("depth", "lateral"), **STEPS}
ECHOES = {"variable": "a", "holds": "rf", "axes": ("depth", "lateral", "time")}


def proposal_for(path):
    inventory = inventory_of(path)
    return propose(inventory, likeliest_array(inventory))


def test_recipe_survives_saving_and_windows_editors(tmp_path):
    recipe = Recipe(**ECHOES | STEPS, setup={"source": "push"}, frame_rate_hz=4000)
    save_recipe(path := tmp_path / "r.json", recipe)
    assert load_recipe(path) == recipe
    path.write_text(path.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert load_recipe(path) == recipe


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "JSON is broken"),
        ('{"frame_rate_hz": 4000,}' + " " * 500, "JSON is broken at line 1"),
        ('{"frame_rate_hz": 7000, "frame_rate_hz": 3500}', "'frame_rate_hz' is given twice"),
        ('{"depth": {"step": 1, "unit": "mm", "step": 2}}', "'step' is given twice"),
        ('{"framerate": 4000}', "framerate"),
        ('{"depth": {"step": 1, "unit": "ms"}}', "unit of depth"),
        ('{"depth": {"unit": "mm"}}', "variable or a step"),
        (json.dumps(ECHOES | {"holds": "speed"}), "unit of the values"),
        (json.dumps(ECHOES | {"axes": ["depth", "depth"]}), "different meaning"),
    ],
)
def test_bad_recipe_is_explained_briefly(tmp_path, text, words):
    (path := tmp_path / "r.json").write_text(text)
    with pytest.raises(InputError, match=rf"^r\.json: .*{words}") as caught:
        load_recipe(path)
    assert len(str(caught.value)) < 220


@pytest.mark.parametrize("container", ["v5.mat", "v73.mat"])
def test_nested_cell_with_iq_axis_and_a_slice(tmp_path, container):
    pairs = np.stack([MOVIE, -MOVIE], axis=-1)
    path = save(tmp_path, container, {"run": {"data": cells(T_S, np.stack([0 * pairs, pairs]))}})
    axes = (2, "depth", "lateral", "time", "iq")
    found = opened(path, variable="run/data/2", holds="iq", axes=axes, **STEPS)
    assert_array_equal(found.frames.values, MOVIE - 1j * MOVIE)
    with pytest.raises(NeedsRecipe, match="cannot be slice 3"):
        opened(path, variable="run/data/2", holds="iq", axes=(3, *axes[1:]), **STEPS)


@pytest.mark.parametrize(
    ("holds", "unit", "value"),
    [("speed", "cm/s", 200), ("youngs-modulus", "kPa", 12), ("shear-modulus", "Pa", 4000)],
)
def test_any_2d_array_as_a_finished_map(tmp_path, holds, unit, value):
    values = np.full((12, 7), value)
    values[0] = 0
    maps = opened(save(tmp_path, "npz", {"a": values}), holds=holds, unit=unit, **MAP).maps
    assert_allclose(maps["youngs_modulus_pa"][1:], 12e3, rtol=1e-6)
    assert not maps.valid[0].any()


def test_map_in_the_wrong_unit_is_refused(tmp_path):
    path = save(tmp_path, "npz", {"a": np.full((12, 7), 12)})
    with pytest.raises(NeedsRecipe, match="unit must be wrong"):
        opened(path, holds="youngs-modulus", unit="Pa", **MAP)


def test_recipe_corrects_a_known_layout_and_its_bmode(tmp_path):
    wrong = {"z_m": Z_M * 1e3, "bmode": MOVIE[..., 0], "bmode_z_m": Z_M * 1e3, "bmode_x_m": X_M}
    path = save(tmp_path, "npz", PLAIN | wrong | {"frame_rate_hz": 5, "source": "?"})
    depth = {"variable": "z_m", "unit": "mm"}
    found = opened(path, depth=depth, frame_rate_hz=100, setup={"source": "push"})
    assert_allclose(found.frames.grid.z_m, Z_M)
    assert_allclose(found.bmode.grid.z_m, Z_M)
    assert (step(found.t_s), found.faults) == (pytest.approx(0.01), {})


def test_echoes_without_a_spacing_give_a_picture_in_pixels_and_no_speed(tmp_path):
    path = save(tmp_path, "npz", {"a": np.tile(MOVIE, (30, 1, 1))})
    source = Input(path=str(path), recipe=Recipe(**ECHOES, frame_rate_hz=4000))
    found = Pipeline().recording(source, Settings()).acquisition
    assert found.bmode is not None
    assert not found.calibrated
    with pytest.raises(InputError, match="spacing is not known"):
        Pipeline().motion(source, Settings().updated({"lateral_step_m": 3e-4}))


@pytest.mark.parametrize(
    ("standard", "spellings"),
    [
        ("µm", ["\u03bcm", "um", "UM", "microns", "micrometre", " µm "]),
        ("mm", ["MM", "millimeters"]),
        ("µs", ["us", "\u03bcs", "usec", "microseconds"]),
        ("s", ["sec", "Seconds"]),
        ("deg", ["°", "degrees"]),
        ("m/s", ["m s-1", "m·s⁻¹", "m/sec", "m / s", "metres per second", "m s^-1"]),
        ("µm/s", ["um/s", "microns/s"]),
        ("kPa", ["kpa", "KPa", "kilopascals"]),
        ("λ", ["wavelengths", "lambda"]),
        ("inch", ["inch"]),
    ],
)
def test_units_may_be_spelt_in_any_usual_way(standard, spellings):
    assert {Ruler(step=1, unit=each).unit for each in spellings} == {standard}


def test_proposal_matches_axes_by_length_and_leaves_doubtful_units_open(tmp_path):
    variables = {"vel": MOVIE.transpose(2, 0, 1), "z": Z_M, "lat": X_M * 1e3, "t_ms": T_S * 1e3}
    proposal = proposal_for(save(tmp_path, "h5", variables))
    assert proposal["axes"] == ["time", "depth", "lateral"]
    assert (proposal["holds"], proposal["unit"]) == ("velocity", None)
    assert [proposal[axis]["unit"] for axis in ("depth", "lateral", "time")] == ["m", None, "ms"]


def test_proposal_pairs_i_with_q_and_invents_nothing(tmp_path):
    path = save(tmp_path, "v5.mat", {"RF": MOVIE[1:], "I_dat": MOVIE, "Q_dat": MOVIE, "fr": 20})
    assert proposal_for(path) == {
        "variable": "I_dat",
        "q_variable": "Q_dat",
        "holds": "iq",
        "unit": None,
        "axes": ["depth", "lateral", "time"],
    }


def test_preview_shows_the_wave_before_anything_is_calibrated(tmp_path):
    shift = 0.4 * np.tanh(np.arange(30) - 8.5 - 2 * np.arange(7)[:, None])
    rf = np.cos(0.8 * (np.arange(600)[:, None, None] - shift))
    preview = preview_of(save(tmp_path, "npz", {"a": rf}), ECHOES)
    assert not preview.is_calibrated
    assert "spacing and the frame rate" in preview.problem
    assert_array_equal(np.abs(preview.waves[preview.clearest]).argmax(1), 8 + 2 * np.arange(7))


def test_preview_shows_the_amplitude_of_motion_with_a_blank_frame(tmp_path):
    motion = np.sin(np.arange(9)) * np.geomspace(1, 0.01, 7)[:, None] * np.ones((12, 1, 1))
    motion[..., 4] = np.nan
    choices = ECHOES | {"holds": "displacement", "unit": "µm"}
    picture = preview_of(save(tmp_path, "npz", {"a": motion}), choices).picture
    assert_allclose(picture.values[0], np.linspace(1, 0, 7), atol=0.01)


def test_info_names_size_spacing_and_problems(tmp_path, capsys):
    info(str(save(tmp_path, "npz", PLAIN | {"density_kg_m3": 1, "source_x_m": 0.002})))
    printed = " ".join(capsys.readouterr().out.split())
    for words in (
        "Velocity, 12 × 7 × 9",
        "Depth 5 to 7.2 mm, 12 points 0.2 apart",
        "9 frames at 4000 Hz",
        "Source position 2 mm",
        "density_kg_m3 cannot be 1",
    ):
        assert words in printed
