"""Writing a user's files: whole or not at all, and never over a file by accident."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryFile

from ruleslawyer.errors import RulesError, Span, refusal


def require_new(path: Path) -> None:
    """Refuses before any long work what `create` would refuse after it."""
    span = Span(str(path))
    try:
        if path.is_symlink() or path.exists():
            raise refusal(span, "This file exists, and is never overwritten.", "Pick another name.")
        if not path.parent.is_dir():
            raise refusal(span, "There is no such folder.", "Make it first.")
    except (OSError, ValueError) as error:
        raise failure(path, "write", error) from None


def create(path: Path, text: str) -> None:
    require_new(path)
    made = False
    try:
        with path.open("x", encoding="utf-8", errors="replace") as file:
            made = True
            file.write(text)
    except BaseException as error:
        if made:
            path.unlink(missing_ok=True)
        if isinstance(error, OSError | ValueError):
            raise failure(path, "write", error) from None
        raise


def require_replaceable(path: Path, inputs: Iterable[str] = ()) -> None:
    """Refuses one of the `inputs`, and before any long work what `replace` would refuse after it."""
    span = Span(str(path))
    try:
        if path.exists():
            if any(os.path.exists(one) and path.samefile(one) for one in inputs):
                raise refusal(span, "The output is made from this file.", "Pick another name.")
            if not path.is_file():
                raise refusal(span, "This is not a plain file.", "Pick another name.")
            path.open("r+b").close()  # fails on a read-only file, which a rename would replace
        TemporaryFile(dir=os.path.dirname(os.path.realpath(path))).close()
    except (OSError, ValueError) as error:
        raise failure(path, "write", error) from None


def replace(contents: Mapping[Path, bytes]) -> None:
    """No file is replaced until every one has been written out beside its place."""
    drafts: dict[Path, Path] = {}
    try:
        for path, data in contents.items():
            require_replaceable(path)
            drafts[path] = Path(os.path.realpath(path)).with_name(f".ruleslawyer-{os.urandom(6).hex()}")
            with drafts[path].open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, drafts[path])
        for path, draft in drafts.items():
            draft.replace(os.path.realpath(path))
    except OSError as error:
        raise failure(path, "write", error) from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def failure(path: Path, verb: str, error: Exception) -> RulesError:
    return refusal(Span(str(path)), f"Cannot {verb} this file: {getattr(error, 'strerror', None) or error}.")
