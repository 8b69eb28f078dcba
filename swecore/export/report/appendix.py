"""The methods appendix: what was computed, how, and with which settings."""

from collections.abc import Iterator, Sequence

from swecore.data.result import Result
from swecore.methods import all_methods
from swecore.settings import parameter_groups
from swecore.study.outcomes import Measured
from swecore.support.parameters import Declaration, Scalar, declarations
from swecore.support.units import si_per


def method_and_settings(measured: Measured, results: Sequence[Result]) -> Iterator[str]:
    """A paragraph for each method, then the other settings. `results` are the pictured ones."""
    study, methods = measured.study, all_methods()
    values = study.settings.qualified_values()

    def stated(group: Sequence[Declaration]) -> str:
        given = (each for each in group if values[each.name] not in (None, ""))
        return "; ".join(_in_words(each, values[each.name]) for each in given)

    reasons = {
        each.method: f"Chosen automatically: {each.reason}" for each in results if each.reason
    }
    ran = {each.method: each.speed_kind for each in measured.outcomes if each.failure is None}
    for name, kind in ran.items():
        meaning = f"{kind}, with E = 3ρc²."
        if method := methods.get(name):
            settings = stated(method.declarations)
            parts = method.summary, meaning, reasons.get(name), settings and f"{settings}."
            yield f"{method.title} ({name}). {' '.join(filter(None, parts))}"
        else:
            yield f"{name}: maps read from a file as they were. {meaning}"
    if ran.keys() & methods.keys():
        general = (stated(declarations(group)) for group in parameter_groups().values())
        yield f"{'; '.join(filter(None, general))}. Anything else is from the files or the data."
    for entry in (each for each in study.entries if each.overrides):
        yield f"For {entry.name}: {', '.join(f'{k} = {v}' for k, v in entry.overrides.items())}."


def _in_words(declaration: Declaration, value: Scalar) -> str:
    if isinstance(value, bool):
        return f"{declaration.label}: {'yes' if value else 'no'}"
    if isinstance(value, float):
        value = f"{value / si_per(declaration.unit):g}"
    return f"{declaration.label} {value} {declaration.unit}".rstrip()
