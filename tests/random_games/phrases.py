"""Random expressions that type-check. Most are kept in range, so that plays go on; some hold a fault."""

from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random

NUMBER, TRUTH, HERO, PLACE = "number", "truth", "hero", "place"


@dataclass(frozen=True)
class Domain:
    text: str
    sort: str
    values: tuple
    optional: bool = False

    @property
    def or_none(self):
        return self if self.optional else replace(self, text=f"{self.text}?", optional=True)

    @property
    def members(self):
        return (*self.values, "none") if self.optional else self.values

    def fits(self, wanted):
        inside = self.sort == wanted.sort and self.values and set(self.values) <= set(wanted.values)
        return bool(inside) and (wanted.optional or not self.optional)


def span(low, high):
    return Domain(f"{low}..{high}", NUMBER, tuple(range(low, high + 1)))


BOOL = Domain("bool", TRUTH, ("false", "true"))
HEROES = Domain("Hero", HERO, ("ann", "Hero.bo", "cy"))
ODD = Domain("Odd", NUMBER, (1, 3, 4))
PAIR = Domain("Pair", HERO, ("ann", "cy"))
ALIASES = (replace(HEROES, text="Party"), replace(span(0, 2), text="Few"), PAIR)
ANY_NUMBER = Domain("", NUMBER, ())


@dataclass(frozen=True)
class Name:
    """Something that can be read: `form` has a `{}` for each of its `indices`."""

    form: str
    domain: Domain
    indices: tuple = ()
    assignable: bool = False
    may_fail: bool = False


