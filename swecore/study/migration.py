"""Bring the contents of an older study file up to today's format."""

import re
from pathlib import PurePath

from swecore.study.model import Study, unused_name


def from_format_1(study: Study) -> Study:
    """Format 1 told namesakes apart by their folders, whose names may be patients'.

    Its other differences need nothing here: `Study` takes `liver_exam` for the job, and a
    setting's bare name is the short form of today's.
    """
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
