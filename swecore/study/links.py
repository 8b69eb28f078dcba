"""Tie a study to the exact files that it measured, and find them again when they move."""

import hashlib
import os
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path

from swecore.io.inputs import EXAMPLE_PREFIX, Input
from swecore.study.contents import choose_alike
from swecore.study.model import Entry, Study
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress

_BLOCK_BYTES = 2**22

_hashes: dict[Hashable, str] = {}


class DifferentContents(InputError):
    """The file offered to `relink` is not the one that the study was saved with."""


@dataclass(frozen=True)
class BrokenLink:
    """An input that is missing, or else is there with other contents."""

    entry: Entry
    is_missing: bool

    @property
    def message(self) -> str:
        source = self.entry.input
        if self.is_missing:
            return f"{_absent(source)} is missing or cannot be read. Relink it to where it is now."
        changed = " or ".join(part.path for part in source.parts)
        return (
            f"{changed} has changed since the study was saved. "
            "Relink it to the original, or accept the new contents."
        )


def content_hash(source: Input, progress: Progress = SILENT) -> str | None:
    """SHA-256 of the input's files, end to end; None for an example, or if one is unreadable."""
    if source.example:
        return None
    try:
        key = source.fingerprint()
        if key not in _hashes:
            _hashes[key] = _sha256(source.files(), progress)
    except (InputError, OSError):
        return None
    return _hashes[key]


def with_hashes(study: Study, progress: Progress = SILENT) -> Study:
    """Record the hash of each input that has none. A recorded hash changes only by `relink`."""
    entries = (
        entry if entry.sha256 else entry.replace(sha256=content_hash(entry.input, progress))
        for entry in _reporting(study.entries, progress)
    )
    return study.replace(entries=tuple(entries))


def check_input(entry: Entry, progress: Progress = SILENT) -> BrokenLink | None:
    if entry.input.example:
        return None
    found = content_hash(entry.input, progress)
    if found is None or entry.sha256 not in (None, found):
        return BrokenLink(entry, is_missing=found is None)
    return None


def check_inputs(study: Study, progress: Progress = SILENT) -> tuple[BrokenLink, ...]:
    """Every input that has moved or changed. Reads each file once."""
    links = (check_input(entry, progress) for entry in _reporting(study.entries, progress))
    return tuple(link for link in links if link)


def relink(
    study: Study,
    entry_id: str,
    path: str | Path,
    *,
    accept_changes: bool = False,
    progress: Progress = SILENT,
) -> Study:
    """Point an acquisition at `path`, and find the other broken inputs that moved with it.

    Raises `DifferentContents` if the file is not the recorded one, unless `accept_changes`.
    Neighbours are only ever relinked to their recorded contents.
    """
    entry, new_path = study.entry(entry_id), Path(path).absolute()
    source = _moved(entry.input, new_path)
    found = content_hash(source, progress)
    if found is None:
        raise InputError(f"{_absent(source)} is missing or cannot be read. Check the path.")
    if entry.sha256 not in (None, found) and not accept_changes:
        raise DifferentContents(
            f"{path} is not the file that {entry.name} was saved with: the contents differ, "
            "so its results may too."
        )
    study = study.with_entry(entry_id, input=source, sha256=found)
    for link in check_inputs(study, progress):
        neighbour = link.entry
        for place in _likely_places(neighbour, Path(entry.input.path).parent, new_path.parent):
            moved = neighbour.replace(input=_moved(neighbour.input, Path(place)))
            if check_input(moved, progress) is None:
                study = study.with_entry(neighbour.id, input=moved.input)
                break
    return study


def identity_of(source: Input) -> str:
    """The same for every way of naming an input, and for each file of a QIBA acquisition."""
    if source.others:
        return " + ".join(sorted(map(identity_of, source.parts)))
    if example := source.example:
        return f"{EXAMPLE_PREFIX}{example[0]}:{example[1]}"
    return str(min(Input(path=source.path).files()).resolve())


def hold_the_same(first: Input, second: Input) -> bool:
    """Whether two inputs take the same data from one file, however they interpret them."""
    return identity_of(first) == identity_of(second) and choose_alike(first.recipe, second.recipe)


def entries_reading(study: Study, source: Input) -> list[Entry]:
    """The acquisitions made from this file, however it is named, or with it as a strip or shot."""
    if source.example:
        return [e for e in study.entries if source.example in (p.example for p in e.input.parts)]
    file = Path(source.path).resolve()
    return [entry for entry in study.entries if file in map(Path.resolve, entry.input.files())]


def entry_holding(study: Study, source: Input) -> Entry | None:
    """The acquisition made from this file or a copy of it; if several are, the recipe's choice.

    Raises `InputError` if the file is no longer the one that the study was saved with.
    """
    held = entries_reading(study, source)
    if source.others or any(each.input.others for each in held):
        held = [each for each in held if identity_of(each.input) == identity_of(source)]
    if not held and (found := content_hash(source)):
        copied = (entry for entry in study.entries if entry.sha256 == found)
        held = [each.replace(input=_at_paths_of(each.input, source)) for each in copied]
    chosen = [each for each in held if choose_alike(each.input.recipe, source.recipe)]
    entry = next(iter(chosen or held), None)
    if entry and (broken := check_input(entry)):
        raise InputError(broken.message)
    return entry


def relative_path(path: str | Path, folder: Path) -> str:
    """`path` as seen from `folder`, with forward slashes; absolute if on another drive."""
    if Path(path).absolute().anchor != folder.absolute().anchor:
        return Path(path).absolute().as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()


def _moved(source: Input, path: Path) -> Input:
    """The input at `path`. Files that are combined with it are sought where they would now be."""
    old_folder, others = Path(source.path).parent, []
    for part in source.others:
        beside = os.path.normpath(path.parent / relative_path(part.path, old_folder))
        places = beside, str(path.parent / part.name), part.path
        others.append(part.replace(path=next(filter(os.path.isfile, places), beside)))
    return source.replace(path=str(path), others=tuple(others))


def _at_paths_of(held: Input, copy: Input) -> Input:
    pairs = zip(held.parts, copy.parts, strict=False)
    return Input.combining([own.replace(path=other.path) for own, other in pairs])


def _absent(source: Input) -> str:
    """Which of an unreadable input's files to name."""
    return next((str(f) for f in source.files() if not os.access(f, os.R_OK)), source.path)


def _likely_places(entry: Entry, old_folder: Path, new_folder: Path) -> Iterator[str]:
    yield os.path.normpath(new_folder / relative_path(entry.input.path, old_folder))
    if entry.sha256:  # With no hash to check, a namesake might be another patient's file.
        yield str(new_folder / entry.input.name)


def _sha256(paths: tuple[Path, ...], progress: Progress) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(_BLOCK_BYTES):
                progress.check()
                digest.update(block)
    return digest.hexdigest()


def _reporting(entries: tuple[Entry, ...], progress: Progress) -> Iterator[Entry]:
    for done, entry in enumerate(entries):
        progress.report(done / len(entries))
        yield entry
