"""Files as a lab saves them: bare names, wavelengths, a fourth axis, angles, or a single plane."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import swecore
from swecore.io.proposal import inventory_of, is_like, likeliest_array, propose
from swecore.io.recipe import Recipe, save_recipe
from swecore.support.errors import InputError
from swecore.support.progress import SILENT
from tests.cli.commands import swecore_command
from tests.exact_push import GRID, RATE_HZ
from tests.io.lab_files import opened, save
from tests.io.pushes import BARE_AXES, IQ_AXES, Z_M, echoes, plane


def proposed(path):
    inventory = inventory_of(path)
    return propose(inventory, likeliest_array(inventory))


@pytest.fixture
def four_axes(tmp_path):
    """A file, and a function from the meaning of its last axis to a recipe."""
    path = save(tmp_path, "npz", {"IQ": echoes()[..., None] * np.float32([1, 2, 3]), **BARE_AXES})
    return path, lambda axis: proposed(path) | {"axes": ["depth", "lateral", "time", axis]}


def test_each_file_gives_its_own_wavelength_and_rate(tmp_path):
    first = save(tmp_path, "npz", {"IQ": echoes(), **BARE_AXES})
    recipe = proposed(first)
    assert_allclose(opened(first, **recipe).frames.grid.z_m, Z_M)
    other = save(tmp_path, "npz", {"IQ": echoes(), **BARE_AXES, "f0": 10, "PRF": 4e3}, "b")
    assert is_like(other, first, Recipe(**recipe), SILENT)
    found = opened(other, **recipe)
    assert_allclose(found.frames.grid.x_m, GRID.x_m / 2)
    assert_allclose(np.diff(found.t_s), 1 / 4e3)


def test_a_typed_number_is_not_carried_to_a_file_that_contradicts_it(tmp_path):
    first = save(tmp_path, "npz", {"IQ": echoes(), **BARE_AXES})
    other = save(tmp_path, "npz", {"IQ": echoes(), **BARE_AXES, "PRF": 4e3}, "b")
    recipe = proposed(first) | {"time": None, "frame_rate_hz": RATE_HZ}
    assert not is_like(other, first, Recipe(**recipe), SILENT)
    with pytest.raises(InputError, match="in this file PRF = 4000"):
        swecore.reconstruct(other, recipe=recipe)


def test_wavelengths_need_the_frequency(tmp_path):
    path = save(tmp_path, "npz", {"IQ": echoes(), **BARE_AXES, "f0": None})
    with pytest.raises(InputError, match="need the centre frequency"):
        opened(path, **proposed(path))


def test_a_fourth_axis_of_shots_or_angles(four_axes):
    path, recipe = four_axes
    shots = opened(path, **recipe("shot")).shots
    assert_array_equal([s.frames.values for s in shots], [n * echoes() for n in (1, 2, 3)])
    assert_allclose(opened(path, **recipe("steering")).frames.values, 6 * echoes(), rtol=1e-5)


def test_repeats_are_an_acquisition_each(four_axes, tmp_path):
    path, recipe = four_axes
    study = swecore.new_study([path], recipe=recipe("repeat"))
    assert [entry.input.recipe.axes[3] for entry in study.entries] == [1, 2, 3]
    with pytest.raises(InputError, match="3 repeats"):
        swecore.reconstruct(path, recipe=recipe("repeat"))
    save_recipe(tmp_path / "r.json", Recipe(**recipe("repeat")))
    facts = swecore_command("info", path, "--recipe", tmp_path / "r.json").out
    assert facts.split()[-2:] == ["Repeats", "3"]
    swecore.save_study(swecore.new_study([], methods="piecewise-linear"), tmp_path / "a.shearscope")
    arguments = "--recipe", tmp_path / "r.json", "--jobs", 1, "-o", tmp_path / "out"
    run = swecore_command("batch", tmp_path / "a.shearscope", path, *arguments)
    assert "3 computed" in run.errors


def test_angles_one_to_a_frame_give_a_pulses_map():
    one, three = (swecore.reconstruct({"iq": echoes(n), **IQ_AXES}, "dispersion") for n in (1, 3))
    assert not three.findings
    moduli = [np.nanmedian(each.maps["elasticity_pa"]) for each in (one, three)]
    assert moduli == pytest.approx([4000, 4000], rel=0.06)


@pytest.mark.parametrize("lines", [slice(None), slice(58, None), slice(34)], ids=str)
@pytest.mark.parametrize(("elasticity_pa", "viscosity_pa_s"), [(4000, 0.5), (25000, 0.5)])
def test_a_plane_gives_its_speeds_with_or_without_its_push(lines, elasticity_pa, viscosity_pa_s):
    group, *phases = swecore.wave_speeds(plane(elasticity_pa, viscosity_pa_s, lines)).records()
    # Viscosity makes a pulse up to a tenth faster than √(μ₁/ρ).
    assert 0.99 < group["Speed (m/s)"] / np.sqrt(elasticity_pa / 1000) < 1.1
    band = [each for each in phases if 200 < each["Frequency (Hz)"] < 600]
    assert len(band) > 4
    omega = 2 * np.pi * np.array([each["Frequency (Hz)"] for each in band])
    exact = 1 / np.sqrt(1000 / (elasticity_pa + 1j * omega * viscosity_pa_s)).real
    errors = np.array([each["Speed (m/s)"] for each in band]) / exact - 1
    # A push whose length has an SD of σ gives the wave a slant, which adds up to 1 / 2k²σ².
    assert (errors > -0.02).all()
    assert (errors < 0.02 + 0.5 * (exact / omega / 7e-3) ** 2).all()


def test_the_command_prints_and_saves_a_planes_speeds(tmp_path):
    variables = plane()
    path = save(tmp_path, "v5.mat", variables | {"displacement_m": variables["displacement_m"].T})
    arguments = "-o", tmp_path / "a.npz", "--method", "dispersion"
    run = swecore_command("reconstruct", path, *arguments, "--speeds", tmp_path / "a.csv")
    assert "Kelvin–Voigt fit: μ₁ = 4.0" in run.out
    assert "one lateral × time plane" in run.errors
    assert "Group,,2.1" in (tmp_path / "a.csv").read_text("utf-8")


def test_a_calliper_is_shared_from_python():
    study = swecore.new_study(["a.npz", "b.npz"]).with_line(swecore.calliper("A", (0, 9), (3, 13)))
    assert [study.lines_for(e)[0].length_m for e in study.entries] == pytest.approx([5e-3] * 2)
    with pytest.raises(InputError, match="two points"):
        swecore.calliper("A", (0,), (3, 13))
