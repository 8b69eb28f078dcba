import threading

import pytest
from PySide6.QtCore import QEvent, QObject

from swecore.support.errors import InputError


def until_cancelled(started):
    def work(progress):
        started.set()
        while True:
            progress.report(0.5)
            threading.Event().wait(0.001)

    return work


@pytest.fixture
def lane(session):
    return session.jobs.lane(session)


def test_work_runs_in_a_thread_and_arrives_on_this_one(lane, settle):
    seen = []
    lane.run(lambda _: threading.get_ident(), lambda id: seen.extend([id, threading.get_ident()]))
    settle()
    assert seen[0] != seen[1] == threading.get_ident()


def test_a_slow_result_that_ignores_cancelling_never_replaces_a_newer_one(lane, settle):
    release, seen = threading.Event(), []
    lane.run(lambda _: release.wait() and "old", seen.append)
    lane.run(lambda _: "skipped", seen.append)
    lane.run(lambda _: "new", seen.append)
    release.set()
    settle()
    assert seen == ["new"]
    assert not lane.is_busy


def test_cancelling_stops_the_work_and_delivers_nothing(qtbot, lane, settle):
    seen = []
    with qtbot.waitSignal(lane.progressed) as report:
        lane.run(until_cancelled(threading.Event()), seen.append, seen.append)
    lane.cancel()
    settle()
    assert (report.args[0], seen) == (0.5, [])


def test_work_stops_when_its_owner_is_destroyed(qapp, session, settle):
    owner, started = QObject(), threading.Event()
    session.jobs.lane(owner).run(until_cancelled(started), pytest.fail)
    started.wait()
    owner.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    settle()
    assert session.jobs.is_idle


def test_bad_input_is_a_message(qtbot, lane):
    def refuse(_):
        raise InputError("No frames.")

    with qtbot.waitSignal(lane.failed) as failure:
        lane.run(refuse, pytest.fail)
    assert failure.args == ["No frames."]


def test_any_other_error_is_raised_here_and_the_lane_goes_on(qtbot, lane, settle):
    with qtbot.captureExceptions() as raised:
        lane.run(lambda _: 1 / 0, pytest.fail)
        settle()
    seen = []
    lane.stream(lambda _: iter("ab"), seen.append)
    settle()
    assert ([kind for kind, *_ in raised], seen) == ([ZeroDivisionError], ["a", "b"])
