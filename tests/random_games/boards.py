"""A random board of four spaces, in a JSON or CSV file with columns of every sort."""

import json

from random_games.phrases import BOOL, HEROES, NUMBER, PLACE, Domain, Name, span

NUMBERED = Domain("Space", NUMBER, (0, 1, 2, 3))
NAMED = Domain("Space", PLACE, ("mill", "ford", "keep", "inn"))
IN_PLACE = ("squares(2, 2)", "hexes(2, 2)", "{0: {1}, 1: {2}, 2: {3}}", "{0: {1, 2}, 3: {}}")


def columns(spaces):
    """How the columns that hold one value are read."""
    domains = {"arrow": spaces.or_none, "well": BOOL, "toll": span(0, 2), "guard": HEROES.or_none}
    return [Name(f"Space.{title}[{{}}]", domain, (spaces,)) for title, domain in domains.items()]


def rows(rng, spaces):
    ids = spaces.values
    links = [{a, b} for a in ids for b in ids if a < b and rng.random() < 0.5] or [set(ids[:2])]
    hexes = rng.sample([(q, r) for q in range(3) for r in range(2)], len(ids))
    style = rng.choice(["both ends", "both ends", "one end", "hexes"])
    found = []
    for space, (q, r) in zip(ids, hexes, strict=True):
        linked = [n for n in ids if {space, n} in links and (style == "both ends" or n > space)]
        shape = {"q": q, "r": r} if style == "hexes" else {"neighbours": linked, "x": q / 4, "y": r / 4}
        cells = {
            "arrow": rng.choice([*ids, None]),
            "well": rng.choice([True, False, None]),
            "toll": rng.randrange(3),
            "guard": rng.choice(["ann", "bo", "cy", None]),
            "sights": rng.sample(ids, rng.randrange(3)),
        }
        found.append({"id": space, **shape, **cells})
    # A column gets its sort from its cells, so one row leaves no doubt.
    rng.choice(found).update(arrow=rng.choice(ids), well=True, guard="ann", sights=rng.sample(ids, 2))
    # Named spaces are in the order of the file, and numbered ones in any.
    return rng.sample(found, len(found)) if spaces == NUMBERED else found


def as_json(spaces):
    return '{"spaces": [\n' + ",\n".join(map(json.dumps, spaces)) + "\n]}\n"


def as_csv(spaces):
    lines = [spaces[0], *(map(_cell, space.values()) for space in spaces)]
    return "".join(",".join(line) + "\n" for line in lines)


def _cell(value):
    if isinstance(value, list):
        return " ".join(map(str, value))
    return "" if value is None else str(value).lower()
