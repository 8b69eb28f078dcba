"""Clocks, and rows of Markdown."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

SWECORE = Path(sys.executable).with_name("swecore")


def scratch(name):
    """A path in the temporary folder, which `__main__` makes for each part and then removes."""
    return Path(tempfile.gettempdir(), name)


def elapsed(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def usual_time(function, *arguments, repeats=3):
    """The median time of a call, after one that warms it up."""
    function(*arguments)
    return median(elapsed(function, *arguments) for _ in range(repeats))


def swecore(*arguments, env=None):
    subprocess.run([SWECORE, *arguments], env=env, check=True, capture_output=True)


def peak_memory_mb():
    """Of this process alone: `getrusage` would count its parent's too."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def header(first, *others):
    row(first, *others)
    print("|---|" + "--:|" * len(others))


def row(*cells):
    print(f"| {' | '.join(cells)} |")


def amount(value, unit):
    return f"{value:.{0 if value >= 20 else 1 if value >= 2 else 2}f} {unit}"


def figure(what, value, unit):
    row(what, amount(value, unit))
