from typing import Literal

import pytest
from pydantic import ValidationError

from swecore.support.parameters import Declaration, Parameters, declarations, explain, parameter


class Probe(Parameters):
    pitch_m: float | None = parameter(None, "Pitch", "Of the lines.", unit="mm", low=0, high=1)
    shape: Literal["flat", "curved"] = parameter("flat", "Shape", "Of the face.", advanced=True)


def test_one_declaration_says_all_that_a_form_needs():
    assert declarations(Probe) == (
        Declaration("pitch_m", "Pitch", "Of the lines.", None, float, (), True, "mm", 0, 1, False),
        Declaration(
            "shape",
            "Shape",
            "Of the face.",
            "flat",
            str,
            ("flat", "curved"),
            False,
            "",
            None,
            None,
            True,
        ),
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"pitch_m": 2}, "pitch_m cannot be 2: it should be less than or equal to 1."),
        ({"pitch_m": float("nan")}, "pitch_m cannot be nan"),
        ({"shape": "round"}, "it should be 'flat' or 'curved'."),
        ({"colour": 1}, "At colour, there is no such field."),
    ],
)
def test_a_changed_copy_is_checked_and_explained(change, words):
    with pytest.raises(ValidationError) as caught:
        Probe().replace(**change)
    assert words in explain(caught.value)


def test_equal_parameters_are_one_cache_key():
    assert len({Probe(pitch_m=0.5), Probe().replace(pitch_m="0.5"), Probe()}) == 2
