"""No test uses the user's cache. Workers and other subprocesses inherit the environment."""

import os
import tempfile
from pathlib import Path

import pytest


def _cache_variables(folder):
    """What platformdirs heeds on Linux and macOS, and on Windows."""
    return {"XDG_CACHE_HOME": str(folder), "WIN_PD_OVERRIDE_LOCAL_APPDATA": str(folder)}


def pytest_configure(config):
    """Before the tests are collected, since some load games as they are imported."""
    folder, patch = tempfile.TemporaryDirectory(prefix="ruleslawyer-cache-"), pytest.MonkeyPatch()
    config.add_cleanup(folder.cleanup)
    config.add_cleanup(patch.undo)
    for name, value in _cache_variables(os.path.realpath(folder.name)).items():
        patch.setenv(name, value)
    # Without bytecode, each subprocess would compile the checker again.
    patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    """A cache of the test's own. Gives the folder that its entries would lie in."""
    folder = tmp_path_factory.mktemp("cache")
    for name, value in _cache_variables(folder).items():
        monkeypatch.setenv(name, value)
    return Path(folder, "ruleslawyer")
