"""An output folder: its files change together, and only those that ShearScope wrote."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from swecore.export.formats import FIGURE
from swecore.export.overwriting import WouldOverwrite, holds_something
from swecore.support.files import move, replacing, staging
from swecore.support.progress import SILENT, Progress

Writer = Callable[[Path, Progress], object]

# The SHA-256 of each file as it was written. One that the user has since edited is the user's.
_MANIFEST = ".shearscope-files.json"
# Version 0.1.0 listed the names alone, and left out the workbook's.
_FIRST_MANIFEST, _FIRST_UNLISTED = Path("maps", "written.txt"), "tables.xlsx"
# How `save_figure` signs a PNG, a PDF and an SVG.
_SIGNATURE = re.compile(rb"(Creator[\0 (]+|<dc:title>)ShearScope \d")


def own_files(folder: Path, names: Iterable[str]) -> list[str]:
    """Those of `names` that are in the folder just as ShearScope wrote them."""
    manifest, listed = _manifest(folder), []
    with suppress(OSError):
        listed = [
            *(folder / _FIRST_MANIFEST).read_text("utf-8", "replace").split(),
            _FIRST_UNLISTED,
        ]

    def is_own(name: str) -> bool:
        path = folder / name
        with suppress(OSError):
            if name in manifest:
                return _digest(path.read_bytes()) in manifest[name]
            if name in listed:
                return path.is_file()
            return path.suffix in FIGURE.suffixes and bool(_SIGNATURE.search(path.read_bytes()))
        return False

    return list(filter(is_own, names))


def require_own_files(folder: Path, names: Iterable[str]) -> None:
    present = [name for name in names if holds_something(folder / name)]
    own = own_files(folder, present)
    if foreign := [name for name in present if name not in own]:
        raise WouldOverwrite.because(
            f"{folder} already holds {', '.join(foreign)}, which ShearScope did not write or "
            "which you have changed since."
        )


def write_folder(
    folder: Path,
    writers: Mapping[str, Writer],
    *,
    outdated: Collection[str] = (),
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> None:
    """Finish every file aside, then put them all in place and remove our `outdated` ones."""
    if not overwrite:
        require_own_files(folder, writers)
    with staging(folder) as stage:
        for done, (name, write) in enumerate(writers.items()):
            write(stage / name, progress.part(done / len(writers), (done + 1) / len(writers)))
        progress.check()
        earlier = own_files(folder, {*writers, *outdated})
        manifest = _manifest(folder)
        written = {name: [_digest((stage / name).read_bytes())] for name in writers}
        # Both versions are listed for a moment, so that a run killed here disowns neither.
        both = {n: [_digest((folder / n).read_bytes()), *written.get(n, [])] for n in earlier}
        _save_manifest(folder, manifest | written | both)
        for name in set(earlier) - set(writers):
            with suppress(OSError):
                (folder / name).unlink()
        for name in writers:
            move(stage / name, folder / name)
        _save_manifest(folder, manifest | written)
    with suppress(OSError):
        (folder / _FIRST_MANIFEST).unlink()


def _manifest(folder: Path) -> dict[str, list[str]]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        return {k: list(v) for k, v in json.loads((folder / _MANIFEST).read_bytes()).items()}
    return {}


def _save_manifest(folder: Path, manifest: Mapping[str, list[str]]) -> None:
    with replacing(folder / _MANIFEST) as temporary:
        temporary.write_text(json.dumps(manifest, indent=1), "utf-8")


def _digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()
