"""Changes to a game that must leave every verdict as it is."""

import re
from dataclasses import dataclass, field, replace

from random_games.folders import Declaration, Folder

_NAMES = re.compile(
    r"\b(?:(?:[adegpqrstv]|fix)\d+(?:_[ab]?)?|Hero|Rival|Party|Pair|Few|Odd|Space|ann|bo|cy|dee|turn|top|friends"
    r"|Cube|skewed|loaded|lot|lucky|cups|thrown|mill|ford|keep|inn|arrow|well|toll|guard|sights)\b"
)
_SOFT_KEYWORDS = ("card", "die", "draw")
_FIXED = re.compile(r"(?<![\w\"])\d+\b(?!\")|(?<!die )\b(?:skewed|lot)\b|\{1, 2, 2\}|\b(?:true|false)\b")
_FIRST_ADDED = 1000  # above the number of any declaration of the game's own


@dataclass(frozen=True)
class Variant:
    folder: Folder
    old_names: dict = field(default_factory=dict)


def _with_added(folder, declarations, texts):
    added = (Declaration(number, text) for number, text in enumerate(texts, _FIRST_ADDED))
    return Variant(replace(folder, declarations=(*declarations, *added)))


def hinted(folder, rng):
    """With other hints than its own."""
    unhinted = [one for one in folder.declarations if not one.text.startswith("hint ")]
    return _with_added(folder, unhinted, rng.sample(folder.spare_hints, rng.choice([1, 2, 3])))


def renamed(folder, rng):
    """The new names sort in another order, and a few are words of the language."""
    old = sorted(set(_NAMES.findall(str(folder))))
    fresh = [*_SOFT_KEYWORDS, *(f"n{number}" for number in range(len(old)))][: len(old)]
    new = dict(zip(old, rng.sample(fresh, len(old)), strict=True))

    def rename(text):
        return text and _NAMES.sub(lambda name: new[name[0]], text)

    changed = replace(
        folder,
        declarations=tuple(
            replace(one, text=rename(one.text), data={file: rename(text) for file, text in one.data.items()})
            for one in folder.declarations
        ),
        errata=tuple(map(rename, folder.errata)),
        settings={rename(cell): rename(value) for cell, value in folder.settings.items()},
        questions=tuple((rename(text), rename(given)) for text, given in folder.questions),
    )
    return Variant(changed, {after: before for before, after in new.items()})


def reordered(folder, rng):
    """Shuffled and dealt to other files. The declarations of each series keep their order."""
    every = folder.declarations
    in_turn = {one.series: iter([other for other in every if other.series == one.series]) for one in every}
    shuffled = [next(in_turn[one.series]) if one.series else one for one in rng.sample(every, len(every))]
    cuts = sorted(rng.randrange(len(every)) for _ in range(4))
    return Variant(replace(folder, declarations=tuple(shuffled), cuts=tuple(cuts)))


def routed(folder, rng):
    """Some fixed values go through a `const`, a table or a `def`, and some expressions through a `def`."""
    declarations, added = list(folder.declarations), []
    for nth in rng.sample(range(len(declarations)), len(declarations)):
        text, name = declarations[nth].text, f"via{len(added)}"
        if text.startswith(("game", "board")):
            continue
        route = rng.choice([_fixed_route, _expression_route])(text, name, folder.locals, rng)
        if route:
            start, end, use, declaration = route
            declarations[nth] = replace(declarations[nth], text=text[:start] + use + text[end:])
            added.append(declaration)
    return _with_added(folder, declarations, added)


def _fixed_route(text, name, _, rng):
    start = text.index(":") if text.startswith("ask") else 0  # `with` takes plain values
    if text.startswith("die") or not (values := list(_FIXED.finditer(text, start))):
        return None
    value = rng.choice([value for value in values if not value[0].isdigit()] + [rng.choice(values)])
    use, declaration = rng.choice(
        [
            (name, f"const {name} = {value[0]}"),
            (name, f"def {name} = {value[0]}"),
            (f"{name}[1]", f"const {name}[0..1] = {{1: {value[0]}}}"),
        ]
    )
    return *value.span(), use, declaration


def _expression_route(text, name, types, rng):
    """The local names that the expression uses become the parameters."""
    routes = []
    for start, end in _bracketed(text):
        expression, line = text[start:end], text[text.rfind("\n", 0, start) + 1 : end]
        bound = re.findall(r"for (\w+) in", expression)
        free = sorted(set(re.findall(r"\bv\d+_?", expression)).difference(bound))
        # A `choose` looks at how its own `where` is written, and only questions know `won` and `lost`.
        if all(one in types for one in free) and not re.search(r"choose .* where|\b(won|lost)\b", line):
            use = f"{name}({', '.join(free)})" if free else name
            head = f"{name}({', '.join(f'{one}: {types[one]}' for one in free)})" if free else name
            routes.append((start, end, use, f"def {head} = {expression}"))
    return rng.choice(routes) if routes else None


def _bracketed(text):
    """The stretches in round brackets, other than arguments."""
    opened = []
    for bracket in re.finditer(r"(\w?)\(|\)", text):
        if bracket[0] != ")":
            opened.append(bracket)
        elif not (first := opened.pop())[1]:
            yield first.start(), bracket.end()


def pinned(folder, rng, settings):
    """Part of `settings` is given as by `--set`, so the answers must be the matching rows."""
    text = "\n".join(one.text for one in folder.declarations)
    free = sorted((cell, value) for cell, value in settings if f"with {cell} =" not in text)
    chosen = rng.sample(free, rng.randint(1, len(free))) if free else []
    return Variant(replace(folder, settings=folder.settings | dict(chosen)))
