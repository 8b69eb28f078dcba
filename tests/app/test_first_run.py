import threading

import pytest

from shearscope.first_run import FirstRun
from swecore.support.compiling.background import Compilation
from swecore.support.kernel import kernel
from tests.support.compiling.children import finish, stand_in


@pytest.fixture
def compilation(monkeypatch, tmp_path):
    stand_in(monkeypatch, tmp_path)
    compilation = Compilation.if_needed()
    yield compilation
    compilation.close()


def test_the_window_says_so_until_it_is_done_and_the_next_run_skips_it(qtbot, window, compilation):
    notice = FirstRun(window, compilation).notice
    qtbot.waitUntil(notice.isVisible)
    finish(compilation)
    qtbot.waitUntil(notice.isHidden)
    assert Compilation.if_needed() is None


def test_closing_frees_a_waiting_worker_and_leaves_no_child(window, session, compilation):
    FirstRun(window, compilation)
    double, has_begun = kernel(lambda x: 2 * x), threading.Event()
    session.jobs.lane(window).run(lambda _: has_begun.set() or double(1), pytest.fail)
    has_begun.wait()
    window.close()
    assert not double.signatures
    assert None not in [child.returncode for child in compilation.children]
