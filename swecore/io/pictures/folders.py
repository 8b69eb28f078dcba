"""List the pictures in a folder, such as a scanner's disc, by the exams that they belong to."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from pathlib import Path

import numpy as np

from swecore.data.picture import Subject
from swecore.io.containers import first_bytes
from swecore.io.errors import parsing
from swecore.io.pictures.files import is_dicom, is_picture, open_screen
from swecore.support.arrays import Array
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress

# Several discs' worth. More is a whole drive, chosen by mistake.
MAX_FILES = 20_000


@dataclass(frozen=True)
class ExamKey:
    """What the files of one exam have in common. Screenshots have only their folder."""

    subject: Subject = field(default_factory=Subject)
    day: date | None = None
    description: str = ""
    uid: str = ""

    def __str__(self) -> str:
        parts = str(self.subject), self.day.isoformat() if self.day else "", self.description
        return "  ·  ".join(filter(None, parts)) or "Unnamed exam"


@dataclass(frozen=True)
class Listed:
    path: Path
    frame_count: int = 1
    number: int = 0


def files_under(folder: Path) -> Iterator[Path]:
    for path in folder.rglob("*"):
        if not any(part.startswith(".") for part in path.relative_to(folder).parts):
            yield path


def list_exams(folder: Path, progress: Progress = SILENT) -> dict[ExamKey, list[Listed]]:
    """Ultrasound pictures in the order taken, by exam. Other and damaged files are passed over."""
    paths = sorted(islice(files_under(folder), MAX_FILES + 1))
    if len(paths) > MAX_FILES:
        raise InputError(f"{folder.name} holds over {MAX_FILES} files. Choose a folder within it.")
    exams: dict[ExamKey, list[Listed]] = {}
    for count, path in enumerate(paths):
        progress.report(count / len(paths))
        with suppress(InputError, OSError):
            if found := _listed(path, folder):
                exams.setdefault(found[0], []).append(found[1])
    in_order = sorted(exams, key=lambda visit: (str(visit.subject), visit.day or date.min))
    return {visit: sorted(exams[visit], key=lambda each: each.number) for visit in in_order}


def _listed(path: Path, folder: Path) -> tuple[ExamKey, Listed] | None:
    if not (path.is_file() and is_picture(path)):
        return None
    if not is_dicom(first_bytes(path)):
        place = path.parent.relative_to(folder.parent).as_posix()
        return ExamKey(description=f"Screenshots in {place}"), Listed(path)
    from swecore.io.pictures.dicom import is_ultrasound, read_header, subject_of

    with parsing("DICOM file"):
        header = read_header(path)[0]
        if not is_ultrasound(header):
            return None
        day = None
        with suppress(ValueError):
            day = date.fromisoformat(str(header.get("StudyDate")))
        texts = (str(header.get(name) or "") for name in ("StudyDescription", "StudyInstanceUID"))
        counts = (int(header.get(name) or 1) for name in ("NumberOfFrames", "InstanceNumber"))
        return ExamKey(subject_of(header), day, *texts), Listed(path, *counts)


def is_listed(path: Path) -> bool:
    """Whether a file is an ultrasound picture, whatever its name."""
    with suppress(InputError, OSError):
        return _listed(path, path.parent) is not None
    return False


def subjects_in(paths: Iterable[Path]) -> list[Subject]:
    """Everyone whom the DICOM files among these name, each once."""
    found = {}
    for path in paths:
        with suppress(InputError, OSError):
            if (listed := _listed(path, path.parent)) and listed[0].subject.key:
                found[listed[0].subject.key] = listed[0].subject
    return list(found.values())


def thumbnail(path: Path, side: int) -> Array:
    """The last frame as (row, column, RGB) bytes, fitted into a square of this many pixels."""
    from PIL import Image

    screen = open_screen(path)
    image = Image.fromarray(screen.frame(screen.frame_count - 1))
    image.thumbnail((side, side))
    return np.asarray(image)
