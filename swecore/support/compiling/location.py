"""Where compiled kernels are kept."""

import os
import sys
from pathlib import Path

from platformdirs import user_cache_path

from swecore.support.files import is_writable_folder

PACKAGE = Path(__file__).parents[2]
IS_BUNDLE = getattr(sys, "frozen", False)


def folder() -> Path:
    """Numba's variable decides; or else beside the bytecode, unless that cannot be written."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen, "kernels")
    bytecode = PACKAGE / "__pycache__"
    if not IS_BUNDLE and is_writable_folder(bytecode if bytecode.exists() else PACKAGE):
        return bytecode / "kernels"
    return user_cache_path("shearscope", appauthor=False) / "kernels"
