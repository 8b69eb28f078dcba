"""Save a picture as a DICOM Secondary Capture, which any PACS viewer can show."""

from datetime import datetime
from pathlib import Path

import numpy as np
from pydicom import Dataset, dcmread
from pydicom.dataset import FileMetaDataset
from pydicom.uid import ExplicitVRLittleEndian, SecondaryCaptureImageStorage, generate_uid

from swecore import __version__
from swecore.export.overwriting import require_replaceable
from swecore.io.containers import first_bytes
from swecore.io.errors import naming, parsing
from swecore.support.arrays import Array
from swecore.support.errors import InputError
from swecore.support.files import replacing

# What places a picture in a patient's study. The standard wants each present, if only empty.
_IDENTIFIERS = (
    "PatientName",
    "PatientID",
    "PatientBirthDate",
    "PatientSex",
    "StudyID",
    "StudyDate",
    "StudyTime",
    "AccessionNumber",
    "ReferringPhysicianName",
)
_MAX_DESCRIPTION_BYTES = 64


def write_secondary_capture(
    path: Path | str,
    rgb: Array,
    description: str = "Shear wave elastography",
    *,
    identifiers_from: Path | str | None = None,
    overwrite: bool = False,
) -> None:
    """Save uint8 (row, column, RGB or RGBA) with no scale, since a figure has axes of its own.

    The capture names nobody, unless `identifiers_from` is a DICOM file of the patient's exam:
    it then joins that patient and study.
    """
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[-1] not in (3, 4):
        raise InputError("A DICOM capture takes an 8-bit RGB picture.")
    if not overwrite:
        require_replaceable(Path(path))
    now = datetime.now()
    attributes: dict[str, object] = {
        **dict.fromkeys((*_IDENTIFIERS, "PatientOrientation", "Laterality"), ""),
        "SpecificCharacterSet": "ISO_IR 192",
        "SOPClassUID": SecondaryCaptureImageStorage,
        "StudyInstanceUID": generate_uid(None),
        "SeriesInstanceUID": generate_uid(None),
        "SOPInstanceUID": generate_uid(None),
        "SeriesNumber": 1,
        "InstanceNumber": 1,
        "Modality": "US",
        "ConversionType": "WSD",
        "ImageType": ["DERIVED", "SECONDARY"],
        "SeriesDescription": _one_short_line(description),
        "ImageComments": "Research software, not a medical device.",
        "SecondaryCaptureDeviceManufacturerModelName": "ShearScope",
        "SecondaryCaptureDeviceSoftwareVersions": __version__,
        "DateOfSecondaryCapture": now.strftime("%Y%m%d"),
        "TimeOfSecondaryCapture": now.strftime("%H%M%S"),
    }
    if identifiers_from is not None:
        attributes |= _identifiers(Path(identifiers_from))
    capture = Dataset()
    for keyword, value in attributes.items():
        setattr(capture, keyword, value)
    capture.file_meta = FileMetaDataset()
    capture.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    capture.set_pixel_data(
        np.ascontiguousarray(rgb[..., :3]), "RGB", 8, generate_instance_uid=False
    )
    with replacing(Path(path)) as temporary:
        capture.save_as(temporary, enforce_file_format=True)


def _identifiers(path: Path) -> dict[str, str]:
    with naming(path.name):
        if first_bytes(path)[128:132] != b"DICM":
            raise InputError("This is not a DICOM file. Choose one from the patient's exam.")
        with parsing("DICOM file"):
            exam = dcmread(path, stop_before_pixels=True)
            names = (*_IDENTIFIERS, "StudyInstanceUID")
            return {name: str(exam.get(name)) for name in names if exam.get(name)}


def _one_short_line(text: str) -> str:
    """A backslash separates values in DICOM."""
    line = " ".join(text.replace("\\", "/").split())
    return line.encode()[:_MAX_DESCRIPTION_BYTES].decode(errors="ignore")
