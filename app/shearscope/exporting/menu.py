"""The Export menu's items."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from shearscope import theme
from shearscope.exporting.exports import Exports
from shearscope.session import Session


def add_export_actions(
    menu: QMenu, session: Session, parent: QWidget, prepare: Callable[[], None] = lambda: None
) -> dict[str, QAction]:
    """Fill a menu, and return its actions by their object names. Each calls `prepare` first."""
    exports, actions = Exports(session, parent), {}

    def add(command: Callable[[], None], text: str, icon: str, tip: str, keys: str = "") -> None:
        action = menu.addAction(theme.icon(icon), text)
        action.setObjectName(command.__name__)
        action.setShortcut(keys)
        action.setToolTip(tip)
        action.triggered.connect(lambda: prepare())
        action.triggered.connect(partial(exports.attempt, command))
        actions[command.__name__] = action

    def enable() -> None:
        for action in actions.values():
            action.setEnabled(bool(session.entry or session.study.typed_values))

    add(exports.everything, "&Everything…", "folder-outline", "Tables, figure, report and maps")
    menu.addSeparator()
    add(
        exports.report,
        "&Report…",
        "file-document-outline",
        "Preview it, and save it as PDF or DICOM",
        "Ctrl+P",
    )
    add(exports.figure, "&Figure…", "image-outline", "Choose its panels, marks and size")
    add(exports.movie, "&Wave movie…", "filmstrip", "As an animated GIF")
    menu.addSeparator()
    add(exports.tables, "&Tables…", "table", "All as a workbook, or measurements as CSV", "Ctrl+E")
    add(exports.summary, "&Summary table…", "sigma", "Across acquisitions, with the verdict")
    add(exports.methods, "Methods side &by side…", "table-column", "Each ROI's mean by each method")
    add(exports.copy, "&Copy measurements", "content-copy", "For a spreadsheet", "Ctrl+Shift+C")
    menu.addSeparator()
    add(exports.maps, "&Maps, classes and masks…", "layers-outline", "NumPy, MATLAB, NRRD or TIFF")
    add(exports.motion, "Tracked m&otion…", "waves", "In the plain layout, which opens again")
    add(
        exports.dicom, "&DICOM picture…", "hospital-box-outline", "With only the ticked identifiers"
    )
    add(
        exports.patient_dicom,
        "DICOM picture for a &patient…",
        "account-outline",
        "Copies the identifiers of a DICOM file that you choose",
    )
    menu.addSeparator()
    add(exports.rois_to_imagej, "ROIs to &ImageJ…", "export", "To fit the maps' TIFF")
    add(exports.rois_from_imagej, "ROIs from Image&J…", "import", "As drawn on the maps' TIFF")
    menu.setToolTipsVisible(True)
    session.study_changed.connect(enable)
    enable()
    return actions
