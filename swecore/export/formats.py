"""The kinds of file that can be exported, known without loading the libraries that write them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from swecore.support.errors import InputError


@dataclass(frozen=True)
class FileKind:
    name: str
    suffixes: tuple[str, ...]

    def require(self, path: str | Path) -> Path:
        path = Path(path)
        if path.suffix.lower() not in self.suffixes:
            endings = " or ".join(self.suffixes)
            raise InputError(f"{path.name}: end the name of a {self.name} with {endings}.")
        return path


TABLE = FileKind("table", (".xlsx", ".csv"))
FIGURE = FileKind("figure", (".png", ".svg", ".pdf"))
MOVIE = FileKind("movie", (".gif",))
REPORT = FileKind("report", (".pdf",))
MAPS = FileKind("maps", (".npz", ".mat", ".h5", ".nrrd", ".tif"))
DICOM = FileKind("DICOM picture", (".dcm",))
ROI_SET = FileKind("ROI set", (".zip",))


def require_not_an_input(path: Path, inputs: Iterable[Path]) -> None:
    """However the two are spelt or linked."""
    for each in inputs:
        with suppress(OSError):
            if path.samefile(each):
                raise InputError(f"{path} is an input, and would be lost. Choose another name.")
