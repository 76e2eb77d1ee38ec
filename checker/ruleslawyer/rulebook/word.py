"""The text of a Word file, as it reads with its tracked changes accepted."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from ruleslawyer import limits
from ruleslawyer.errors import Span, refusal
from ruleslawyer.rulebook.paragraphs import Document, Paragraph

Element = Any  # lxml's, which has no types
_SIGNS = {"tab": " ", "ptab": " ", "noBreakHyphen": "-", "sym": "\ufffd"}
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sectPr"}
_FULLEST_PAGE = 3500  # characters
_ROMAN = (("c", 100), ("xc", 90), ("l", 50), ("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))
# lxml's parse errors are SyntaxErrors.
_DAMAGE = (zipfile.BadZipFile, zlib.error, OpcError, EOFError, LookupError, SyntaxError, ValueError)


def read(path: Path) -> Document:
    span = Span(str(path))
    try:
        with zipfile.ZipFile(path) as archive:
            if not any(name.startswith("word/") for name in archive.namelist()):
                message = f"{path.name} is an archive or another program's own file, not a Word file."
                raise refusal(span, message, "Save it as PDF, .docx or plain text.")
            if sum(entry.file_size for entry in archive.infolist()) > limits.DOCUMENT_BYTES:
                raise refusal(span, f"{path.name} unpacks to more than {limits.DOCUMENT_BYTES:,} bytes.")
        paragraphs = _Reader(docx.Document(str(path))).read()
    except (*_DAMAGE, AttributeError, RuntimeError, OSError):
        message = f"{path.name} is a damaged Word file, or not a plain .docx."
        raise refusal(span, message, "Open it, and save it again as .docx.") from None
    if not paragraphs:
        message = f"{path.name} holds no text. It is empty, or its pages are scans."
        raise refusal(span, message, "Type the text in, or add it with an OCR program.")
    return Document(paragraphs)


class _Reader:
    def __init__(self, document: Any) -> None:
        self.body = document.element.body
        self.styles = {x.get(qn("w:styleId")): x for x in document.styles.element.findall(qn("w:style"))}
        parts = {x.reltype.rpartition("/")[2]: x for x in document.part.rels.values() if not x.is_external}
        self.lists, self.footnotes, self.endnotes = (
            list(parse_xml(parts[name].target_part.blob)) if name in parts else []
            for name in ("numbering", "footnotes", "endnotes")
        )
        self.counts: dict[str, dict[int, int]] = {}
        self.paragraphs: list[Paragraph] = []
        self.page, self.is_page_empty = 1, True

    def read(self) -> list[Paragraph]:
        self._blocks(self.body)
        paragraphs = [paragraph for paragraph in self.paragraphs if paragraph.text.strip()]
        if not self._are_pages_known(paragraphs):
            for paragraph in paragraphs:
                paragraph.turns.clear()
        return paragraphs

    def _are_pages_known(self, paragraphs: list[Paragraph]) -> bool:
        """Word records where its pages and columns alike began. Other programs have only forced breaks."""
        if self.body.xpath(".//w:lastRenderedPageBreak"):
            return not self.body.xpath(".//w:cols[@w:num > 1]")
        sizes = dict.fromkeys(range(1, self.page + 1), 0)
        for paragraph in paragraphs:
            sizes[max(paragraph.turns.values())] += len(paragraph.text)
        return self.page > 1 and max(sizes.values()) <= _FULLEST_PAGE

    def _blocks(self, parent: Element) -> None:
        for element in parent:
            if _name(element) == "p":
                self._paragraph(element)
            elif _name(element) == "tr":
                self._row(element)
            elif _name(element) not in _UNSEEN:
                self._blocks(element)

    def _row(self, row: Element) -> None:
        """A row of short cells is one line, as in a PDF. Each cell records the same turn of the page."""
        start, first, last = len(self.paragraphs), (self.page, self.is_page_empty), self.page
        for cell in row:
            self.page, self.is_page_empty = first
            self._blocks(cell)
            last = max(last, self.page)
        self.page, self.is_page_empty = last, False
        cells = [paragraph for paragraph in self.paragraphs[start:] if paragraph.text.strip()]
        if 1 < len(cells) <= len(row.findall(qn("w:tc"))) and not any(x.is_heading for x in cells):
            self.paragraphs[start:] = [Paragraph(" ".join(x.text for x in cells), turns={0: last})]

    def _paragraph(self, element: Element) -> None:
        if self._setting(element, "w:pageBreakBefore") in ("", "1", "true"):
            self._turn_page()
        level = self._setting(element, "w:outlineLvl")
        names = (_value(style, "w:name") or "" for style in self._styles(element))
        is_heading = level not in (None, "9") or any(
            x.lower().startswith(("heading", "title")) for x in names
        )
        self.paragraphs.append(Paragraph(is_heading=is_heading))
        label, asides = self._label(element), []
        for piece in _pieces(element):
            name = _name(piece)
            if name == "t" or name in _SIGNS:
                text = _SIGNS.get(name) or piece.text or ""
                self.paragraphs[-1].add(label + text.replace("\xad", ""), self.page)
                label, self.is_page_empty = "", False
            elif name == "lastRenderedPageBreak":
                self._turn_page()
            elif name in ("br", "cr"):
                if piece.get(qn("w:type")) == "page":
                    self.page, self.is_page_empty = self.page + 1, True
                self.paragraphs.append(Paragraph(is_heading=is_heading))
            elif name == "txbxContent":
                asides.append(piece)
            elif name in ("footnoteReference", "endnoteReference"):
                notes = self.footnotes if name == "footnoteReference" else self.endnotes
                asides += [note for note in notes if note.get(qn("w:id")) == piece.get(qn("w:id"))]
        for aside in asides:
            self._blocks(aside)

    def _turn_page(self) -> None:
        if not self.is_page_empty:
            self.page, self.is_page_empty = self.page + 1, True

    def _styles(self, paragraph: Element) -> list[Element]:
        styles, style = [], self.styles.get(_value(paragraph, "w:pPr/w:pStyle"))
        while style is not None and style not in styles:
            styles.append(style)
            style = self.styles.get(_value(style, "w:basedOn"))
        return styles

    def _setting(self, paragraph: Element, path: str) -> str | None:
        values = (_value(x, f"w:pPr/{path}") for x in (paragraph, *self._styles(paragraph)))
        return next((value for value in values if value is not None), None)

    def _label(self, paragraph: Element) -> str:
        """A list item's bullet or number, which Word works out and does not store."""
        key, depth = self._setting(paragraph, "w:numPr/w:numId"), self._setting(paragraph, "w:numPr/w:ilvl")
        used = next((x for x in self.lists if key and x.get(qn("w:numId")) == key), None)
        if key is None or used is None:
            return ""
        shapes = (x for x in self.lists if x.get(qn("w:abstractNumId")) == _value(used, "w:abstractNumId"))
        levels = {int(x.get(qn("w:ilvl"))): x for shape in shapes for x in shape.findall(qn("w:lvl"))}
        if (level := int(depth or 0)) not in levels:
            return ""
        if _value(levels[level], "w:numFmt") == "bullet":
            return "• "
        starts = {n: int(_value(x, "w:start") or 1) for n, x in levels.items()}
        for override in used.findall(qn("w:lvlOverride")):
            if start := _value(override, "w:startOverride"):
                starts[int(override.get(qn("w:ilvl")))] = int(start)
        counts = self.counts[key] = {n: count for n, count in self.counts.get(key, {}).items() if n <= level}
        counts[level] = counts.get(level, starts[level] - 1) + 1
        label = _value(levels[level], "w:lvlText") or ""
        for n, shape in levels.items():
            label = label.replace(f"%{n + 1}", _numeral(counts.get(n, starts[n]), _value(shape, "w:numFmt")))
        return label and f"{label} "


def _numeral(number: int, form: str | None) -> str:
    if form in ("lowerLetter", "upperLetter") and 0 < number <= 26:
        text = chr(ord("a") + number - 1)
    elif form in ("lowerRoman", "upperRoman") and 0 < number < 400:
        text = ""
        for letters, worth in _ROMAN:
            times, number = divmod(number, worth)
            text += letters * times
    else:
        return str(number)
    return text.upper() if form.startswith("upper") else text


def _pieces(parent: Element) -> Iterator[Element]:
    for element in parent:
        if _name(element) not in _UNSEEN and _value(element, "w:rPr/w:vanish") not in ("", "1", "true"):
            yield element
            if _name(element) != "txbxContent":
                yield from _pieces(element)


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _value(element: Element, path: str) -> str | None:
    found = element.find("/".join(map(qn, path.split("/"))))
    return None if found is None else str(found.get(qn("w:val"), ""))
