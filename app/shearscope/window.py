"""The main window: it joins the commands to the session, and decides how the application closes."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QMainWindow, QMenu, QStackedWidget

from shearscope import theme
from shearscope.commands import Commands
from shearscope.dialogs.about import AboutBox
from shearscope.document import StudyFile
from shearscope.editing import edits, entries, sources
from shearscope.editing.editor import Editor, Tool
from shearscope.editing.settings import clear_crop, crop_to_roi
from shearscope.exporting.menu import add_export_actions
from shearscope.panels.acquisitions import AcquisitionList, AcquisitionPanel
from shearscope.panels.status import StatusBar
from shearscope.panels.welcome import Welcome
from shearscope.preferences import Preferences
from shearscope.session import Session
from shearscope.shell.analyses import Analyses
from shearscope.shell.opening import Opener, tell_refusals
from shearscope.shell.recovery import Copy, Recovery
from shearscope.shell.studies import STUDY_FILTER, Studies
from shearscope.shell.workspace import Workspace
from shearscope.widgets import prompts
from swecore.io.inputs import EXAMPLE_PREFIX
from swecore.io.reading import FILE_SUFFIXES
from swecore.study.exam import Job
from swecore.study.examples import EVERY_EXAMPLE, study_example
from swecore.study.model import Study
from swecore.study.storage import SUFFIX
from swecore.support.errors import InputError

DEFAULT_SIZE = QSize(1366, 768)
# A screen lower than this cannot hold the default size and a title bar.
_ROOMY_HEIGHT = 820


class MainWindow(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.commands = session, Commands(self)
        self.preferences, self.editor = Preferences(self), Editor(session, self)
        self.opener = Opener(session, self.preferences, self)
        self.studies = Studies(session, self.preferences, self)
        self.recovery = Recovery(session, self)
        self.analyses = Analyses(session, self.commands, self)
        self.welcome = Welcome(self.preferences, self.commands.open, self.commands.open_folder)
        self.workspace = Workspace(session, self.editor, self.commands, self.preferences)
        self._reading = self.studies.lane, self.opener.lane, session.scheduler.lane
        self.status = StatusBar(
            session, [self.studies.saving, *self._reading], self.commands.cancel
        )
        self.on_refusal: Callable[[list[str]], None] = partial(tell_refusals, self)
        self._may_close = False
        self._assemble()
        self._connect_commands()
        self._connect_state()
        self._restore_layout()

    def open(self, paths: Iterable[str]) -> None:
        """Open the study among the paths, if there is one, and add the rest to it."""
        self._catch_up()
        paths = list(paths)
        studies = [p for p in paths if study_example(p) or Path(p).suffix.lower() == SUFFIX]
        others = [path for path in paths if path not in studies]

        def begin(study: Study, file: StudyFile | None = None) -> None:
            self._begin(study, file)
            if file:
                self.preferences.remember(file.path)
            else:  # An example's result is on its last acquisition.
                self.session.show_entry(study.entries[-1].id)
            self.opener.open(others)

        if len(studies) > 1:
            self.on_refusal(["A window holds one study at a time. Choose one of them."])
        elif studies and (example := study_example(studies[0])):
            self.studies.when_safe(partial(begin, example.study))
        elif studies:
            self.studies.open(Path(studies[0]).absolute(), begin)
        else:
            self.opener.open(others)

    def offer_recovery(self) -> None:
        if copy := self.recovery.abandoned():
            name = copy.origin.path.name if copy.origin else "an untitled study"
            when = time.strftime("%d %B %Y, %H:%M", time.localtime(copy.study_path.stat().st_mtime))
            text = f"ShearScope stopped with unsaved changes to {name} ({when}). Recover them?"
            answers: dict[str, prompts.Answer] = {
                "Recover": partial(self._recover, copy),
                "Discard": partial(self._discard, copy),
            }
            prompts.ask(self, "Unsaved work", text, answers, escape="Later")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.session.scheduler.recheck()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._catch_up()
        if not (self._may_close or self.studies.is_safe):
            event.ignore()
            self.studies.when_safe(self.close_without_asking)
            return
        self._keep_layout()
        self.analyses.close()
        self.hide()
        self.session.close()
        self.recovery.close()

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

    def _assemble(self) -> None:
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.pages.addWidget(self.workspace)
        self.setCentralWidget(self.pages)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.recent_menu, self.export_menu = QMenu("Open recent", self), QMenu("Export", self)
        self.recent_menu.aboutToShow.connect(self._list_recent)
        self.export_menu.setIcon(theme.icon("export-variant"))
        self.exports = add_export_actions(self.export_menu, self.session, self, self._catch_up)
        examples = QMenu("Open example", self)
        for name, example in EVERY_EXAMPLE.items():
            examples.addAction(example.title, partial(self.open, [EXAMPLE_PREFIX + name]))
        workspace, analyses = self.workspace, self.workspace.toolbar_actions
        self.commands.fill_menus(
            self.menuBar(),
            self.recent_menu,
            examples,
            self.export_menu,
            analyses=analyses,
            pictures=workspace.views.toggles,
            panels=[page.action for page in workspace.pages.values()],
        )
        self.toolbar = self.commands.toolbar(self.export_menu, [*analyses, self.exports["report"]])
        self.addActions(list(self.commands.docks.values()))
        self.addToolBar(self.toolbar)
        self.addAction(self.commands.escape)

    def _connect_commands(self) -> None:
        commands, session, stack = self.commands, self.session, self.session.document.undo_stack
        effects: dict[QAction, Callable[[], object]] = {
            commands.new: lambda: self.studies.when_safe(partial(self._begin, Study())),
            commands.open: self._choose_files,
            commands.open_folder: self._choose_folder,
            commands.save: self.studies.save,
            commands.save_as: self.studies.save_as,
            commands.quit: self.close,
            commands.undo: stack.undo,
            commands.redo: stack.redo,
            commands.duplicate: partial(edits.duplicate_selected, session),
            commands.delete: partial(edits.delete_selected, session),
            commands.escape: self.editor.escape,
            commands.previous: partial(entries.show_neighbour, session, -1),
            commands.next: partial(entries.show_neighbour, session, 1),
            commands.rename: lambda: self.workspace.open(AcquisitionPanel).list.rename_current(),
            commands.reject: self._toggle_rejection,
            commands.remove: lambda: entries.remove(session, self._selected_ids()),
            commands.group: self._ask_group,
            commands.ungroup: lambda: entries.set_group(session, self._selected_ids(), None),
            commands.move_up: lambda: entries.move_by_one(session, self._selected_ids(), up=True),
            commands.move_down: lambda: entries.move_by_one(
                session, self._selected_ids(), up=False
            ),
            commands.sort: partial(entries.sort_by_name, session),
            commands.crop: partial(crop_to_roi, session),
            commands.clear_crop: partial(clear_crop, session),
            commands.combine: self._combine,
            commands.separate: partial(entries.separate_current, session),
            commands.reset_sources: partial(sources.forget_corrections, session),
            commands.import_settings: self.opener.correct_import,
            commands.relink: self.studies.choose_relink,
            commands.accept_changes: self.studies.accept_changes,
            commands.resume: lambda: session.scheduler.resume(reread=session.entry),
            commands.cancel: self._cancel,
            commands.hide_marks: lambda: self.editor.hide_marks(commands.hide_marks.isChecked()),
            commands.fit: self.workspace.views.fit,
            commands.reset_layout: self.workspace.reset_layout,
            commands.about: lambda: prompts.show(AboutBox(self)),
        }
        effects |= {
            act: partial(self.editor.set_tool, tool) for tool, act in commands.tools.items()
        }
        effects |= {act: partial(self._set_job, job) for job, act in commands.jobs.items()}
        for action, effect in effects.items():
            action.triggered.connect(lambda _=False, act=action, do=effect: self._perform(act, do))
        commands.share_new.toggled.connect(partial(setattr, self.editor, "shares_new"))

    def _connect_state(self) -> None:
        session, document = self.session, self.session.document
        self.welcome.chosen.connect(lambda path: self.open([path]))
        self.workspace.views.pointed.connect(self.status.show_point)
        self.welcome.started.connect(self._start)
        self.editor.tool_changed.connect(self._show_tool)
        session.job_changed.connect(self._follow_job)
        for source in (self.opener, self.studies):
            source.refused.connect(lambda problems: self.on_refusal(problems))
        changes = session.entry_changed, session.scene_changed, session.selection_changed
        for signal in (
            *changes,
            session.job_changed,
            document.state_changed,
            document.undo_stack.indexChanged,
        ):
            signal.connect(self._show_state)
        self._show_state()

    def _perform(self, action: QAction, effect: Callable[[], object]) -> None:
        """A shortcut in the middle of a drag would pull the study from under it."""
        if action is self.commands.escape or not self.editor.is_dragging:
            self._catch_up()
            effect()

    def _catch_up(self) -> None:
        """So that a command sees a value still being typed, and the inputs as they are now."""
        self.session.scheduler.recheck()
        if isinstance(self.focusWidget(), QLineEdit | QAbstractSpinBox):
            self.workspace.views.setFocus()

    def _set_job(self, job: Job) -> None:
        document = self.session.document
        is_a_look = not (document.path or document.is_modified)
        self.session.edit("Change job", self.session.study.replace(job=job))
        if is_a_look:
            document.mark_unremarkable()

    def _start(self, job: Job) -> None:
        self._set_job(job)
        if job is Job.LIVER_EXAM:
            self.editor.set_tool(Tool.CIRCLE)
        self._choose_files()

    def _follow_job(self) -> None:
        """A liver's acquisitions are repeats in one place, which one ROI serves."""
        self.commands.share_new.setChecked(self.session.study.liver_exam)
        self.workspace.views.over_bmode.setChecked(self.session.study.job is not Job.RESEARCH)

    def _show_tool(self) -> None:
        self.commands.tools[self.editor.tool].setChecked(True)
        self.commands.hide_marks.setChecked(not self.editor.shows_marks)

    def _show_state(self) -> None:
        session, document = self.session, self.session.document
        self.commands.follow(session)
        has_begun = bool(session.entry) or session.study.job is not Job.RESEARCH
        self.pages.setCurrentWidget(self.workspace if has_begun else self.welcome)
        pages = self.workspace.pages.values()
        of_workspace = *(page.action for page in pages), *self.commands.docks.values()
        for action in (self.export_menu.menuAction(), *of_workspace):
            action.setEnabled(has_begun)
        name = document.path.stem if document.path else "Untitled study"
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – ShearScope")
        self.setWindowModified(document.has_unsaved_work)

    def _begin(
        self, study: Study, file: StudyFile | None = None, *, modified: bool = False
    ) -> None:
        self.opener.cancel()
        self.commands.share_new.setChecked(False)
        self.editor.hide_marks(False)
        # Results are filed under paths, and the files may have changed since they were computed.
        self.session.document.reset(Study())
        self.session.document.reset(study, file, modified=modified)

    def _recover(self, copy: Copy) -> None:
        def begin(study: Study, _: StudyFile) -> None:
            self._begin(study, copy.origin, modified=True)
            self.recovery.adopt(copy)

        self.studies.open(copy.study_path, begin)

    def _discard(self, copy: Copy) -> None:
        copy.discard()
        self.offer_recovery()

    def _choose_files(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (SUFFIX, *FILE_SUFFIXES))
        filters = [
            f"Acquisitions and studies ({patterns} DICOMDIR)",
            STUDY_FILTER,
            prompts.ANY_FILE,
        ]
        prompts.choose_files(self, "Open", self.preferences.folder, filters, self.open)

    def _choose_folder(self) -> None:
        start = self.preferences.folder
        prompts.choose_folder(self, "Open folder", start, lambda path: self.open([str(path)]))

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for path in self.preferences.recent:
            self.recent_menu.addAction(path.replace("&", "&&"), partial(self.open, [path]))
        self.recent_menu.addSeparator()
        self.recent_menu.addAction("Clear this list", self.preferences.clear_recent)

    def _selected_ids(self) -> list[str]:
        """The acquisitions selected in the list or, before it is shown, the one on screen."""
        listed, entry = self.findChild(AcquisitionList), self.session.entry
        return listed.selected_ids if listed else [entry.id] if entry else []

    def _ask_group(self) -> None:
        ids, known = self._selected_ids(), (each.group for each in self.session.study.entries)
        offers = list(dict.fromkeys(filter(None, known))) or ["Before", "After"]
        question = "The group's name, such as a visit or a condition:"
        prompts.ask_text(
            self, "Group", question, offers, partial(entries.set_group, self.session, ids), ""
        )

    def _combine(self) -> None:
        try:
            entries.combine(self.session, self._selected_ids())
        except InputError as error:
            prompts.tell(self, "Could not combine", str(error))

    def _toggle_rejection(self) -> None:
        self._show_state()
        if (entry := self.session.entry) is None:
            return
        ids = self._selected_ids()
        reject = partial(entries.set_rejection, self.session, ids)
        if entry.rejection is None:
            subject = f"are these {len(ids)} acquisitions" if len(ids) > 1 else f"is {entry.name}"
            question = f"Why {subject} left out of the summary?"
            prompts.ask_text(self, "Reject", question, entries.USUAL_REJECTIONS, reject)
        else:
            reject(None)

    def _cancel(self) -> None:
        self.studies.lane.cancel()
        self.opener.cancel()
        self.session.scheduler.cancel()

    def _restore_layout(self) -> None:
        self.resize(DEFAULT_SIZE)
        is_restored = self.restoreGeometry(self.preferences.layout("window"))
        if not is_restored and self.screen().availableSize().height() < _ROOMY_HEIGHT:
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _keep_layout(self) -> None:
        self.preferences.keep_layout("window", bytes(self.saveGeometry().data()))
        self.workspace.keep_layout()
