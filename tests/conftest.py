import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# The tests have a process on each core, and BLAS's idle threads would spin on the others'.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """Only the whole suite repays starting more processes."""
    return None if config.args_source is pytest.Config.ArgsSource.TESTPATHS else 0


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
