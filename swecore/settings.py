"""A method and the value of every parameter, under one flat set of names."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import TypeVar

from pydantic import ValidationError

from swecore.data.setup import Setup, Spacing, Timing, WaveSetup
from swecore.methods import AUTO, all_methods
from swecore.methods.contrast import NormalTissue
from swecore.support.errors import InputError
from swecore.support.parameters import Model, Parameters, Scalar, explain, parameter

P = TypeVar("P", bound=Parameters)

METHOD = "method"

# Named bundles of values. The first is the chain of Ingle and Varghese (2013) as printed.
PRESETS: dict[str, dict[str, Scalar]] = {
    "ingle-varghese-2013": {
        METHOD: "particle-filter",
        "tracker": "cross-correlation",
        "tracking_window_m": 2e-3,
        "peak_fit_share": 0.0,
        "remove_drift": False,
        "criterion": "aic-as-printed",
        "fewest_segments": 2,
        "most_segments": 5,
        # The paper shows every pixel, and its tracker is noisy. Only hopeless ones are left out.
        "min_confidence": 0.1,
    }
}


class Trust(Parameters):
    """Where maps get their holes."""

    min_confidence: float = parameter(
        0.5,
        "Confidence cut-off",
        "Pixels under this confidence are holes: on screen, in statistics and in files.",
        low=0,
        high=1,
    )


class Shots(Parameters):
    """How an acquisition's shots are found and laid over each other."""

    split_record: bool = parameter(
        True,
        "Split a long record",
        "Find the several pushes in one long record, and treat each as a shot.",
        advanced=True,
    )
    align_shots: bool = parameter(
        True,
        "Align shots",
        "Undo the tissue's movement between shots, as their echoes show it, and leave out a shot "
        "whose echoes do not match. When off, shots are used as they lie.",
        advanced=True,
    )


def shot_setting(shot: int, name: str) -> str:
    """The name under which one shot, counted from 0, has its own value of a `WaveSetup` field."""
    return f"shot-{shot + 1}.{name}"


def shot_of(name: str) -> tuple[int, str] | None:
    """The inverse of `shot_setting`; None for a setting of all shots."""
    match = re.fullmatch(r"shot-([1-9]\d{0,3})\.(\w+)", name)
    return (int(match[1]) - 1, match[2]) if match else None


class Settings(Model):
    """`values` holds the parameters that differ from their defaults. Edit with `updated`."""

    method: str = AUTO
    values: dict[str, Scalar] = {}  # noqa: RUF012 (pydantic copies defaults)

    def __hash__(self) -> int:
        return hash((self.method, frozenset(self.values.items())))

    def of(self, group: type[P]) -> P:
        """One group's parameters."""
        return group(**{name: v for name, v in self.values.items() if name in group.model_fields})

    @property
    def of_single_shots(self) -> dict[str, Scalar]:
        """The values that are set under a `shot_setting` name."""
        return {name: value for name, value in self.values.items() if shot_of(name)}

    def wave_setup(self, shot: int) -> WaveSetup:
        """The corrections to one shot: its own, and otherwise those to all."""
        common = self.of(WaveSetup)
        return common.replace(**{n: self.values.get(shot_setting(shot, n), v) for n, v in common})

    def all_values(self) -> dict[str, Scalar]:
        """Every parameter, defaults included: what must be saved to repeat a result."""
        groups = parameter_groups().values()
        return {name: v for group in groups for name, v in self.of(group)} | self.of_single_shots

    def updated(self, changes: Mapping[str, Scalar]) -> "Settings":
        """A copy with checked changes, "method" among them. Numbers may be given as text."""
        if not changes:
            return self
        given = {METHOD: self.method, **self.values, **changes}
        method = str(given.pop(METHOD))
        _require_known("method", method, [AUTO, *all_methods()])
        groups = parameter_groups().values()
        values = _checked_for_shots(given)
        for name in (each for each in given if not shot_of(each)):
            _require_known("setting", name, [n for group in groups for n in group.model_fields])
        for group in groups:
            try:
                values |= Settings(values=given).of(group).model_dump(exclude_defaults=True)
            except ValidationError as error:
                raise InputError(explain(error)) from None
        return Settings(method=method, values=values)


def parameter_groups() -> dict[str, type[Parameters]]:
    """Every group of parameters, by title."""
    # Imported here so that a window can hold settings before Numba has loaded.
    from swecore.motion.tracking import TrackingParameters

    general: dict[str, type[Parameters]] = {
        "Timing": Timing,
        "Experiment": Setup,
        "Spacing": Spacing,
        "Tracking": TrackingParameters,
        "Shots": Shots,
        "Trust": Trust,
        "Normal tissue": NormalTissue,
    }
    return general | {method.title: method.parameters for method in all_methods().values()}


def _checked_for_shots(given: Mapping[str, Scalar]) -> dict[str, Scalar]:
    values = {}
    for name, value in given.items():
        if (own := shot_of(name)) and value is not None:
            _require_known("setting of one shot", own[1], list(WaveSetup.model_fields))
            try:
                values[name] = getattr(WaveSetup.model_validate({own[1]: value}), own[1])
            except ValidationError as error:
                raise InputError(f"In shot {own[0] + 1}, {explain(error)}") from None
    return values


def _require_known(kind: str, name: str, known: list[str]) -> None:
    if name not in known:
        close = get_close_matches(name, set(known))
        hint = f"Did you mean {' or '.join(close)}?" if close else "See `swecore settings`."
        raise InputError(f"There is no {kind} named {name!r}. {hint}")
