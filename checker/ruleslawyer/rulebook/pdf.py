"""The text of a PDF, as runs of letters with their places. `layout` makes paragraphs of them."""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from math import atan2, hypot, pi
from pathlib import Path
from statistics import median
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from ruleslawyer.errors import Span, refusal
from ruleslawyer.rulebook.layout import Run, paragraphs, without_margins
from ruleslawyer.rulebook.paragraphs import Document

_OCR = "Use the file that it was made from, or add text with an OCR program such as OCRmyPDF."
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx", re.IGNORECASE)
_PICTURES = re.compile(rb"dingbats|wingdings|webdings", re.IGNORECASE)  # fonts whose letters are no letters
_LINE_END_HYPHENS = "\x02\xad\ufffe"
_GUTTER = 0.9  # in ems: a wider gap parts two runs


class _Letter(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    size: float
    is_bold: bool
    turn: int


def read(path: Path) -> Document:
    span = Span(str(path))
    try:
        with closing(pypdfium2.PdfDocument(path)) as document:
            pages = [list(_runs(page, number)) for number, page in enumerate(document, 1)]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            message = f"{path.name} is encrypted, and needs a password."
            raise refusal(span, message, "Open it, and save a copy without the password.") from None
        message = f"{path.name} is a damaged PDF."
        raise refusal(span, message, "Export or download it again.") from None
    pages, margins = without_margins(pages)
    text = "".join(run.text for page in pages for run in page)
    if not text:
        message = f"{path.name} holds no text. It is a scan, or its letters were saved as pictures."
        raise refusal(span, message, _OCR)
    if 2 * text.count("\ufffd") > len(text.replace(" ", "")):
        raise refusal(span, f"The fonts of {path.name} do not say which letters they draw.", _OCR)
    notes = []
    if blank := [str(number) for number, page in enumerate(pages, 1) if not page]:
        notes.append(f"Pages of {path.name} with no text, which may be scans: {', '.join(blank)}.")
    if "\ufffd" in text:
        notes.append(f"Some signs in {path.name}, such as icons, are no letters. They are shown as \ufffd.")
    return Document(paragraphs(pages), tuple(notes), margins)


def _runs(page: pypdfium2.PdfPage, number: int) -> Iterator[Run]:
    """In the order in which the file draws them."""
    box = page.get_bbox()
    rows: list[list[_Letter]] = []
    with closing(page), closing(page.get_textpage()) as text:
        for letter in _letters(text, box):
            if rows and _follows(rows[-1][-1], letter):
                rows[-1].append(letter)
            else:
                rows.append([letter._replace(text=letter.text.lstrip())])
    seen: dict[str, list[Run]] = {}
    for row in rows:
        run = _run(row, number, box)
        # Shadows and outlines draw the same words twice.
        twins = seen.setdefault(run.text, [])
        if not any(hypot(run.left - x.left, run.base - x.base) < 0.3 * run.size for x in twins):
            twins.append(run)
            yield run


def _run(row: list[_Letter], page: int, box: tuple[float, ...]) -> Run:
    # A character beyond 16 bits may come in two halves.
    text = "".join(x.text for x in row).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    base, turn = median(x.base for x in row), row[0].turn
    top, bottom = sorted(_upright(x, y, turn)[1] for x, y in (box[:2], box[2:]))
    size, is_bold = median(x.size for x in row), all(x.is_bold for x in row if x.text[-1].isalpha())
    is_bold = is_bold and any(x.is_bold for x in row)
    depth = (base - top) / max(bottom - top, 1)
    return Run(text, row[0].left, row[-1].right, base, size, is_bold, page, turn, depth)


def _follows(last: _Letter, letter: _Letter) -> bool:
    size = max(last.size, letter.size)
    is_level = last.turn == letter.turn and abs(last.base - letter.base) < 0.5 * size
    return is_level and last.left - 0.5 * size < letter.left < last.right + _GUTTER * size


def _letters(text: pypdfium2.PdfTextPage, page: tuple[float, ...]) -> Iterator[_Letter]:
    """A space is put in front of the letter after it, because PDFium gives its own spaces no place."""
    box, matrix, font = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.create_string_buffer(256)
    x, y, handle, space = ctypes.c_double(), ctypes.c_double(), text.raw, ""
    for index in range(text.count_chars()):
        sign = chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF))
        if sign.isspace():
            space = " "
            continue
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        if not (page[0] <= x.value <= page[2] and page[1] <= y.value <= page[3]):
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        raw.FPDFText_GetMatrix(handle, index, matrix)
        raw.FPDFText_GetFontInfo(handle, index, font, len(font), None)
        turn = round(atan2(matrix.b, matrix.a) / (pi / 2)) % 4
        size = abs(raw.FPDFText_GetFontSize(handle, index)) * hypot(matrix.c, matrix.d) or 1
        left, right = sorted((_upright(box.left, box.top, turn)[0], _upright(box.right, box.bottom, turn)[0]))
        base, is_bold = _upright(x.value, y.value, turn)[1], bool(_BOLD.search(font.value))
        if sign < "\u2300" and _PICTURES.search(font.value):
            sign = "\ufffd"
        yield _Letter(space + _readable(sign), left, right, base, size, is_bold, turn)
        space = ""


def _upright(x: float, y: float, turn: int) -> tuple[float, float]:
    """Along the line and down the page, for text turned by so many right angles."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turn]


def _readable(sign: str) -> str:
    if sign in _LINE_END_HYPHENS:
        return "-"
    if sign in "\uf0b7\uf0a7":  # Word's bullets
        return "•"
    if "\ufb00" <= sign <= "\ufb06":  # ligatures
        return unicodedata.normalize("NFKC", sign)
    return "\ufffd" if unicodedata.category(sign) in ("Cc", "Co") else sign
