"""Save a picture as a DICOM Secondary Capture, which any PACS viewer can show."""

from pathlib import Path

import numpy as np
from pydicom.uid import SecondaryCaptureImageStorage

from swecore.export.dicom_header import (
    copied_identifiers,
    date_and_time,
    new_dataset,
    typed_identifiers,
)
from swecore.export.overwriting import require_replaceable
from swecore.study.model import Study
from swecore.study.wording import NOT_A_DEVICE
from swecore.support.arrays import Array
from swecore.support.errors import InputError
from swecore.support.files import replacing


def write_secondary_capture(
    path: Path | str,
    rgb: Array,
    description: str = "Shear wave elastography",
    *,
    identifiers_from: Path | str | None = None,
    study: Study | None = None,
    overwrite: bool = False,
) -> None:
    """Save uint8 (row, column, RGB or RGBA) with no scale, since a figure has axes of its own.

    The capture names nobody, unless `identifiers_from` is a DICOM file of the patient's exam,
    which it then joins, or the `study` has ticked identifiers.
    """
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[-1] not in (3, 4):
        raise InputError("A DICOM capture takes an 8-bit RGB picture.")
    if not overwrite:
        require_replaceable(Path(path))
    day, time = date_and_time()
    attributes: dict[str, object] = {
        "PatientOrientation": "",
        "Laterality": "",
        "Modality": "US",
        "ImageType": ["DERIVED", "SECONDARY"],
        "ImageComments": NOT_A_DEVICE,
        "DateOfSecondaryCapture": day,
        "TimeOfSecondaryCapture": time,
    }
    if identifiers_from is not None:
        attributes |= copied_identifiers(Path(identifiers_from))
    elif study is not None:
        attributes |= typed_identifiers(study)
    capture = new_dataset(SecondaryCaptureImageStorage, description, attributes)
    capture.set_pixel_data(
        np.ascontiguousarray(rgb[..., :3]), "RGB", 8, generate_instance_uid=False
    )
    with replacing(Path(path)) as temporary:
        capture.save_as(temporary, enforce_file_format=True)
