"""Telling a PDF or a Word file by its content. Each reader's library is loaded only for its own files."""

import os
from pathlib import Path

from ruleslawyer import limits
from ruleslawyer.errors import Span, refusal
from ruleslawyer.rulebook.paragraphs import Document

_OFFICE = b"\xd0\xcf\x11\xe0"  # the container of .doc, and of any Office file with a password
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def read_document(path: Path) -> Document | None:
    """None for what may be plain text, whose reader also says why a file cannot be opened."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return None
    span, suffix = Span(str(path)), path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(1024)
        if start.startswith(_OFFICE):
            if _ENCRYPTED in start + file.read(limits.DOCUMENT_BYTES):
                message = f"{path.name} is encrypted, and needs a password."
                raise refusal(span, message, "Open it, and save a copy without the password.")
            message = f"{path.name} is in an old Office format such as .doc, which cannot be read."
            raise refusal(span, message, "Open it, and save it as .docx or PDF.")
    if start.startswith(b"%PDF-") or suffix == ".pdf" and b"%PDF-" in start:
        from ruleslawyer.rulebook import pdf

        return pdf.read(path)
    if start.startswith(b"PK\x03\x04"):
        from ruleslawyer.rulebook import word

        return word.read(path)
    if kind := {".pdf": "PDF", ".docx": "Word file"}.get(suffix):
        message = f"{path.name} is damaged, or is not a {kind} despite its name."
        raise refusal(span, message, "Export or download it again. If it is plain text, name it .txt.")
    return None
