from PySide6.QtWidgets import QWidget

from shearscope.widgets.controls import ProgressBar


def test_progress_paints_nothing_until_the_event_loop_runs(qtbot):
    paints = []

    class Window(QWidget):
        def paintEvent(self, event):
            paints.append(event.rect())

    qtbot.addWidget(window := Window())
    bar = ProgressBar(window)
    window.show()
    qtbot.waitUntil(lambda: bool(paints))
    paints.clear()
    window.update()
    bar.setValue(50)
    assert (paints, bar.value()) == ([], 50)
    qtbot.waitUntil(lambda: bool(paints))
