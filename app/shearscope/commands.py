"""Every command's name, icon, shortcut and tip, and their places in the menus and the toolbar."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QSizePolicy, QToolBar, QToolButton, QWidget

from shearscope import theme
from shearscope.editing import sources
from shearscope.editing.editor import Tool
from shearscope.session import Session
from swecore.data.selection import Crop
from swecore.study.exam import Job

_TOOLS = {
    Tool.SELECT: ("Select", "cursor-default-outline", "V", "Move and resize ROIs, or pan"),
    Tool.RECTANGLE: ("Rectangle", "rectangle-outline", "R", "Drag, or click for 10 × 5 mm"),
    Tool.ELLIPSE: ("Ellipse", "ellipse-outline", "E", "Drag, or click for 10 × 5 mm"),
    Tool.CIRCLE: ("Circle", "circle-outline", "C", "Drag, or click for 10 mm across"),
    Tool.POLYGON: ("Polygon", "vector-polygon", "P", "Click each corner, then the first again"),
    Tool.FREEHAND: ("Freehand", "lasso", "F", "Drag around the region"),
    Tool.CALLIPER: ("Calliper", "ruler", "M", "Drag to measure a distance"),
    Tool.LESION: (
        "Outline lesion",
        "auto-fix",
        "L",
        "Click a lesion to outline it at the thresholds",
    ),
}


class Commands(QObject):
    """Plain actions. The main window says what they do and when they are enabled."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        make = partial(make_action, self)
        self.new = make("New study", "file-outline", "Ctrl+N")
        self.open = make(
            "Open…", "folder-open-outline", "Ctrl+O", "Add acquisitions, or open a study"
        )
        self.open_folder = make(
            "Open folder…", "folder-multiple-image", "Ctrl+Shift+O", "Choose a scanner's pictures"
        )
        self.save = make("Save", "content-save-outline", "Ctrl+S", "Save the study")
        self.save_as = make("Save as…", keys="Ctrl+Shift+S")
        self.quit = make("Quit", keys="Ctrl+Q")
        self.undo = make("Undo", "undo", "Ctrl+Z")
        self.redo = make("Redo", "redo", "Ctrl+Shift+Z; Ctrl+Y")
        self.duplicate = make("Duplicate", "content-copy", "Ctrl+D", "Copy the ROI or calliper")
        self.delete = make("Delete", "delete-outline", "Del", "Delete the ROI or calliper")
        self.share_new = make("Draw on all acquisitions", "link-variant", tip="Share new ROIs")
        self.escape = make("Back to selecting", keys="Esc")
        self.previous = make("Previous", "chevron-up", "PgUp")
        self.next = make("Next", "chevron-down", "PgDown")
        self.rename = make("Rename", "pencil-outline")
        self.reject = make("Reject…", "cancel", "Ctrl+R", "Leave out of the summary, with a reason")
        self.remove = make("Remove", "playlist-remove", tip="Take out of the study; the file stays")
        self.group = make("Group…", "tag-outline", "Ctrl+G", "Groups are summarised apart")
        self.ungroup = make("Ungroup", keys="Ctrl+Shift+G")
        self.move_up = make("Move up", keys="Alt+Up")
        self.move_down = make("Move down", keys="Alt+Down")
        self.sort = make("Sort by name", "sort-alphabetical-ascending")
        self.crop = make("Crop to ROI", "crop", tip="Measure only the box around the selected ROI")
        self.clear_crop = make("Clear crop")
        self.combine = make(
            "Combine as shots", "call-merge", tip="Make one map from the selected acquisitions"
        )
        self.separate = make("Separate files", "call-split", tip="Give each file its own map again")
        self.reset_sources = make("Reset sources", tip="Forget where the sources were dragged")
        self.import_settings = make("Import settings…", "tune")
        self.relink = make("Relink…", "file-find-outline")
        self.accept_changes = make("Accept new contents")
        self.resume = make("Compute again", "refresh", "F5")
        self.cancel = make("Cancel", "stop-circle-outline", "Ctrl+.", "Stop reading and computing")
        self.fit = make("Fit", "fit-to-screen-outline", "Ctrl+0", "Show the whole picture")
        self.hide_marks = make("Hide marks", "eye-off-outline", "H", "See the pictures bare")
        self.reset_layout = make("Reset layout")
        self.learn = make("Learn classes…", "school-outline")
        self.truth = make("Profile and truth…", "target")
        self.about = make("About ShearScope", "information-outline")
        self.docks = {
            "list": make("List of acquisitions", "format-list-bulleted", "F7"),
            "side": make("Side panel", "dock-left", "F8"),
            "bottom": make("Bottom panel", "dock-bottom", "F9"),
        }
        self.share_new.setIconText("On all")
        for action in (self.share_new, self.reject, self.hide_marks, *self.docks.values()):
            action.setCheckable(True)
        self.tools = {tool: make(*description) for tool, description in _TOOLS.items()}
        self.jobs = {job: make(job.label) for job in Job}
        for alternatives in (self.tools.values(), self.jobs.values()):
            group = QActionGroup(self)
            for action in alternatives:
                action.setCheckable(True)
                group.addAction(action)
        self.tools[Tool.SELECT].setChecked(True)

    @property
    def for_acquisition(self) -> list[QAction]:
        of_shots = self.combine, self.separate, self.reset_sources
        groups = (
            (self.rename, self.reject, self.remove),
            (self.group, self.ungroup, self.move_up, self.move_down, self.sort),
            of_shots,
            (self.crop, self.clear_crop, self.import_settings, self.relink),
        )
        return [each for group in groups for each in (self._separator(), *group)][1:]

    def _separator(self) -> QAction:
        line = QAction(self)
        line.setSeparator(True)
        return line

    def follow(self, session: Session) -> None:
        """Enable only what can be done now."""
        entry, scene, stack = session.entry, session.scene, session.document.undo_stack
        analyses = self.learn, self.truth
        of_entry = self.rename, self.reject, self.remove, self.previous, self.next, self.resume
        conditions = {
            (*of_entry, *analyses, self.share_new, self.group): entry,
            (self.save, self.save_as): entry or session.document.path or session.study.typed_values,
            (self.import_settings, self.relink): entry and not entry.input.example,
            (*self.tools.values(), self.fit, self.hide_marks): scene,
            (self.duplicate, self.delete): session.selected_id,
            (self.combine, self.move_up, self.move_down, self.sort): len(session.study.entries) > 1,
            (self.ungroup,): any(each.group for each in session.study.entries),
            (self.crop,): session.roi,
            (self.clear_crop,): session.settings.of(Crop) != Crop(),
            (self.separate,): entry and entry.input.others,
            (self.reset_sources,): sources.corrections(session),
            (self.undo,): stack.canUndo(),
            (self.redo,): stack.canRedo(),
        }
        for actions, condition in conditions.items():
            for action in actions:
                action.setEnabled(bool(condition))
        self.jobs[session.study.job].setChecked(True)
        self.reject.setChecked(bool(entry and entry.rejection is not None))
        self.undo.setText(f"Undo {stack.undoText()}".strip().replace("&", "&&"))
        self.redo.setText(f"Redo {stack.redoText()}".strip().replace("&", "&&"))

    def fill_menus(
        self,
        bar: QMenuBar,
        recent: QMenu,
        examples: QMenu,
        export: QMenu,
        *,
        analyses: Sequence[QAction],
        pictures: Sequence[QAction],
        panels: Sequence[QAction],
    ) -> None:
        opening = self.new, self.open, self.open_folder, recent, examples
        files = *opening, None, self.save, self.save_as, export
        tools = *self.tools.values(), None, self.share_new
        panel_menu = QMenu("Panels", bar)
        panel_menu.addActions(panels)
        layout = *pictures, None, panel_menu, self.reset_layout
        computing = self.resume, self.cancel
        contents: dict[str, tuple[QAction | QMenu | None, ...]] = {
            "&File": (*files, None, self.quit),
            "&Edit": (self.undo, self.redo, None, self.duplicate, self.delete),
            "&Acquisition": (
                self.previous,
                self.next,
                None,
                *self.for_acquisition,
                None,
                *computing,
            ),
            "&Draw": tools,
            "Anal&yse": (*analyses, None, self.learn, self.truth),
            "&View": (*self.jobs.values(), None, self.fit, self.hide_marks, None, *layout),
            "&Help": (self.about,),
        }
        for title, items in contents.items():
            menu = bar.addMenu(title)
            for item in items:
                if isinstance(item, QMenu):
                    menu.addMenu(item)
                elif item:
                    menu.addAction(item)
                else:
                    menu.addSeparator()

    def toolbar(self, export: QMenu, analyses: Sequence[QAction]) -> QToolBar:
        bar = QToolBar("Tools", movable=False, iconSize=QSize(18, 18))
        bar.toggleViewAction().setVisible(False)
        labelled = *analyses, export.menuAction()
        groups = (
            (self.open, self.save),
            (self.undo, self.redo),
            tuple(self.tools.values()),
            (self.share_new, self.delete),
            (self.fit, self.hide_marks),
            labelled,
        )
        for group in groups:
            if bar.actions():
                bar.addSeparator()
            bar.addActions(group)
        for action in (*labelled, self.share_new):
            button = bar.widgetForAction(action)
            assert isinstance(button, QToolButton)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        bar.addActions([self.docks["side"], self.docks["bottom"]])
        return bar


def make_action(
    parent: QObject, text: str, icon: str = "", keys: str = "", tip: str = ""
) -> QAction:
    action = QAction(text, parent)
    if icon:
        action.setIcon(theme.icon(icon))
    action.setShortcuts(QKeySequence.listFromString(keys) if keys else [])
    shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    heading = text.rstrip("…") + (f" ({shortcut})" if shortcut else "")
    action.setToolTip(f"{heading}\n{tip}".strip())
    return action
