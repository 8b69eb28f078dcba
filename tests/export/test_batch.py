import os
import sys

import numpy as np
import pytest
from joblib.externals.loky.process_executor import TerminatedWorkerError

import swecore
from swecore.export import batch
from swecore.export.batch import applied_to, run_batch
from swecore.export.tables import measurement_table
from swecore.io.inputs import Input
from swecore.io.recipe import Recipe
from swecore.support.errors import InputError
from swecore.support.progress import thread_pool
from tests.app.acquisitions import write_maps
from tests.study.studies import CIRCLE


@pytest.fixture
def study(tmp_path):
    """Namesakes of 2 and 3 m/s, in two folders."""
    for folder, speed in (("a", 2.0), ("b", 3.0)):
        (tmp_path / folder).mkdir()
        write_maps(tmp_path / folder / "scan.npz", speed, speed)
    return swecore.new_study(sorted(tmp_path.glob("*/scan.npz")), [CIRCLE])


def run(study, tmp_path, **options):
    return run_batch(study, tmp_path / "out", **{"jobs": 1} | options)


def text(run):
    return measurement_table(run.measured).clipboard_text()


def test_namesakes_do_not_collide(study, tmp_path):
    assert text(run(study, tmp_path)) == swecore.analyse(study).measurement_table().clipboard_text()
    speeds = [np.nanmean(np.load(each)["swv_m_s"]) for each in tmp_path.glob("out/maps/*.npz")]
    assert sorted(speeds) == pytest.approx([2, 3])


def test_a_rerun_skips_finished_work_but_follows_rejections(study, tmp_path):
    first, second = run(study, tmp_path), run(study, tmp_path)
    assert (first.skipped, second.skipped, text(first)) == (0, 2, text(second))
    rejected = run(study.with_entry(study.entries[0].id, rejection="Rib"), tmp_path)
    assert rejected.skipped == 2
    assert "Rejected: Rib" in text(rejected)


def test_a_rerun_redoes_whatever_changed(study, tmp_path, monkeypatch):
    run(study, tmp_path)
    write_maps(tmp_path / "a/scan.npz", 5.0, 5.0)
    rerun = run(study, tmp_path)
    assert rerun.skipped == 1
    assert measurement_table(rerun.measured)["Speed mean (m/s)"] == pytest.approx([5, 3])
    next(tmp_path.glob("out/maps/*.npz")).unlink()
    assert run(study, tmp_path).skipped == 1
    next(tmp_path.glob("out/maps/*.json")).write_text("{")
    assert run(study, tmp_path).skipped == 1
    study = study.replace(settings=study.settings.updated({"min_confidence": 0.6}))
    assert run(study, tmp_path).skipped == 0
    study = study.replace(rois=(swecore.circle("Liver", 0, 20, 5),))
    assert run(study, tmp_path).skipped == 0
    monkeypatch.setattr(batch, "__version__", "9.9")
    assert run(study, tmp_path).skipped == 0


def test_a_bad_file_is_reported_and_keeps_its_last_good_maps(study, tmp_path):
    run(study, tmp_path)
    (tmp_path / "a/scan.npz").write_bytes(b"")
    measured = run(study, tmp_path).measured
    assert [each.failure is None for each in measured.outcomes] == [False, True]
    assert measured.failures[0].startswith("scan.npz: ")
    assert len(list(tmp_path.glob("out/maps/*.npz"))) == 2


def test_an_input_that_is_away_keeps_its_numbers_while_they_hold(study, tmp_path):
    run(study, tmp_path)
    (tmp_path / "a").rename(tmp_path / "unplugged")
    rerun = run(study, tmp_path)
    assert rerun.away == {study.entries[0].id}
    assert measurement_table(rerun.measured)["Speed mean (m/s)"] == pytest.approx([2, 3])
    assert text(rerun).count("earlier run") == 1
    for changed in (
        study.with_entry(study.entries[0].id, sha256="0" * 64),
        study.with_roi(swecore.circle("Other", 0, 20, 5), study.entries[0].id),
    ):
        assert len(run(changed, tmp_path).measured.failures) == 1
    (tmp_path / "unplugged").rename(tmp_path / "a")
    assert run(study, tmp_path).skipped == 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems insist on Unicode names")
