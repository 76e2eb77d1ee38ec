"""One entry of the cache: JSON behind a checksum, in a folder that only this user can write to."""

import json
import os
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import mkstemp
from typing import Any

from ruleslawyer.storage.folders import private_cache, private_cache_file

_MOST_ENTRIES = 200


@cache
def _version() -> str:
    """Stands for the checker's own code, so that no other version's entries are read."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


class Cache:
    def __init__(self, key: object) -> None:
        self._name = f"check-{sha256(json.dumps([key, _version()]).encode()).hexdigest()[:32]}.json"

    def read(self) -> Any:
        """None if there is no entry, or a damaged one."""
        with suppress(OSError, ValueError):
            path = private_cache_file(self._name)
            checksum, _, data = (path.read_bytes() if path else b"").partition(b"\n")
            if checksum == self._checksum(data):
                return json.loads(data)
        return None

    def write(self, entry: object) -> None:
        """A cache that cannot be written only costs time."""
        if (folder := private_cache()) is None:
            return
        with suppress(OSError, ValueError):
            data = json.dumps(entry, separators=(",", ":")).encode()
            handle, draft = mkstemp(dir=folder, prefix="check-")
            try:
                with os.fdopen(handle, "wb") as file:
                    file.write(self._checksum(data) + b"\n" + data)
                os.replace(draft, folder / self._name)
            finally:
                Path(draft).unlink(missing_ok=True)
            for old in sorted(folder.glob("check-*"), key=lambda path: path.stat().st_mtime)[:-_MOST_ENTRIES]:
                old.unlink()

    def _checksum(self, data: bytes) -> bytes:
        return sha256(self._name.encode() + data).hexdigest().encode()
