"""Random games with rules that cancel others, and with errata that change single lines."""

import re
from dataclasses import replace

from random_games.blocks import indented
from random_games.folders import Declaration
from random_games.generator import Game


class Cancelling(Game):
    def cancel(self, since, routine=None):
        """Cancels some of the rules that were declared since then, and perhaps those that cancel them."""
        rules = [
            d.text.split()[1].rstrip(":") for d in self.declarations[since:] if d.text.startswith("rule")
        ]
        series = self.declarations[-1].series
        for _ in range(self.pick(1, 2, 3)):
            name, named = self.fresh("r"), self.rng.sample(rules, min(len(rules), self.pick(1, 1, 2)))
            with self.scope():
                if routine and routine.indices and self.maybe(0.7):
                    named[0] += f"({', '.join(map(self.bind, routine.indices))})"
                self.declare(f"rule {name} cancels {', '.join(named)}{self.when(0.9)}", series=series)
            rules.append(name)

    def ruling(self):
        since, names, facts = len(self.declarations), list(self.names), list(self.facts)
        super().ruling()
        # A rule that cancels a case may not read the ruling.
        later, (self.names, self.facts) = (self.names, self.facts), (names, facts)
        self.cancel(since, later[0][-1])
        self.names, self.facts = later

    def event(self):
        since = len(self.declarations)
        super().event()
        self.cancel(since, self.events[-1])

    def endings(self):
        since = len(self.declarations)
        super().endings()
        self.cancel(since)


def _margin(line):
    return line[: len(line) - len(line.lstrip())]


def _end_of(lines, at):
    """Where the line's own block ends."""
    later = (n for n in range(at + 1, len(lines)) if len(_margin(lines[n])) <= len(_margin(lines[at])))
    return next(later, len(lines))


class Changed(Game):
    """Its twin has each change written out in place."""

    def amendment(self):
        pass

    erratum = amendment

    def folder(self, seed, in_one_file):
        self.changes, self.expanded = [], {}
        folder = super().folder(seed, in_one_file)
        twin = tuple(
            replace(one, text=self.expanded.get(one.number, one.text)) for one in folder.declarations
        )
        head = self.pick("amend:", 'erratum fix "Changed":')
        block = Declaration(len(twin), "\n".join([head, *indented(self.changes)]))
        return replace(
            folder,
            declarations=(*folder.declarations, block),
            errata=() if head == "amend:" else ("fix",),
            twin=replace(folder, declarations=twin),
        )

    def stock(self, hints):
        super().stock([*hints, *self.changes])

    def action(self):
        super().action()
        declaration = self.declarations[-1]
        lines = declaration.text.split("\n")
        name = re.match(r"action (\w+)", lines[0])[1]
        # From the bottom up and far apart, so that no two overlap and the lines above keep their numbers.
        words, limit, changes = ["".join(line.split()) for line in lines], len(lines), []
        for at in sorted(self.rng.sample(range(1, len(lines)), min(3, len(lines) - 1)), reverse=True):
            is_clear = "".join(words).count(words[at].rstrip(":")) == 1 and not re.match(
                r"\s*(if|el).*: \S", lines[at]
            )
            if is_clear and _end_of(lines, at) < limit and (change := self.change(lines, at)):
                changes, limit = [f"change {name} {change[0]}", *change[1:], *changes], at
        if not changes or self.maybe(0.3):
            changes += [f"change {name} add:", *indented(new := self.assignment())]
            lines += indented(new)
        if self.maybe(0.3):
            changes.append(f"change {name} when {(test := self.condition(1))}")
            head, _, old = lines[0][:-1].partition(" when ")
            lines[0] = f"{head} when {f'({old}) and ' if old else ''}{test}:"
        self.changes += changes
        self.expanded[declaration.number] = "\n".join(lines)

    def change(self, lines, at):
        """Makes one edit in `lines`, and gives the words that ask for it."""
        line, margin, end = lines[at].strip(), _margin(lines[at]), _end_of(lines, at)
        word, quote, new, test = (
            line.split()[0],
            f'"{line.rstrip(":")}"',
            self.assignment(),
            self.condition(1),
        )
        placed = [margin + one for one in new]
        if word in ("lowest", "highest", "prefer", "players", "else:"):
            return None
        if word in ("if", "elif", "while") and (word == "elif" or self.maybe(0.6)):
            if self.maybe(0.5):
                lines[end:end] = indented(placed)
                return [f"add under {quote}:", *indented(new)]
            lines[at] = f"{margin}{word} ({line[len(word) + 1 : -1]}) and {test}:"
            return [f"at {quote} when {test}"]
        if word == "select" and self.maybe(0.6):
            head, _, old = line.rstrip(":").partition(" where ")
            colon = ":" if line.endswith(":") else ""
            lines[at] = f"{margin}{head} where {f'({old}) and ' if old else ''}{test}{colon}"
            return [f"at {quote} where {test}"]
        is_store = re.match(r"(s\d|turn)", word)
        match self.rng.randrange(6 if is_store else 2):
            case 0:
                lines[at:at] = placed
                return [f"before {quote}:", *indented(new)]
            case 1:
                while end < len(lines) and lines[end].startswith((f"{margin}elif", f"{margin}else")):
                    end = _end_of(lines, end)
                lines[end:end] = placed
                return [f"after {quote}:", *indented(new)]
            case 2:
                lines[at:end] = placed
                return [f"replace {quote}:", *indented(new)]
            case 3:
                lines[at] = f"{margin}pass"
                return [f"remove {quote}"]
            case 4 if " = " in line and (old := line.partition(" = ")[2]).startswith("max("):
                if "\n".join(lines).count(old) == 1:
                    lines[at] = lines[at].replace(old, f"{old} / 2")
                    return [f'replace "{old}": {old} / 2']
        lines[at] = f"{margin}if {test}: {line}"
        return [f"at {quote} when {test}"]
