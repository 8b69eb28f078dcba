import json
import os
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import swecore
from swecore.export.batch import run_batch
from swecore.methods import all_methods, method_named, plugin_failures
from swecore.settings import Settings
from tests.app.acquisitions import write_pulse
from tests.cli.commands import swecore_command
from tests.plugins import CONSTANT, MANUAL
from tests.study.studies import CIRCLE


@pytest.fixture(autouse=True)
def pulse(tmp_path, monkeypatch, plugins):
    monkeypatch.chdir(tmp_path)
    write_pulse("scan.npz")


def speed(result):
    return np.nanmedian(result.maps["swv_m_s"])


def constant_method(**changes):
    names = {"__name__": "__main__"}
    exec(CONSTANT, names)
    return replace(names["METHOD"], **changes)


def test_the_manuals_method_passed_and_installed(plugins):
    names = {}
    exec("".join(MANUAL["python"]), names)
    assert speed(swecore.reconstruct("scan.npz", names["METHOD"])) == pytest.approx(2, rel=0.03)
    assert names["result"].settings.values == {"peak-slope.window_m": 5e-3}
    plugins.install_the_manuals()
    command = shlex.split(MANUAL["sh"][0].splitlines()[0])[1:]
    assert swecore_command(*command).status == 0
    np.testing.assert_allclose(np.load("maps.npz")["swv_m_s"], names["result"].maps["swv_m_s"])
    assert "peak-slope.window_m = 0.004" in swecore_command("settings").out


def test_a_namesake_setting_stays_with_its_method(plugins):
    plugins.install(constant=CONSTANT)
    inversion, own = method_named("wave-inversion"), method_named("constant")
    settings = Settings().updated({"constant.smoothing": 3, "constant.min_confidence": 0})
    assert settings.of_method(inversion) == inversion.parameters()
    assert settings.all_values()["min_confidence"] == 0.5
    settings = Settings().updated({"smoothing": 2, "min_confidence": 0.9})
    assert (settings.of_method(inversion).smoothing, settings.of_method(own)) == (
        2,
        own.parameters(),
    )
    with pytest.raises(
        swecore.InputError, match=r"constant\.smoothing or wave-inversion\.smoothing"
    ):
        swecore.reconstruct("scan.npz", "constant", smoothing=2)


def test_a_name_that_two_plugins_share_must_be_given_in_full(plugins):
    plugins.install(constant=CONSTANT)
    assert speed(swecore.reconstruct("scan.npz", "constant", speed_m_s=3)) == 3
    with pytest.raises(swecore.InputError, match=r"constant\.speed_m_s or other\.speed_m_s"):
        swecore.reconstruct("scan.npz", constant_method(name="other"), speed_m_s=3)


def test_a_method_that_is_passed_again_is_run_again():
    first = constant_method()
    faster = replace(
        first, estimate=lambda m, s, p, _: first.estimate(m, s, p.replace(speed_m_s=5), _)
    )
    assert [speed(swecore.reconstruct("scan.npz", each)) for each in (first, faster)] == [1, 5]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import absent_library", "absent_library"),
        ("raise SystemExit(3)", "SystemExit"),
        ("METHOD = 3", "swecore.Method is needed"),
        (CONSTANT.replace('"constant"', '"ekf"'), "already named ekf"),
        (CONSTANT.replace('"constant"', '"../x"'), "small letters"),
        (CONSTANT.replace("note: str = ", "note: str = '' # "), "swecore.parameter"),
        ("from swecore.methods import all_methods; all_methods()", "METHOD"),
    ],
)
def test_a_plugin_that_fails_to_load_is_named_and_harmless(plugins, caplog, source, words):
    plugins.install(broken=source, sound=CONSTANT)
    assert speed(swecore.reconstruct("scan.npz", "constant")) == 1
    (failure,) = plugin_failures()
    assert ("broken" in failure, words in failure, caplog.messages) == (True, True, [failure])
    assert all_methods()["ekf"].title != "Constant"


def spoil(motion, *rest):
    motion.values[:] = 0
    raise ZeroDivisionError


@pytest.mark.parametrize("estimate", [spoil, lambda *_: None])
def test_a_method_that_fails_costs_only_its_own_maps(estimate):
    methods = [constant_method(estimate=estimate), "piecewise-linear"]
    analysis = swecore.analyse(swecore.new_study("scan.npz", [CIRCLE], methods))
    (failure,) = analysis.measured.failures
    assert "The method constant failed" in failure
    assert speed(*analysis.results()) == pytest.approx(2, rel=0.03)


def test_a_study_keeps_the_settings_of_an_absent_method(plugins):
    plugins.install(constant=CONSTANT)
    study = swecore.new_study("scan.npz", [CIRCLE], ["constant", "piecewise-linear"], speed_m_s=3)
    study = study.with_entry(study.entries[0].id, overrides={"constant.note": "mine"})
    study = swecore.save_study(study, "s.shearscope")
    plugins.remove()
    without = swecore.load_study("s.shearscope").with_settings(min_confidence=0.6)
    analysis = swecore.analyse(without)
    assert "no method named 'constant'" in analysis.measured.failures[0]
    assert [each.method for each in analysis.results()] == ["piecewise-linear"]
    swecore.save_study(without, "s.shearscope")
    plugins.install(constant=CONSTANT)
    assert swecore.load_study("s.shearscope") == study.with_settings(min_confidence=0.6)
    plugins.install(constant=CONSTANT.replace("high=9", "high=2"))
    (failure,) = swecore.analyse(swecore.load_study("s.shearscope")).measured.failures
    assert "speed_m_s cannot be 3" in failure


@pytest.mark.parametrize(("method", "owner"), [("constant", "constant"), ("auto", "unknown")])
def test_a_first_format_study_keeps_an_added_methods_settings(method, owner):
    document = json.loads((Path(__file__).parents[1] / "study/version-1.shearscope").read_bytes())
    document["study"]["settings"]["method"] = method
    document["study"]["settings"]["values"]["least_quality"] = 0.7
    Path("s.shearscope").write_text(json.dumps(document))
    assert swecore.load_study("s.shearscope").settings.values[f"{owner}.least_quality"] == 0.7


def test_a_batch_notices_an_edited_plugin(plugins):
    plugins.install(constant=CONSTANT)
    study = swecore.new_study("scan.npz", [CIRCLE], "constant")
    skipped = [run_batch(study, "out", jobs=1).skipped for _ in range(2)]
    plugins.install(constant=CONSTANT + "# Edited.\n")
    assert [*skipped, run_batch(study, "out", jobs=1).skipped] == [0, 1, 0]


def test_a_batchs_processes_run_installed_and_passed_methods(plugins):
    plugins.install(constant=CONSTANT, broken="1 / 0")
    write_pulse("other.npz", 3.0)
    script = CONSTANT.replace('"constant"', '"passed"') + (
        "from swecore.export.batch import run_batch\n"
        "study = swecore.new_study(['scan.npz', 'other.npz'], methods=['constant', METHOD])\n"
        "print(run_batch(study, 'out', jobs=2).measured.failures)"
    )
    path = os.pathsep.join([str(plugins.folder), *sys.path])
    run = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert (run.stdout, run.stderr.count("plug-in broken")) == ("[]\n", 1)
    assert len(list(Path("out/maps").glob("*.npz"))) == 4
