import importlib
import pkgutil
import subprocess
import sys

from numba.extending import is_jitted

import swecore
from swecore.support.compiling import background
from swecore.support.compiling.fingerprint import fingerprint
from swecore.validation import rehearsal


def all_kernels():
    modules = pkgutil.walk_packages(swecore.__path__, "swecore.")
    values = (v for each in modules for v in vars(importlib.import_module(each.name)).values())
    return set(filter(is_jitted, values))


def rehearse_and_check():
    for part in rehearsal.PARTS.values():
        part.first()
        part.rest()
    rehearsed = {kernel: kernel.signatures for kernel in all_kernels()}
    # A kernel's fingerprint holds those of the kernels that it calls.
    reached = "".join(fingerprint(kernel) for kernel in rehearsed if kernel.signatures)
    assert reached
    missed = [kernel for kernel in rehearsed if fingerprint(kernel) not in reached]
    assert not missed, f"The rehearsal never reaches {missed}"
    for name in ("needle-phantom", "push-liver", "needle-vibration", "liver-wave"):
        swecore.reconstruct(f"example:{name}")
    changed = [kernel for kernel, types in rehearsed.items() if kernel.signatures != types]
    assert not changed, f"The examples call these with other types: {changed}"


def test_every_part_has_a_child():
    assert tuple(rehearsal.PARTS) == background.PARTS


def test_after_the_rehearsal_nothing_is_left_to_compile():
    """In a process of its own, where no other test has called a kernel."""
    done = subprocess.run([sys.executable, "-P", __file__], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    rehearse_and_check()
