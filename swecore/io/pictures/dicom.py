"""Read an ultrasound DICOM still or loop, in any still-picture transfer syntax."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from pydicom import Dataset, dcmread, uid
from pydicom.pixels import apply_color_lut, as_pixel_options, get_decoder

from swecore.data.picture import Subject
from swecore.io.errors import parsing
from swecore.io.pictures.box import Box
from swecore.io.pictures.screen import CalibratedRegion, Screen, require_screen_size
from swecore.support.arrays import Array, FloatArray
from swecore.support.errors import InputError
from swecore.support.units import MM, MS

_CM = 10 * MM
# Codes of the US Region Calibration module (DICOM PS3.3, C.8.5.5).
_TWO_DIMENSIONAL, _TISSUE, _CENTIMETRES = 1, 1, 3
# Ultrasound, and what archives call a screen that they captured.
_MODALITIES = ("US", "OT", "SC")
# Full-range YCbCr to RGB, with the offsets last (PS3.3, C.7.6.3.1.2).
_FROM_YBR = (1, 0, 1.402, -179.456, 1, -0.344136, -0.714136, 135.459, 1, 1.772, 0, -226.816)


def read_header(path: Path) -> tuple[Dataset, int]:
    """Everything before the pixels, and where in the file those start."""
    with path.open("rb") as file:
        header = dcmread(file, stop_before_pixels=True, force=True)
        is_implicit, is_little_endian = header.original_encoding
        if "TransferSyntaxUID" not in header.file_meta:
            explicit = uid.ExplicitVRLittleEndian if is_little_endian else uid.ExplicitVRBigEndian
            header.file_meta.TransferSyntaxUID = (
                uid.ImplicitVRLittleEndian if is_implicit else explicit
            )
        # Past the element's tag, length and, if explicit, type (PS3.5, 7.1).
        return header, file.tell() + (8 if is_implicit else 12)


def is_ultrasound(header: Dataset) -> bool:
    return header.get("Modality") in _MODALITIES and "Rows" in header


def subject_of(header: Dataset) -> Subject:
    name = " ".join(str(header.get("PatientName") or "").replace("^", " ").split())
    return Subject(name, str(header.get("PatientID") or "").strip())


def open_dicom(path: Path) -> Screen:
    with parsing("DICOM file"):
        header, offset = read_header(path)
        if not is_ultrasound(header):
            raise InputError("This DICOM file holds no ultrasound picture. Choose one that does.")
        count = max(int(header.get("NumberOfFrames") or 1), 1)
        require_screen_size(header.Rows, header.Columns, count)
        return Screen(
            "Ultrasound DICOM",
            Box.whole((header.Rows, header.Columns)),
            count,
            partial(_pixels, header, _frame_reader(path, header, offset)),
            _regions(header),
            _frame_times(header, count),
            subject_of(header),
        )


def _frame_reader(path: Path, header: Dataset, offset: int) -> Callable[[int], tuple[Array, str]]:
    """A function from a frame's index to its samples and their photometric interpretation."""
    syntax = header.file_meta.TransferSyntaxUID
    # OpenJPEG reads the high-throughput and multi-component kinds as it does the first.
    syntax = uid.JPEG2000 if syntax in uid.JPEG2000TransferSyntaxes else syntax
    try:
        decoder = get_decoder(syntax)
    except NotImplementedError:
        raise InputError(
            f"Its pixels are stored as {syntax.name}. Export it as JPEG, or uncompressed."
        ) from None
    options = as_pixel_options(header, pixel_keyword="PixelData", pixel_vr="OB")
    # Pillow is the faster, and lets other threads run.
    plugin = "pillow" if "pillow" in decoder.available_plugins else ""
    inflated = dcmread(path).PixelData if syntax.is_deflated else None

    def read(index: int) -> tuple[Array, str]:
        with path.open("rb") as file:
            file.seek(offset)
            samples, found = decoder.as_array(
                inflated or file, index=index, raw=True, decoding_plugin=plugin, **options
            )
        return samples, str(found["photometric_interpretation"])

    return read


def _pixels(
    header: Dataset, read: Callable[[int], tuple[Array, str]], index: int, box: Box
) -> Array:
    with parsing("DICOM file"):
        samples, interpretation = read(index)
        part = samples[box.slices]
        if interpretation == "PALETTE COLOR":
            part = apply_color_lut(part, header)[..., :3]
            # Some scanners put bytes in the low half of a palette's 16-bit entries.
            is_wide = apply_color_lut(np.arange(256, dtype=np.uint8), header).max() > 255
            return (part >> 8 if is_wide else part).astype(np.uint8)
        if part.dtype != np.uint8:
            # Already compressed for display, whatever its depth in bits.
            white = 2**header.BitsStored - 1 if part.ndim == 3 else max(255, int(samples.max()))
            part = np.rint(part.clip(0) * (255 / white)).astype(np.uint8)
        if part.ndim == 2:
            return np.dstack([255 - part if interpretation == "MONOCHROME1" else part] * 3)
        if interpretation.startswith("YBR_FULL"):
            return np.asarray(Image.fromarray(part).convert("RGB", _FROM_YBR))
        return np.ascontiguousarray(part)


def _regions(header: Dataset) -> tuple[CalibratedRegion, ...]:
    screen = Box.whole((header.Rows, header.Columns))
    items = header.get("SequenceOfUltrasoundRegions") or []
    if not items and header.get("PixelSpacing"):
        dz, dx = (float(spacing) * MM for spacing in header.PixelSpacing)
        return (CalibratedRegion(screen, (0.0, 0.0), (dz, dx)),) if dz and dx else ()
    return tuple(_region(item, screen) for item in items if _is_calibrated(item, screen))


def _is_calibrated(item: Dataset, screen: Box) -> bool:
    """Bounds outside the picture mean that it was resized, which voids the calibration."""
    units = {item.get("PhysicalUnitsXDirection"), item.get("PhysicalUnitsYDirection")}
    return (
        item.get("RegionSpatialFormat") == _TWO_DIMENSIONAL
        and units == {_CENTIMETRES}
        and bool(item.get("PhysicalDeltaX") and item.get("PhysicalDeltaY"))
        # Some scanners give the bound one past the last pixel.
        and item.RegionLocationMinX0 < item.RegionLocationMaxX1 <= screen.right
        and item.RegionLocationMinY0 < item.RegionLocationMaxY1 <= screen.bottom
    )


def _region(item: Dataset, screen: Box) -> CalibratedRegion:
    rows = slice(item.RegionLocationMinY0, min(item.RegionLocationMaxY1 + 1, screen.bottom))
    columns = slice(item.RegionLocationMinX0, min(item.RegionLocationMaxX1 + 1, screen.right))
    z_m, x_m = (
        _CM * (item.get(f"ReferencePixelPhysicalValue{axis}") or 0)
        - _CM * (item.get(f"ReferencePixel{axis}0") or 0) * item.get(f"PhysicalDelta{axis}")
        for axis in "YX"
    )
    step_m = _CM * item.PhysicalDeltaY, _CM * item.PhysicalDeltaX
    return CalibratedRegion(
        Box.of(rows, columns), (z_m, x_m), step_m, item.get("RegionDataType") == _TISSUE
    )


def _frame_times(header: Dataset, count: int) -> FloatArray | None:
    intervals = np.atleast_1d(np.array(header.get("FrameTimeVector") or [], float))
    if len(intervals) == count:
        return np.cumsum(intervals) * MS
    interval = float(header.get("FrameTime") or 0)
    return np.arange(count) * interval * MS if interval > 0 else None
