"""What every DICOM export says of its patient, its study and itself."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from pydicom import Dataset, dcmread
from pydicom.dataset import FileMetaDataset
from pydicom.uid import UID, ExplicitVRLittleEndian, generate_uid

from swecore import __version__
from swecore.io.containers import first_bytes
from swecore.io.errors import naming, parsing
from swecore.study.exam import IDENTIFIER_LABELS, Identifier
from swecore.study.model import Study
from swecore.support.errors import InputError

# What places a file in a patient's study. The standard wants each present, if only empty.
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
# Each with the most bytes that its value representation holds (PS3.5, table 6.2-1).
_KEYWORDS: dict[Identifier, tuple[str, int]] = {
    "name": ("PatientName", 64),
    "id": ("PatientID", 64),
    "birth_date": ("PatientBirthDate", 8),
    "sex": ("PatientSex", 1),
    "accession_number": ("AccessionNumber", 16),
}
_MAX_DESCRIPTION_BYTES = 64


def new_dataset(sop_class: UID, description: str, attributes: Mapping[str, object]) -> Dataset:
    """One instance in a series and a study of its own, naming nobody, with `attributes` on top."""
    common: dict[str, object] = {
        **dict.fromkeys(_IDENTIFIERS, ""),
        "SpecificCharacterSet": "ISO_IR 192",
        "SOPClassUID": sop_class,
        "StudyInstanceUID": generate_uid(None),
        "SeriesInstanceUID": generate_uid(None),
        "SOPInstanceUID": generate_uid(None),
        "SeriesNumber": 1,
        "InstanceNumber": 1,
        "ConversionType": "WSD",
        "SeriesDescription": _one_short_line(description),
        "SecondaryCaptureDeviceManufacturerModelName": "ShearScope",
        "SecondaryCaptureDeviceSoftwareVersions": __version__,
    }
    dataset = Dataset()
    for keyword, value in (common | dict(attributes)).items():
        setattr(dataset, keyword, value)
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    return dataset


def date_and_time() -> tuple[str, str]:
    now = datetime.now()
    return now.strftime("%Y%m%d"), now.strftime("%H%M%S")


def typed_identifiers(study: Study) -> dict[str, str]:
    """The ticked ones, and the exam's date. One that was cut short might name somebody else."""
    found = {"StudyDate": study.exam.date.isoformat().replace("-", "")} if study.exam.date else {}
    for name, text in study.patient.identifiers().items():
        keyword, limit = _KEYWORDS[name]
        text = " ".join(text.split())
        if name == "birth_date":
            text = text.replace("-", "")
        elif name == "name" and "^" not in text:  # DICOM writes Family^Given.
            family, _, given = text.partition(",")
            text = f"{family.strip()}^{given.strip()}"
        if len(text.encode()) > limit or "\\" in text or not text.isprintable():
            raise InputError(
                f"“{IDENTIFIER_LABELS[name]}” does not fit a DICOM file, which allows {limit} "
                "bytes and no backslash. Change it, or untick it."
            )
        found[keyword] = text
    return found


def copied_identifiers(path: Path) -> dict[str, str]:
    """Those of a DICOM file of the patient's exam, so that the export joins that study."""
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
