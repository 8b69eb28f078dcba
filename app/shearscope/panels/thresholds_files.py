"""Ask the user where to load or save a preset. A file that cannot be used raises `InputError`."""

from PySide6.QtWidgets import QFileDialog, QWidget

from swecore.analysis.presets import load_preset, save_preset
from swecore.analysis.thresholds import Thresholds

_FILTER = "Presets and classifiers (*.json);;All files (*)"


def ask_to_load(parent: QWidget) -> Thresholds | None:
    path, _ = QFileDialog.getOpenFileName(parent, "Load a preset or classifier", "", _FILTER)
    return load_preset(path) if path else None


def ask_to_save(parent: QWidget, thresholds: Thresholds) -> str:
    """The path written, or nothing if the user changed their mind."""
    kind = "classifier" if thresholds.classifier else "thresholds"
    path, _ = QFileDialog.getSaveFileName(parent, f"Save the {kind}", f"{kind}.json", _FILTER)
    if path:
        save_preset(path, thresholds)
    return path
