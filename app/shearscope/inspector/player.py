"""Play, pause and scrub through a record's frames."""

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent
from PySide6.QtWidgets import QHBoxLayout, QSlider, QToolButton, QWidget

from shearscope import theme
from shearscope.widgets.controls import Choice, tool_button
from swecore.support.arrays import FloatArray
from swecore.support.units import MS

_RATES_HZ = (60, 30, 10)


class _Scrubber(QSlider):
    """A press anywhere takes the handle there, ready to drag, where Qt would step a page."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setValue(round(self.maximum() * event.position().x() / self.width()))
        super().mousePressEvent(event)


class Player(QWidget):
    """moved: `frame` and `time_s` are different."""

    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._t_s: FloatArray = np.zeros(1)
        self.timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self.button = QToolButton()
        self.button.setCheckable(True)
        self.button.setShortcut(Qt.Key.Key_Space)
        self.button.setToolTip("Play or pause (Space)")
        self.slider = _Scrubber(Qt.Orientation.Horizontal)
        self.slider.setMaximum(0)
        self.slider.setPageStep(1)
        self.slider.setToolTip("Drag through the frames, or step with the arrow keys")
        self.clock = theme.label()
        self.clock.setFixedWidth(self.fontMetrics().horizontalAdvance("00000.00 ms"))
        self.clock.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.rate = Choice([f"{rate} frames/s" for rate in _RATES_HZ], "Playback speed")
        self.rate.setMinimumContentsLength(7)
        self.leave_out = tool_button("image-remove-outline", "Leave out this frame")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self.button, self.slider, self.clock, self.leave_out, self.rate):
            row.addWidget(widget)
        self.button.toggled.connect(self._run)
        self.rate.currentIndexChanged.connect(self._run)
        self.timer.timeout.connect(self._advance)
        self.slider.sliderPressed.connect(self.pause)
        self.slider.valueChanged.connect(self._announce)
        self._run()

    @property
    def frame(self) -> int:
        return self.slider.value()

    @property
    def time_s(self) -> float:
        return float(self._t_s[self.frame])

    def set_times(self, t_s: FloatArray | None) -> None:
        """The frames' times, or None when there is nothing to play."""
        self.setEnabled(t_s is not None)
        if t_s is None:
            self.pause()
            self.clock.clear()
        else:
            self._t_s = t_s
            self.slider.setMaximum(len(t_s) - 1)
            self._announce()

    def show_stored_frame(self, number: int | None) -> None:
        """The file's own number for the frame on screen; None for one that bridges a gap."""
        self.leave_out.setEnabled(number is not None)
        self.leave_out.setToolTip(
            f"Leave out frame {number}" if number else "This frame bridges a gap in the record"
        )

    def seek(self, time_s: float) -> None:
        self.pause()
        self.slider.setValue(int(np.abs(self._t_s - time_s).argmin()))

    def pause(self) -> None:
        self.button.setChecked(False)

    def hideEvent(self, event: QHideEvent) -> None:
        self.pause()

    def _run(self) -> None:
        is_playing = self.button.isChecked()
        self.button.setIcon(theme.icon("pause" if is_playing else "play"))
        if is_playing:
            self.timer.start(1000 // _RATES_HZ[self.rate.currentIndex()])
        else:
            self.timer.stop()

    def _advance(self) -> None:
        self.slider.setValue((self.frame + 1) % len(self._t_s))

    def _announce(self) -> None:
        self.clock.setText(f"{self.time_s / MS:.2f} ms")
        self.moved.emit()
