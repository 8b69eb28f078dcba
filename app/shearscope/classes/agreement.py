"""The live confusion matrix, against a simulation's truth or the labelled ROIs."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.classes.tables import ConfusionTable
from shearscope.session import Session
from shearscope.widgets.controls import Choice
from swecore.analysis.agreement import Truth, confusion, labelled_classes

TRUTH, LABELS = "Against the simulated truth", "Against the labelled ROIs"


class AgreementView(QWidget):
    """Hidden while nothing is known about the tissue on screen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._truth = lru_cache(maxsize=1)(Truth)
        self.basis = Choice()
        self.basis.setToolTip("What the classes are checked against")
        self.agreement = theme.label(role="heading")
        self.agreement.setToolTip("The share of the known, trusted area that is classed rightly")
        self.agreement.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        # A label of fixed size can change at every step of a drag without a new layout.
        self.agreement.setFixedSize(100, 20)
        self.table = ConfusionTable()
        header = QHBoxLayout()
        header.addWidget(self.basis, 1)
        header.addWidget(self.agreement)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(header)
        column.addWidget(self.table)
        self.basis.activated.connect(self._refresh)
        session.classes_changed.connect(self._refresh)
        session.rois_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        result, thresholds, classes = session.result, session.thresholds, session.classes
        if not result or not thresholds or classes is None:
            self.hide()
            return
        has_labels = any(roi.tissue in thresholds.names for roi in session.rois)
        bases = [TRUTH] * (result.truth is not None) + [LABELS] * has_labels
        self.basis.offer({each: each for each in bases}, self.basis.currentData())
        self.setVisible(self.basis.count() > 0)
        grid = result.maps.grid
        if result.truth and self.basis.currentText() == TRUTH:
            known = self._truth(result.truth, grid).classes(thresholds)
        elif has_labels:
            known = labelled_classes(grid, session.rois, thresholds)
        else:
            return
        found = confusion(grid, known, classes, len(thresholds.classes))
        self.table.show_confusion(found, thresholds.classes)
        self.agreement.setText("" if np.isnan(found.agreement) else f"{found.agreement:.1%} right")
