"""Time ShearScope's kernels against their peers, per core, and print one Markdown table."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from swecore import progress
from tests.benchmarks.harness import HEADER, row


def main():
    found = [each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)])]
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("modules", nargs="*", help="modules of this folder; all by default")
    parser.add_argument("--repeats", type=int, default=5, help="the best of this many runs counts")
    arguments = parser.parse_args()
    names = arguments.modules or [name for name in found if not name.startswith("_")]
    modules = [import_module(f"tests.benchmarks.{name}") for name in names]
    progress.CORES = 1
    print(HEADER)
    with threadpool_limits(1):
        for module in modules:
            for comparison in getattr(module, "comparisons", tuple)():
                print(row(comparison, arguments.repeats), flush=True)


if __name__ == "__main__":
    main()