class Phrases:
    def __init__(self, seed):
        self.rng = Random(seed)
        self.names = []
        self.facts = []  # conditions that are written out whole
        self.sets = [Name("friends[{}]", HEROES, (HEROES,))]  # `domain` is that of the members
        self.spaces = None  # the board's domain
        self.locals = {}  # the domain of every local name so far
        self.daring = self.rng.choice([0, 0.05, 0.2])  # how often a fault is risked
        self._count = 0

    def pick(self, *options):
        return self.rng.choice(options)

    def maybe(self, chance):
        return self.rng.random() < chance

    def sometimes(self, chance, part):
        """The text, list or tuple, or an empty one."""
        return part if self.maybe(chance) else part[:0]

    def fresh(self, prefix):
        self._count += 1
        return f"{prefix}{self._count}"

    def bind(self, domain, assignable=False):
        self.locals[name := self.fresh("v")] = domain
        self.names.append(Name(name, domain, assignable=assignable))
        return name

    @contextmanager
    def scope(self):
        outer = list(self.names)
        yield
        self.names = outer

    @contextmanager
    def risking(self, daring):
        """0 is for questions and starting values, where a fault is an error."""
        outer = self.daring, self.facts
        self.daring, self.facts = daring, self.facts if daring else []
        yield
        self.daring, self.facts = outer

    def index_domain(self):
        if self.spaces and self.maybe(0.25):
            return self.spaces
        return self.pick(HEROES, HEROES, span(0, 1), span(1, 2), ODD, BOOL, self.pick(*ALIASES))

    def perhaps_optional(self, domain):
        return domain.or_none if self.maybe(0.25) else domain

    def value_domain(self):
        return self.perhaps_optional(
            self.pick(span(0, 3), span(0, 2), span(-2, 1), span(2, 5), self.index_domain(), BOOL)
        )

    def literal(self, domain):
        return str(self.pick(*domain.members or range(-1, 5)))

    def read(self, name, depth):
        return name.form.format(*(self.into(index, depth - 1) for index in name.indices))

    def known(self, suits, depth):
        """A use of some name whose domain `suits`; recent names are likelier."""
        risky = self.maybe(self.daring)
        names = [n for n in self.names if suits(n.domain) and (depth > -2 or not n.indices)]
        names = [n for n in names if risky or not n.may_fail]
        return self.read(self.pick(*names, *names[-2:]), depth) if names else None

    def into(self, domain, depth):
        """A value for `domain`."""
        if self.maybe(self.daring / 2):
            return self.value(domain.sort, depth)
        if self.maybe(0.5) and (found := self.known(lambda have: have.fits(domain), depth)):
            return found
        if depth <= 0 or self.maybe(0.15):
            return self.literal(domain)
        if domain.optional or domain.values in (ODD.values, PAIR.values):
            return f"({self.literal(domain)} if {self.condition(depth - 1)} else {self.into(domain, 0)})"
        if domain.sort != NUMBER or not domain.values:
            return self.value(domain.sort, depth)
        low, high, number = domain.values[0], domain.values[-1], self.number(depth)
        return self.pick(f"max({low}, min({high}, {number}))", f"({number} % {high - low + 1} + {low})")

    def value(self, sort, depth):
        if sort == PLACE:
            return self.leaf(self.spaces, depth)
        return {NUMBER: self.number, TRUTH: self.condition, HERO: self.hero}[sort](depth)

    def leaf(self, domain, depth):
        risky = self.maybe(self.daring)
        found = self.known(lambda have: have.sort == domain.sort and (risky or not have.optional), depth)
        return found if found and self.maybe(0.85) else self.literal(domain)

    def members(self, depth):
        """A set, and the domain of its members."""
        domain = self.index_domain()
        match self.rng.randrange(7) if depth > 0 else None:
            case 0:
                return f"{{{self.into(domain, depth - 1)}, {self.into(domain, 0)}}}", domain
            case 1:
                return f"{self.into(span(0, 1), depth - 1)}..{self.into(span(0, 2), depth)}", span(0, 2)
            case 2 | 3:
                name = self.pick(*self.sets)
                return self.read(name, depth), name.domain
            case 4:
                domain = domain.or_none
        return domain.text, domain

    def about_optional(self, depth):
        """A condition on something that may be `none`; a careless one does not ask first."""
        names = [name for name in self.names if name.domain.optional and not name.may_fail]
        return self.about(self.pick(*names), depth) if names else self.condition(depth - 1)

    def about(self, name, depth):
        value, plain = self.read(name, depth), replace(name.domain, optional=False)
        use = value if plain.sort == TRUTH else f"({value} {self.pick('<', '>=')} {self.literal(plain)})"
        if self.maybe(2 * self.daring):
            return use
        return self.pick(
            f"({value} != none and {use})",
            f"({value} == none or {use})",
            f"({value} {self.pick('==', '!=')} {self.literal(name.domain)})",
            f"({value} in {{{self.literal(plain)}, {self.literal(name.domain)}}})",
        )

    def fold(self, operator, sort, depth):
        with self.scope():
            clauses, sure = [], operator in ("min", "max") and not self.maybe(self.daring)
            for _ in range(self.pick(1, 1, 1, 2)):
                members, domain = self.members(0 if sure else depth - 1)
                clauses.append(f"for {self.bind(domain)} in {members}")
                if not sure and self.maybe(0.4):
                    clauses.append(f"if {self.condition(depth - 1)}")
            return f"{operator}({self.value(sort, depth - 1)} {' '.join(clauses)})"

    def distance(self, depth):
        ends = f"{self.into(self.spaces, depth - 1)}, {self.into(self.spaces, depth - 1)}"
        if self.maybe(0.4):
            return f"Space.distance({ends})"
        with self.scope():
            space = self.bind(self.spaces)
            return f"Space.distance({ends}, {self.condition(depth - 1)} for {space} in Space)"

    def number(self, depth):
        def part():
            return self.number(depth - 1)

        match self.rng.randrange(13) if depth > 0 else None:
            case 0 | 1 | 2:
                return f"({part()} {self.pick('+', '+', '-')} {part()})"
            case 3:
                return self.pick(f"({part()} * {self.number(0)})", f"(-{part()})")
            case 4:
                divisor = self.pick("2", "3", "-2", f"({self.number(0)} * 2 + 1)")
                return f"({part()} {self.pick('/', '%')} {part() if self.maybe(self.daring) else divisor})"
            case 5:
                return self.pick(f"abs({part()})", f"{self.pick('min', 'max')}({part()}, {part()})")
            case 6:
                return f"({part()} if {self.condition(depth - 1)} else {part()})"
            case 7:
                return self.fold("count", TRUTH, depth)
            case 8:
                return self.fold(self.pick("sum", "min", "max"), NUMBER, depth)
            case 9 if self.spaces and self.maybe(2 * self.daring):
                return self.distance(depth)
            case 10 if value := self.known(lambda have: have.sort == NUMBER and have.optional, depth):
                return f"({value} if {value} != none else {self.number(0)})"
        return self.leaf(ANY_NUMBER, depth)

    def hero(self, depth):
        match self.rng.randrange(6) if depth > 0 else None:
            case 0 if self.maybe(3 * self.daring):
                return f"{self.pick('next', 'previous')}({self.hero(depth - 1)})"
            case 1:
                return f"({self.hero(depth - 1)} if {self.condition(depth - 1)} else {self.hero(0)})"
            case 2:
                return f"{self.pick('min', 'max')}({self.hero(depth - 1)}, {self.hero(0)})"
        return self.leaf(HEROES, depth)

    def condition(self, depth):
        def part():
            return self.condition(depth - 1)

        sign = self.pick("==", "!=", "<", "<=", ">", ">=")
        match self.rng.randrange(12) if depth > 0 else self.pick(None, None, 3, 4):
            case 0 | 1:
                return f"({part()} {self.pick('and', 'or')} {part()})"
            case 2:
                return f"(not {part()})"
            case 3 if depth > -2:
                name = self.pick(*[n for n in self.names if not n.may_fail] or [Name("1", ODD)])
                other = self.into(name.domain, depth - 1)
                return f"({self.read(name, depth)} {self.pick('==', '!=')} {other})"
            case 4 if self.facts and self.maybe(0.5):
                return self.pick(*self.facts)
            case 5:
                members, domain = self.members(depth)
                value = self.known(lambda have: have.sort == domain.sort, depth) or self.literal(domain)
                return f"({value} {self.pick('in', 'not in')} {members})"
            case 6:
                return self.fold(self.pick("all", "any"), TRUTH, depth)
            case 7:
                return f"({self.hero(depth - 1)} {sign} {self.hero(depth - 1)})"
            case 8 if self.spaces:
                return f"({self.distance(depth)} {self.pick('==', '!=')} {self.pick('none', 1, 2)})"
            case 9 | 10:
                return self.about_optional(depth)
        if self.maybe(0.25) and (found := self.known(lambda have: have.fits(BOOL), depth)):
            return found
        return f"({self.number(depth - 1)} {sign} {self.pick(0, 1, 2, self.number(depth - 1))})"
