"""Compile in the background on the first run, and say so in the status bar."""

from PySide6.QtCore import QObject, QTimer

from shearscope import theme
from shearscope.window import MainWindow
from swecore.support.compiling.background import Compilation

_POLL_MS = 200
_NOTICE = "First run: compiling for this computer"
_EXPLANATION = (
    "ShearScope compiles its methods once, in the background. You can carry on working.\n"
    "A map that needs a method which is not ready yet waits for it."
)


class FirstRun(QObject):
    """Watches a compilation until it ends or the session closes."""

    def __init__(self, window: MainWindow, compilation: Compilation) -> None:
        super().__init__(window)
        self._compilation = compilation
        self.notice = theme.label(_NOTICE, "warning")
        self.notice.setToolTip(_EXPLANATION)
        window.status.insertPermanentWidget(1, self.notice)
        window.session.closing.connect(compilation.stop)
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def _poll(self) -> None:
        if not self._compilation.is_running:
            self._timer.stop()
            self.notice.hide()
            self._compilation.close()
