"""Compiled kernels on disk, in place of Numba's own cache.

Numba's notices a change only in a kernel's own file, so after an upgrade it would run the old code
of a kernel called from another. A folder for each version of the source would cure that, and starts
as quickly. But two processes that compile a kernel for different types at once, as a batch's do,
can leave one's code under the other's name, which then returns wrong numbers on every later run;
and it loads damaged code unchecked.

Here each kernel and signature is one file, named after all that it depends on.
"""

import hashlib
import pickle
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature

from swecore.support.compiling import background, location
from swecore.support.compiling.fingerprint import fingerprint
from swecore.support.errors import InputError
from swecore.support.files import make_folder, replacing

_TOOLS = sys.version, numba.__version__, np.__version__
_CHECKSUM_BYTES = 4


class Store(NullCache):
    """What a dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, sig: Any, target_context: Any) -> CompileResult | None:
        path = self._path(sig)
        background.wait_for(path)
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        # Damaged machine code would abort the process in LLVM, or compute something else.
        code = stored[:-_CHECKSUM_BYTES]
        if stored != _with_checksum(code):
            return None
        # Loading needs only the runtime. Numba's cache also imports the whole compiler for it.
        rtsys.initialize(target_context)
        return CompileResult._rebuild(target_context, *pickle.loads(code))

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # It holds addresses that die with this process.
            return
        path = self._path(sig)
        # A cache that is full or read-only costs only time.
        with suppress(InputError):
            make_folder(path.parent)
            with replacing(path) as temporary:
                temporary.write_bytes(_with_checksum(dumps(cres._reduce())))

    def _path(self, signature: Any) -> Path:
        kernel = self._dispatcher
        arguments, _ = normalize_signature(signature)
        processor = kernel.targetctx.codegen().magic_tuple()
        options = [getattr(numba.config, name) for name in ("OPT", "BOUNDSCHECK")]
        key = fingerprint((_TOOLS, processor, options, kernel, arguments))
        digest = hashlib.sha256(key.encode()).hexdigest()[:24]
        return location.folder() / f"{kernel.__module__}.{kernel.__name__}-{digest}.nbc"


def _with_checksum(code: bytes) -> bytes:
    return code + zlib.crc32(code).to_bytes(_CHECKSUM_BYTES)
