"""Ask where to load or save a preset. `refused` receives the reason when that cannot be done."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from shearscope.widgets import prompts
from swecore.analysis.presets import load_preset, save_preset
from swecore.analysis.thresholds import Thresholds
from swecore.support.errors import InputError

Say = Callable[[str], object]

_FORMAT = "Presets and classifiers"


def ask_to_load(parent: QWidget, then: Callable[[Thresholds], object], refused: Say) -> None:
    def load(path: Path) -> None:
        try:
            then(load_preset(path))
        except InputError as error:
            refused(str(error))

    prompts.choose_file(parent, "Load a preset or classifier", "", f"{_FORMAT} (*.json)", load)


def ask_to_save(parent: QWidget, thresholds: Thresholds, saved: Say, refused: Say) -> None:
    def save(path: Path) -> None:
        try:
            save_preset(path, thresholds)
            saved(f"Saved {path.name}.")
        except InputError as error:
            refused(str(error))

    kind = "classifier" if thresholds.classifier else "thresholds"
    prompts.choose_destination(parent, f"Save the {kind}", Path(kind), {".json": _FORMAT}, save)
