"""The study file: one versioned JSON document. Its format is described in docs/studies.md."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from swecore import __version__
from swecore.settings import METHOD, Settings
from swecore.study.examples import study_example
from swecore.study.links import check_inputs, relative_path, relink, with_hashes
from swecore.study.migration import from_format_1
from swecore.study.model import Study
from swecore.support.errors import InputError
from swecore.support.files import replacing
from swecore.support.json_text import BadJson, read_json
from swecore.support.parameters import explain
from swecore.support.progress import SILENT, Progress

__all__ = ["SUFFIX", "check_inputs", "load_study", "relink", "save_study"]

SUFFIX = ".shearscope"
FORMAT = "ShearScope study"
FORMAT_VERSION = 2

_MAX_BYTES = 64 * 2**20


def save_study(study: Study, path: str | Path, progress: Progress = SILENT) -> Study:
    """Write the file atomically, and return the study with its inputs' hashes: keep that one.

    Defaults are written out, so that a later version with other defaults repeats these results.
    """
    path = Path(path)
    if path.suffix != SUFFIX and path.is_file() and path.stat().st_size:
        try:
            _read_document(path)
        except InputError:
            raise InputError(f"{path} would be lost. End a study's name with {SUFFIX}.") from None
    folder = path.resolve().parent
    study = with_hashes(study, progress)

    def stored(source: Path) -> str:
        # Links among the folders are followed, since ".." would follow them when reading.
        return relative_path(source.parent.resolve() / source.name, folder)

    contents = _with_paths(study, stored).model_dump(mode="json")
    contents["settings"]["values"] = study.settings.all_values()
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "software_version": __version__,
        "study": contents,
    }
    with replacing(path) as temporary:
        temporary.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
    return study


def load_study(path: str | Path) -> Study:
    """Read a study, or "example:NAME", without opening its inputs; `check_inputs` does that."""
    if example := study_example(str(path)):
        return example.study
    path = Path(path)
    document = _read_document(path)
    writer = str(document.get("software_version"))
    newer = InputError(
        f"{path.name} was saved by a newer ShearScope ({writer}) than this one ({__version__}). "
        "Update ShearScope to open it."
    )
    if document["format_version"] > FORMAT_VERSION:
        raise newer
    try:
        study = Study.model_validate(document.get("study"))
        study = _checked(from_format_1(study) if document["format_version"] == 1 else study)
    except (ValidationError, InputError) as error:
        if _release(writer) > _release(__version__):
            raise newer from None
        cause = explain(error) if isinstance(error, ValidationError) else str(error)
        raise _damaged(path, cause[:300]) from None
    folder = path.resolve().parent
    return _with_paths(study, lambda source: os.path.normpath(folder / source))


def _read_document(path: Path) -> dict[str, Any]:
    foreign = InputError(f"{path.name} is not a ShearScope study. Choose a {SUFFIX} file.")
    try:
        document = read_json(path, _MAX_BYTES)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except BadJson as error:
        if path.suffix != SUFFIX:
            raise foreign from None
        raise _damaged(path, f"It cannot be read: {error}.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise foreign
    if not isinstance(document.get("format_version"), int):
        raise _damaged(path, "It states no format version.")
    return document


def _checked(study: Study) -> Study:
    """Check what the model alone cannot, and drop the settings that equal today's defaults."""
    settings = Settings().restored({**study.settings.values, METHOD: study.settings.method})
    for entry in study.entries:
        settings.restored(entry.overrides)
    if len({entry.id for entry in study.entries}) < len(study.entries):
        raise InputError("Two acquisitions have the same id.")
    return study.replace(settings=settings)


def _with_paths(study: Study, convert: Callable[[Path], str]) -> Study:
    entries = (
        e.replace(input=e.input.with_paths(lambda path: convert(Path(path)))) for e in study.entries
    )
    return study.replace(entries=tuple(entries))


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:3]]


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path.name} is damaged. {cause} Restore it from a backup.")
