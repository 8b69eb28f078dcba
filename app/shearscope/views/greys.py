"""The controls for the B-mode's brightness and contrast."""

import math

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFormLayout, QFrame, QPushButton, QSlider

from shearscope.session import Session

_STEPS = 100
# At the slider's ends. Its middle is a gain of 1.
_MOST_CONTRAST = 4.0


class Greys(QFrame):
    """Edits the study's `Colors`, so that exports look as the window does."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setProperty("role", "popup")
        self.brightness, self.contrast = self._slider(), self._slider()
        self.reset = QPushButton("Reset")
        form = QFormLayout(self)
        form.addRow("Brightness", self.brightness)
        form.addRow("Contrast", self.contrast)
        form.addRow("", self.reset)
        self.brightness.valueChanged.connect(lambda n: self._edit(bmode_brightness=n / _STEPS))
        self.contrast.valueChanged.connect(
            lambda n: self._edit(bmode_contrast=_MOST_CONTRAST ** (n / _STEPS))
        )
        self.reset.clicked.connect(lambda: self._edit(bmode_brightness=0.0, bmode_contrast=1.0))
        session.colors_changed.connect(self._refresh)

    def _slider(self) -> QSlider:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(-_STEPS, _STEPS)
        slider.setMinimumWidth(160)
        slider.sliderReleased.connect(self._session.end_gesture)
        return slider

    def _edit(self, **changes: float) -> None:
        study = self._session.study
        colors = study.colors.replace(**changes)
        self._session.edit("Adjust B-mode", study.replace(colors=colors), tuple(changes))

    def _refresh(self) -> None:
        colors = self._session.colors
        shares = colors.bmode_brightness, math.log(colors.bmode_contrast, _MOST_CONTRAST)
        for slider, share in zip((self.brightness, self.contrast), shares, strict=True):
            with QSignalBlocker(slider):
                slider.setValue(round(share * _STEPS))
