import numpy as np
import pytest

from swecore.data.setup import Setup
from swecore.methods import built_in_methods, method_named
from swecore.settings import PRESETS, Settings, Trust, parameter_groups
from swecore.support.errors import InputError
from swecore.support.parameters import declarations


def test_text_and_numpy_numbers_become_plain_values():
    changes = {"seed": np.int64(3), "remove_drift": "false", "frame_rate_hz": "2e3"}
    values = Settings().updated(changes | {"source": "Needle_across"}).values
    assert values == {
        "seed": 3,
        "remove_drift": False,
        "frame_rate_hz": 2000,
        "source": "needle-across",
    }
    assert type(values["seed"]) is int


def test_a_value_put_back_to_its_default_leaves_no_trace():
    changed = Settings().updated({"min_confidence": 0.7})
    assert changed.of(Trust).min_confidence == 0.7
    assert {changed.updated({"min_confidence": 0.5}), Settings()} == {Settings()}


def test_all_values_repeat_the_settings():
    settings = Settings().updated({"particles": 200})
    assert Settings().updated(settings.all_values()) == settings


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"frame_rate": 1}, "Did you mean frame_rate_hz"),
        ({"method": "kalman"}, "no method named 'kalman'"),
        ({"density_kg_m3": "1,05"}, "density_kg_m3 cannot be '1,05'"),
        ({"min_confidence": "nan"}, "min_confidence cannot be"),
        ({"fewest_segments": 4, "most_segments": 3}, "fewest segments cannot be more"),
    ],
)
def test_a_bad_change_is_named(changes, words):
    with pytest.raises(InputError, match=words):
        Settings().updated(changes)


def test_built_in_groups_that_share_a_name_share_its_declaration():
    groups = *parameter_groups().values(), *(m.parameters for m in built_in_methods().values())
    declared = {each for group in groups for each in declarations(group)}
    assert len({each.name for each in declared}) == len(declared)


def test_a_bare_name_sets_every_method_that_has_it_and_a_full_name_only_one():
    def drifts(settings):
        names = "particle-filter", "piecewise-linear"
        return [settings.of_method(method_named(name)).remove_drift for name in names]

    both = Settings().updated({"remove_drift": False})
    one = both.updated({"piecewise-linear.remove_drift": True})
    assert (drifts(both), drifts(one)) == ([False, False], [False, True])
    assert not one.of(method_named("particle-filter").parameters).remove_drift
    assert one.of(method_named("piecewise-linear").parameters).remove_drift
    assert Settings().updated(one.all_values()) == one
    assert one.updated({"piecewise-linear.remove_drift": False}) == both


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_is_valid(name):
    assert Settings().updated(PRESETS[name]).method == PRESETS[name]["method"]


def test_a_vibration_frequency_of_zero_makes_a_file_a_pulse():
    stated = Setup(vibration_frequency_hz=100, source="push")
    assert stated.overridden_by(Setup(vibration_frequency_hz=0)) == Setup(source="push")
