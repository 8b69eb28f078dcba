from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from swecore.support.compiling import background
from swecore.support.compiling.background import Compilation
from tests.support.compiling.children import finish, stand_in

TIMEOUT_S = 60


def test_it_is_needed_until_it_succeeds_and_again_after_an_upgrade(monkeypatch, tmp_path):
    stand_in(monkeypatch, tmp_path)
    Compilation.if_needed().close()
    for status in (1, 0):
        stand_in(monkeypatch, tmp_path, status)
        compilation = Compilation.if_needed()
        finish(compilation)
        compilation.close()
    assert Compilation.if_needed() is None
    (tmp_path / "changed.py").touch()
    monkeypatch.setattr(background.location, "PACKAGE", tmp_path)
    upgrade = Compilation.if_needed()
    assert upgrade.is_running
    upgrade.close()


def test_it_is_not_started_when_nothing_could_be_kept(monkeypatch, tmp_path):
    stand_in(monkeypatch, tmp_path)
    (tmp_path / "cache").touch()
    assert Compilation.if_needed() is None


@pytest.mark.parametrize("outcome", ["compiled", "children failed"])
def test_a_kernel_waits_for_the_children_but_not_for_ever(monkeypatch, tmp_path, outcome):
    stand_in(monkeypatch, tmp_path, status=1)
    compilation, path = Compilation(), tmp_path / "kernel.nbc"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(background.wait_for, path)
        has_waited = not wait([waiting], timeout=0.1).done
        path.touch() if outcome == "compiled" else finish(compilation)
        has_ended = wait([waiting], TIMEOUT_S).done
        compilation.close()
    assert has_waited
    assert has_ended


def test_a_kernel_gives_up_on_children_that_hang(monkeypatch, tmp_path):
    stand_in(monkeypatch, tmp_path)
    monkeypatch.setattr(background, "_PATIENCE_S", 0.05)
    compilation = Compilation()
    background.wait_for(tmp_path / "kernel.nbc")
    assert compilation.is_running
    compilation.close()


def test_a_real_child_ends_when_its_parent_dies(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with background._start("echoes") as child:
        child.stdin.close()
        assert child.wait(TIMEOUT_S) == 1
    assert not list(tmp_path.rglob("*_track*"))
