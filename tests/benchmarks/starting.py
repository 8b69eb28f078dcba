"""Whole processes, from the moment that they are started."""

import json
import os
import subprocess
import sys
import time
from statistics import median

from tests.benchmarks.measures import elapsed, figure, header, scratch, swecore, usual_time

EXAMPLE = "example:needle-phantom"


def new_installation(name):
    """An environment with no compiled kernels and no simulated echoes."""
    return os.environ | dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"), str(scratch(name)))


def launch(environment):
    command = [sys.executable, "-m", "tests.benchmarks.launch", str(time.time()), EXAMPLE]
    return json.loads(subprocess.check_output(command, env=environment))


def main():
    header("What", "Time")
    figure("`swecore --help`", usual_time(swecore, "--help", repeats=5), "s")
    environment = new_installation("window")
    first, *later = (launch(environment) for _ in range(4))
    usual = {name: median(run[name] for run in later) for name in first}
    figure("The window", usual["window"], "s")
    figure("The window with a cached example's preview", usual["preview"], "s")
    figure("The same with its final map", usual["final"], "s")
    figure("Worst stall while starting", 1e3 * max(run["stall"] for run in later), "ms")
    figure("First run: the example's preview", first["preview"], "s")
    figure("First run: its final map", first["final"], "s")
    figure("First run: every kernel compiled", first["idle"], "s")
    figure("First run: worst stall", 1e3 * first["stall"], "ms")
    command = "reconstruct", EXAMPLE, "-o", scratch("maps.npz")
    first_command_s = elapsed(swecore, *command, env=new_installation("command"))
    figure("First run of `swecore reconstruct`: the final map", first_command_s, "s")


if __name__ == "__main__":
    main()
