"""`swecore settings`: every parameter, from its declaration."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from swecore.support.parameters import Declaration, Scalar

_INTRODUCTION = (
    "Give any of these as `--set NAME=VALUE`, or as a keyword in Python. Values are in SI, as each "
    "name says; the window shows them in mm, kPa and so on. A setting with no default is taken "
    "from the file or found from the data. A method's own setting is METHOD.NAME in full, "
    "such as particle-filter.remove_drift; the bare name sets it for every built-in method "
    "that has it."
)


def settings(
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the manual's page.")] = False,
) -> None:
    """List the methods, the presets and every parameter."""
    print("\n".join(_markdown() if markdown else _plain()))


def _plain() -> Iterator[str]:
    yield textwrap.fill(_INTRODUCTION, 88)
    for title, items in (("Methods (--method)", _methods()), ("Presets (--preset)", _presets())):
        yield f"\n{title}"
        yield from (_item(name, text) for name, text in items.items())
    for title, group in _groups():
        yield f"\n{title}"
        for each in group:
            name = each.name if each.default is None else f"{each.name} = {_text(each.default)}"
            yield _item(f"{name}  [{_allowed(each)}]", f"{each.label}. {each.help}")


def _item(name: str, text: str) -> str:
    return f"  {name}\n{textwrap.indent(textwrap.fill(text, 82), 6 * ' ')}"


def _markdown() -> Iterator[str]:
    yield "# Settings\n\nThis page is the output of `swecore settings --markdown`.\n"
    yield _INTRODUCTION
    for title, items in (("Methods", _methods()), ("Presets", _presets())):
        yield f"\n## {title}\n\n| Name | Meaning |\n|---|---|"
        yield from (_row(f"`{name}`", text) for name, text in items.items())
    for title, group in _groups():
        yield f"\n## {title}\n\n| Name | In the window | Default | Allowed | Meaning |"
        yield "|---|---|---|---|---|"
        for each in group:
            label = f"{each.label} ({each.unit})" if each.unit else each.label
            yield _row(f"`{each.name}`", label, _text(each.default), _allowed(each), each.help)


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _methods() -> dict[str, str]:
    from swecore.methods import AUTO, all_methods

    summaries = {name: method.summary for name, method in all_methods().items()}
    return {AUTO: "The default: chooses from the data, and says why."} | summaries


def _presets() -> dict[str, str]:
    from swecore.settings import PRESETS

    return {
        name: ", ".join(f"{key} = {_text(value)}" for key, value in values.items())
        for name, values in PRESETS.items()
    }


def _groups() -> "list[tuple[str, tuple[Declaration, ...]]]":
    """A plug-in's names are given in full."""
    from swecore.methods import all_methods, built_in_methods
    from swecore.settings import parameter_groups
    from swecore.support.parameters import declarations

    groups = [(title, declarations(group)) for title, group in parameter_groups().items()]
    for name, method in all_methods().items():
        is_built_in = name in built_in_methods()
        groups.append(
            (method.title, _short(method.declarations) if is_built_in else method.declarations)
        )
    return [(title, group) for title, group in groups if group]


def _short(group: "tuple[Declaration, ...]") -> "tuple[Declaration, ...]":
    return tuple(replace(each, name=each.name.partition(".")[2]) for each in group)


def _allowed(declaration: "Declaration") -> str:
    if declaration.kind is bool:
        return "true, false"
    if declaration.choices:
        return ", ".join(map(str, declaration.choices))
    if declaration.high is None:
        return "any" if declaration.low is None else f"from {declaration.low:.10g}"
    start = "up" if declaration.low is None else f"{declaration.low:.10g}"
    return f"{start} to {declaration.high:.10g}"


def _text(value: "Scalar") -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return "" if value is None else str(value).lower()
