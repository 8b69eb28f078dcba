"""Bring the contents of an older study file up to today's format."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import PurePath

from swecore.io.inputs import Input
from swecore.io.recipe import Recipe
from swecore.methods import AUTO, built_in_methods
from swecore.settings import METHOD, parameter_groups
from swecore.study.model import Study, unused_name
from swecore.support.parameters import Scalar


def from_format_1(study: Study) -> Study:
    """`Study` itself takes `liver_exam` for the job."""
    return _with_owned_settings(_without_folders(_with_first_pushes(study)))


def _with_owned_settings(study: Study) -> Study:
    """Format 1 gave bare names to the settings of methods that users had added, too.

    They go to the added methods that the study uses. If it uses none, nothing rests on them,
    unless one is a mistyped name, which is left to be refused.
    """
    used = {study.settings.method, *study.extra_methods}
    used |= {str(entry.overrides.get(METHOD, AUTO)) for entry in study.entries}
    added = sorted(used - {AUTO, *built_in_methods()})
    groups = *parameter_groups().values(), *(m.parameters for m in built_in_methods().values())
    known = [METHOD, *(name for group in groups for name in group.model_fields)]

    def owned(values: Mapping[str, Scalar]) -> dict[str, Scalar]:
        renamed = {}
        for name, value in values.items():
            if name in known or (not added and get_close_matches(name, known, cutoff=0.8)):
                renamed[name] = value
            else:
                renamed |= {f"{method}.{name}": value for method in added or ["unknown"]}
        return renamed

    return study.replace(
        settings=study.settings.replace(values=owned(study.settings.values)),
        entries=tuple(entry.replace(overrides=owned(entry.overrides)) for entry in study.entries),
    )


def _with_first_pushes(study: Study) -> Study:
    """With no recipe, format 1 read only the first push of a Verasonics or QIBA file."""

    def kept(source: Input) -> Input:
        may_hold_pushes = PurePath(source.path).suffix.lower() in (".mat", ".bin")
        return source.replace(recipe=source.recipe or Recipe(push=1)) if may_hold_pushes else source

    return study.replace(
        entries=tuple(each.replace(input=kept(each.input)) for each in study.entries)
    )


def _without_folders(study: Study) -> Study:
    """Format 1 told namesakes apart by their folders, whose names may be patients'."""
    renamed = {e.id: name for e in study.entries if (name := _file_name(e.name, e.input.path))}
    taken = {entry.name for entry in study.entries if entry.id not in renamed}
    entries = []
    for entry in study.entries:
        name = unused_name(renamed[entry.id], taken) if entry.id in renamed else entry.name
        taken.add(name)
        entries.append(entry.replace(name=name))
    return study.replace(entries=tuple(entries))


def _file_name(name: str, path: str) -> str | None:
    """FILE, if `name` is "FOLDER/FILE" or "FOLDER/FILE (2)". Relinking may have renamed both."""
    if not (match := re.fullmatch(r"[^/]*/([^/]+?)(?: \(\d+\))?", name)):
        return None
    file, now = PurePath(match[1]), PurePath(path)
    is_file = file.name == now.name or (file.suffix and file.suffix.lower() == now.suffix.lower())
    return match[1] if is_file else None
