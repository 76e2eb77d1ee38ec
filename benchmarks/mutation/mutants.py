"""A seeded sample of mutants, each a game with its errata applied and one edit."""

import re
import shutil
from collections.abc import Container, Iterator
from dataclasses import dataclass
from difflib import unified_diff
from hashlib import sha256
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import ruleslawyer
from mutation.operators import OPERATORS, Edit, offset
from ruleslawyer.front.sources import Declaration

# The labels are tied to the texts of these games' first editions.
GAMES = ("hidden-leaders", "joan-of-arc", "mine", "choranat")
# Each game's mutants of one kind stand in a fixed random order. A sample is a stretch of it.
SAMPLES = {"main": range(7), "held-out": range(7, 9)}

_SEED = 1
_ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Mutant:
    """`name` is made of the declaration and the edit within it, so it survives changes elsewhere."""

    name: str
    game: str
    kind: str
    file: str
    original: str
    text: str

    @property
    def diff(self) -> str:
        texts = (text.split("\n") for text in (self.original, self.text))
        return "\n".join(unified_diff(*texts, self.file, self.file, lineterm=""))

    def write(self, folder: Path) -> Path:
        """Copies the rules into the folder, with the edit, and returns the game's main file."""
        shutil.copytree(_ROOT / "rules", folder / "rules", dirs_exist_ok=True)
        (folder / self.file).write_text(self.text, "utf-8")
        stem = self.game.replace("-", "_")
        main = folder / "rules" / "editions" / "1" / stem / f"{stem}.rules"
        # A legend's `import "andor"` would take the built-in files, not the copies.
        text = main.read_text("utf-8").replace('import "andor"', 'import "andor/andor"')
        base = ".." if (main.parents[1] / "andor").exists() else "../../.."
        main.write_text(re.sub(r'import "(andor/\w+)"', rf'import "{base}/\1.rules"', text), "utf-8")
        return main

    def load(self, hints: bool = True) -> ruleslawyer.Rules:
        with TemporaryDirectory() as folder:
            return ruleslawyer.load(self.write(Path(folder)), errata="all", hints=hints)


def in_force(game: str) -> list[Declaration]:
    """The declarations that play rests on: no hint or question, nor what only those use."""
    rules = ruleslawyer.load(f"{game}@1", errata="all")
    declarations = rules.names.sources.declarations
    roots = [d.name for d in declarations if d.origin.kind in ("action", "rule")]
    needed = rules.game.needed_by(["", "setup", *roots])
    return [d for d in declarations if d.name in needed and d.name and d.kind != "ask"]


def possible(game: str, kind: str, declarations: list[Declaration]) -> Iterator[Mutant]:
    for declaration in declarations:
        syntax = declaration.syntax
        original = "\n".join(syntax.source.lines)
        first = offset(syntax)
        for edit in OPERATORS[kind](syntax):
            inside = Edit(edit.start - first, edit.end - first, edit.text)
            mark = sha256(repr((game, syntax.written, tuple(inside))).encode()).hexdigest()[:6]
            text = original[: edit.start] + edit.text + original[edit.end :]
            yield Mutant(
                f"{game}/{kind}/{declaration.name}-{mark}", game, kind, syntax.source.file, original, text
            )


def _loads(mutant: Mutant) -> bool:
    try:
        mutant.load()
    except ruleslawyer.RulesError:
        return False
    return True


def sample(game: str, places: range, sound: Container[str] = ()) -> Iterator[Mutant]:
    """An edit that the type checker refuses takes no place in the order. Those in `sound` are not tried."""
    declarations = in_force(game)
    for kind in OPERATORS:
        mutants = possible(game, kind, declarations)
        shuffled = sorted(mutants, key=lambda mutant: sha256(f"{_SEED} {mutant.name}".encode()).digest())
        loading = (mutant for mutant in shuffled if mutant.name in sound or _loads(mutant))
        yield from islice(loading, places.start, places.stop)
