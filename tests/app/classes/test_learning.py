import numpy as np
import pytest
from PySide6.QtCore import Qt

from shearscope.classes.learning import LearningDialog
from shearscope.classes.panel import ThresholdsPanel
from tests.analysis.exact_maps import box
from tests.app.acquisitions import write_maps
from tests.app.controls import choose, give_paths

LEFT = Qt.MouseButton.LeftButton
LESION, AROUND = box(5, 20, 4, 4, name="Lesion"), box(-8, 22, 4, 4, name="Around")


@pytest.fixture
def dialog(qtbot, session, settle, load, tmp_path):
    """Two acquisitions, with lesions of 48 and 75 kPa in 12 kPa, and both ROIs labelled."""
    load(*(write_maps(tmp_path / f"{speed}.npz", lesion_m_s=speed) for speed in (4, 5)))
    session.edit("Draw", session.study.replace(rois=(LESION, AROUND)))
    dialog = LearningDialog(session)
    qtbot.addWidget(dialog)
    dialog.show()
    settle()
    assert "at least two classes" in dialog.roc.note.text()
    choose(qtbot, dialog.labels.boxes[AROUND.id, None], "Soft")
    typed = dialog.labels.boxes[LESION.id, None].lineEdit()
    qtbot.keyClicks(typed, "<b>Tumour")
    qtbot.keyClick(typed, Qt.Key.Key_Return)
    settle()
    return dialog


def test_label_learn_and_adopt(qtbot, session, dialog):
    assert [roi.tissue for roi in session.rois] == ["<b>Tumour", "Soft"]
    assert dialog.rules.toPlainText().startswith("<b>Tumour: Young's modulus ≥ 30 kPa")
    assert "leaving out each acquisition" in dialog.status.text()
    assert "&lt;b&gt;Tumour: AUC 1.000" in dialog.roc.legend.text()
    qtbot.mouseClick(dialog.adopt, LEFT)
    assert session.thresholds.names == ("Soft", "<b>Tumour")
    assert session.thresholds.cuts[0].values == pytest.approx([30e3])


def test_an_svm_is_saved_loaded_and_classes_the_map(qtbot, session, settle, dialog, tmp_path):
    panel = ThresholdsPanel(session)
    qtbot.addWidget(panel)
    choose(qtbot, dialog.learner, "Linear SVM")
    assert not dialog.adopt.isEnabled()
    settle()
    qtbot.mouseClick(dialog.save, LEFT)
    give_paths(dialog, tmp_path / "svm")
    choose(qtbot, dialog.learner, "Decision tree")
    qtbot.mouseClick(dialog.load, LEFT)
    give_paths(dialog, tmp_path / "svm.json")
    settle()
    qtbot.mouseClick(dialog.adopt, LEFT)
    assert session.thresholds.classifier.kind == "svm"
    assert np.array_equal(session.classes == 1, session.maps["swv_m_s"] > 3)
    assert (panel.plot.handles, panel.agreement.agreement.text()) == ([], "100.0% right")


def test_one_acquisition_can_be_labelled_alone(qtbot, session, settle, dialog):
    second = session.study.entries[1]
    dialog.labels.expandItem(dialog.labels.topLevelItem(0))
    choose(qtbot, dialog.labels.boxes[LESION.id, second.id], "")
    settle()
    shared = dialog.labels.boxes[LESION.id, None].lineEdit()
    qtbot.keyClick(shared, Qt.Key.Key_Return)
    labels = [session.study.rois_for(entry)[0].tissue for entry in session.study.entries]
    assert (labels, shared.placeholderText()) == (["<b>Tumour", None], "Various")
    assert "Too few ROIs of <b>Tumour" in dialog.roc.note.text()
    assert not dialog.adopt.isEnabled()


@pytest.mark.parametrize("change", ["rejected", "a copy"])
def test_rejected_and_repeated_acquisitions_do_not_count(session, settle, dialog, change):
    first, second = session.study.entries
    changes = {"rejection": "Moved"} if change == "rejected" else {"input": first.input}
    session.edit("Change", session.study.with_entry(second.id, **changes))
    settle()
    assert "Too few ROIs" in dialog.roc.note.text()
