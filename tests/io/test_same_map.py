"""One simulated acquisition gives one map, in whichever format and axis order it is saved."""

from itertools import permutations

import numpy as np
import pytest

from swecore.io.inputs import Input
from swecore.io.recipe import Recipe
from swecore.maps import Quantity
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.simulation.acquiring import observe
from swecore.simulation.phantom import Phantom, Tissue
from swecore.simulation.scenario import FrameTimes, ImageScan, Scanner, Scenario
from swecore.simulation.sources import Push
from swecore.simulation.waves import solve
from tests.io import lab_files
from tests.io.lab_files import CONTAINERS, save

RATE_HZ = 8000
SPEED_M_S = 2.0
SCENARIO = Scenario(
    phantom=Phantom(background=Tissue(youngs_modulus_pa=3000 * SPEED_M_S**2, viscosity_pa_s=0.1)),
    source=Push(x_m=-0.0061, z_m=0.005, length_m=0.03),
    scan=ImageScan(lines=48, depth_m=0.01),
    record=FrameTimes(frame_rate_hz=RATE_HZ, frames=64, start_s=4e-4),
    scanner=Scanner(signal="rf"),
)
T_S = SCENARIO.record.t_s


def speed_of(path, **recipe):
    known = {"source": "push", "source_x_m": -0.0061, "center_frequency_hz": 5e6}
    settings = Settings().updated(known | {"method": "cross-correlation"})
    source = Input(path=str(path), recipe=Recipe(**recipe) if recipe else None)
    return Pipeline().result(source, settings).maps[Quantity.SPEED]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """By signal: the plain layout's variables, and the map that they give."""
    wave, found = solve(SCENARIO), {}
    for name, scanner in {
        "rf": Scanner(signal="rf"),
        "iq": Scanner(),
        "displacement_m": None,
    }.items():
        frames = observe(SCENARIO.replace(scanner=scanner), wave, seed=1)
        # Scanners store whole numbers.
        values = np.round(frames.values * (2e4 / np.abs(frames.values).max()))
        values = frames.values if scanner is None else values
        variables = {frames.signal.value: values, **frames.grid.axes, "t_s": T_S}
        speed = speed_of(save(tmp_path_factory.mktemp("plain"), "npz", variables))
        assert np.isfinite(speed).mean() > 0.5
        assert np.nanmedian(speed) == pytest.approx(SPEED_M_S, rel=0.08)
        found[name] = variables, speed
    return found


def assert_same(speed, expected):
    """Rounding may tip a pixel that lies on the confidence cut-off."""
    assert (np.isnan(speed) != np.isnan(expected)).mean() < 0.01
    assert np.nanmax(np.abs(speed / expected - 1)) < 2e-3


@pytest.mark.parametrize("container", CONTAINERS[1:])
@pytest.mark.parametrize("signal", ["rf", "iq", "displacement_m"])
def test_plain_layout_in_each_container(tmp_path, recorded, container, signal):
    variables, expected = recorded[signal]
    assert_same(speed_of(save(tmp_path, container, variables)), expected)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_each_axis_order_with_and_without_a_recipe(tmp_path, recorded, order):
    variables, expected = recorded["iq"]
    iq, z_m, x_m, _ = variables.values()
    stored = np.ascontiguousarray(iq.transpose(order))
    assert_same(speed_of(save(tmp_path, "npz", variables | {"iq": stored})), expected)
    nested = {"lab": {"I": stored.real, "Q": stored.imag, "z": z_m * 100}}
    recipe = {
        "variable": "lab/I",
        "q_variable": "lab/Q",
        "holds": "iq",
        "axes": [("depth", "lateral", "time")[axis] for axis in order],
        "depth": {"variable": "lab/z", "unit": "cm"},
        "lateral": {"step": 0.3, "start": x_m[0] * 1e3, "unit": "mm"},
        "frame_rate_hz": RATE_HZ,
    }
    assert_same(speed_of(save(tmp_path, "v73.mat", nested), **recipe), expected)


def test_ultrasonix_whole_tagged_and_in_strips(tmp_path, recorded):
    variables, expected = recorded["rf"]
    rf = variables["rf"].astype(np.int16)
    for tagged in (False, True):
        path = lab_files.ultrasonix(tmp_path / f"{tagged}.rf", rf.T, tagged=tagged, rate=RATE_HZ)
        assert_same(speed_of(path), expected)
    strips = np.concatenate(np.split(rf, 8, axis=1), axis=2)
    path = lab_files.ultrasonix(tmp_path / "strips.rf", strips.T, rate=RATE_HZ)
    assert_same(speed_of(path, strips_per_file=8), expected)


def test_verasonics_qiba_and_uff(tmp_path, recorded):
    variables, expected = recorded["iq"]
    iq, z_m, x_m, _ = variables.values()
    workspace = lab_files.workspace(iq, z_m, x_m, 1 / RATE_HZ)
    assert_same(speed_of(save(tmp_path, "v5.mat", workspace)), expected)
    ringing, t_s = np.dstack([iq[::-1, :, :2], iq]), np.r_[T_S[:2] - 2 / RATE_HZ, T_S]
    assert_same(speed_of(lab_files.qiba(tmp_path, [ringing], z_m, x_m, t_s)), expected)
    uff = lab_files.uff(tmp_path / "a.uff", iq, z_m, x_m)
    assert_same(speed_of(uff, frame_rate_hz=RATE_HZ), expected)


def test_duke_simulated_and_measured(tmp_path, recorded):
    variables, expected = recorded["displacement_m"]
    displacement_m, z_m, x_m, _ = variables.values()
    for name, units in {
        "simulated": {"axial": z_m * 1e3, "lat": x_m * 1e3, "t": T_S},
        "measured": {"axial": z_m * 100, "lat": x_m * 100, "T": T_S * 1e3, "numrefs": 1},
    }.items():
        path = save(tmp_path, "v5.mat", units | {"arfidata": displacement_m * 1e6}, stem=name)
        assert_same(speed_of(path), expected)


def test_blank_borders_leave_the_rest_of_the_map(tmp_path, recorded):
    variables, expected = recorded["iq"]
    for name, blank in (("nan", np.nan), ("zero", 0)):
        iq = variables["iq"].copy()
        iq[:10], iq[:, -3:] = blank, blank
        speed = speed_of(save(tmp_path, "npz", variables | {"iq": iq}, stem=name))
        assert np.isnan(speed[:, -3:]).all()
        assert np.nanmedian(speed) == pytest.approx(np.nanmedian(expected), rel=0.02)
