"""The warm main window at 1366 × 768, worked with real mouse events."""

import time
from contextlib import contextmanager
from functools import partial

import numpy as np
from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from shearscope import theme
from shearscope.application import start_work
from shearscope.classes.panel import ThresholdsPanel
from shearscope.editing.settings import change_settings
from shearscope.inspector.window import Inspector
from shearscope.session import Session
from shearscope.window import DEFAULT_SIZE, MainWindow
from swecore.data.roi import Circle, Roi
from swecore.support.compiling.background import Compilation
from tests.app.user import LEFT, User
from tests.benchmarks.maps import example_file, final_map
from tests.benchmarks.measures import elapsed, figure, header, peak_memory_mb, scratch

ACQUISITIONS = 100


def run_until(is_done, action=lambda: None):
    """Do something and run the event loop. Returns the loop's longest stall in ms."""
    loop, ticks_s = QEventLoop(), [time.perf_counter()]

    def tick():
        ticks_s.append(time.perf_counter())
        if len(ticks_s) > 10 and is_done():
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    action()
    loop.exec()
    return 1e3 * np.diff(ticks_s).max()


def drawn_ms(action, *arguments):
    """The first round of events lays out, and the second paints."""
    steps = partial(action, *arguments), QApplication.processEvents, QApplication.processEvents
    return 1e3 * sum(map(elapsed, steps))


def drag(what, widget, start):
    """Report the time that 19 of 20 steps keep within."""
    QTest.mouseMove(widget, start)
    QTest.qWait(30)
    QTest.mousePress(widget, LEFT, pos=start)
    steps_ms = []
    for step in range(100):
        time.sleep(0.012)  # pyqtgraph drops moves that come faster than a screen could show.
        place = start + QPoint(3, 0) * (2 + abs(step % 20 - 10))
        steps_ms.append(drawn_ms(QTest.mouseMove, widget, place))
    QTest.mouseRelease(widget, LEFT, pos=place)
    figure(f"Drag step: {what}", np.percentile(steps_ms, 95), "ms")


class Tour:
    def __init__(self, window):
        self.window, self.session = window, window.session
        self.user = User(window, self.settle)

    def settle(self, action=lambda: None):
        return run_until(lambda: self.session.jobs.is_idle, action)

    def stall(self, what, action, *arguments):
        figure(f"Worst stall: {what}", self.settle(partial(action, *arguments)), "ms")

    def drag_roi(self, what):
        before = self.session.rois[0].shape
        drag(what, self.user.canvas(), self.user.pixel((1e3 * before.x_m, 1e3 * before.z_m)))
        assert self.session.rois[0].shape != before

    def example(self, name):
        self.stall(f"opening {name}", self.window.open, [f"example:{name}"])
        self.user.show_tab("Thresholds")
        self.drag_roi(f"an ROI on {name}")
        plot, before = self.user.panel(ThresholdsPanel).plot, self.session.thresholds
        handle = plot.handles[1].pos()
        place = plot.getViewBox().mapViewToScene(QPointF(handle.x(), handle.y() or 0.5))
        drag(f"a threshold on {name}", plot.viewport(), plot.mapFromScene(place))
        assert self.session.thresholds != before
        self.session.document.undo_stack.undo()

    def switching(self):
        entries = self.session.study.entries * 3
        worst_ms = max(drawn_ms(self.session.show_entry, entry.id) for entry in entries)
        assert self.session.final_result
        figure("Returning to a computed acquisition", worst_ms, "ms")

    def analyses(self):
        commands, workspace = self.window.commands, self.window.workspace
        for action in (*workspace.toolbar_actions, commands.truth, commands.learn):
            self.stall(f"first opening “{action.iconText()}”", action.trigger)
            if action is workspace.pages["Inspect"].action:
                slider = workspace.panel(Inspector).player.slider
                drag("the movie", slider, slider.rect().center())
            self.window.analyses.close()
        workspace.reset_layout()

    def previews(self):
        for title in ("Series", "Accuracy", "Study summary"):
            self.stall(
                f"first opening “{title}”", self.window.workspace.pages[title].action.trigger
            )
        self.window.workspace.reset_layout()
        for name in ("report", "figure"):
            action = self.window.exports[name]
            time_s = elapsed(self.stall, f"previewing the {name}", action.trigger)
            figure(f"The {name}'s first preview", time_s, "s")
            self.user.dialog().reject()

    def large_map(self):
        path, axis_m = scratch("maps.npz"), np.arange(500) * 1e-4
        speed = np.random.default_rng(0).uniform(1, 3, (500, 500))
        np.savez(path, z_m=axis_m, x_m=axis_m, swv_m_s=speed)
        self.user.open(path)
        roi = Roi(name="All", shape=Circle(x_m=0.025, z_m=0.025, diameter_m=0.05))
        self.session.edit("Draw", self.session.study.with_entry(self.session.entry.id, rois=(roi,)))
        self.drag_roi("an ROI that spans a 500 × 500 map")

    def cancelling(self):
        """At moments spread over tracking, the preview and the inversion."""
        latencies_s = []
        for attempt, delay_ms in enumerate(range(20, 900, 80)):
            uncached = {"sound_speed_m_s": 1541 + attempt}
            change_settings(self.session, "Change", uncached, shared=True)
            wait = QEventLoop()
            QTimer.singleShot(delay_ms, wait.quit)
            wait.exec()
            latencies_s.append(elapsed(self.settle, self.window.commands.cancel.trigger))
        figure("Cancel, until the threads have stopped", 1e3 * max(latencies_s), "ms")

    def large_study(self):
        paths = [scratch(f"{number}.npz") for number in range(ACQUISITIONS)]
        for path in paths:
            path.hardlink_to(example_file("needle-phantom"))
        self.window.commands.new.trigger()
        self.user.answer("Discard")
        change_settings(self.session, "Change", {"method": "cross-correlation"}, shared=True)
        study = f"{ACQUISITIONS} needle-phantom files"
        time_s = elapsed(self.stall, f"opening {study}", self.window.open, map(str, paths))
        assert len(self.session.study.entries) == ACQUISITIONS
        figure(f"{study}: every `cross-correlation` map", time_s, "s")
        figure(f"{study}: peak memory", peak_memory_mb(), "MB")


@contextmanager
def touring():
    """A window whose kernels are compiled."""
    application, collector = QApplication([]), GarbageCollector()
    theme.apply(application)
    window = MainWindow(Session())
    window.showNormal()
    window.resize(DEFAULT_SIZE)
    tour = Tour(window)
    tour.settle(lambda: start_work(window, []))
    run_until(lambda: not Compilation.current)
    yield tour
    collector.timer.stop()
    window.close_without_asking()


def main():
    for name in ("needle-phantom", "liver-wave"):
        final_map(example_file(name), "auto")
    with touring() as tour:
        header("What", "Measured")
        tour.example("liver-wave")
        tour.example("needle-phantom")
        tour.switching()
        tour.analyses()
        tour.previews()
        tour.cancelling()
        tour.large_map()
        tour.large_study()


if __name__ == "__main__":
    main()
