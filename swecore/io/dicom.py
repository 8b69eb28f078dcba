"""Read an ultrasound DICOM picture as a B-mode. Nothing about the patient is kept."""

import warnings
from pathlib import Path

import numpy as np
from pydicom import Dataset, dcmread
from pydicom.pixels import apply_color_lut, get_decoder, pixel_array

from swecore.io.draft import Draft
from swecore.io.errors import parsing, require_within_limit
from swecore.io.pixels import grey
from swecore.io.recipe import LENGTH_UNITS, Content
from swecore.support.arrays import Array
from swecore.support.errors import InputError
from swecore.support.units import MM

_FORMAT = "Ultrasound DICOM"
# Codes of the US Region Calibration module (DICOM PS3.3, C.8.5.5).
_TWO_DIMENSIONAL, _TISSUE, _CENTIMETRES = 1, 1, 3


def read_dicom(path: Path) -> Draft:
    """The first frame, cropped to its largest calibrated region if it has one."""
    with parsing("DICOM file"):
        header = dcmread(path, stop_before_pixels=True)
        if header.get("Modality") != "US" or "Rows" not in header:
            raise InputError("This DICOM file holds no ultrasound picture. Choose one that does.")
        require_within_limit((header.Rows, header.Columns), 6)
        picture = _first_frame(path, header)
        regions = header.get("SequenceOfUltrasoundRegions") or []
        if usable := [region for region in regions if _is_calibrated(region, header)]:
            return _cropped(picture, max(usable, key=_rank))
        if not regions and header.get("PixelSpacing"):
            dz, dx = (float(spacing) * MM for spacing in header.PixelSpacing)
            z_m, x_m = np.arange(header.Rows) * dz, np.arange(header.Columns) * dx
            return Draft(_FORMAT, Content.BMODE, picture, z_m, x_m)
        return Draft(_FORMAT, Content.BMODE, picture)


def _first_frame(path: Path, header: Dataset) -> Array:
    syntax = header.file_meta.TransferSyntaxUID
    if syntax.is_compressed and ("MPEG" in syntax.name or not get_decoder(syntax).is_available):
        raise InputError(f"Its pixels are compressed as {syntax.name}. Export it uncompressed.")
    with warnings.catch_warnings(action="ignore"):
        picture = pixel_array(path, index=0)
    if header.PhotometricInterpretation == "PALETTE COLOR":
        picture = apply_color_lut(picture, header)
    if header.PhotometricInterpretation == "MONOCHROME1":
        picture = picture.max() - picture
    picture = grey(picture) if picture.ndim == 3 else picture
    # Already compressed for display, whatever its depth in bits.
    return np.rint(picture.clip(0) * (255 / max(255, int(picture.max())))).astype(np.uint8)


def _is_calibrated(region: Dataset, header: Dataset) -> bool:
    """Bounds outside the picture mean that it was resized, which voids the calibration."""
    units = {region.get("PhysicalUnitsXDirection"), region.get("PhysicalUnitsYDirection")}
    return (
        region.get("RegionSpatialFormat") == _TWO_DIMENSIONAL
        and units == {_CENTIMETRES}
        and bool(region.get("PhysicalDeltaX") and region.get("PhysicalDeltaY"))
        # Some scanners give the bound one past the last pixel.
        and region.RegionLocationMinX0 < region.RegionLocationMaxX1 <= header.Columns
        and region.RegionLocationMinY0 < region.RegionLocationMaxY1 <= header.Rows
    )


def _rank(region: Dataset) -> tuple[bool, int]:
    width = region.RegionLocationMaxX1 - region.RegionLocationMinX0
    height = region.RegionLocationMaxY1 - region.RegionLocationMinY0
    return region.get("RegionDataType") == _TISSUE, width * height


def _cropped(picture: Array, region: Dataset) -> Draft:
    values = picture[
        region.RegionLocationMinY0 : region.RegionLocationMaxY1 + 1,
        region.RegionLocationMinX0 : region.RegionLocationMaxX1 + 1,
    ]
    z_m, x_m = (
        LENGTH_UNITS["cm"]
        * (
            (region.get(f"ReferencePixelPhysicalValue{axis}") or 0)
            + (np.arange(length) - (region.get(f"ReferencePixel{axis}0") or 0))
            * region.get(f"PhysicalDelta{axis}")
        )
        for axis, length in zip("YX", values.shape, strict=True)
    )
    return Draft(_FORMAT, Content.BMODE, values, z_m, x_m)
