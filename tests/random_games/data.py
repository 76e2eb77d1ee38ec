"""Random games with a table and an edge list in files. The twin has enums and consts in their stead."""

import json
import re
from dataclasses import replace
from itertools import product
from math import inf

from random_games.generator import Game
from random_games.phrases import BOOL, Domain, Name, span

_PLAIN = {
    "St. Ives": "st_ives",
    "Café, Old": "cafe",
    "Åre": "are",
    "Le Havre": "havre",
    "No 7": "seven",
    "Rye": "rye",
}
_UNITS, _TOWNS = list(_PLAIN)[:3], list(_PLAIN)[3:]
# What follows the two ends of a distance, and what that makes a link cost.
_WAYS = {
    "": lambda k, end, km, colour: 1,
    ', k == 0 or t != "Rye" for t in Town': lambda k, end, km, colour: inf if k and end == "Rye" else 1,
    ", Road.km[r] + k for r in Road": lambda k, end, km, colour: km + k,
    ", Road.km[r] for r in Road if Road.colour[r] != k": lambda k, end, km, colour: (
        inf if colour == k else km
    ),
    ", Road.colour[r] == k for r in Road": lambda k, end, km, colour: 1 if colour == k else inf,
}


def _csv(rows, separator):
    def cell(value):
        text = {"True": "yes", "False": "no", "None": ""}.get(str(value), str(value))
        return f'"{text}"' if separator in text else text

    return "".join(
        separator.join(map(cell, row)) + "\n" for row in [rows[0], *(row.values() for row in rows)]
    )


def _table(values):
    if not isinstance(values, dict):
        return _PLAIN.get(values, "none" if values in (None, inf) else str(values).lower())
    return "{" + ", ".join(f"{_table(key)}: {_table(value)}" for key, value in values.items()) + "}"


def _shortest(roads, cost, k):
    far = {a: {b: 0 if a == b else inf for b in _TOWNS} for a in _TOWNS}
    for start, end, km, colour, is_one_way in (road.values() for road in roads):
        for a, b in [(start, end)] if is_one_way else [(start, end), (end, start)]:
            far[a][b] = min(far[a][b], cost(k, b, km, colour))
    for via, a, b in product(_TOWNS, repeat=3):
        far[a][b] = min(far[a][b], far[a][via] + far[via][b])
    return far


class FromFiles(Game):
    units = Domain("Unit", "unit", tuple(f'"{name}"' for name in _UNITS))
    towns = Domain("Town", "town", tuple(f'"{name}"' for name in _TOWNS))

    def folder(self, seed, in_one_file):
        self.plain = {}
        self.unit_table()
        self.road_map()
        folder = super().folder(seed, in_one_file)
        twin = replace(
            folder,
            declarations=tuple(
                replace(one, text=self.plain.get(one.number) or self.unquoted(one.text))
                for one in folder.declarations
            ),
            questions=tuple((name, given and self.unquoted(given)) for name, given in folder.questions),
        )
        return replace(folder, twin=twin)

    def unquoted(self, text):
        return re.sub(
            "|".join(f'"{name}"' for name in _PLAIN), lambda name: _PLAIN[name[0][1:-1]], text
        ).replace("Unit.", "unit_")

    def declare_both(self, lines, plain, data=None):
        self.plain[len(self.declarations)] = "\n".join(plain)
        self.declare(*lines, data=data)

    def file(self, stem, rows):
        if self.maybe(0.4):
            return f"{stem}.json", json.dumps(rows)
        return f"{stem}.csv", _csv(rows, self.pick(",", ";"))

    def unit_table(self):
        columns = {"Hit points": span(0, 3), "Cost": span(1, 2).or_none, "Rare": BOOL}
        costs = self.rng.sample([None, 1, 2], 3)
        rows = [
            {"Name": name, "Hit points": self.pick(0, 1, 2, 3), "Cost": cost, "Rare": self.maybe(0.5)}
            for name, cost in zip(_UNITS, costs, strict=True)
        ]
        file, text = self.file("units", rows)
        plain = [f"enum Unit = {', '.join(map(_PLAIN.get, _UNITS))}"]
        for title, domain in columns.items():
            column = title.lower().replace(" ", "_")
            plain.append(f"const unit_{column}[Unit] = {_table({row['Name']: row[title] for row in rows})}")
            self.names.append(Name(f"Unit.{column}[{{}}]", domain, (self.units,)))
        self.declare_both([f'table Unit = "{file}"'], plain, {file: text})

    def road_map(self):
        ends = [_TOWNS[:2], _TOWNS[1:], *(self.rng.sample(_TOWNS, 2) for _ in range(self.pick(1, 2, 3)))]
        roads = [
            {
                "from": a,
                "to": b,
                "km": self.pick(0, 1, 2, 3),
                "colour": self.pick(0, 1),
                "one way": self.maybe(0.4),
            }
            for a, b in ends
        ]
        file, text = self.file("roads", roads)
        plain = [f"enum Town = {', '.join(map(_PLAIN.get, _TOWNS))}"]
        self.declare_both([f'board Town = "{file}"', "table Road = Town.links"], plain, {file: text})
        for way in self.rng.sample(list(_WAYS), 2):
            name, far = self.fresh("d"), {k: _shortest(roads, _WAYS[way], k) for k in (0, 1)}
            head = f"def {name}(k: 0..1, a: Town, b: Town)"
            plain = [f"const {name}_[0..1, Town, Town] = {_table(far)}", f"{head} = {name}_[k, a, b]"]
            self.declare_both([f"{head} = Town.distance(a, b{way})"], plain)
            self.names.append(
                Name(f"{name}({{}}, {{}}, {{}})", span(0, 8).or_none, (span(0, 1), self.towns, self.towns))
            )
            # One number that changes with any of the distances.
            weight = '(1 + k + (2 if a == "Rye" else 0) + (5 if b == "No 7" else 0))'
            each = f"for k in 0..1 for a in Town for b in Town if {name}(k, a, b) != none"
            self.ask(f"highest sum((1 + {name}(k, a, b)) * {weight} {each})")

    def index_domain(self):
        return self.pick(self.units, self.towns) if self.maybe(0.4) else super().index_domain()

    def value(self, sort, depth):
        named = {"unit": self.units, "town": self.towns}
        return self.leaf(named[sort], depth) if sort in named else super().value(sort, depth)
