import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from swecore.cli import application
from swecore.io.inputs import Input
from swecore.io.reading import read
from swecore.simulation.cases import CASES
from swecore.simulation.examples import EXAMPLES
from swecore.simulation.scenario import Scenario
from swecore.support.errors import InputError


def simulate(*words):
    arguments = ["simulate", *map(str, words)]
    return CliRunner().invoke(application(), arguments, catch_exceptions=False).stdout


def test_the_list_has_every_name_once():
    listed = [line.split()[0] for line in simulate("--list").splitlines() if line.startswith(" ")]
    assert listed == list(EXAMPLES | CASES)


def test_the_liver_is_written_at_any_snr_with_its_truth(tmp_path):
    for snr in (5, 200):
        simulate("liver-pointwise", "--snr", snr, "--seed", 4, "-o", tmp_path / f"{snr}.npz")
    noisy, clean = (read(Input(path=str(tmp_path / f"{snr}.npz"))) for snr in (5, 200))
    noise = noisy.frames.values - clean.frames.values
    assert 20 * np.log10(clean.frames.values.std() / noise.std()) == pytest.approx(5, abs=0.05)
    assert noisy.setup.source_amplitude == 8.6e-3
    assert np.unique(noisy.truth["elasticity_pa"]) == pytest.approx([2060, 2560, 4680])


def test_an_edited_description_is_simulated(tmp_path):
    description = json.loads(simulate("needle-vibration", "--describe"))
    description["phantom"]["background"]["youngs_modulus_pa"] = 15_000
    description["scan"] |= {"lines": 64, "depth_m": 0.008}
    (tmp_path / "mine.json").write_text(json.dumps(description), encoding="utf-8-sig")
    simulate(tmp_path / "mine.json", "-o", tmp_path / "mine.mat")
    acquisition = read(Input(path=str(tmp_path / "mine.mat")))
    assert acquisition.frames.values.shape == (104, 64, 90)
    assert acquisition.truth["youngs_modulus_pa"] == pytest.approx(15_000)


@pytest.mark.parametrize(
    ("part", "changes", "message"),
    [
        ("phantom", {"background": {"youngs_modulus_pa": 12}}, "youngs_modulus_pa.*300"),
        ("phantom", {"colour": "red"}, "phantom.colour"),
        ("source", {"x_m": -11}, "x_m"),
        ("scan", {"lines": 512, "depth_m": 0.15, "depth_step_m": 1e-4}, "scan less"),
    ],
)
def test_a_bad_description_names_its_fault(tmp_path, part, changes, message):
    description = json.loads(simulate("push-lesion", "--describe"))
    description[part] |= changes
    (tmp_path / "bad.json").write_text(json.dumps(description))
    with pytest.raises(InputError, match=message):
        simulate(tmp_path / "bad.json", "-o", tmp_path / "out.npz")
    assert not (tmp_path / "out.npz").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["kidney"], "--list"),
        (["absent.json"], "Check the path"),
        (["liver-wave"], "Give -o"),
        (["liver-wave", "--snr", "nan"], "snr_db"),
    ],
)
def test_a_bad_command_says_what_to_do(words, message):
    with pytest.raises(InputError, match=message):
        simulate(*words)


def test_the_manuals_description_is_valid():
    manual = (Path(__file__).parents[2] / "docs" / "simulation.md").read_text(encoding="utf-8")
    scenario = Scenario.model_validate_json(manual.split("```json")[1].split("```")[0])
    assert scenario.phantom.regions[0].tissue.youngs_modulus_pa == 36_000
