import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import swecore
from swecore.export.imagej import write_imagej_rois
from swecore.io.recipe import Recipe, Ruler, save_recipe
from tests.app.acquisitions import write_pulse
from tests.cli.commands import swecore_command

QUICK = "--method", "piecewise-linear"


@pytest.fixture(autouse=True)
def pulse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pulse("in.npz")


def reconstruct(*options, source="in.npz"):
    return swecore_command("reconstruct", source, "-o", "out.npz", *options)


def table_column(name):
    return [row[name] for row in csv.DictReader(Path("t.csv").read_text("utf-8-sig").splitlines())]


def test_another_acquisition_is_never_overwritten():
    recorded = Path(write_pulse("out.npz")).read_bytes()
    for run in (reconstruct(*QUICK), swecore_command("simulate", "liver-wave", "-o", "out.npz")):
        assert (run.status, "holds an acquisition" in run.errors) == (2, True)
    assert Path("out.npz").read_bytes() == recorded
    Path("out.npz").unlink()
    rois = "--roi", "circle:8,20,5", "--roi", "circle:-8,20,5"
    assert [reconstruct(*QUICK, *rois).status for _ in range(2)] == [0, 0]


def test_a_studys_rois_come_with_its_corrections():
    study = swecore.new_study("in.npz", [swecore.circle("A", 8, 20, 8)], "piecewise-linear")
    study = study.with_entry(study.entries[0].id, overrides={"frame_rate_hz": 7500.0})
    swecore.save_study(study, "s.shearscope")
    assert reconstruct("--rois", "s.shearscope", "--table", "t.csv").status == 0
    assert float(*table_column("Speed mean (m/s)")) == pytest.approx(3, rel=0.02)


def test_the_result_has_the_fixed_layout_and_auto_explains_itself():
    run = reconstruct()
    assert (run.status, run.out) == (0, "")
    assert run.errors.startswith("auto chose")
    result = np.load("out.npz")
    assert {"z_m", "x_m", "youngs_modulus_pa", "confidence", "tissue_class"} <= set(result)
    np.testing.assert_allclose(
        result["swv_m_s"], swecore.reconstruct("in.npz").maps["swv_m_s"], rtol=1e-6
    )


def test_set_overrides_the_file():
    assert reconstruct(*QUICK, "--set", "frame_rate_hz=2500").status == 0
    assert np.nanmedian(np.load("out.npz")["swv_m_s"]) == pytest.approx(1, rel=0.02)


def test_no_wave_is_a_result_of_nan_with_a_diagnosis():
    noise = np.random.default_rng(0).normal(0, 1e-6, (41, 61, 80))
    run = reconstruct(source=write_pulse("noise.npz", displacement_m=noise))
    assert run.status == 0
    assert "wave" in run.errors
    assert np.isnan(np.load("out.npz")["swv_m_s"]).all()


def test_typed_rois_give_a_table_and_a_picture():
    shapes = (
        "a=b=rectangle:8,20,10,5",
        "circle:-8,20,6",
        "ellipse:8,15,6,3",
        "polygon:3,12,13,12,8,20",
    )
    rois = [word for shape in shapes for word in ("--roi", shape)]
    run = reconstruct(*QUICK, *rois, "--table", "t.csv", "--picture", "p.svg")
    assert table_column("ROI") == ["a=b", "ROI 2", "ROI 3", "ROI 4"]
    assert list(map(float, table_column("Area (mm²)"))) == pytest.approx(
        [50, 9 * np.pi, 4.5 * np.pi, 40], rel=1e-5
    )
    assert list(map(float, table_column("E mean (kPa)"))) == pytest.approx([12] * 4, rel=0.03)
    assert "a=b" in run.out
    assert "a=b" in Path("p.svg").read_text("utf-8")


