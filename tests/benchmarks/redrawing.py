"""The default map beside that of the last release, and what a further map then costs."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from statistics import median

from swecore.export.plain import write_acquisition
from swecore.io.inputs import Input
from swecore.methods import AUTO
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.simulation.examples import load_example
from swecore.study.model import Entry, Study
from swecore.study.running import measure_study
from tests.benchmarks.maps import example_file, final_map
from tests.benchmarks.measures import amount, elapsed, header, row, scratch

RELEASE = "d77f659"
EXAMPLES = "needle-phantom", "push-lesion", "liver-wave"
ROUNDS, REPEATS = 7, 5
HERE = Path(__file__).parent


def released_python():
    """That of a new environment, which holds the release."""
    folder, archive = scratch(RELEASE), scratch(f"{RELEASE}.tar")
    subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=HERE.parents[1], check=True)
    shutil.unpack_archive(archive, folder)
    sync = [os.environ.get("UV", "uv"), "sync", "-q", "--no-dev", "--python", sys.executable]
    subprocess.run(sync, cwd=folder, check=True)
    return folder / ".venv/bin/python"


def timer(python):
    command = [python, "-P", HERE / "timer.py"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def time_in(process, path):
    print(path, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def in_turn(one_round):
    """The medians of the times that a round takes in turn, after a round that warms up."""
    one_round()
    return map(median, zip(*(one_round() for _ in range(ROUNDS)), strict=True))


def shot_times():
    both, first = load_example("two-pushes"), scratch("one-push.npz")
    write_acquisition(first, replace(both, shots=both.shots[:1]))
    paths = str(first), example_file("two-pushes")
    return in_turn(lambda: [elapsed(final_map, path, AUTO) for path in paths])


def repeat_times(path):
    """Of a study of one acquisition, and of each further one."""
    copies = [shutil.copy(path, scratch(f"repeat-{n}.npz")) for n in range(REPEATS)]
    entries = tuple(Entry(name=each.stem, input=Input(path=str(each))) for each in copies)
    studies = Study(entries=entries[:1]), Study(entries=entries)
    one_s, all_s = in_turn(lambda: [elapsed(measure_study, each, Pipeline()) for each in studies])
    return one_s, (all_s - one_s) / (REPEATS - 1)


def smoothing_times(path):
    def one_round():
        pipeline, changes = Pipeline(), ({}, {"smoothing": 2})
        return [elapsed(pipeline.result, Input(path=path), Settings().updated(c)) for c in changes]

    return in_turn(one_round)


def compare(what, first_s, second_s):
    row(what, amount(first_s, "s"), amount(second_s, "s"), f"{second_s / first_s:.2f}")


def main():
    paths = {name: example_file(name) for name in EXAMPLES}
    with timer(released_python()) as old, timer(sys.executable) as new:
        header("File to default map", RELEASE, "Now", "Times as fast")
        for name, path in paths.items():
            old_s, new_s = in_turn(lambda path=path: (time_in(old, path), time_in(new, path)))
            row(name, amount(old_s, "s"), amount(new_s, "s"), f"{old_s / new_s:.1f}")
    print()
    header("Work", "The first map", "This", "Ratio")
    compare("Both shots of two-pushes", *shot_times())
    for name, path in paths.items():
        compare(f"Each further {name} in a study", *repeat_times(path))
    for name, path in paths.items():
        compare(f"Another `smoothing` for {name}", *smoothing_times(path))


if __name__ == "__main__":
    main()
