import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import swecore
from tests.app.acquisitions import write_pulse
from tests.cli.commands import swecore_command


def examples(page, language):
    text = (Path(__file__).parents[1] / "docs" / page).read_text("utf-8")
    return "".join(re.findall(f"```{language}\n(.*?)```", text, re.DOTALL))


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pulse("scan.npz")
    for folder, speeds in {"phantom": [2, 2.1], "liver": [1.5, 1.55, 1.6, 3, 1.65]}.items():
        Path(folder).mkdir()
        for number, speed in enumerate(speeds):
            write_pulse(f"{folder}/{number}.npz", speed)
    names = {}
    exec(examples("python.md", "python"), names)
    assert np.nanmedian(names["modulus_pa"]) == pytest.approx(12e3, rel=0.02)
    assert names["reading"].speed.median == pytest.approx(1.575, rel=0.01)
    assert names["reading"].category.startswith("Under 9")

    for line in examples("command-line.md", "sh").splitlines():
        serial = ["--jobs", 1] if " batch " in line else []
        assert swecore_command(*shlex.split(line)[1:], *serial).status == 0, line


def test_arrays_in_memory_give_the_files_maps(tmp_path):
    path = write_pulse(tmp_path / "scan.npz")
    maps = [swecore.reconstruct(each, "particle-filter").maps for each in (path, np.load(path))]
    np.testing.assert_array_equal(maps[0]["swv_m_s"], maps[1]["swv_m_s"])


def test_a_preset_chooses_the_method_unless_one_is_named():
    preset = "ingle-varghese-2013"
    assert swecore.new_study([], preset=preset).settings.method == "particle-filter"
    settings = swecore.new_study([], methods="piecewise-linear", preset=preset).settings
    assert (settings.method, settings.values["tracker"]) == (
        "piecewise-linear",
        "cross-correlation",
    )


def test_every_exported_name_exists():
    assert all(callable(getattr(swecore, name)) for name in swecore.__all__)
    assert not hasattr(swecore, "magic")
