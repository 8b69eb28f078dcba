import gc
import threading

import pytest
from PySide6.QtCore import QEvent, QSettings

from shearscope import theme
from shearscope.editing.editor import Tool
from shearscope.session import Session
from swecore.io.inputs import Input
from tests.app import acquisitions
from tests.app.user import User

# Long enough for kernels to compile on a busy machine.
TIMEOUT_MS = 180_000


@pytest.fixture(scope="session", autouse=True)
def themed(qapp):
    theme.apply(qapp)


@pytest.fixture(autouse=True)
def isolated(qapp, tmp_path_factory):
    """Give each test fresh preferences, collect only on this thread, and catch stray threads."""
    folder = str(tmp_path_factory.mktemp("preferences"))
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    gc.disable()
    yield
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    ours = ("shearscope", "swecore")
    assert not [each.name for each in threading.enumerate() if each.name.startswith(ours)]


@pytest.fixture
def session(qtbot):
    """An empty session. Fill it with `load`."""
    session = Session()
    yield session
    session.close()


@pytest.fixture
def settle(qtbot, session):
    """Call it to wait until every lane of the session has delivered."""
    return lambda: qtbot.waitUntil(lambda: session.jobs.is_idle, timeout=TIMEOUT_MS)


@pytest.fixture
def load(session, settle):
    """`load(*paths, method=..., **settings)` adds files, waits for their maps, gives entries."""

    def load(*paths, **settings):
        study = session.study.adding(*(Input(path=str(path)) for path in paths))
        session.edit("Open", study.replace(settings=study.settings.updated(settings)))
        settle()
        return session.study.entries[-len(paths) :]

    return load


@pytest.fixture
def pulse_file(tmp_path):
    """A 2 m/s (12 kPa) push, on x from −15 to 15 mm and z from 10 to 30 mm."""
    return acquisitions.write_pulse(tmp_path / "pulse.npz")


@pytest.fixture
def ray_file(tmp_path):
    return acquisitions.write_ray_scan(tmp_path / "rays.npz")


@pytest.fixture
def maps_file(tmp_path):
    """Finished maps, which need no method: a 48 kPa lesion in 12 kPa, on the pulse's grid."""
    return acquisitions.write_maps(tmp_path / "maps.npz")


@pytest.fixture
def window(qtbot, session, monkeypatch, tmp_path):
    """The main window on the session, at 1366 × 768, with a recovery folder of its own."""
    from shearscope.window import DEFAULT_SIZE, MainWindow

    monkeypatch.setattr("platformdirs.user_state_path", lambda *_, **__: tmp_path / "state")
    window = MainWindow(session)
    window.showNormal()
    window.resize(DEFAULT_SIZE)
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    yield window
    window.close_without_asking()
    window.deleteLater()


@pytest.fixture
def user(window, settle):
    """Works the main window with real mouse and key events."""
    return User(window, settle)


@pytest.fixture
def worked(user, maps_file):
    user.open(maps_file)
    user.take(Tool.CIRCLE)
    user.click((5, 20))


@pytest.fixture
def saved(worked, user, window, tmp_path):
    user.use(window.commands.save)
    user.give_path(tmp_path / "my study")
    return tmp_path / "my study.shearscope"
