"""Stand-ins for the children that compile."""

import subprocess
import sys

from swecore.support.compiling import background


def stand_in(monkeypatch, tmp_path, status=0):
    """With an empty cache, and children that end with `status` once their input is closed."""
    command = [sys.executable, "-c", f"import sys; sys.stdin.read(); sys.exit({status})"]
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(background.Compilation, "current", None)
    monkeypatch.setattr(
        background, "_start", lambda _: subprocess.Popen(command, stdin=subprocess.PIPE)
    )


def finish(compilation):
    for child in compilation.children:
        child.communicate()
