"""A method and the value of every parameter, by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from pydantic import ValidationError

from swecore.data.selection import Crop, Filters, FrameSelection
from swecore.data.setup import Setup, Spacing, Timing, WaveSetup
from swecore.methods import AUTO, all_methods, built_in_methods, method_named
from swecore.methods.contrast import NormalTissue
from swecore.methods.group_speed import Reporting
from swecore.support.errors import InputError
from swecore.support.parameters import (
    Declaration,
    Model,
    Parameters,
    Scalar,
    declarations,
    explain,
    parameter,
)

if TYPE_CHECKING:
    from swecore.methods.base import Method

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
    """`values` holds the parameters that differ from their defaults. Edit with `updated`.

    A method's setting is named METHOD.NAME. A bare NAME is the general setting of that name; or
    else that of each built-in method that has it; or else that of the one plug-in that has it.
    `values` uses the bare name where no plug-in could ever change its meaning.
    """

    method: str = AUTO
    values: dict[str, Scalar] = {}  # noqa: RUF012 (pydantic copies defaults)

    def __hash__(self) -> int:
        return hash((self.method, frozenset(self.values.items())))

    def of(self, group: type[P]) -> P:
        """A group of general parameters, or those of a built-in method, the chosen one first."""
        own = {}
        if any("." in name for name in self.values):
            owners = [
                m.name for m in built_in_methods().values() if issubclass(m.parameters, group)
            ]
            owner = self.method if self.method in owners else next(iter(owners), "")
            own = _own_values(self.values, owner)
        return group(**{n: v for n, v in (self.values | own).items() if n in group.model_fields})

    def of_method(self, method: "Method[P]") -> P:
        try:
            return method.parameters(**_own_values(qualified(self.values, kept=True), method.name))
        except ValidationError as error:
            raise InputError(f"In the settings of {method.name}: {explain(error)}") from None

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
        return _shortened(self.qualified_values())

    def qualified_values(self) -> dict[str, Scalar]:
        """`all_values`, with each method's under its own name."""
        defaults = {each.name: each.default for group in declared().values() for each in group}
        return defaults | qualified(self.values, kept=True)

    def updated(self, changes: Mapping[str, Scalar]) -> "Settings":
        """A copy with checked changes, "method" among them. Numbers may be given as text."""
        if not changes:
            return self
        method = str(changes.get(METHOD, self.method))
        if METHOD in changes and method != AUTO:
            method_named(method)
        _require_unmistakable(changes, method)
        return self._with(qualified(changes), strict=True)

    def restored(self, saved: Mapping[str, Scalar]) -> "Settings":
        """As `updated`, but whatever belongs to a method that is not installed is kept as it is."""
        return self._with(qualified(saved, kept=True), strict=False) if saved else self

    def _with(self, changes: Mapping[str, Scalar], *, strict: bool) -> "Settings":
        given = {METHOD: self.method, **qualified(self.values, kept=True), **changes}
        method = str(given.pop(METHOD))
        values = _checked_for_shots(given)
        given = {name: value for name, value in given.items() if not shot_of(name)}
        for group in parameter_groups().values():
            values |= _checked(group, {n: given.pop(n) for n in group.model_fields if n in given})
        for name, each in all_methods().items():
            own = _own_values(given, name)
            given = {n: v for n, v in given.items() if not n.startswith(f"{name}.")}
            try:
                own = _checked(each.parameters, own)
            except InputError:
                # What another version of a plug-in saved troubles only a run of that plug-in.
                if name in built_in_methods() or (strict and _own_values(changes, name)):
                    raise
            values |= {f"{name}.{field}": value for field, value in own.items()}
        return Settings(method=method, values=_shortened(values | given))


