import os

import pytest

from swecore.support.errors import Cancelled, InputError
from swecore.support.files import make_folder, replacing


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "maps.npz").write_text("old")
    return path


def write(path, error=None):
    with replacing(path) as temporary:
        assert temporary.suffix == ".npz"
        temporary.write_text("new")
        if error:
            raise error


@pytest.mark.parametrize(
    ("error", "seen"), [(OSError(28, "No space left"), InputError), (Cancelled(), Cancelled)]
)
def test_a_failure_leaves_the_old_file_and_nothing_else(old, error, seen):
    with pytest.raises(seen):
        write(old, error)
    assert [each.read_text() for each in old.parent.iterdir()] == ["old"]


def test_a_private_file_stays_private(old):
    old.chmod(0o600)
    mode = old.stat().st_mode
    write(old)
    assert (old.read_text(), old.stat().st_mode) == ("new", mode)


def test_a_read_only_file_is_not_replaced(old, monkeypatch):
    # Permissions do not bind a superuser, as whom the tests may run.
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    with pytest.raises(InputError, match="read-only"):
        write(old)
    assert old.read_text() == "old"


def test_a_link_is_written_through(old):
    (link := old.with_name("link.npz")).symlink_to(old)
    write(link)
    assert (link.is_symlink(), old.read_text()) == (True, "new")


def test_a_folder_that_cannot_be_made_is_named(old):
    with pytest.raises(InputError, match=r"maps\.npz could not be made"):
        make_folder(old)
