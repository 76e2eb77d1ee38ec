"""From runs of letters on pages to paragraphs in reading order. Distances are in ems of the text."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from ruleslawyer.rulebook.paragraphs import Paragraph

_MARGIN = 0.15  # of the page's height
_COLUMN = 10  # anything narrower is a table's column, or a list's numbers
_LARGER = 1.12  # type that is larger by this factor is another size
_LONGEST_HEADING = 80
_ITEM = re.compile(r"[•◦▪■●○‣►]|\ufffd\s|(?:[-–*]|\(?(?:\d+|[a-z])[.)])\s")
_ENDED = re.compile(r"""[.!?…:。]["'”’“»)]*$""")
_BROKEN = re.compile(r"\b\w+[-‐]\n\w+")
_PAGE_NUMBER = re.compile(r"\W*(?:page\s*)?(\d{1,4})(?:\s*(?:/|of)\s*\d+)?\W*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Run:
    """`base` grows down the page, and `depth` is the same as a share of it. `turn` counts right angles."""

    text: str
    left: float
    right: float
    base: float
    size: float
    is_bold: bool
    page: int
    turn: int
    depth: float
    is_row: bool = False  # of a table


def without_margins(pages: list[list[Run]]) -> tuple[list[list[Run]], tuple[str, ...]]:
    """The pages without their numbers and running headers and footers, and the text of those."""
    body, outer = _body_size(pages), [run for page in pages for run in _outermost(page)]
    alike: dict[object, list[Run]] = {}
    for run in outer:
        for wording in _wordings(run):
            alike.setdefault((wording, run.depth < 0.5, round(run.size)), []).append(run)
    running = {run for run in outer if (x := _PAGE_NUMBER.fullmatch(run.text)) and int(x[1]) == run.page}
    for runs in alike.values():
        # Large type that counts up is a heading, as on a sheet with a card to a page.
        is_heading = runs[0].size > _LARGER * body and any(map(str.isalpha, runs[0].text))
        if not is_heading and len({run.page for run in runs}) >= max(2, len(pages) / 4):
            running.update(runs)
    left_out = (run.text for run in outer if run in running and not _PAGE_NUMBER.fullmatch(run.text))
    return [[run for run in page if run not in running] for page in pages], tuple(dict.fromkeys(left_out))


def _outermost(page: list[Run]) -> Iterator[Run]:
    """What stands in the top or bottom margin, up to two rows of it, and apart from the text."""
    turn = Counter(run.turn for run in page for _ in run.text).most_common(1)[0][0] if page else 0
    bands = _bands([run for run in page if run.turn == turn])
    for rows in (bands, bands[::-1]):
        for count in (1, 2):
            edge, inner = [run for row in rows[:count] for run in row], rows[count : count + 1]
            if not edge or any(_MARGIN < run.depth < 1 - _MARGIN for run in edge):
                break
            if all(abs(a.base - b.base) > 1.8 * a.size for a in edge for row in inner for b in row):
                yield from edge
                break


def _wordings(run: Run) -> Iterator[object]:
    """The same on two pages if the text is, or if one number in it keeps step with the page."""
    yield run.text
    for number in re.finditer(r"\d{1,4}", run.text):
        yield run.text[: number.start()], int(number[0]) - run.page, run.text[number.end() :]


def _body_size(pages: Sequence[Sequence[Run]]) -> float:
    return median([run.size for page in pages for run in page for _ in run.text] or [1])


def _bands(runs: Sequence[Run]) -> list[list[Run]]:
    """The runs from top to bottom, parted wherever a level line passes between them."""
    bands: list[list[Run]] = []
    bottom = float("-inf")
    for run in sorted(runs, key=lambda run: run.base - 0.7 * run.size):
        if run.base - 0.7 * run.size > bottom:
            bands.append([])
        bands[-1].append(run)
        bottom = max(bottom, run.base)
    return bands


def _gutters(runs: Sequence[Run]) -> Iterator[float]:
    reach = None
    for run in sorted(runs, key=lambda run: run.left):
        if reach is not None and run.left - reach > 0.4 * run.size:
            yield run.left
        reach = run.right if reach is None else max(reach, run.right)


def _columns(runs: list[Run]) -> tuple[list[Run], list[Run]] | None:
    """The first column and the others, if the runs stand in columns."""
    for gutter in _gutters(runs):
        left, right = [x for x in runs if x.left < gutter], [x for x in runs if x.left >= gutter]
        if any(map(_is_wide, left)) and any(map(_is_wide, right)):
            return left, right
    return None


def _ordered(runs: list[Run]) -> list[Run]:
    """Columns from left to right, and the rest from the top. Tables stay in the order of the file."""
    if columns := _columns(runs):
        left, right = columns
        # What is drawn after both columns and stands apart below them starts the next section.
        bottom = max(x.base for x in right)
        below = [x for x in runs[runs.index(right[-1]) + 1 :] if x.base > bottom]
        above = [x for x in left if x not in below]
        if above and below and min(x.base - 1.6 * x.size for x in below) > max(x.base for x in above):
            return [*_ordered(above), *_ordered(right), *_ordered(below)]
        return [*_ordered(left), *_ordered(right)]
    for belongs in (_shares_a_gutter, _is_same_block):
        if len(blocks := _blocks(runs, belongs)) > 1:
            return [run for block in map(set, blocks) for run in _ordered([x for x in runs if x in block])]
    return runs


def _blocks(runs: list[Run], belongs: Callable[[list[Run], list[Run]], bool]) -> list[list[Run]]:
    """The runs cut across, from the top, wherever a band does not belong with those above."""
    blocks: list[list[Run]] = []
    for band in _bands(runs):
        if blocks and belongs(blocks[-1], band):
            blocks[-1] += band
        else:
            blocks.append(band)
    # Columns take back their first rows, which may have gone with a title that stands over the gutter.
    for place in reversed(range(1, len(blocks))):
        if _columns(blocks[place]) and not _columns(blocks[place - 1]):
            for band in reversed(_bands(blocks[place - 1])):
                if not _columns(band + blocks[place]):
                    break
                blocks[place] += band
                blocks[place - 1] = [x for x in blocks[place - 1] if x not in band]
    return [block for block in blocks if block]


def _is_wide(run: Run) -> bool:
    return run.right - run.left > _COLUMN * run.size


def _shares_a_gutter(above: list[Run], band: list[Run]) -> bool:
    return bool(list(_gutters(above + band)))


def _is_same_block(above: list[Run], band: list[Run]) -> bool:
    """For a page where labels beside the text make a gutter from top to bottom."""
    gap = min(x.base - x.size for x in band) - max(x.base for x in above)
    return gap < 0.8 * band[0].size or bool(list(_gutters([x for x in above + band if _is_wide(x)])))


def _lines(page: list[Run]) -> list[Run]:
    lines: list[Run] = []
    for turn, _ in Counter(run.turn for run in page).most_common():
        for run in _ordered([run for run in page if run.turn == turn]):
            last = lines[-1] if lines else None
            if last and last.turn == turn and abs(last.base - run.base) < 0.3 * run.size:
                longer, is_bold = max(last, run, key=lambda x: len(x.text)), last.is_bold and run.is_bold
                text = f"{last.text} {run.text}"
                is_row = last.is_row or run.left - last.right > 3 * run.size and last.text[-1] != "•"
                lines[-1] = replace(
                    last, text=text, right=run.right, size=longer.size, is_bold=is_bold, is_row=is_row
                )
            elif last and len(last.text) == 1 and last.text.isupper() and last.size > 2 * run.size:
                lines[-1] = replace(run, text=last.text + run.text)  # a drop capital
            else:
                lines.append(run)
    return [line for line in lines if line.text.strip("\ufffd ")]  # lone icons belong to a picture


def paragraphs(pages: list[list[Run]]) -> list[Paragraph]:
    lines, body = [line for page in pages for line in _lines(page)], _body_size(pages)
    steps = [(b.base - a.base) / b.size for a, b in pairwise(lines) if 0.8 < (b.base - a.base) / b.size < 2.6]
    leading = sorted(steps)[len(steps) // 4] if steps else 1.2
    groups: list[list[Run]] = []
    for place, line in enumerate(lines):
        if groups and _goes_on(lines[place - 1], line, lines[max(place - 6, 0) : place + 6], leading, body):
            groups[-1].append(line)
        else:
            groups.append([line])
    whole = _BROKEN.sub("", "\n".join(line.text for line in lines)).lower()
    words = {*re.findall(r"\w+", whole), *re.findall(r"\b\w+-\w+", whole)}
    return [_paragraph(group, body, words) for group in groups]


def _goes_on(last: Run, line: Run, near: Sequence[Run], leading: float, body: float) -> bool:
    if max(last.size, line.size) > _LARGER * min(last.size, line.size) or last.turn != line.turn:
        return False
    is_below, is_ended = last.page == line.page and line.base > last.base, bool(_ENDED.search(last.text))
    if is_below and line.base - last.base > 1.25 * leading * line.size:
        return False
    column = (x.right for x in near if x.page == last.page and abs(x.left - last.left) < 3 * last.size)
    first_word = (line.right - line.left) * (len(line.text.split()[0]) + 2) / len(line.text)
    is_full = last.right + first_word > max(column) and _is_wide(last)
    if _ITEM.match(line.text):  # or a sentence that happens to break before a dash or a number
        is_listed = _label(line) in "•◦▪■●○‣►" or any(
            x is not line and _label(x) == _label(line) for x in near
        )
        return is_full and last.text[-1].isalpha() and not is_listed
    if line.text[0].islower() and not is_ended or re.search(r"\w-$", last.text):
        return True
    if line.size > _LARGER * body:
        return is_below and abs(last.size - line.size) < 0.1
    return is_full and last.is_bold == line.is_bold and not (last.is_row or line.is_row)


def _label(line: Run) -> str:
    """The same for all items of one list."""
    found = _ITEM.match(line.text)
    return re.sub(r"\w+", "1", found[0]) if found else ""


def _is_one_word(start: str, end: str, words: set[str]) -> bool:
    """Whether only the line's end put a hyphen between these. The rest of the book's `words` tell."""
    if not (start + end).isalpha() or not (end.islower() or (start + end).isupper()):
        return False
    start, end = start.lower(), end.lower()
    if f"{start}-{end}" in words or start + end in words:
        return f"{start}-{end}" not in words
    return not (start in ("non", "self", "half") or min(len(start), len(end)) > 3 and {start, end} <= words)


def _paragraph(lines: list[Run], body: float, words: set[str]) -> Paragraph:
    paragraph = Paragraph()
    for line in lines:
        if broken := re.search(r"([\w-]*\w)[-‐]$", paragraph.text[-60:]):
            if _is_one_word(broken[1], re.split(r"\W", line.text)[0], words):
                paragraph.text = paragraph.text[:-1]
        elif paragraph.text:
            paragraph.text += " "
        paragraph.add(line.text, line.page)
    text = paragraph.text
    stands_out = (
        lines[0].size > _LARGER * body or all(x.is_bold for x in lines) and lines[0].size > 0.95 * body
    )
    is_title = len(text) <= _LONGEST_HEADING and text[-1] not in ".,;" and sum(map(str.isalpha, text)) > 1
    paragraph.is_heading = stands_out and is_title and not text[0].islower()
    return paragraph