@pytest.mark.parametrize("file", ["s.shearscope", "rois.zip"])
def test_rois_come_from_a_study_or_from_imagej(file):
    shared, own = swecore.circle("Shared", 8, 20, 6), swecore.circle("Own", -8, 20, 6)
    study = swecore.new_study(["in.npz"], [shared])
    swecore.save_study(study.with_roi(own, study.entries[0].id), "s.shearscope")
    write_imagej_rois("rois.zip", [shared, own], swecore.reconstruct("in.npz", QUICK[1]).maps.grid)
    assert reconstruct(*QUICK, "--rois", file, "--table", "t.csv").status == 0
    assert table_column("ROI") == ["Shared", "Own"]


def test_thresholds_and_a_recipe_are_applied():
    np.savez("bare.npz", bare=np.full((8, 9), 100.0))
    steps = Ruler(unit="mm", step=1)
    recipe = Recipe(
        variable="bare",
        holds="youngs-modulus",
        unit="kPa",
        axes=("depth", "lateral"),
        depth=steps,
        lateral=steps,
    )
    save_recipe("r.json", recipe)
    assert (
        reconstruct("--recipe", "r.json", "--thresholds", "ablation", source="bare.npz").status == 0
    )
    result = np.load("out.npz")
    assert result["youngs_modulus_pa"] == pytest.approx(1e5)
    assert result["class_names"][result["tissue_class"][0, 0]] == "Ablated"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--method", "magic"], "no method named"),
        (["--method", "ekf"], "in.npz"),
        (["--set", "min_confidance=1"], "Did you mean min_confidence"),
        (["--set", "frame_rate_hz=nan"], "frame_rate_hz"),
        (["--set", "frame_rate_hz"], "NAME=VALUE"),
        (["--preset", "magic"], "no preset named"),
        (["--thresholds", "magic"], "magic"),
        (["--recipe", "magic"], "magic"),
        (["--roi", "circle:1,2"], "--roi takes"),
        (["--roi", "circle:1,2,-3"], "size above zero"),
        (["--roi", "circle:1,2,1e300"], "numbers in mm"),
        (["--roi", "circle:1e5,2,3", "--table", "t.csv", "-o", "o.tif", *QUICK], "too far outside"),
        (["--roi", "polygon:1,2,3,4"], "three or more corners"),
        (["--rois", "in.npz", "--picture", "p.png", *QUICK], "ROI Manager"),
        (["--table", "t.csv"], "needs something to measure"),
        (["--picture", "p.bmp"], ".png"),
        (["--picture", "absent/p.png"], "folder is missing"),
        (["-o", "out.txt"], ".npz"),
        (["-o", "./in.npz"], "would be lost"),
    ],
)
def test_a_refusal_is_one_message_and_writes_nothing(tmp_path, options, words):
    before = Path("in.npz").read_bytes()
    run = reconstruct(*options)
    assert (run.status, run.out, run.errors.count("\n")) == (2, "", 1)
    assert words in run.errors
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


def test_help_loads_nothing_heavy():
    script = (
        "import sys, swecore.cli; swecore.cli.application();"
        "print(*{'numpy', 'pydantic', 'PySide6'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_a_loop_is_measured_map_by_map():
    run = reconstruct("--roi", "circle:0,19,7", "--loop", "t.csv", source="example:scanner-loop")
    moduli_kpa = [float(each) for each in table_column("E mean (kPa)") if each]
    assert (run.status, len(moduli_kpa) > 2) == (0, True)
    assert moduli_kpa[-1] == pytest.approx(36, rel=0.1)


@pytest.mark.parametrize(
    "options", [("--table", "t.csv", "--speeds", "./t.csv"), ("--motion", "out.npz")]
)
def test_two_outputs_cannot_share_a_name(options):
    run = reconstruct(*QUICK, "--roi", "circle:8,20,5", *options)
    assert (run.status, "named for two outputs" in run.errors) == (2, True)
    assert [each.name for each in Path().iterdir()] == ["in.npz"]
