"""Evaluates expressions in one state. `env` maps local names to values."""

import operator
from collections import Counter

from .book import PLACES
from .faults import Fault, found
from .graphs import reach
from .source import name_of
from .values import Copies, Label, collect, distinct, fit, is_collection, labels_of, needed, ranks

ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
}
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
LITERALS = {"true": True, "false": False, "none": None}


def sign(node):
    """The first word of an operator, so `not` for `not in`."""
    return node.parts[0].text


def parts_of(optional):
    return optional.parts if optional else ()


def subject_names(rule):
    return [name.text for name in rule.parts[2].parts[1:] if name]


def when_of(rule):
    if rule.kind == "step":
        return None
    return rule.without("by")[{"reaction": 4, "action": 2}.get(rule.kind, -1)]


def bind(names, values):
    # A rule may leave out the brackets of its subject.
    return dict(zip(names, values, strict=False))


class Reader:
    def __init__(self, world, state):
        self.world = world
        self.book = world.book
        self.state = state
        self.used = set()  # the names of the rules that took effect

    def value(self, node, env):
        return READERS[node.kind](self, node, env)

    def needed(self, node, env):
        return needed(self.value(node, env))

    def holds(self, condition, env):
        return condition is None or self.needed(condition, env)

    def members(self, node, env):
        members = distinct(self.needed(node, env))
        self.world.budget.spend(len(members))
        return members

    def flatten(self, nodes, env):
        """Each single value counts, but sets that overlap add no weight."""
        singles, sets = [], Counter()
        for node in nodes:
            value = self.value(node, env)
            if is_collection(value):
                sets |= Counter(self.counted(value))
            else:
                singles.append(value)
        return collect([*singles, *sets.elements()])

    def faces(self, nodes):
        """In a `die` line, sets that overlap do add weight."""
        faces = []
        for node in nodes:
            faces += self.faces(node.parts) if node.kind == "set" else self.flatten([node], {})
        return collect(faces)

    def counted(self, collection):
        self.world.budget.spend(len(collection) // 16)
        return collection

    def fitted(self, nodes, types, env):
        return tuple(fit(self.value(node, env), domain) for node, domain in zip(nodes, types, strict=False))

    def keys(self, declaration, subscript, env):
        return self.fitted(parts_of(subscript), self.world.index_types(declaration), env)

    def arguments(self, declaration, arguments, env):
        types = [self.world.domain(parameter.parts[1]) for parameter in parts_of(declaration.parts[1])]
        return self.fitted(parts_of(arguments), types, env)

    def read_number(self, node, env):
        return int(node.parts[0].text)

    def read_literal(self, node, env):
        return LITERALS[sign(node)]

    def read_set(self, node, env):
        return self.flatten(node.parts, env)

    def read_optional(self, node, env):
        return (*distinct(self.counted(self.needed(node.parts[0], env))), None)

    def read_range(self, node, env):
        low, high = (self.needed(part, env) for part in node.parts)
        if not isinstance(low, Label):
            return range(low, high + 1)
        enum = next(enum for enum in low.enums if enum in high.enums)
        return labels_of(enum)[enum.index(low) : enum.index(high) + 1]

    def read_minus(self, node, env):
        return -self.needed(node.parts[0], env)

    def read_not(self, node, env):
        return not self.needed(node.parts[0], env)

    def read_conjunction(self, node, env):
        return all(self.needed(part, env) for part in node.parts)

    def read_disjunction(self, node, env):
        return any(self.needed(part, env) for part in node.parts)

    def read_conditional(self, node, env):
        return self.value(self.taken(node, env), env)

    def taken(self, conditional, env):
        parts = conditional.parts
        for at in range(1, len(parts), 2):
            if self.needed(parts[at], env):
                return parts[at - 1]
        return parts[-1]

    def read_sum(self, node, env):
        parts = node.parts
        total = self.needed(parts[0], env)
        for at in range(1, len(parts), 2):
            try:
                total = ARITHMETIC[sign(parts[at])](total, self.needed(parts[at + 1], env))
            except ZeroDivisionError:
                raise Fault("range") from None
        return total

    read_product = read_sum

    def read_comparison(self, node, env):
        parts = node.parts
        left = self.value(parts[0], env)
        for at in range(1, len(parts), 2):
            how = sign(parts[at])
            if how in ORDERINGS:
                needed(left)
            right = self.value(parts[at + 1], env)
            if not compare(how, left, right):
                return False
            left = right
        return True

    def read_reference(self, node, env):
        name = node.parts[0].text
        if len(node.parts) > 1 and node.parts[1]:
            if self.book.named[name].kind == "flow":
                return self.about_flow(self.book.named[name], node.parts[1].text)
            return fit(node.parts[1].text, self.world.members(self.book.named[name]))
        if name in env:
            return env[name]
        declaration = self.book.named.get(name)
        if declaration is None or declaration.kind in (
            "action",
            "event",
            "case",
            "ending",
            "claim",
            "reaction",
        ):
            return (False, True) if name == "bool" else self.book.labels[name]
        if declaration.kind in ("enum", "type", "die", "board"):
            return self.world.members(declaration)
        if declaration.kind in ("def", "ruling"):
            return self.apply(declaration, ())
        if declaration.kind == "flow":
            standing = self.state[self.world.slots[name, ()]]
            return standing and standing.step
        if declaration.kind in PLACES:
            return Copies(collect(self.cards((name, ()))))
        return self.cell(declaration, ())

    def about_flow(self, flow, word):
        names = [name_of(parameter) for parameter in parts_of(flow.parts[1])]
        standing = self.state[self.world.slots[name_of(flow), ()]]
        return standing and standing.arguments[names.index(word)] if word in names else word

    def place(self, node, env):
        """The cell of a place, as a statement or an expression names it."""
        name = name_of(node.parts[0]) if node.kind == "indexed" else name_of(node)
        subscript = None if node.kind == "reference" else node.parts[1]
        return name, self.keys(self.book.named[name], subscript, env)

    def cards(self, place):
        """From the top."""
        return [card for batch in self.state[self.world.slots[place]] for card in batch]

    def about_place(self, node, env):
        reference, subscript = node.parts
        place = self.place(node, env)
        cards, more = self.cards(place), subscript.parts[len(place[1]) :]
        if not more:
            return Copies(collect(cards))
        if len(reference.parts) == 1:
            return cards.count(fit(self.value(more[0], env), self.world.places[place]))
        at = fit(self.value(more[0], env), range(1, self.room(place) + 1))
        return cards[at - 1] if at <= len(cards) else None

    def room(self, place):
        if holds := self.book.named[place[0]].part("holds"):
            return self.needed(holds.parts[0], {})
        return sum(len(self.cards(other)) for other in self.world.places)

    def seat(self, node, env):
        """The seat after `by`, `to` or `for`, if there is one."""
        return node and fit(self.value(node.parts[0], env), self.world.seats)

    def read_indexed(self, node, env):
        reference, subscript = node.parts
        name = name_of(reference)
        if name in env:
            return env[name].shown.count(self.needed(subscript.parts[0], env))
        declaration = self.book.named[name]
        if declaration.kind in PLACES:
            return self.about_place(node, env)
        if declaration.kind == "board":
            board = self.world.board(name)
            return board.columns[reference.parts[1].text][
                fit(self.value(subscript.parts[0], env), board.spaces)
            ]
        return self.cell(declaration, self.keys(declaration, subscript, env))

    def cell(self, declaration, keys):
        if declaration.kind in ("state", "clock"):
            return self.state[self.world.slots[name_of(declaration), keys]]
        if declaration.kind == "const":
            return self.entry(declaration.parts[2], keys)
        return self.world.setting[name_of(declaration), keys]

    def entry(self, node, keys):
        """Looks into a written table. A plain value stands for every entry."""
        if not keys:
            return self.value(node, {})
        if node.kind == "conditional":
            return self.entry(self.taken(node, {}), keys)
        if node.kind == "table":
            for entry in node.parts:
                if entry.kind == "entry" and keys[0] in self.flatten(entry.parts[:1], {}):
                    return self.entry(entry.parts[1], keys[1:])
            for entry in node.parts:
                if entry.kind == "default":
                    return self.entry(entry.parts[0], keys[1:])
            raise Fault("gap")
        return self.value(node, {})

    def read_call(self, node, env):
        reference, arguments = node.parts
        name = name_of(reference)
        declaration = self.book.named.get(name)
        if declaration and declaration.kind == "board":
            return self.distance(self.world.board(name), arguments.parts, env)
        if declaration and declaration.kind in ("def", "ruling"):
            return self.apply(declaration, self.arguments(declaration, arguments, env))
        first = arguments.parts[0]
        if name == "wins":
            return self.needed(first, env) in env["wins"]
        if name in ("size", "top"):
            cards = self.cards(self.place(first, env))
            return len(cards) if name == "size" else next(iter(cards), None)
        if first.kind == "generator":
            values = [self.needed(first.parts[0], inner) for inner in self.rounds(first.parts[1:], env)]
        else:
            values = [self.needed(argument, env) for argument in arguments.parts]
        return built_in(name, values)

    def rounds(self, clauses, env):
        if not clauses:
            yield env
        elif clauses[0].kind == "filter":
            if self.needed(clauses[0].parts[0], env):
                yield from self.rounds(clauses[1:], env)
        else:
            name, domain = clauses[0].parts
            members = self.needed(domain, env)
            self.world.budget.spend(len(members))
            for member in members if isinstance(members, Copies) else distinct(members):
                yield from self.rounds(clauses[1:], {**env, name.text: member})

    def distance(self, board, arguments, env):
        start, goal = self.fitted(arguments[:2], [board.spaces] * 2, env)
        enterable = board.spaces
        if len(arguments) > 2:
            condition, *clauses = arguments[2].parts
            name = name_of(clauses[0])
            enterable = {inner[name] for inner in self.rounds(clauses, env) if self.needed(condition, inner)}
        return board.distance(start, goal, enterable)

    def apply(self, declaration, arguments):
        self.world.budget.spend()
        if declaration.kind == "ruling":
            return self.decide(declaration, arguments)
        names = map(name_of, parts_of(declaration.parts[1]))
        return self.value(declaration.parts[2], bind(names, arguments))

    def blaming(self, node, read, *arguments):
        """Calls `read`, and lays a fault that has no blame yet at the node."""
        try:
            return read(*arguments)
        except Fault as fault:
            raise Fault(fault.kind, self.book.finding(fault, node)) from None

    def prevailing(self, rules, arguments=()):
        """Of the rules of a ruling, an event or the endings, those that apply and are not overridden."""
        cancellers = self.book.cancellers
        family = reach(rules, cancellers.__getitem__)
        read = [*rules, *sorted(family.difference(rules), key=self.book.declarations.index)]
        holding = [rule for rule in read if self.blaming(rule, self.when_holds, rule, arguments)]

        def applies(rule):
            return rule in holding and not any(map(applies, cancellers[rule]))

        self.used.update(name_of(other) for rule in holding for other in cancellers[rule] if applies(other))
        return self.book.prevailing(list(filter(applies, rules)))

    def when_holds(self, rule, arguments):
        if rule.part("winners"):
            return bool(self.winners(rule))
        if rule.kind == "cancel":
            subjects = [[name.text for name in s.parts[1:] if name] for s in rule.parts[1].parts]
            env = {name: value for names in subjects for name, value in bind(names, arguments).items()}
        else:
            env = {} if rule.kind == "ending" else bind(subject_names(rule), arguments)
        return self.holds(when_of(rule), env)

    def winners(self, ending):
        named = ending.part("winners")
        seats = self.world.seats if named else ()
        return tuple(seat for seat in seats if self.holds(when_of(ending), {name_of(named): seat}))

    def decide(self, ruling, arguments):
        def worth(rule, read):
            self.used.add(name_of(rule))
            return self.blaming(rule, read, rule.parts[4], bind(subject_names(rule), arguments))

        domain = self.world.domain(ruling.parts[2])
        rules = self.prevailing(self.book.rules_of[name_of(ruling)], arguments)
        cases = [rule for rule in rules if sign(rule.parts[3]) == "="]
        if not cases:
            raise Fault("gap", self.book.blame("gap", ruling))
        values = [worth(rule, self.value) for rule in cases]
        if len(set(values)) > 1:
            raise Fault("contradiction", found("contradiction", *map(name_of, cases)))
        total = values[0]
        for rule in rules:
            if rule not in cases:
                change = worth(rule, self.needed)
                total = ARITHMETIC[sign(rule.parts[3])[0]](self.blaming(rule, needed, total), change)
        return self.blaming(ruling, fit, total, domain)


READERS = {
    name.removeprefix("read_"): read for name, read in vars(Reader).items() if name.startswith("read_")
}


def compare(how, left, right):
    if how in ORDERINGS:
        return ORDERINGS[how](*ranks([left, needed(right)]))
    if how in ("in", "not"):
        return (left in needed(right)) == (how == "in")
    if is_collection(left) and is_collection(right):
        left, right = set(left), set(right)
    return (left == right) == (how == "==")


def built_in(name, values):
    if name in ("min", "max"):
        if not values:
            raise Fault("gap")
        return collect(values)[0 if name == "min" else -1]
    if name in ("next", "previous"):
        enum = labels_of(values[0].enums[0])
        return enum[fit(enum.index(values[0]) + (1 if name == "next" else -1), range(len(enum)))]
    if name == "count":
        return values.count(True)
    if name == "abs":
        return abs(values[0])
    return {"all": all, "any": any, "sum": sum}[name](values)
