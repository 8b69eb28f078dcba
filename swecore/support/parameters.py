"""Declare a parameter once; its control, `--set` name, saved form and manual line follow."""

from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

Scalar = bool | int | float | str | None

_LONGEST_QUOTED = 8

_PLAINER = {
    "missing": "this is missing",
    "extra_forbidden": "there is no such field",
    "string_pattern_mismatch": "a colour is written like #56b4e9",
    "model_type": "there should be named fields between { and }",
    "tuple_type": "there should be a list between [ and ]",
}


class Model(BaseModel):
    """Frozen, validated, hashable data that can be saved as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return type(self)(**{**dict(self), **changes})


class Parameters(Model):
    """A group of user settings, each declared with `parameter`.

    Built-in methods that use the same name must inherit its declaration from one base class.
    """


def parameter(
    default: Scalar,
    label: str,
    help: str,
    *,
    unit: str = "",
    low: float | None = None,
    high: float | None = None,
    advanced: bool = False,
    blank: str = "Auto",
) -> Any:
    """Declare a field of a `Parameters` group.

    The default and the inclusive bounds are in SI, as the field's name says; `unit` is the one
    shown in the window. A default of None means "from the file or the data", unless `blank`, which
    an empty field shows, says otherwise.
    """
    return Field(
        default,
        title=label,
        description=help,
        ge=low,
        le=high,
        json_schema_extra={
            "unit": unit,
            "low": low,
            "high": high,
            "advanced": advanced,
            "blank": blank,
        },
    )


@dataclass(frozen=True)
class Declaration:
    """All that a form or a manual needs to know about one parameter."""

    name: str
    label: str
    help: str
    default: Scalar
    kind: type
    choices: tuple[str, ...]
    optional: bool
    unit: str
    low: float | None
    high: float | None
    advanced: bool
    blank: str = "Auto"


@cache
def declarations(group: type[Parameters]) -> tuple[Declaration, ...]:
    return tuple(_declaration(name, field) for name, field in group.model_fields.items())


def _declaration(name: str, field: Any) -> Declaration:
    is_union = get_origin(field.annotation) in (Union, UnionType)
    types = get_args(field.annotation) if is_union else (field.annotation,)
    (kind,) = (each for each in types if each is not NoneType)
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    return Declaration(
        name=name,
        label=field.title,
        help=field.description,
        default=field.default,
        kind=str if choices else kind,
        choices=choices,
        optional=NoneType in types,
        **field.json_schema_extra,
    )


def explain(error: ValidationError) -> str:
    """The first failed check, as one sentence."""
    first, reason = error.errors()[0], reason_for(error)
    name = ".".join(map(str, first["loc"]))
    is_long = isinstance(first["input"], list | tuple) and len(first["input"]) > _LONGEST_QUOTED
    if is_long or first["type"] in ("missing", "extra_forbidden"):
        return f"At {name}, {reason}."
    return f"{name} cannot be {first['input']!r}: {reason}." if name else f"{reason}."


def reason_for(error: ValidationError) -> str:
    """What the first failed check asks for, in plainer words than pydantic's."""
    first = error.errors()[0]
    message = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return _PLAINER.get(first["type"], message.rstrip("."))
