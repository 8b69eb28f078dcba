"""Thresholds and learned classifiers as JSON files that users save, edit and share."""

from pathlib import Path

from pydantic import ValidationError

from swecore.analysis.thresholds import PRESET_FOLDER, Thresholds, built_in
from swecore.maps import Quantity
from swecore.support.errors import InputError
from swecore.support.files import replacing
from swecore.support.json_text import read_json
from swecore.support.parameters import reason_for

# A threshold of modulus under this is softer than any tissue: it was typed in kPa.
_SOFTEST_PA = 100.0
_MODULI = Quantity.YOUNGS_MODULUS, Quantity.ELASTICITY


def built_in_presets() -> dict[str, Thresholds]:
    """The presets that ship with the package, by the short name that `load_preset` takes."""
    stems = sorted(Path(each.name).stem for each in PRESET_FOLDER.iterdir())
    return {stem: built_in(stem) for stem in stems}


def load_preset(name_or_path: str | Path) -> Thresholds:
    """A built-in preset by its short name (such as "liver"), or a preset or classifier file."""
    presets = built_in_presets()
    if isinstance(name_or_path, str) and name_or_path in presets:
        return presets[name_or_path]
    path = Path(name_or_path)
    try:
        thresholds = Thresholds.model_validate(read_json(path))
        _require_pascals(thresholds)
    except OSError as error:
        remedy = f"Check the path, or name a built-in preset: {', '.join(presets)}."
        raise InputError(f"{path}: {error.strerror}. {remedy}") from None
    except ValueError as error:
        remedy = "Correct it, or save a preset from the window to see the layout."
        raise InputError(f"{path} is not a usable preset: {_cause(error)}. {remedy}") from None
    return thresholds


def save_preset(path: str | Path, thresholds: Thresholds) -> None:
    try:
        _require_pascals(thresholds)
    except ValueError as error:
        raise InputError(f"{path} was not written: {error}.") from None
    with replacing(Path(path)) as temporary:
        text = thresholds.model_dump_json(indent=2, exclude_none=True)
        temporary.write_text(text + "\n", encoding="utf-8")


def _require_pascals(thresholds: Thresholds) -> None:
    for cuts in thresholds.cuts:
        if cuts.quantity in _MODULI and (lowest := cuts.values[0]) < _SOFTEST_PA:
            raise ValueError(
                f"{cuts.quantity} is in pascals, and {lowest:g} Pa is softer than any tissue "
                "(1 kPa is 1000 Pa)"
            )


def _cause(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    place = " → ".join(f"item {p + 1}" if isinstance(p, int) else p for p in first["loc"])
    reason = reason_for(error)
    reason = reason[0].lower() + reason[1:]
    return f"at {place}, {reason}" if place else reason
