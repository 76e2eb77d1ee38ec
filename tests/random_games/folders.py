"""A game as a list of declarations, and the folder of files that it is written to."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

MAIN, _BASE, _DEEP = "game.rules", "parts/base.rules", "parts/deep.rules"


@dataclass(frozen=True)
class Declaration:
    """`number` stays with it through every variant. File order has meaning only within one `series`."""

    number: int
    text: str
    series: str = ""
    assumed: bool = False
    data: dict = field(default_factory=dict)  # the files that it reads, by name


@dataclass(frozen=True)
class Folder:
    """A game, and how it is to be loaded and asked.

    With `cuts` (a, b, c, d), declarations a to d are imported, and that file in turn imports b to c.
    """

    declarations: tuple
    cuts: tuple = (0, 0, 0, 0)
    errata: tuple = ()
    settings: dict = field(default_factory=dict)
    questions: tuple = ()  # each a text or a saved name, with its `--given` or None
    locals: dict = field(default_factory=dict)  # the written type of each local name that has one
    spare_hints: tuple = ()
    twin: "Folder | None" = None  # the same game in plainer forms, which the reference plays instead

    def files(self):
        """The text of each file, by its path."""
        files = {}
        for file, lines in self._lines().items():
            files[file] = "".join(f"{text}\n" for text, _, _ in lines)
            for _, declaration, _ in lines:
                for name, text in declaration.data.items() if declaration else ():
                    files[str(PurePosixPath(file).with_name(name))] = text
        return files

    def places(self):
        """For each file name and line, the declaration's number and the line within it."""
        return {
            (PurePosixPath(file).name, line): (declaration.number, offset)
            for file, lines in self._lines().items()
            for line, (_, declaration, offset) in enumerate(lines, 1)
            if declaration
        }

    def write(self, folder):
        """Gives the path of the main file."""
        for name, text in self.files().items():
            (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        return Path(folder, MAIN)

    def __str__(self):
        flags = [f"--apply {name}" for name in self.errata]
        flags += [f"--set '{name}={value}'" for name, value in self.settings.items()]
        notes = [" ".join(["# check", MAIN, *flags])]
        notes += [
            f"# ask '{text}'" + (f" --given '{given}'" if given else "") for text, given in self.questions
        ]
        return "\n".join([*notes, *(f"==> {name} <==\n{text}" for name, text in self.files().items())])

    def _lines(self):
        (a, b, c, d), every = self.cuts, self.declarations
        if a == d:
            return {MAIN: _headed(every)}
        if b == c:
            return {MAIN: _headed([*every[:a], _BASE, *every[d:]]), _BASE: _headed(every[a:d])}
        return {
            MAIN: _headed([*every[:a], _BASE, *every[d:], _DEEP]),  # a second import adds nothing
            _BASE: _headed([*every[a:b], "deep.rules", *every[c:d]]),
            _DEEP: _headed(every[b:c]),
        }


def _headed(parts):
    """One file's lines, each with its declaration and its place in that. A plain text is an import."""
    lines, assumed = [], False
    for part in parts:
        if isinstance(part, str):
            lines.append((f'import "{part}"', None, 0))
            continue
        if part.assumed != assumed:
            assumed = part.assumed
            lines.append(('assumed "Not printed"' if assumed else 'card "Printed"', None, 0))
        lines += [(text, part, offset) for offset, text in enumerate(part.text.split("\n"))]
    return lines