def parameter_groups() -> dict[str, type[Parameters]]:
    """The general parameters, which belong to no method, by title."""
    # Imported here so that a window can hold settings before Numba has loaded.
    from swecore.motion.tracking import TrackingParameters

    return {
        "Timing": Timing,
        "Experiment": Setup,
        "Spacing": Spacing,
        "Frames": FrameSelection,
        "Crop": Crop,
        "Filters": Filters,
        "Tracking": TrackingParameters,
        "Shots": Shots,
        "Trust": Trust,
        "Reporting": Reporting,
        "Normal tissue": NormalTissue,
    }


def declared() -> dict[str, tuple[Declaration, ...]]:
    """Every setting under its full name: the general ones by title, then each method's by name."""
    general = {title: declarations(group) for title, group in parameter_groups().items()}
    return general | {name: method.declarations for name, method in all_methods().items()}


def qualified(values: Mapping[str, Scalar], *, kept: bool = False) -> dict[str, Scalar]:
    """The same values under their full names.

    kept: let a plug-in's setting pass although it is unknown here.
    """
    return {full: value for name, value in values.items() for full in full_names(name, kept=kept)}


def full_names(name: str, *, kept: bool = False) -> list[str]:
    """The settings that a name stands for. Raises `InputError` if it is unknown or in doubt."""
    owner, dot, _ = name.partition(".")
    if name == METHOD or shot_of(name) or (kept and dot and owner not in built_in_methods()):
        return [name]
    known = [each.name for group in declared().values() for each in group]
    if name in known:
        return [name]
    found = _built_in_names().get(name) or [n for n in known if n.partition(".")[2] == name]
    if len(found) > 1 and name not in _built_in_names():
        raise InputError(f"Several methods have a setting {name}. Write {' or '.join(found)}.")
    if not found:
        raise _unknown("setting", name, known if dot else (n.rpartition(".")[2] for n in known))
    return found


@cache
def _built_in_names() -> dict[str, list[str]]:
    """The full names that each bare one stands for."""
    names = defaultdict(list)
    for method in built_in_methods().values():
        for name in method.parameters.model_fields:
            names[name].append(f"{method.name}.{name}")
    return dict(names)


def _shortened(values: Mapping[str, Scalar]) -> dict[str, Scalar]:
    """With the bare name wherever every built-in method that has it agrees."""
    short = dict(values)
    for name, meanings in _built_in_names().items():
        if all(each in values for each in meanings) and len({values[n] for n in meanings}) == 1:
            for each in meanings:
                short[name] = short.pop(each)
    return short


def _own_values(values: Mapping[str, Scalar], method: str) -> dict[str, Scalar]:
    prefix = f"{method}."
    return {name.removeprefix(prefix): v for name, v in values.items() if name.startswith(prefix)}


def _checked(group: type[Parameters], values: Mapping[str, Scalar]) -> dict[str, Scalar]:
    try:
        return group(**values).model_dump(exclude_defaults=True)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def _require_unmistakable(names: Iterable[str], method: str) -> None:
    """A plug-in's user who types a name that it shares would otherwise change another method."""
    if method in built_in_methods() or method not in all_methods():
        return
    for name in set(names) & set(_built_in_names()):
        if name in all_methods()[method].parameters.model_fields:
            meanings = [f"{method}.{name}", *_built_in_names()[name]]
            raise InputError(
                f"Several methods have a setting {name}. Write {' or '.join(meanings)}."
            )


def _checked_for_shots(given: Mapping[str, Scalar]) -> dict[str, Scalar]:
    values = {}
    for name, value in given.items():
        if (own := shot_of(name)) and value is not None:
            if own[1] not in WaveSetup.model_fields:
                raise _unknown("setting of one shot", own[1], WaveSetup.model_fields)
            try:
                values[name] = getattr(WaveSetup.model_validate({own[1]: value}), own[1])
            except ValidationError as error:
                raise InputError(f"In shot {own[0] + 1}, {explain(error)}") from None
    return values


def _unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    close = get_close_matches(name, set(known))
    hint = f"Did you mean {' or '.join(close)}?" if close else "See `swecore settings`."
    return InputError(f"There is no {kind} named {name!r}. {hint}")
