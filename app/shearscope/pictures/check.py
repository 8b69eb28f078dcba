"""The scanner's own colours beside those repainted from the values, which should look alike."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from shearscope import theme
from shearscope.session import Session
from shearscope.views.picture import PictureView, link_views
from swecore.data.picture import Picture


def picture_of(session: Session) -> Picture | None:
    return session.scene.acquisition.picture if session.scene else None


def is_decoded(session: Session) -> bool:
    picture = picture_of(session)
    return picture is not None and picture.repainted is not None


class PicturePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.original = PictureView("As the scanner drew it")
        self.repainted = PictureView("Repainted from the values read")
        self.facts = theme.label(wrap=True)
        self.facts.setFixedWidth(190)
        link_views(self.original, self.repainted)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(2, 4, 2, 2)
        layout.addWidget(self.original, 1)
        layout.addWidget(self.repainted, 1)
        layout.addWidget(self.facts)
        session.scene_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        picture, scene = picture_of(self._session) or Picture(), self._session.scene
        bmode = scene.acquisition.bmode if scene else None
        for view, colours in (
            (self.original, picture.colours),
            (self.repainted, picture.repainted),
        ):
            view.key.hide()
            view.set_calibrated(self._session.calibrated)
            view.set_note("" if colours is not None else "There is no elastogram here")
            if bmode and colours is not None:
                view.set_colours(bmode.grid, colours)
            else:
                view.set_underlay(None)
        facts = (fact for fact in picture.facts if not fact[0].startswith("Pane"))
        lines = [str(picture.subject), *(f"{label}: {text}" for label, text in facts)]
        if picture.repainted is not None:
            lines.append("These values are the scanner's own. Grey within the map is a hole.")
        self.facts.setText("\n\n".join(filter(None, lines)))
