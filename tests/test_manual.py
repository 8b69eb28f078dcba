"""The manual's examples run, and give what it says."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import swecore
from tests.app.acquisitions import write_pulse
from tests.cli.commands import swecore_command

DOCS = Path(__file__).parents[1] / "docs"


def examples(page, language):
    text = (DOCS / page).read_text("utf-8")
    return "".join(re.findall(f"```{language}\n(.*?)```", text, re.DOTALL))


def run_python(page):
    names = {}
    exec(examples(page, "python"), names)
    return names


def test_the_python_page_then_the_command_line_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pulse("scan.npz")
    for folder, speeds in {"phantom": [2, 2.1], "liver": [1.5, 1.55, 1.6, 3, 1.65, 1.7]}.items():
        Path(folder).mkdir()
        for number, speed in enumerate(speeds):
            write_pulse(f"{folder}/{number}.npz", speed)
    names = run_python("python.md")
    assert np.nanmedian(names["modulus_pa"]) == pytest.approx(12e3, rel=0.02)
    assert names["reading"].speed.median == pytest.approx(1.6, rel=0.01)
    assert names["reading"].category.startswith("Under 9")

    for line in examples("command-line.md", "sh").splitlines():
        serial = ["--jobs", 1] if " batch " in line else []
        assert swecore_command(*shlex.split(line)[1:], *serial).status == 0, line
    for name in ("maps.tif", "rois.csv", "results/report.pdf", "more/summary.csv"):
        assert Path(name).stat().st_size


def test_the_published_chain():
    result = run_python("methods/arrival-time.md")["result"]
    assert (result.method, result.maps.valid.mean() > 0.7) == ("particle-filter", True)


def test_the_dispersion_curve():
    curve = run_python("methods/dispersion.md")["curve"]
    assert (curve.elasticity_pa, curve.viscosity_pa_s) == pytest.approx((2000, 1.0), rel=0.1)


def test_the_motion_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pulse("scan.npz")
    names = run_python("motion.md")
    assert np.nanmedian(names["result"].maps["swv_m_s"]) == pytest.approx(2, rel=0.02)
    assert names["speeds"]["Speed (m/s)"][0] == pytest.approx(2, rel=0.02)


def test_the_scanners_loop():
    assert run_python("scanner-pictures.md")["table"]["Map"][-1] == "Median of 8"


def test_the_threshold_sweep(capsys):
    run_python("methods/kalman-filter.md")
    assert float(capsys.readouterr().out.split()[0]) < 0.027


def test_every_public_name_loads_and_is_listed():
    listing = (DOCS / "python.md").read_text("utf-8").partition("## Every public name")[2]
    listed = re.findall(r"`(\w+)`", "".join(re.findall(r"^\| (`.*?) \|", listing, re.MULTILINE)))
    assert sorted(listed) == sorted(swecore.__all__)
    assert [getattr(swecore, name).__name__ for name in listed] == listed
