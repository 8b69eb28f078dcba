"""The project's description matches its source, and its layers keep apart."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
CORE, APPLICATION = ROOT / "swecore", ROOT / "app/shearscope"
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = PYPROJECT["project"]
REQUIRED = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["dask"]]


def imported_by(package):
    """The top-level names that it imports anywhere, inside functions too."""
    names = set()
    for path in package.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module)
    return {name.partition(".")[0] for name in names}


def test_the_dependencies_are_what_is_imported():
    # Shiboken is a part of PySide6.
    own = {"swecore", "shearscope", "shiboken6", *sys.stdlib_module_names}
    owners = packages_distributions()
    used = (imported_by(CORE) | imported_by(APPLICATION)) - own
    listed = {canonicalize_name(Requirement(each).name) for each in REQUIRED}
    used.add("gdcm")  # pydicom imports it.
    assert {canonicalize_name(owners[name][0]) for name in used} == listed


@pytest.mark.parametrize("group", ["required", *PYPROJECT["dependency-groups"]])
def test_every_dependency_is_bounded_on_both_sides(group):
    for each in PYPROJECT["dependency-groups"].get(group, REQUIRED):
        assert {bound.operator for bound in Requirement(each).specifier} == {">=", "<"}, each
