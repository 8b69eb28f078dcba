"""Run `shearscope` until it has nothing left to do, and print as JSON when each thing was seen.

The arguments are the time at which this process was started, and the files to open.
"""

import json
import sys
import time

from PySide6.QtCore import QTimer

from shearscope import application, launch
from swecore.support.compiling.background import Compilation

STARTED = float(sys.argv[1])


class WatchedWindow(application.MainWindow):
    def __init__(self, session):
        super().__init__(session)
        self.seen_s, self.last_s, self.stall_s = {}, None, 0.0
        self.watch = QTimer(self, interval=5)
        self.watch.timeout.connect(self.look)

    def paintEvent(self, event):
        if self.last_s is None:
            self.last_s = self.seen_s["window"] = time.time() - STARTED
            self.watch.start()

    def look(self):
        now_s, session = time.time() - STARTED, self.session
        self.stall_s, self.last_s = max(self.stall_s, now_s - self.last_s), now_s
        states = {"preview": session.result, "final": session.final_result}
        self.seen_s = {name: now_s for name, state in states.items() if state} | self.seen_s
        if session.final_result and not Compilation.current:
            print(json.dumps(self.seen_s | {"idle": now_s, "stall": self.stall_s}))
            self.watch.stop()
            self.close_without_asking()


if __name__ == "__main__":
    application.MainWindow = WatchedWindow
    launch.main(sys.argv[2:])