def test_a_name_in_latin_1_is_done_once(tmp_path):
    study = swecore.new_study([write_maps(tmp_path / os.fsdecode(b"l\xe9sion.npz"))], [CIRCLE])
    assert not run(study, tmp_path).measured.failures
    assert run(study, tmp_path).skipped == 1


def test_an_unexpected_error_does_not_stop_the_rest(study, tmp_path, monkeypatch):
    def write(folder, study, entry, results, *rest, **options):
        if np.nanmean(results[0].maps["swv_m_s"]) < 2.5:
            raise MemoryError

    monkeypatch.setattr(batch, "save_maps", write)
    (failure,) = run(study, tmp_path).measured.failures
    assert "MemoryError" in failure


def test_a_file_that_kills_its_process_fails_alone(study, tmp_path, monkeypatch):
    def dying(tasks):
        for function, arguments, _ in tasks:
            if arguments[0].entries[0].name == "scan.npz":
                raise TerminatedWorkerError
            yield function(*arguments)

    monkeypatch.setattr(batch.joblib, "Parallel", lambda *_, **options: dying)
    (failure,) = run(study, tmp_path).measured.failures
    assert failure.startswith("scan.npz: Its process died")


def test_folders_are_searched_once_and_results_are_never_input(study, tmp_path):
    run(study, tmp_path)
    write_maps(tmp_path / "new.npz")
    (tmp_path / "notes.txt").write_text("not an acquisition")
    paths = [tmp_path, tmp_path / "a/../new.npz"]
    applied = applied_to(study, paths, tmp_path / "out")
    assert [entry.name for entry in applied.entries] == ["scan.npz", "scan.npz (2)", "new.npz"]
    assert run(applied, tmp_path).skipped == 2
    assert run(applied_to(study, paths, tmp_path / "out"), tmp_path).skipped == 3
    with pytest.raises(InputError, match="holds no acquisitions"):
        applied_to(study, [tmp_path / "out"], tmp_path / "out")


def test_processes_give_the_same_numbers(study, tmp_path):
    assert text(run(study, tmp_path, jobs=2)) == text(run_batch(study, tmp_path / "serial", jobs=1))


def test_processes_share_the_cores(monkeypatch):
    monkeypatch.setattr(batch, "CORES", 2)
    cores = batch.joblib.delayed(eval)(
        "__import__('swecore.support.progress').support.progress.CORES"
    )
    with batch._workers(None, 2) as parallel:
        assert list(parallel([cores])) == [1]


def test_a_dask_cluster_gives_the_same_numbers_on_one_thread_a_task(study, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    run_entry, threads = batch.run_entry, set()

    def watched(*arguments):
        threads.add(thread_pool()._max_workers)
        return run_entry(*arguments)

    monkeypatch.setattr(batch, "run_entry", watched)
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        on_cluster = run(study, tmp_path, cluster=cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count >= 2
    assert threads == {1}
    assert text(on_cluster) == text(run_batch(study, tmp_path / "serial", jobs=1))


def test_the_results_never_say_where_the_inputs_are(study, tmp_path):
    run(study, tmp_path)
    receipts = [each.read_text() for each in tmp_path.glob("out/maps/*.json")]
    assert [tmp_path.name in text for text in receipts] == [False, False]


def test_the_strip_that_is_missing_is_the_one_named(tmp_path):
    paths = [write_maps(tmp_path / f"{name}.npz") for name in "ab"]
    study = swecore.new_study(paths[0], recipe=Recipe(strip_files=("a.npz", "b.npz")))
    study = swecore.save_study(study, tmp_path / "s.shearscope")
    paths[1].unlink()
    (failure,) = run(study, tmp_path).measured.failures
    assert failure.startswith("a.npz: b.npz is missing")


def test_a_folder_keeps_each_push_of_a_file_and_its_strips_joined(tmp_path):
    paths = [str(write_maps(tmp_path / f"{name}.npz")) for name in "abc"]
    study = swecore.new_study([]).adding(
        Input(path=paths[0]),
        Input(path=paths[0], recipe=Recipe(push=2)),
        Input(path=paths[1], recipe=Recipe(strip_files=("b.npz", "c.npz"))),
    )
    assert applied_to(study, [tmp_path], tmp_path / "out") == study
