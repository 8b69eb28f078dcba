"""Read the JSON files that users edit: recipes, presets, scenarios and studies."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from swecore.support.errors import InputError

_MEGABYTE = 2**20


class BadJson(InputError):
    """Text that is not JSON, or is ambiguous. The message is a clause that gives the cause."""


def read_json(path: Path, max_bytes: int = _MEGABYTE) -> Any:
    """The file's contents. A key given twice is refused, since either value could be meant."""
    if path.stat().st_size > max_bytes:
        raise BadJson(f"it is over {max_bytes // _MEGABYTE} MB")
    try:
        return json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except BadJson:
        raise
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise BadJson(f"its JSON is broken at {place} ({error.msg})") from None
    except UnicodeDecodeError:
        raise BadJson("it is not UTF-8 text") from None
    except (RecursionError, ValueError):
        raise BadJson("its JSON is nested too deeply, or holds too long a number") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise BadJson(f"{name[:60]!r} is given twice")
    return fields
