"""Remake every picture of the window in docs/images, from the simulated examples.

    python docs/screenshots.py [NAME ...]

It needs no screen. The report's picture needs Poppler's `pdftoppm`.
"""

import contextlib
import gc
import os
import re
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import PIL.Image
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

import swecore
from shearscope import theme
from shearscope.ablation.aligning import AlignDialog
from shearscope.ablation.panel import AblationPanel
from shearscope.classes.panel import ThresholdsPanel
from shearscope.inspector.wave_view import ARRIVAL
from shearscope.inspector.window import Inspector
from shearscope.panels.accuracy import AccuracyPanel
from shearscope.panels.compare import ComparePanel
from shearscope.panels.series import SeriesPanel
from shearscope.panels.summary import SummaryPanel
from shearscope.pictures.dialog import PictureDialog
from shearscope.pictures.loop import LoopPanel
from shearscope.session import Session
from shearscope.shell.layout import Place
from shearscope.window import DEFAULT_SIZE, MainWindow
from swecore.data.grid import Point
from swecore.maps import Quantity
from swecore.simulation.acquiring import truth_of
from swecore.simulation.examples import EXAMPLES
from swecore.simulation.scanner_loop import loop_screen
from swecore.study.model import Study

DOCS = Path(__file__).absolute().parent
IMAGES = DOCS / "images"
PAPER_METHODS = "particle-filter", "piecewise-linear"


def main_window(window: MainWindow) -> None:
    window.open(["example:needle-phantom"])
    settle(window)
    window.status.show_point(Point(4.8e-3, 23.5e-3))
    photograph(window, "window")


def welcome(window: MainWindow) -> None:
    photograph(window, "welcome")


def thresholds(window: MainWindow) -> None:
    window.open(["example:liver-wave"])
    window.session.show_quantity(Quantity.VISCOSITY)
    window.workspace.open(ThresholdsPanel)
    photograph(window, "thresholds")


def inspector(window: MainWindow) -> None:
    window.open(["example:needle-phantom"])
    settle(window)
    window.session.pick(Point(-12e-3, 22e-3))
    shown = window.workspace.open(Inspector)
    settle(window)
    shown.view.layer.show_value(ARRIVAL)
    shown.view.contours.setChecked(True)
    window.workspace.docks[Place.SIDE].detach_button.click()
    photograph(window, "inspector", shown.window())


def figure_preview(window: MainWindow) -> None:
    study = repeated("two-pushes", "phantom", 1).with_figure(
        panels="bmode,youngs_modulus_pa,modulus_uncertainty,classes",
        marks="rois,names,values,sources,letters,titles",
        width_mm=140,
        columns=2,
    )
    window.session.document.reset(study)
    settle(window)
    window.exports["figure"].trigger()
    photograph(window, "figure-preview", QApplication.activeModalWidget())


def phantom_study(window: MainWindow) -> None:
    study = repeated("needle-phantom", "phantom", 10, PAPER_METHODS)
    window.session.document.reset(study)
    window.session.show_quantity(Quantity.SPEED)
    window.commands.share_new.setChecked(True)
    view = window.workspace.open(SummaryPanel).view
    view.show_value("Methods")
    view.activated.emit(view.currentIndex())
    photograph(window, "phantom-study")
    window.workspace.open(ComparePanel)
    photograph(window, "compare")
    first = study.replace(entries=study.entries[:1])
    swecore.analyse(first).save_figure(IMAGES / "phantom-figure.png")
    shrink(IMAGES / "phantom-figure.png", width=1100)


def liver_exam(window: MainWindow) -> None:
    study = swecore.load_study("example:liver-exam")
    window.session.document.reset(study)
    window.workspace.open(SummaryPanel)
    photograph(window, "liver-exam")
    with tempfile.TemporaryDirectory() as folder:
        report, picture = Path(folder, "report.pdf"), IMAGES / "liver-report"
        swecore.analyse(study).save_report(report)
        subprocess.run(
            ["pdftoppm", "-png", "-r", "100", "-singlefile", report, picture], check=True
        )
    shrink(picture.with_suffix(".png"))


