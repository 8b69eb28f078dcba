"""Install plug-ins as pip would, in a folder that lasts for one test."""

import importlib
import re
import shutil
import sys
import tomllib
from pathlib import Path

from swecore import methods

_PAGE = (Path(__file__).parents[1] / "docs/adding-a-method.md").read_text("utf-8")
MANUAL = {
    language: re.findall(f"```{language}\n(.*?)```", _PAGE, re.DOTALL)
    for language in ("python", "toml", "sh")
}

CONSTANT = """
import numpy as np
import swecore

class Constant(swecore.Parameters):
    speed_m_s: float = swecore.parameter(1.0, "Speed", "Everywhere.", unit="m/s", low=0, high=9)
    smoothing: float = swecore.parameter(7.0, "Smoothing", "A namesake.")
    min_confidence: float = swecore.parameter(0.1, "Cut-off", "Another.")
    note: str = swecore.parameter("", "Note", "Any text.")

def estimate(motion, survey, parameters, progress):
    ones = np.ones(motion.grid.shape)
    layers = {"swv_m_s": parameters.speed_m_s * ones, "confidence": ones}
    return swecore.Maps(motion.grid, layers, swecore.SpeedKind.GROUP)

METHOD = swecore.Method("constant", "Constant", "One speed for all.", Constant, estimate)
"""


class Plugins:
    def __init__(self, folder):
        self.folder = folder

    def install(self, **sources):
        """In place of those installed so far."""
        points = {name: f"plugin_{name}:METHOD" for name in sources}
        modules = {f"plugin_{name}": source for name, source in sources.items()}
        self._install(modules, {"shearscope.methods": points})

    def install_the_manuals(self):
        project = tomllib.loads(MANUAL["toml"][0])["project"]
        self._install({"peak_slope": MANUAL["python"][0]}, project["entry-points"])

    def remove(self):
        for module in self.folder.glob("*.py"):
            sys.modules.pop(module.stem, None)
        shutil.rmtree(self.folder)
        self.folder.mkdir()
        methods._passed.clear()
        methods._installed.cache_clear()

    def _install(self, modules, groups):
        self.remove()
        for name, source in modules.items():
            (self.folder / f"{name}.py").write_text(source, "utf-8")
        (record := self.folder / "lab-1.0.dist-info").mkdir()
        (record / "METADATA").write_text("Name: lab\nVersion: 1.0\n")
        ((group, points),) = groups.items()
        lines = [f"[{group}]", *(f"{name} = {target}" for name, target in points.items())]
        (record / "entry_points.txt").write_text("\n".join(lines))
        importlib.invalidate_caches()
