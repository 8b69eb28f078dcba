"""Find a scenario by its name, or read it from a user's JSON file."""

from pathlib import Path

from pydantic import ValidationError

from swecore.simulation.cases import CASES
from swecore.simulation.examples import EXAMPLES
from swecore.simulation.scenario import Scenario
from swecore.support.errors import InputError
from swecore.support.json_text import BadJson, read_json


def find_scenario(name_or_path: str) -> Scenario:
    """An example, a validation case, or the description in a file whose name ends in .json."""
    if named := EXAMPLES.get(name_or_path) or CASES.get(name_or_path):
        return named.scenario
    if Path(name_or_path).suffix.lower() != ".json":
        raise InputError(
            f"There is no example or case named {name_or_path!r}. "
            "Give a name from `swecore simulate --list`, or a .json file."
        )
    return _read(Path(name_or_path))


def _read(path: Path) -> Scenario:
    remedy = "`swecore simulate push-lesion --describe` prints a description to start from."
    try:
        return Scenario.model_validate(read_json(path))
    except BadJson as error:
        raise InputError(f"{path}: {error}. {remedy}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{path}: {place}{place and ': '}{cause}. {remedy}") from None
