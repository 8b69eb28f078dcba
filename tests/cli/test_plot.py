import csv

import numpy as np
import pytest

import swecore
from tests.analysis.test_anisotropy import speeds
from tests.analysis.test_dispersion_curve import voigt_speed
from tests.app.acquisitions import write_maps
from tests.cli.commands import swecore_command
from tests.exact_push import push

ROI = "--roi", "Muscle=circle:-8,22,6"


@pytest.fixture
def muscle(tmp_path):
    (folder := tmp_path / "muscle").mkdir()
    for angle in range(0, 180, 30):
        write_maps(folder / f"arm_{angle}deg.npz", speeds(np.radians(angle), 4, 2, 60))
    return folder


def test_a_folder_of_angles_gives_the_ellipse(muscle, tmp_path):
    run = swecore_command(
        "plot", "anisotropy", muscle, *ROI, "--positions", "names", "-o", tmp_path / "e.svg"
    )
    assert run.status == 0
    assert "4.00 along, 2.00 m/s across" in (tmp_path / "e.svg").read_text("utf-8")


@pytest.mark.parametrize(
    "options",
    [
        ("--positions", "1,2"),
        ("--positions", "1,2,3,4,5,hot"),
        ("--nominal", "Other=3"),
        ("--nominal", "Muscle=soft"),
        ("--quantity", "colour"),
        ("--positions", "names", "-o", "second.npz"),
        (),
    ],
)
def test_bad_options_are_refused_and_write_nothing(muscle, tmp_path, options):
    run = swecore_command("plot", "series", muscle, *ROI, "-o", tmp_path / "s.csv", *options)
    assert (run.status, (tmp_path / "s.csv").exists()) == (2, False)


def test_the_phase_speeds_are_those_of_python(tmp_path):
    motion, _ = push(3000, 1.0)
    arrays = {"displacement_m": motion.values, "t_s": motion.t_s, **motion.grid.axes}
    np.savez(path := tmp_path / "push.npz", source="push", source_x_m=0.0, **arrays)
    options = "--roi", "rectangle:8,20,9,8", "--set", "fit_to_hz=300", "-o", tmp_path / "c.csv"
    assert swecore_command("plot", "phase-speed", path, *options).status == 0
    rows = csv.DictReader((tmp_path / "c.csv").read_text("utf-8-sig").splitlines())
    saved = [float(row["Phase speed (m/s)"]) for row in rows if row["Curve"] == "Measured"]
    roi = swecore.rectangle("Box", 8, 20, 9, 8)
    measured = swecore.frequency_plots(path, roi, fit_to_hz=300).phase_speed.curves[0]
    assert saved == pytest.approx(measured.y, rel=1e-5)
    chosen = swecore.wave_speeds(path, [roi], phase_frequency_hz=150).records()[-1]
    assert chosen["Speed (m/s)"] == pytest.approx(voigt_speed(300 * np.pi, 3000, 1), rel=0.02)
