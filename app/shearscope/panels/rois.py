"""The ROIs of the acquisition on screen: the selected one's controls, over the table of all."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from shearscope.panels.roi_properties import RoiProperties
from shearscope.panels.roi_table import RoiTable
from shearscope.session import Session


class RoiPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.properties, self.table = RoiProperties(session), RoiTable(session)
        self.table.setMinimumHeight(70)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 3, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.properties)
        layout.addWidget(self.table, 1)
