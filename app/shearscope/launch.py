"""The `shearscope` command. It imports Qt only once it knows that Qt can start."""

import argparse
import ctypes
import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from swecore import __version__

FAILURE = 2

# System libraries, with the Debian and Ubuntu packages that hold them. Qt's own complaint blames
# xcb-cursor whichever is missing.
_ALWAYS_NEEDED = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
}
_NEEDED_ON_X = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
_WITHOUT_A_WINDOW = "The `swecore` command needs no window: try `swecore demo` or `swecore --help`."


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if sys.platform == "linux":
        if options.screenshot and not _platform():
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        if obstacle := linux_obstacle():
            print(f"{obstacle}\n{_WITHOUT_A_WINDOW}", file=sys.stderr)
            return FAILURE
    gc.disable()  # It only slows the imports, and the application collects from a timer.
    from shearscope.application import run

    return 0 if run(options.files, options.screenshot) else FAILURE


def linux_obstacle() -> str | None:
    """Why Qt would abort, if it would."""
    platform = _platform()
    if not platform:
        return "ShearScope found no display to open its window on."
    needed = _ALWAYS_NEEDED | (_NEEDED_ON_X if platform == "xcb" else {})
    if missing := {name: package for name, package in needed.items() if not _loads(name)}:
        return (
            f"ShearScope's window needs these system libraries: {', '.join(missing)}.\n"
            f"On Debian or Ubuntu: sudo apt install {' '.join(missing.values())}"
        )
    if platform == "xcb" and not _x_display_answers():
        return f"ShearScope could not connect to the display {os.environ.get('DISPLAY', '')!r}."
    return None


def _platform() -> str:
    """The name of the plug-in that Qt will try first, or nothing when there is no display."""
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return chosen
    if os.environ.get("WAYLAND_DISPLAY"):
        return "wayland"
    return "xcb" if os.environ.get("DISPLAY") else ""


def _x_display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    has_failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not has_failed


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "shearscope", description="Ultrasound shear wave elastography."
    )
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="acquisitions, example:NAME, or a study"
    )
    parser.add_argument(
        "--screenshot",
        type=Path,
        metavar="OUT.png",
        help="save a picture of the window once its maps are drawn, then exit",
    )
    parser.add_argument("--version", action="version", version=f"ShearScope {__version__}")
    return parser
