"""What a game's declarations say before any parameter has a value: names, blame and precedence."""

from collections import defaultdict
from pathlib import Path

from .boards import read_rows
from .faults import Found
from .graphs import reach
from .source import UNNAMED, Source, name_of
from .values import Label

PARAMETERS = ("option", "unknown", "reading")
STATES = ("state", "clock")
PLACES = ("deck", "hand", "pile", "row")
RULES = ("case", "ending", "claim", "reaction")


def moves_at(step):
    """The actions that a step lists, or else the step itself."""
    block = step.part("block")
    lines = [line for line in block.parts if line.kind != "says"] if block else []
    is_list = step.kind == "step" and lines and all(line.kind == "action" for line in lines)
    return lines if is_list else [step]


class Book:
    def __init__(self, path, errata):
        source = Source(path, errata)
        self.declarations = source.declarations
        self.named = {name_of(d): d for d in self.declarations if d.kind not in (*UNNAMED, "ask")}
        self.seats = next(iter(self.all("seats")), None)
        self.saved = {name_of(d): d for d in self.all("ask")}
        self.assumed = {name for name, d in self.named.items() if d in source.assumed}
        self.owner = {node: d for d in self.declarations for node in d.walk()}
        self.steps = [n for flow in self.all("flow") for n in flow.walk() if n.kind in ("step", "action")]
        self.moves = [step for step in self.steps if moves_at(step) == [step]]
        # An inner move comes later, and so takes its own statements.
        self.blamed = self.owner | {node: move for move in self.moves for node in move.walk()}
        self.rows = {
            name_of(d): read_rows(source.folder[d] / d.parts[1].text)
            for d in self.all("board")
            if d.parts[1].kind == "STRING"
        }
        self.enums = dict(self.find_enums())
        self.labels = {
            name: Label(name, [enum for enum in self.enums.values() if name in enum])
            for names in self.enums.values()
            for name in names
        }
        self.labels = {name_of(step): name_of(step) for step in self.steps} | self.labels
        self.cancellers = defaultdict(list)
        for rule in self.all("cancel"):
            for subject in rule.parts[1].parts:
                self.cancellers[self.named[name_of(subject)]].append(rule)
        self.rules_of = defaultdict(list)  # by ruling or event
        for rule in self.all("case", "reaction"):
            self.rules_of[name_of(rule.parts[2])].append(rule)
        self.overridden = self.chains(
            (rule, self.named[name.text])
            for rule in self.all(*RULES)
            if rule.parts[1]
            for name in rule.parts[1].parts
        )
        self.later = self.chains(self.sequence())

    def all(self, *kinds):
        return [d for d in self.declarations if d.kind in kinds]

    def find_enums(self):
        for d in self.all("enum", "reading"):
            yield name_of(d), tuple(name.text for name in d.parts[1].parts)
        for name, rows in self.rows.items():
            if isinstance(rows[0]["id"], str):
                yield name, tuple(row["id"] for row in rows)
        declared = {name.text for d in self.all("enum") for name in d.parts[1].parts} | set(self.named)
        for d in self.all("board"):
            if d.parts[1].kind == "table":
                # The keys come first, then the spaces that are only linked to.
                parts = [entry.parts[side] for side in (0, 1) for entry in d.parts[1].parts]
                names = [n.text for part in parts for n in part.walk() if n.kind == "NAME"]
                if new := tuple(dict.fromkeys(name for name in names if name not in declared)):
                    yield name_of(d), new

    def sequence(self):
        """Pairs of reactions of which the first must run before the second."""
        for rule in self.all("reaction"):
            for clause in rule.parts[3].parts:
                for name in clause.parts[0].parts:
                    other = self.named[name.text]
                    yield (other, rule) if clause.kind == "after" else (rule, other)

    def chains(self, pairs):
        links = defaultdict(list)
        for first, second in pairs:
            links[first].append(second)
        return {rule: reach(links[rule], links.__getitem__) for rule in self.all(*RULES)}

    def prevailing(self, applying):
        return [rule for rule in applying if not any(rule in self.overridden[other] for other in applying)]

    def in_written_order(self, rules):
        left, order = list(rules), []
        while left:
            order.append(next(rule for rule in left if not any(rule in self.later[other] for other in left)))
            left.remove(order[-1])
        return order

    def mentions(self, node):
        """The declarations that an expression reads, also through defs, consts and rulings."""

        def read_by(part):
            names = [name_of(n) for n in part.walk() if n.kind == "reference"]
            return [self.named[name] for name in names if name in self.named]

        def behind(d):
            if d.kind == "ruling":
                return self.rules_of[name_of(d)]
            return read_by(d) if d.kind in ("def", "const", "case") else []

        return reach(read_by(node), behind)

    def blame(self, kind, node):
        """The finding for a fault at this statement, branch or declaration."""
        owner = self.blamed.get(node)
        if owner is None or owner.kind == "assume":
            names = []
        elif owner.kind == "case":
            names = [name_of(owner), name_of(owner.parts[2])]
        else:
            names = [name_of(owner)]
        return Found(kind, frozenset(names), (Path(node.source.file).name, node.start[0]))

    def finding(self, fault, node):
        return fault.finding or self.blame(fault.kind, node)