def scanner_pictures(window: MainWindow) -> None:
    window.open(["example:scanner-loop"])
    settle(window)
    window.workspace.open(LoopPanel)
    photograph(window, "scanner-loop")
    with tempfile.TemporaryDirectory() as folder:
        screen = loop_screen(truth_of(EXAMPLES["push-lesion"].scenario), seed=1)
        PIL.Image.fromarray(screen.frame(0)).save(path := Path(folder, "screen.png"))
        window.open([str(path)])
        settle(window)
        dialog = window.findChild(PictureDialog)
        assert dialog
        dialog.resize(1180, 680)  # As on a real screen; the off-screen one is 800 wide.
        QTest.keyClicks(dialog.form.high, "60")
        photograph(window, "scanner-scale", dialog)
        dialog.reject()


def ablation(window: MainWindow) -> None:
    window.open(["example:ablation"])
    photograph(window, "ablation")
    window.workspace.open(AblationPanel).align()
    dialog = window.findChild(AlignDialog)
    assert dialog
    photograph(window, "aligning", dialog)
    dialog.close()
    window.exports["report"].trigger()
    photograph(window, "report-preview", QApplication.activeModalWidget())


def from_matlab(window: MainWindow) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        runpy.run_path(str(DOCS / "practice_files.py"), run_name="__main__")
        page, made = (DOCS / "from-matlab.md").read_text("utf-8"), {}
        exec("".join(re.findall("```python\n(.*?)```", page, re.DOTALL)), made)
        made["phantom"].profiles_plot().save(IMAGES / "profiles.png")
        shrink(IMAGES / "profiles.png", width=700)
        window.session.document.reset(made["phantom"].measured.study)
        window.workspace.open(AccuracyPanel)
        photograph(window, "accuracy")
        window.session.document.reset(made["study"].with_positions_from_names())
        window.workspace.open(SeriesPanel)
        photograph(window, "series")


def repeated(example: str, stem: str, count: int, methods: tuple[str, ...] = ()) -> Study:
    """An example with several seeds, and its ROIs."""
    sources = [f"example:{example}:{seed}" for seed in range(1, count + 1)]
    study = swecore.new_study(sources, EXAMPLES[example].rois, methods)
    named = (entry.replace(name=f"{stem}-{n}.npz") for n, entry in enumerate(study.entries, 1))
    return study.replace(entries=tuple(named))


def settle(window: MainWindow) -> None:
    """Wait until nothing has been computing for a few turns, so that layouts have settled too."""
    idle_turns = 0
    while idle_turns < 10:
        QApplication.processEvents()
        time.sleep(0.01)
        idle_turns = idle_turns + 1 if window.session.jobs.is_idle else 0


def photograph(window: MainWindow, name: str, subject: QWidget | None = None) -> None:
    settle(window)
    path = IMAGES / f"{name}.png"
    (subject or window).grab().save(str(path))
    shrink(path)


def shrink(path: Path, width: int = DEFAULT_SIZE.width()) -> None:
    picture = PIL.Image.open(path).convert("RGB")
    picture.thumbnail((width, picture.height))
    method = PIL.Image.Quantize.MAXCOVERAGE
    picture.quantize(method=method, kmeans=1, dither=PIL.Image.Dither.NONE).save(
        path, optimize=True
    )


SCENES: list[Callable[[MainWindow], None]] = [
    main_window,
    welcome,
    thresholds,
    inspector,
    figure_preview,
    phantom_study,
    from_matlab,
    liver_exam,
    ablation,
    scanner_pictures,
]


def main(names: list[str]) -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QApplication([])
    gc.disable()  # Collected on a worker, a discarded widget would crash the process.
    theme.apply(application)
    IMAGES.mkdir(exist_ok=True)
    for scene in (each for each in SCENES if not names or each.__name__ in names):
        with tempfile.TemporaryDirectory() as preferences:
            QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, preferences)
            window = MainWindow(Session())
            window.showNormal()
            window.resize(DEFAULT_SIZE)
            scene(window)
            window.close_without_asking()


if __name__ == "__main__":
    main(sys.argv[1:])
