import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared_data():
    """Other people's files, which are not part of the project."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the folder of third-party sample files is absent")
    return SHARED / "data"


@pytest.fixture(scope="session", autouse=True)
def private_user_folders(tmp_path_factory):
    """Keep tests away from the user's own caches, settings and recovery files."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("CACHE", "CONFIG", "DATA", "STATE"):
            patch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))
        yield


@pytest.fixture
def plugins(tmp_path_factory, monkeypatch):
    from tests.plugins import Plugins

    installed = Plugins(tmp_path_factory.mktemp("plugins"))
    monkeypatch.syspath_prepend(installed.folder)
    yield installed
    installed.remove()
