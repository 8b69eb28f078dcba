"""A result keeps its method, its findings and its being simulated, wherever it goes."""

import json
from dataclasses import replace

import numpy as np
import pytest

import swecore
from swecore.data.findings import Finding, Problem
from tests.cli.commands import swecore_command
from tests.study.studies import CIRCLE, GRID, result_of

NEUTRAL = swecore.load_preset("neutral")
CAVEAT = Finding(Problem.LOW_CONFIDENCE, "μ₁ is biased here. " * 30 + "Check it.")


@pytest.mark.parametrize("suffix", [".npz", ".mat", ".h5"])
def test_a_result_is_the_same_after_being_saved_twice(tmp_path, suffix):
    made = result_of(2, "ekf")
    settings = made.settings.updated({"min_confidence": 0.25})
    made = replace(made, maps=made.maps.noting(CAVEAT), settings=settings)
    result = replace(made, source_kind="push", is_simulated=True)
    for name in "ab":
        swecore.write_maps(tmp_path / f"{name}{suffix}", result, NEUTRAL)
        result = swecore.reconstruct(tmp_path / f"{name}{suffix}")
    assert (result.method, result.findings) == ("ekf", (CAVEAT,))
    assert (result.source_kind, result.is_simulated) == ("push", True)
    assert json.loads(result.provenance.settings)["min_confidence"] == 0.25


def test_results_of_three_methods_are_three_series_with_their_caveats(tmp_path):
    for number, method in enumerate(["ekf", "dispersion", "particle-filter"]):
        result = result_of(2 + number / 10, method)
        result = replace(result, maps=result.maps.noting(*[CAVEAT] * (method == "ekf")))
        swecore.write_maps(tmp_path / f"{number}.npz", result, NEUTRAL)
    study = swecore.new_study(sorted(tmp_path.glob("*.npz")), [CIRCLE])
    table = swecore.analyse(study).summary_table()
    assert (table["Method"], table["n"]) == (["ekf", "dispersion", "particle-filter"], [1, 1, 1])
    assert table["Diagnosis"] == [CAVEAT.message, "", ""]
    swecore.save_study(study, saved := tmp_path / "s.shearscope")
    for _ in ("computed", "skipped"):
        swecore_command("batch", saved, "-o", tmp_path / "out", "--jobs", 1)
        assert CAVEAT.message in (tmp_path / "out/summary.csv").read_text("utf-8-sig")


@pytest.mark.parametrize(
    ("ours", "method", "notes"),
    [({"shearscope_version": "0.1.0"}, "ekf", ["Biased."]), ({}, "imported", [])],
)
def test_only_our_own_files_are_asked_how_they_were_made(ours, method, notes):
    arrays = {"swv_m_s": np.full(GRID.shape, 2.0), "method": "ekf", "diagnosis": "Biased."}
    result = swecore.reconstruct(arrays | GRID.axes | ours)
    assert (result.method, [each.message for each in result.findings]) == (method, notes)


def test_a_simulated_file_is_called_so(tmp_path):
    swecore_command("simulate", "liver-pointwise", "-o", tmp_path / "a.npz")
    analysis = swecore.analyse(swecore.new_study([tmp_path / "a.npz"], [CIRCLE]))
    assert "Simulated data." in analysis.summary_table().notes
