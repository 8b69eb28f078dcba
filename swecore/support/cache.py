"""The one store of stage results, bounded in bytes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

from swecore.support.progress import Progress

Value = TypeVar("Value")

_CANCEL_POLL_S = 0.02


class Cache:
    """Keeps the most recently used results. Threads that want the same one compute it once."""

    def __init__(self, limit_bytes: int) -> None:
        self._limit_bytes = limit_bytes
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._in_progress: set[Hashable] = set()
        self._changed = threading.Condition()

    @property
    def size_bytes(self) -> int:
        with self._changed:
            return sum(size for _, size in self._entries.values())

    def __contains__(self, key: Hashable) -> bool:
        with self._changed:
            return key in self._entries

    def get(self, key: Hashable, compute: Callable[[], Value], progress: Progress) -> Value:
        with self._changed:
            while key in self._in_progress:
                progress.check()
                self._changed.wait(_CANCEL_POLL_S)
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
            self._in_progress.add(key)
        try:
            value = compute()
            self._store(key, value)
            return value
        finally:
            with self._changed:
                self._in_progress.discard(key)
                self._changed.notify_all()

    def _store(self, key: Hashable, value: object) -> None:
        with self._changed:
            self._entries[key] = value, _bytes_in(value)
            # The newest result stays even when it alone is too large: the next stage needs it.
            while len(self._entries) > 1 and self.size_bytes > self._limit_bytes:
                self._entries.popitem(last=False)


def _bytes_in(value: object) -> int:
    if hasattr(value, "nbytes"):
        return value.nbytes
    if is_dataclass(value):
        return sum(_bytes_in(getattr(value, each.name)) for each in fields(value))
    if isinstance(value, Mapping):
        return sum(map(_bytes_in, value.values()))
    if isinstance(value, tuple | list):
        return sum(map(_bytes_in, value))
    return 0
