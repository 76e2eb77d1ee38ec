"""Reading a user's text file, however an editor or a spreadsheet has saved it."""

import codecs
import os
import re
import unicodedata
from collections.abc import Mapping
from math import inf
from pathlib import Path

from charset_normalizer import from_bytes

from ruleslawyer import limits
from ruleslawyer.errors import Span, refusal

_EXPORT = "Save it as plain text, or as .xlsx or CSV if it is a table or a board."
_NOT_TEXT = {
    b"%PDF-": ("a PDF", "Copy its text into a plain text file, for instance with `pdftotext -layout`."),
    b"PK\x03\x04": ("a word processor's or a spreadsheet's own file, or an archive", _EXPORT),
    b"\xd0\xcf\x11\xe0": ("a Word or Excel file", _EXPORT),
    b"{\\rtf": ("rich text (RTF)", _EXPORT),
    b"\x89PNG": ("a picture", "Type its text into a plain text file."),
    b"\xff\xd8\xff": ("a picture", "Type its text into a plain text file."),
    b"\x1f\x8b": ("compressed", "Unpack it."),
}
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\ufeff\u200b\u2060\x1a]")


def read_text(path: Path, asked_at: Span | None = None) -> str:
    """The file's text, with plain line ends, plain spaces and composed accents.

    `asked_at` is the line that names the file.
    """
    span = asked_at or Span(str(path))
    data = _bytes(path, span, is_named_by_a_file=asked_at is not None, refused=_NOT_TEXT)
    encoding = encoding_of(data)
    if encoding in (None, "cp1252") and b"\0" not in data:
        _refuse_damaged_utf8(data, path, span)
    if encoding is None or _is_noise(data, text := data.decode(encoding)):
        mend = "Save it as plain text in UTF-8, or as CSV if it is a board."
        raise refusal(span, f"{path.name} is not plain text, or is damaged or in an unknown encoding.", mend)
    return plain(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"))


def encoding_of(data: bytes) -> str | None:
    """A codec that reads these bytes and writes them back the same, byte-order mark and all."""
    # Left to itself, the library takes short Western texts for Chinese in UTF-16, and signs in UTF-8 for
    # Windows-1252. So it weighs the text only where zero bytes leave a byte order to be found.
    unmarked, sample = (["utf_16_le", "utf_16_be"], 2048) if b"\0" in data else ([], 0)
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252", *unmarked],
        steps=1,
        chunk_size=sample,
        threshold=inf,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        return None
    if match.encoding in ("utf_16", "utf_32"):  # these would write in the machine's own byte order
        return match.encoding + ("_le" if data.startswith(codecs.BOM_LE) else "_be")
    return match.encoding


def plain(text: str) -> str:
    return unicodedata.normalize("NFC", _ODD_SPACES.sub(" ", _INVISIBLE.sub("", text)))


def beside(folder: Path, name: str) -> Path:
    """The file that a rules file names, with either kind of slash and either form of accents."""
    name = name.replace("\\", "/")
    decomposed = folder / unicodedata.normalize("NFD", name)
    return decomposed if os.path.exists(decomposed) and not os.path.exists(folder / name) else folder / name


def read_workbook(path: Path, asked_at: Span) -> bytes:
    return _bytes(path, asked_at, is_named_by_a_file=True, refused={})


def _bytes(
    path: Path, span: Span, is_named_by_a_file: bool, refused: Mapping[bytes, tuple[str, str]]
) -> bytes:
    # A pipe or a device may never end, so only the user may name one.
    if os.path.isdir(path) or is_named_by_a_file and os.path.exists(path) and not os.path.isfile(path):
        raise refusal(span, f"{path} is a folder or a device, not a file.", "Name the file itself.")
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise refusal(span, f"Cannot read {path.name}: {reason}.", "Check the name and the folder.") from None
    for signature, (kind, mend) in refused.items():
        if data.startswith(signature):
            raise refusal(span, f"{path.name} is {kind}, not plain text.", mend)
    if len(data) > limits.FILE_BYTES:
        raise refusal(span, f"{path.name} is past the limit of {limits.FILE_BYTES:,} bytes for a file.")
    return data


def _is_noise(data: bytes, text: str) -> bool:
    """Nearly any bytes pass for UTF-16, but then they give no mark, space or line end."""
    return "\0" in text or b"\0" in data and not any(sign in text for sign in "\ufeff \r\n")


def _refuse_damaged_utf8(data: bytes, path: Path, span: Span) -> None:
    """Nearly any bytes pass for Windows-1252, which would garble the sound accents of such a file."""
    text = data.decode("utf-8", "replace")
    accents = len(text) - len(text.encode("ascii", "ignore"))
    if data.startswith(codecs.BOM_UTF8) or accents > 2 * text.count("\ufffd"):
        line = text.partition("\ufffd")[0].count("\n") + 1
        message = f"Line {line} of {path.name} is damaged, or in another encoding than the rest."
        raise refusal(span, message, "Type that line's accents again, and save the file as UTF-8.")
