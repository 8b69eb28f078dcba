"""The analysis dialogs. Each is made on first use and then kept, since it follows the session."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from shearscope.classes.learning import LearningDialog
from shearscope.commands import Commands
from shearscope.dialogs.truth import TruthDialog
from shearscope.session import Session

Kind = Callable[[Session, QWidget], QWidget]


class Analyses:
    def __init__(self, session: Session, commands: Commands, parent: QWidget) -> None:
        self._session, self._parent = session, parent
        self.windows: dict[Kind, QWidget] = {}
        kinds: dict[QAction, Kind] = {commands.learn: LearningDialog, commands.truth: TruthDialog}
        for action, kind in kinds.items():
            action.triggered.connect(lambda _=False, kind=kind: self.show(kind))

    def show(self, kind: Kind) -> None:
        if kind not in self.windows:
            self.windows[kind] = kind(self._session, self._parent)
        window = self.windows[kind]
        window.show()
        window.raise_()
        window.activateWindow()

    def close(self) -> None:
        for window in self.windows.values():
            window.close()
