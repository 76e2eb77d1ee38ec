import os
import pickle
import subprocess
import sys

import pytest

from ruleslawyer.storage.folders import private_cache, private_cache_file

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs owners, modes and XDG_CACHE_HOME")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path.resolve() / "cache" / "ruleslawyer"


def test_the_folder_and_its_files_are_made_private_whatever_the_umask(folder):
    before = os.umask(0)
    try:
        private_cache_file("kept").write_text("content")
    finally:
        os.umask(before)
    assert private_cache() == folder and folder.stat().st_mode & 0o777 == 0o700
    assert private_cache_file("kept").read_text() == "content"


@pytest.mark.parametrize(
    ("own", "above", "is_used"),
    [(0o777, 0o700, False), (0o770, 0o700, False), (0o1777, 0o700, False), (0o700, 0o777, False)]
    + [(0o700, 0o1777, True), (0o755, 0o755, True)],
)
def test_a_folder_that_others_can_change_is_not_used(folder, own, above, is_used):
    folder.mkdir(parents=True)
    folder.chmod(own)
    folder.parent.chmod(above)
    assert private_cache() == (folder if is_used else None)


def test_another_users_folder_is_not_used(folder, monkeypatch):
    assert private_cache()
    monkeypatch.setattr(os, "geteuid", lambda: folder.stat().st_uid + 1)
    assert private_cache() is None


def test_a_folder_that_cannot_be_made_is_no_error(folder):
    folder.parent.touch()
    assert private_cache_file("kept") is None


def test_a_link_in_the_folder_is_not_followed(folder, tmp_path):
    (other := tmp_path / "other").write_text("content")
    (private_cache() / "kept").symlink_to(other)
    assert private_cache_file("kept").read_text() == "" and other.read_text() == "content"


@pytest.mark.parametrize(
    ("own", "file", "is_loaded"), [(0o700, 0o600, True), (0o777, 0o600, False), (0o755, 0o666, False)]
)
def test_the_parser_loads_only_a_private_pickle(folder, tmp_path, own, file, is_loaded):
    class Telltale:
        def __reduce__(self):
            return print, ("unpickled",)

    (private_cache() / "parser").write_bytes(b"\n" + pickle.dumps(Telltale()))
    (folder / "parser").chmod(file)
    folder.chmod(own)
    (game := tmp_path / "game.rules").write_text("state x: bool")
    done = subprocess.run([sys.executable, "-m", "ruleslawyer", "list", game], capture_output=True, text=True)
    assert (done.returncode, done.stderr, "unpickled" in done.stdout) == (0, "", is_loaded)
