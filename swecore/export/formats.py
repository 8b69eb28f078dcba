"""The kinds of file that can be exported, known without loading the libraries that write them."""

from dataclasses import dataclass
from pathlib import Path

from swecore.support.errors import InputError


@dataclass(frozen=True)
class FileKind:
    """is_data: a file of this name may hold a recording, and so is never replaced unasked."""

    name: str
    suffixes: tuple[str, ...]
    is_data: bool = False

    def require(self, path: str | Path) -> Path:
        path = Path(path)
        if path.suffix.lower() not in self.suffixes:
            endings = " or ".join(self.suffixes)
            raise InputError(f"{path.name}: end the name of a {self.name} with {endings}.")
        return path


TABLE = FileKind("table", (".xlsx", ".csv"))
FIGURE = FileKind("figure", (".png", ".svg", ".pdf"))
MOVIE = FileKind("movie", (".gif",))
REPORT = FileKind("report", (".pdf", ".dcm"))
REPORT_PDF = FileKind("report", (".pdf",))
REPORT_DICOM = FileKind("DICOM report", (".dcm",), is_data=True)
MAPS = FileKind("maps", (".npz", ".mat", ".h5", ".nrrd", ".tif"), is_data=True)
MOTION = FileKind("motion", (".npz", ".mat", ".h5"), is_data=True)
DICOM = FileKind("DICOM picture", (".dcm",), is_data=True)
ROI_SET = FileKind("ROI set", (".zip",))
