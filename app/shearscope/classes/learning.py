"""Learn classes from labelled ROIs, see how well they hold, and adopt them."""

from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.classes.files import ask_to_load, ask_to_save
from shearscope.classes.labels import LabelTree
from shearscope.classes.tables import ConfusionTable
from shearscope.exporting.plots import PlotView
from shearscope.session import Session
from shearscope.widgets.controls import Choice
from swecore.analysis.learning import LEARNERS, Learned, learn
from swecore.analysis.thresholds import Thresholds
from swecore.analysis.tuning import QUANTITY_CHOICES, colored_like
from swecore.export.plot import Curve, Plot, Style
from swecore.study.labels import labelled_entries, labelled_maps

_ROC = "ROC on unseen tissue"


class LearningDialog(QDialog):
    """Learns again whenever a label, a map or an option changes, so nothing shown is stale."""

    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Learn classes from ROIs")
        self.resize(940, 600)
        self._session = session
        self._lane = session.jobs.lane(self)
        self._request: object = None
        self.thresholds: Thresholds | None = None
        self.labels = LabelTree(session)
        self.quantities, self.learner = Choice(QUANTITY_CHOICES), Choice(LEARNERS.values())
        for title, quantities in QUANTITY_CHOICES.items():
            if session.thresholds and session.thresholds.quantities == quantities:
                self.quantities.setCurrentText(title)
        self.extra_rules = QSpinBox(maximum=8)
        self.extra_rules.setToolTip("Rules that a tree may use beyond one for each class")
        self.roc = PlotView(session, _ROC)
        self.roc.plot.setMouseEnabled(False, False)
        self.roc.plot.hideButtons()
        self.confusion = ConfusionTable()
        self.rules = QPlainTextEdit(readOnly=True)
        self.rules.setFixedHeight(84)
        self.status = theme.label(role="muted", wrap=True)
        self.load, self.save = QPushButton("Load…"), QPushButton("Save…")
        self.adopt, self.dismiss = QPushButton("Adopt as thresholds"), QPushButton("Close")
        self._lay_out()
        self.quantities.currentIndexChanged.connect(self._follow)
        self.learner.currentIndexChanged.connect(self._follow)
        self.extra_rules.valueChanged.connect(self._follow)
        self.load.clicked.connect(self._load)
        self.save.clicked.connect(self._save)
        self.adopt.clicked.connect(self._adopt)
        self.dismiss.clicked.connect(self.close)
        self._lane.progressed.connect(
            lambda done, _: self.roc.note.setText(f"Learning… {done:.0%}")
        )
        session.study_changed.connect(self._follow)
        session.results_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._lane.is_busy:
            self._lane.cancel()
            self._request = None

    def _lay_out(self) -> None:
        form = QFormLayout()
        form.addRow("Learn from", self.quantities)
        form.addRow("Classifier", self.learner)
        form.addRow("Extra rules", self.extra_rules)
        left, right, sides, buttons = QVBoxLayout(), QVBoxLayout(), QHBoxLayout(), QHBoxLayout()
        left.addWidget(theme.label("Say what tissue each ROI holds", "heading"))
        left.addWidget(self.labels, 1)
        left.addLayout(form)
        right.addWidget(self.roc, 1)
        for widget in (self.confusion, theme.label("Rules", "heading"), self.rules, self.status):
            right.addWidget(widget)
        sides.setSpacing(12)
        sides.addLayout(left, 4)
        sides.addLayout(right, 5)
        for button in (self.load, self.save, self.adopt, self.dismiss):
            button.setAutoDefault(False)  # Enter belongs to the label being typed.
            buttons.addWidget(button)
        buttons.insertStretch(2)
        column = QVBoxLayout(self)
        column.addLayout(sides, 1)
        column.addLayout(buttons)

    def _follow(self) -> None:
        if not self.isVisible():
            return
        self.labels.refresh()
        study, results = self._session.study, self._session.scheduler
        outcomes = {entry.id: results.outcome(entry.id) for entry in labelled_entries(study)}
        pending = sum(outcome.is_pending for outcome in outcomes.values())
        maps = {key: outcome.result.maps for key, outcome in outcomes.items() if outcome.result}
        labelled = labelled_maps(study, maps)
        quantities = QUANTITY_CHOICES[self.quantities.currentText()]
        learner, extra = list(LEARNERS)[self.learner.currentIndex()], self.extra_rules.value()
        self.extra_rules.setEnabled(learner == "tree")
        request = [(each.maps, each.rois) for each in labelled], pending, quantities, learner, extra
        if request == self._request:
            return
        self._request = request
        if pending:
            self._show_only(f"Waiting for maps: {len(outcomes) - pending} of {len(outcomes)} done.")
            return
        self._show_only("Learning…")
        self._lane.run(
            lambda progress: learn(
                labelled, quantities, learner, extra_rules=extra, progress=progress
            ),
            partial(self._show_learned, unmapped=len(outcomes) - len(maps)),
            lambda error: self._show_only(str(error)),
        )

    def _show_only(self, note: str, thresholds: Thresholds | None = None) -> None:
        """A note in place of the validation, and the rules if there are any."""
        self._lane.cancel()
        self.roc.reset(note)
        self.confusion.hide()
        self._show_rules(thresholds)

    def _show_rules(self, thresholds: Thresholds | None, remarks: str = "") -> None:
        self.thresholds = thresholds
        self.rules.setPlainText("\n".join(thresholds.describe()) if thresholds else "")
        self.status.setText(thresholds.source + remarks if thresholds else "")
        self.adopt.setEnabled(thresholds is not None)
        self.save.setEnabled(thresholds is not None)

    def _show_learned(self, learned: Learned, unmapped: int) -> None:
        thresholds = learned.thresholds
        thresholds = colored_like(thresholds, self._session.thresholds or thresholds)
        curves = [Curve("Chance", [0, 1], [0, 1], Style.DASHED, None)]
        for tissue, roc in zip(thresholds.classes, learned.rocs, strict=True):
            rates = roc.false_positive_rate, roc.true_positive_rate
            curves.append(Curve(f"{tissue.name}: AUC {roc.auc:.3f}", *rates, shade=tissue.color))
        labels = "False positive rate", "True positive rate"
        detail = f"{learned.confusion.agreement:.1%} right"
        self.roc.show_plot(Plot(_ROC, *labels, tuple(curves), detail=detail))
        self.confusion.show_confusion(learned.confusion, thresholds.classes)
        self.confusion.show()
        left_out = {
            "ROIs with no trusted values": learned.data.empty_rois,
            "acquisitions with no map": unmapped,
        }
        remarks = (f" Left out, {kind}: {count}." for kind, count in left_out.items() if count)
        self._show_rules(thresholds, "".join(remarks))

    def _adopt(self) -> None:
        study = self._session.study.replace(thresholds=self.thresholds)
        self._session.edit("Adopt learned classes", study)
        self.status.setText("Adopted: every map of the study is now classed by these rules.")

    def _load(self) -> None:
        def show(loaded: Thresholds) -> None:
            self._show_only(f"“{loaded.name}” was loaded, and not tested here.", loaded)

        ask_to_load(self, show, self.status.setText)

    def _save(self) -> None:
        if self.thresholds:
            ask_to_save(self, self.thresholds, self.status.setText, self.status.setText)
