"""Time ShearScope and its peers, and print Markdown tables. For Linux."""

import argparse
import os
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Each is a module of this package, and runs in a process of its own.
PARTS = {
    "peers": "Against peers",
    "starting": "Starting",
    "maps": "From file to map",
    "pictures": "A scanner's loop",
    "redrawing": "Beside the last release, and further maps",
    "features": "Whole jobs",
    "window": "In the window",
    "scaling": "Ten times the data",
}


def hardware():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"{processor[1] if processor else platform.machine()}, {os.cpu_count()} cores, "
        f"{memory / 2**30:.0f} GB; Linux, Python {platform.python_version()}."
    )


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; default all")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"There is no part named {', '.join(unknown)}.")
    # An installation has its bytecode, and the user's preferences are neither read nor changed.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")
    print(hardware())
    for part in parts:
        print(f"\n## {PARTS[part]}\n", flush=True)
        with tempfile.TemporaryDirectory() as home:
            folders = dict.fromkeys(("TMPDIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME"), home)
            command = [sys.executable, "-u", "-m", f"tests.benchmarks.{part}"]
            subprocess.run(command, env=os.environ | folders, check=True)


if __name__ == "__main__":
    main()
