"""Boards: spaces, links and columns, from grids and from clean data files."""

import csv
import json
import re

from .values import collect

SQUARE_STEPS = [(1, 0), (0, 1)]
AXIAL_STEPS = [(1, 0), (0, 1), (-1, 1)]


class Board:
    def __init__(self, spaces, links, columns=None):
        self.spaces = collect(list(spaces))
        both_ways = {*links, *((b, a) for a, b in links)}
        neighbours = {s: tuple(t for t in self.spaces if (s, t) in both_ways) for s in self.spaces}
        self.columns = {**(columns or {}), "neighbours": neighbours}

    def distance(self, start, goal, enterable):
        seen, edge, steps = {start}, {start}, 0
        while edge and goal not in edge:
            edge = {n for s in edge for n in self.columns["neighbours"][s] if n in enterable} - seen
            seen |= edge
            steps += 1
        return steps if edge else None


def links_between(places, steps):
    return [
        (s, places[x + dx, y + dy])
        for (x, y), s in places.items()
        for dx, dy in steps
        if (x + dx, y + dy) in places
    ]


def grid(shape, width, height):
    spaces = range(width * height)
    column, row = {s: s % width for s in spaces}, {s: s // width for s in spaces}
    if shape == "hexes":
        links = links_between({(column[s] - row[s] // 2, row[s]): s for s in spaces}, AXIAL_STEPS)
    else:
        links = links_between({(column[s], row[s]): s for s in spaces}, SQUARE_STEPS)
    return Board(spaces, links, {"column": column, "row": row})


def read_rows(path):
    text = path.read_text("utf-8-sig")
    if path.suffix == ".json":
        return json.loads(text)["spaces"]
    return [
        {key.strip(): csv_cell(cell) for key, cell in row.items() if key}
        for row in csv.DictReader(text.splitlines())
    ]


def csv_cell(text):
    words = [
        int(word) if re.fullmatch(r"-?\d+", word) else {"true": True, "false": False}.get(word.lower(), word)
        for word in (text or "").split()
    ]
    return words if len(words) > 1 else next(iter(words), None)


def listed(cell):
    if cell is None:
        return []
    return cell if isinstance(cell, list) else [cell]


def from_rows(rows, spaces, labels):
    """`spaces` are the rows' ids as values. Text that is no label, such as a title, is kept as it is."""

    def value(cell):
        return labels.get(cell, cell) if isinstance(cell, str) else cell

    def members(cell):
        values = [value(member) for member in listed(cell)]
        known = all(not isinstance(member, str) or member in labels for member in values)
        return collect(values) if known else tuple(values)

    columns = {}
    for key in {key for row in rows for key in row}:
        cells = [row.get(key) for row in rows]
        if key == "neighbours" or any(isinstance(cell, list) for cell in cells):
            cells = [members(cell) for cell in cells]
        elif any(isinstance(cell, bool) for cell in cells):
            cells = [bool(cell) for cell in cells]
        else:
            cells = [value(cell) for cell in cells]
        columns[key] = dict(zip(spaces, cells, strict=True))
    links = [(s, n) for s, near in columns.get("neighbours", {}).items() for n in near]
    if "q" in columns and "r" in columns and "neighbours" not in columns:
        links = links_between({(columns["q"][s], columns["r"][s]): s for s in spaces}, AXIAL_STEPS)
    return Board(spaces, links, columns)
