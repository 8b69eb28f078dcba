import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QColor, QImage

from shearscope import launch
from shearscope.views.raster import shades

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems need no checks")


@pytest.fixture
def no_display(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, env=os.environ)


@linux_only
def test_with_no_display_it_points_to_the_command_line(no_display, capsys):
    assert launch.main([]) == 2
    assert "swecore" in capsys.readouterr().err


@linux_only
def test_only_the_missing_libraries_are_named(no_display, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(launch, "_loads", lambda name: "icccm" not in name)
    assert launch.linux_obstacle().endswith("apt install libxcb-icccm4")


def test_the_window_appears_before_slow_libraries_load():
    script = """
import sys
from PySide6.QtWidgets import QApplication
from shearscope.application import MainWindow, Session
application, session = QApplication(), Session()
window = MainWindow(session)
window.show()
application.processEvents()
window.close()
print(*{"numba", "scipy", "sklearn", "matplotlib", "h5py"} & set(sys.modules))
"""
    done = python("-c", script)
    assert (done.returncode, done.stdout.strip()) == (0, "")


def test_a_screenshot_shows_the_map_and_a_bad_file_gives_none(maps_file, tmp_path):
    picture = tmp_path / "window.png"
    refused = python("-m", "shearscope", tmp_path / "absent.npz", "--screenshot", picture)
    assert (refused.returncode, picture.exists()) == (2, False)
    assert "absent.npz" in refused.stderr
    done = python("-m", "shearscope", maps_file, "--screenshot", picture)
    assert done.returncode == 0
    assert "Traceback" not in done.stderr
    image = QImage(str(picture))
    assert image.size().toTuple() == (1366, 768)
    lesion = QColor(*shades("viridis")[256 * 48 // 50]).name()
    assert lesion in {image.pixelColor(x, 320).name() for x in range(image.width())}


def test_an_unexpected_error_gives_no_screenshot(maps_file, tmp_path):
    script = """
from shearscope import launch
from swecore.pipeline import Pipeline
Pipeline.result = None
raise SystemExit(launch.main())
"""
    picture = tmp_path / "window.png"
    done = python("-c", script, maps_file, "--screenshot", picture)
    assert (done.returncode, picture.exists()) == (2, False)
    assert "TypeError" in done.stderr
