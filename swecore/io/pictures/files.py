"""Tell a picture file by its first bytes, whatever its name, and open it."""

from contextlib import suppress
from pathlib import Path

from swecore.io.containers import first_bytes
from swecore.io.pictures.screen import Screen

SCREENSHOT_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
SUFFIXES = (".dcm", *SCREENSHOT_SUFFIXES)

_SCREENSHOTS = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"BM")


def is_dicom(head: bytes) -> bool:
    """Without its preamble, a file starts in group 2 or 8, and soon names its class."""
    starts_well = head.startswith((b"\x02\0", b"\x08\0", b"\0\x08"))
    return head[128:132] == b"DICM" or (starts_well and b"1.2.840.10008." in head)


def is_picture(path: Path) -> bool:
    # One of a QIBA acquisition's files of bare samples could start with anything.
    head = b"" if path.suffix == ".bin" else first_bytes(path)
    return is_dicom(head) or head.startswith(_SCREENSHOTS)


def folder_of(path: Path) -> Path | None:
    """The folder that a path stands for: itself, or that of which it is the DICOMDIR."""
    with suppress(OSError):  # Reading it will say what is wrong.
        if path.is_dir():
            return path
        if path.name.upper() == "DICOMDIR" and path.is_file():
            return path.parent
    return None


def open_screen(path: Path) -> Screen:
    if is_dicom(first_bytes(path)):
        from swecore.io.pictures.dicom import open_dicom

        return open_dicom(path)
    from swecore.io.pictures.screenshot import open_screenshot

    return open_screenshot(path)
