"""What is remembered between runs: the layout and the recent files."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QObject, QSettings, Signal

_MAX_RECENT = 10


class Preferences(QObject):
    recent_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._store = QSettings(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, "shearscope", "shearscope", self
        )

    @property
    def recent(self) -> list[str]:
        """Paths, the latest first."""
        paths = self._store.value("recent", [], list)
        return [str(path) for path in paths] if isinstance(paths, list) else []

    @property
    def folder(self) -> str:
        """Where file dialogs start."""
        return str(Path(self.recent[0]).parent) if self.recent else ""

    def remember(self, path: str | Path) -> None:
        self._set_recent(list(dict.fromkeys([str(path), *self.recent]))[:_MAX_RECENT])

    def clear_recent(self) -> None:
        self._set_recent([])

    def layout(self, name: str) -> bytes:
        """Empty when none was kept."""
        state = self._store.value(f"layout/{name}")
        return bytes(state.data()) if isinstance(state, QByteArray) else b""

    def keep_layout(self, name: str, state: bytes) -> None:
        self._store.setValue(f"layout/{name}", QByteArray(state))
        self._store.sync()

    def _set_recent(self, paths: list[str]) -> None:
        self._store.setValue("recent", paths)
        self.recent_changed.emit()
