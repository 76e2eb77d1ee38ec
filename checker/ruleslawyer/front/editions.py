"""Where the built-in games lie: as they are now, and as first editions, which never change."""

import os
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from ruleslawyer.front.text import beside
from ruleslawyer.front.unsaved import unsaved

ROOT = Path(str(files("ruleslawyer.rules")))
FIRST = "@1"


def _games_in(parent: Path) -> dict[str, Path]:
    mains = (folder / f"{folder.name}.rules" for folder in sorted(parent.iterdir()))
    return {main.stem.replace("_", "-"): main for main in mains if main.is_file()}


def _frozen() -> Path:
    return ROOT / "editions" / "1"


def built_ins() -> dict[str, Path]:
    return _games_in(ROOT)


def first_editions() -> dict[str, Path]:
    return _games_in(_frozen())


@dataclass
class Shelf:
    """Finds the files of one game. With `is_first`, every built-in game means its first edition."""

    is_first: bool = False
    has_earlier: bool = False  # whether it has given a file of which there is an earlier edition

    def locate(self, name: str, folder: Path) -> Path:
        """The file that a target or an import means: the user's own first, then a built-in."""
        path = beside(folder, name)
        if os.path.isfile(path) or unsaved(path) is not None:
            return path
        written, _, rest = name.partition("/")
        game = written.removesuffix(FIRST).replace("_", "-")
        main, first = built_ins().get(game), first_editions().get(game)
        if self.is_first or written.endswith(FIRST) or folder.is_relative_to(_frozen()):
            main = first or main
        elif first:
            self.has_earlier = True
        if main is None:
            return path
        return main.parent / f"{rest.removesuffix('.rules')}.rules" if rest else main


def shown(path: Path) -> str:
    """Built-in files go by their place in the project, wherever it is installed."""
    return f"rules/{path.relative_to(ROOT).as_posix()}" if path.is_relative_to(ROOT) else str(path)
