import subprocess
import sys
import threading

import pytest

from swecore.support.errors import Cancelled
from swecore.support.progress import CORES, SILENT, Progress, chunks


def test_parts_nest_and_keep_their_label():
    reports = []
    progress = Progress(lambda *report: reports.append(report))
    progress.part(0.5, 1, "Tracking").part(0, 0.5).report(0.5)
    assert reports == [(0.625, "Tracking")]


def test_map_keeps_its_order_and_reports_each_item():
    fractions = []
    progress = Progress(lambda fraction, label: fractions.append(fraction))
    assert progress.map(lambda n: n * n, range(4)) == [0, 1, 4, 9]
    assert fractions == [0.25, 0.5, 0.75, 1]
    assert progress.map(abs, []) == []


def test_cancelling_starts_no_further_item_and_leaves_no_thread():
    done, threads = [], threading.active_count()
    with pytest.raises(Cancelled):
        Progress(is_cancelled=lambda: len(done) >= 3).map(done.append, range(1000))
    assert 3 <= len(done) < 3 + CORES
    assert threading.active_count() <= threads


def test_an_items_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        SILENT.map(lambda n: 1 / n, [2, 1, 0])


def test_chunks_cover_every_item_once():
    assert [list(range(5)[each]) for each in chunks(5, 2)] == [[0, 1], [2, 3], [4]]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux binds a process to cores")
def test_threads_are_counted_from_the_cores_that_may_be_used():
    script = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        "from swecore.support.progress import CORES; print(CORES)"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script])) == 1
