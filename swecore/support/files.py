"""Write files so that a failure never harms what was there."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from swecore.support.errors import InputError

_PARTIAL = ".partial"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` once wholly on disk.

    A file that is replaced keeps its permissions, and a read-only one is refused.
    """
    target = path.resolve()
    temporary = target.with_name(f".{secrets.token_hex(4)}{_PARTIAL}{target.suffix}")
    try:
        try:
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            if target.is_file():
                if not os.access(target, os.W_OK):
                    raise PermissionError(errno.EACCES, "it is read-only")
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror or error}.") from error


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {path} could not be made: {error.strerror}.") from error


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder in which to finish several files, before `move` puts any in place."""
    stage = folder / f".{secrets.token_hex(4)}{_PARTIAL}"
    make_folder(stage)
    try:
        yield stage
    except InputError as error:
        raise InputError(str(error).replace(str(stage), str(folder))) from error
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def move(source: Path, target: Path) -> None:
    with replacing(target) as temporary:
        shutil.move(source, temporary)


def is_writable_folder(path: Path) -> bool:
    """Found by trying, since on Windows `os.access` allows every folder."""
    probe = path / f".{secrets.token_hex(4)}{_PARTIAL}"
    try:
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True
