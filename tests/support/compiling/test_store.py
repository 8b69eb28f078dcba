"""Each `run` imports two small modules afresh, as a new process would."""

import importlib
import sys

import numpy as np
import pytest

from swecore.support.compiling import location

INNER = """
import numpy as np
from swecore.support.kernel import kernel
OFFSET, TABLE = 1, np.array([0, 0])
@kernel
def inner(x):
    return 2 * x + OFFSET + TABLE[1]
"""
OUTER = """
from swecore.support.kernel import kernel
from swecore.trial_inner import inner
@kernel
def outer(x):
    return inner(x)
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives the outer kernel's value, and whether it had to be compiled."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def load(name, source):
        module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, None))
        monkeypatch.setitem(sys.modules, name, module)
        monkeypatch.setattr(name, module, raising=False)
        exec(source, vars(module))
        return module

    def run(inner=INNER, outer=OUTER, x=10):
        load("swecore.trial_inner", inner)
        kernel = load("swecore.trial_outer", outer).outer
        return kernel(x), bool(kernel.stats.cache_misses)

    return run


def test_a_kernel_is_compiled_once_for_each_type(run):
    assert [run(), run(x=0.25), run(), run(x=0.25)] == [
        (21, True),
        (1.5, True),
        (21, False),
        (1.5, False),
    ]


def test_comments_and_other_functions_cost_no_compilation(run):
    run()
    assert run(f"# A comment.\ndef other(): pass\n{INNER}") == (21, False)


@pytest.mark.parametrize(
    ("old", "new", "value"), [("2 * x", "3 * x", 31), ("= 1,", "= 5,", 25), ("0, 0", "0, 7", 28)]
)
def test_a_change_in_another_file_is_never_missed(run, old, new, value):
    run()
    assert run(INNER.replace(old, new)) == (value, True)


def test_nor_is_one_in_a_kernel_called_through_its_module(run):
    outer = OUTER.replace("swecore.trial_inner import inner", "swecore import trial_inner")
    outer = outer.replace("return inner", "return trial_inner.inner")
    run(outer=outer)
    assert run(INNER.replace("2 * x", "3 * x"), outer) == (31, True)


@pytest.mark.parametrize(
    "damage", [lambda code: code[:100], lambda code: code[:200] + bytes(4096) + code[4296:]]
)
def test_a_damaged_file_is_replaced(run, damage):
    run()
    for path in location.folder().iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert [run(), run()] == [(21, True), (21, False)]


def test_kernels_run_with_nowhere_to_keep_them(run, tmp_path):
    (tmp_path / "cache").write_text("A file, so no folder can be made here.")
    assert run(x=np.int32(10)) == (21, True)


def test_a_read_only_installation_uses_the_user_s_cache(monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(location, "is_writable_folder", lambda path: False)
    assert not location.folder().is_relative_to(location.PACKAGE)
    assert "shearscope" in location.folder().parts
