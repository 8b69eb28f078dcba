"""Wrap a report as a DICOM Encapsulated PDF (PS3.3, A.45.1), which a PACS files with the exam."""

from pathlib import Path

from pydicom.uid import EncapsulatedPDFStorage

from swecore.export.dicom_header import date_and_time, new_dataset, typed_identifiers
from swecore.export.overwriting import require_replaceable
from swecore.study.model import Study
from swecore.support.files import replacing


def write_encapsulated_pdf(
    path: Path, pdf: bytes, title: str, study: Study, overwrite: bool
) -> None:
    """Its header holds the identifiers that the report itself shows, and no others."""
    if not overwrite:
        require_replaceable(path)
    day, time = date_and_time()
    attributes = {
        **typed_identifiers(study),
        "Modality": "DOC",
        "Manufacturer": "",
        "ContentDate": day,
        "ContentTime": time,
        "AcquisitionDateTime": "",
        # The title or the impression may name the patient, even if no identifier is ticked.
        "BurnedInAnnotation": "YES",
        "DocumentTitle": title,
        "ConceptNameCodeSequence": [],
        "MIMETypeOfEncapsulatedDocument": "application/pdf",
        "EncapsulatedDocumentLength": len(pdf),
        "EncapsulatedDocument": pdf + b"\0" * (len(pdf) % 2),
    }
    with replacing(path) as temporary:
        dataset = new_dataset(EncapsulatedPDFStorage, title, attributes)
        dataset.save_as(temporary, enforce_file_format=True)
