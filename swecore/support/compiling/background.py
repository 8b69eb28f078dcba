"""The first run: child processes compile the kernels, which would otherwise hold this one's GIL."""

import hashlib
import os
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar

from swecore.support.compiling import location
from swecore.support.errors import Cancelled

# One child for each; see `rehearsal.PARTS`.
PARTS = "echoes", "maps"

_POLL_S = 0.02
# Several times the whole compilation on a slow computer. Past it, the children are taken to hang.
_PATIENCE_S = 180
_PARENT = "SHEARSCOPE_PARENT_PID"


class Compilation:
    """While it runs, a kernel that is called before it is ready waits for it."""

    current: ClassVar["Compilation | None"] = None

    def __init__(self) -> None:
        self._stamp = _stamp()
        self._is_stopped = False
        self._deadline = time.monotonic() + _PATIENCE_S
        self.children = [_start(part) for part in PARTS]
        Compilation.current = self

    @classmethod
    def if_needed(cls) -> "Compilation | None":
        """None if this installation is compiled already, or if the result could not be kept."""
        try:
            _stamp_path().parent.mkdir(parents=True, exist_ok=True)
            _stamp_path().touch()
            return None if _stamp_path().read_bytes() == _stamp() else cls()
        except OSError:
            return None

    @property
    def is_running(self) -> bool:
        return any(child.poll() is None for child in self.children)

    def wait_for(self, path: Path) -> None:
        while self.is_running and not path.exists() and time.monotonic() < self._deadline:
            time.sleep(_POLL_S)
        if self._is_stopped:
            raise Cancelled

    def stop(self) -> None:
        """End the children, and cancel the work that calls a kernel from now until `close`."""
        self._is_stopped = True
        self._end_children()

    def close(self) -> None:
        """What is compiled so far is kept, and the next run does the rest."""
        Compilation.current = None
        self._end_children()
        if all(child.returncode == 0 for child in self.children):
            with suppress(OSError):
                _stamp_path().write_bytes(self._stamp)

    def _end_children(self) -> None:
        for child in self.children:
            with child:
                child.kill()


def wait_for(path: Path) -> None:
    """Return once the compiled kernel at `path` exists, or no child can be expected to make it."""
    if compilation := Compilation.current:
        compilation.wait_for(path)


def exit_with_parent() -> None:
    """For a thread of each child, so that not even a crash of the parent leaves it behind."""
    if sys.platform == "win32":
        import _winapi

        # There, importing SciPy deadlocks while a thread reads piped input (NumPy issue 24290).
        parent = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, int(os.environ[_PARENT]))
        _winapi.WaitForSingleObject(parent, _winapi.INFINITE)
    else:
        os.read(0, 1)
    os._exit(1)


def _start(part: str) -> "subprocess.Popen[bytes]":
    variables = {"PYTHONSAFEPATH": "1", "OPENBLAS_NUM_THREADS": "1", _PARENT: str(os.getpid())}
    return subprocess.Popen(
        [sys.executable, "-m", "swecore.validation.rehearsal", part],
        stdin=subprocess.PIPE,
        env=os.environ | variables,
    )


def _stamp_path() -> Path:
    return location.folder() / "complete"


def _stamp() -> bytes:
    """Changes with the installation. It only decides whether to rehearse, never what is run."""
    paths = [Path(sys.executable)]
    if not location.IS_BUNDLE:
        origins = (getattr(find_spec(name), "origin", "") for name in ("numba", "numpy"))
        paths += [*map(Path, origins), *sorted(location.PACKAGE.rglob("*.py"))]
    times = [(path.name, path.stat().st_mtime_ns) for path in paths]
    return hashlib.sha256(repr(times).encode()).digest()
