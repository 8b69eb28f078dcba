import threading

import numpy as np
import pytest

from shearscope.editing.settings import change_settings
from shearscope.scheduler import Status
from swecore.io.inputs import Input
from swecore.maps import Quantity
from swecore.pipeline import Pipeline
from tests.app.acquisitions import write_maps


def test_one_gesture_is_one_step_and_undoing_it_leaves_nothing_to_save(session):
    document = session.document
    for titles in ("abc", "de"):
        for title in titles:
            document.edit("Type", document.study.replace(title=title), "key")
        document.end_gesture()
    document.undo_stack.undo()
    assert (document.undo_stack.count(), document.study.title) == (2, "c")
    document.undo_stack.undo()
    assert not document.is_modified


def test_every_acquisition_and_method_gets_the_pipelines_result(session, load, settle, pulse_file):
    (entry,) = load(pulse_file, method="particle-filter")
    session.edit("Add", session.study.replace(extra_methods=("cross-correlation",)))
    settle()
    for method in ("particle-filter", "cross-correlation"):
        expected = Pipeline().result(entry.input, session.settings.replace(method=method))
        found = session.scheduler.outcome(entry.id, method).result.maps
        np.testing.assert_array_equal(found[Quantity.SPEED], expected.maps[Quantity.SPEED])
        assert np.nanmedian(found[Quantity.SPEED]) == pytest.approx(2, rel=0.05)


def test_the_acquisition_on_screen_is_computed_first(session, settle, tmp_path):
    paths = [write_maps(tmp_path / f"{n}.npz", background_m_s=n) for n in (1, 2, 3)]
    session.edit("Open", session.study.adding(*(Input(path=str(path)) for path in paths)))
    entries, order = session.study.entries, []
    session.results_changed.connect(
        lambda: order.extend(e for e in entries if session.scheduler.outcome(e.id).result)
    )
    session.show_entry(entries[2].id)
    settle()
    assert list(dict.fromkeys(e.name for e in order)) == ["3.npz", "1.npz", "2.npz"]
    session.show_entry(entries[1].id)
    assert session.jobs.is_idle
    assert session.maps[Quantity.SPEED][-1, 0] == 2


def test_a_preview_is_marked_and_then_replaced(session, load, pulse_file):
    seen = []
    session.result_changed.connect(
        lambda: seen.append((session.caveat, bool(session.final_result)))
    )
    load(pulse_file)
    assert seen == [("Preview", False), ("", True)]


def test_a_failure_leaves_the_last_map_on_screen_marked_as_old(session, load, settle, pulse_file):
    load(pulse_file, method="cross-correlation")
    before = session.result
    change_settings(session, "Method", {"method": "ekf"}, shared=True)
    assert (session.caveat, session.final_result) == ("Updating…", None)
    settle()
    assert (session.result, session.caveat) == (before, "Out of date")
    assert "vibration" in session.outcome.message
    session.document.undo_stack.undo()
    settle()
    assert session.final_result.method == "cross-correlation"


def test_cancelled_work_can_be_resumed(session, settle, maps_file):
    session.edit("Open", session.study.adding(Input(path=str(maps_file))))
    session.scheduler.cancel()
    settle()
    assert (session.outcome.status, session.result) == (Status.CANCELLED, None)
    session.scheduler.resume()
    settle()
    assert session.outcome.status is Status.DONE


def test_closing_mid_run_leaves_no_thread(session, pulse_file):
    session.edit("Open", session.study.adding(Input(path=str(pulse_file))))
    session.close()
    assert not [each for each in threading.enumerate() if each.name.startswith("shearscope")]
