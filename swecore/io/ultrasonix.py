"""Ultrasonix SonixRP and SonixTOUCH files: a 76-byte header, then frames, tagged or not."""

import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

from swecore.io.draft import Draft
from swecore.io.errors import COPY_AGAIN, channel_data, require_within_limit
from swecore.io.pixels import grey
from swecore.io.recipe import Content
from swecore.io.variables import PIECE_BYTES
from swecore.support.arrays import Array
from swecore.support.errors import InputError
from swecore.support.progress import Progress, chunks
from swecore.support.units import UM

SUFFIXES = (".rf", ".bpr", ".b8", ".b32")

# The eight skipped integers are the corners of the picture on the scanner's screen.
_HEADER = struct.Struct("<5i32x6i")
_TAG_BYTES = 4

_BPR, _B8, _B32, _RF, _CHANNEL_RF = 2, 4, 8, 16, 2**22
_SAMPLE_TYPES = {_BPR: "u1", _B8: "u1", _B32: "<u4", _RF: "<i2"}

# Name and pitch in µm, by probe number. All have 128 elements. Where the scanner's table rounds
# the data sheet's pitch (304.8 to 300, 472 to 460), the data sheet is used.
_LINEAR_PROBES = {
    0: ("4DL14-5/38", 300.0),
    1: ("LAP9-4/38", 300.0),
    2: ("L14-5/38", 304.8),
    3: ("HST15-8", 200.0),
    7: ("L14-5W/60", 472.0),
    11: ("L9-4/38", 304.8),
    12: ("BPL9-5/55", 429.0),
    30: ("L40-8/12", 100.0),
}
_ELEMENTS = 128
_FAN_PROBES = {5, 8, 10, 13, 15, 16, 20, 21, 22, 23, 26, 28, 29}


class _Header(NamedTuple):
    type: int
    frames: int
    width: int
    height: int
    sample_bits: int
    probe: int
    transmit_hz: int
    sampling_hz: int
    frame_rate_hz: int
    line_density: int
    extra: int

    @property
    def frame_bytes(self) -> int:
        return self.width * self.height * self.sample_bits // 8


def recognises(head: bytes) -> bool:
    """There is no signature, but the type is a power of two and the sizes are positive."""
    if len(head) < _HEADER.size:
        return False
    header = _Header(*_HEADER.unpack_from(head))
    is_typed = header.type > 1 and header.type.bit_count() == 1
    return is_typed and min(header[1:4]) > 0 and header.sample_bits in (8, 16, 32)


def read_ultrasonix(path: Path, sound_speed_m_s: float, progress: Progress) -> Draft:
    with path.open("rb") as file:
        header = _Header(*_HEADER.unpack(file.read(_HEADER.size)))
    if path.suffix.lower() == ".iq":
        raise InputError(
            "Ultrasonix defines no .iq format, so how I and Q are interleaved is not known. "
            "Save the echoes as a complex array in a .mat or .npz file."
        )
    _require_supported(header)
    frames = _frames(path, header, progress)
    if header.type in (_B8, _B32):
        pixels = frames[0].view(np.uint8).reshape(header.height, header.width, -1)
        return Draft("Ultrasonix B-mode picture", Content.BMODE, grey(pixels))
    lines = frames.reshape(-1, header.width, header.height).T
    if header.type == _RF and header.width == 2 * header.line_density:
        # Pulse inversion: each line is fired twice, with opposite signs.
        lines = np.add(lines[:, ::2], lines[:, 1::2], dtype=np.float32)

    name = "Ultrasonix RF" if header.type == _RF else "Ultrasonix B-mode lines"
    z_m = x_m = t_s = None
    if header.sampling_hz > 0:
        z_m = np.arange(header.height) * sound_speed_m_s / (2 * header.sampling_hz)
    if header.line_density > 0 and header.probe in _LINEAR_PROBES:
        probe, pitch_um = _LINEAR_PROBES[header.probe]
        name += f", {probe} probe with {pitch_um:g} µm pitch"
        from_centre = np.arange(lines.shape[1]) - (lines.shape[1] - 1) / 2
        x_m = from_centre * pitch_um * UM * _ELEMENTS / header.line_density
    if header.type == _BPR:
        return Draft(name, Content.BMODE, lines[..., 0], z_m, x_m)
    if header.frame_rate_hz > 0:
        t_s = np.arange(header.frames) / header.frame_rate_hz
    # The header's transmit frequency is far above that of the echoes, so it is not passed on.
    return Draft(name, Content.RF, lines, z_m, x_m, t_s=t_s)


def _require_supported(header: _Header) -> None:
    if header.type == _CHANNEL_RF:
        raise channel_data()
    if header.type not in _SAMPLE_TYPES:
        raise InputError(
            f"This Ultrasonix file (type {header.type}) holds Doppler, M-mode or other data. "
            f"Save RF or B-mode: {', '.join(SUFFIXES)}."
        )
    if header.sample_bits != 8 * np.dtype(_SAMPLE_TYPES[header.type]).itemsize:
        raise InputError(
            f"Its header gives {header.sample_bits}-bit samples, which Ultrasonix files of type "
            f"{header.type} never have. {COPY_AGAIN}"
        )
    if header.type in (_RF, _BPR) and header.probe in _FAN_PROBES:
        raise InputError(
            f"Probe {header.probe} is curved or phased, so its lines fan out and have no one "
            "spacing. Track and scan-convert the data, then save them in the plain array layout."
        )


def _frames(path: Path, header: _Header, progress: Progress) -> Array:
    """(frame, sample) without tags, which if kept would slide each frame as if tissue moved."""
    stored_bytes = path.stat().st_size - _HEADER.size
    stride, surplus = divmod(stored_bytes, header.frames)
    tag_bytes = stride - header.frame_bytes
    if surplus or tag_bytes not in (0, _TAG_BYTES):
        raise InputError(
            f"Its header promises {header.frames} frames of {header.width} × {header.height} "
            f"({header.frames * header.frame_bytes:,} bytes), but {stored_bytes:,} bytes follow: "
            f"it is cut short or damaged. {COPY_AGAIN}"
        )
    dtype = np.dtype(_SAMPLE_TYPES[header.type])
    shape = (header.frames if header.type == _RF else 1, header.width * header.height)
    require_within_limit(shape, dtype.itemsize)
    frames = np.empty(shape, dtype)
    with path.open("rb") as file:
        file.seek(_HEADER.size)
        for piece in chunks(len(frames), max(1, PIECE_BYTES // stride)):
            progress.report(piece.start / len(frames))
            for frame in frames[piece]:
                file.seek(tag_bytes, 1)
                file.readinto(frame)
    return frames
