"""Guessing why a position cannot arise: a simple fact that it breaks and that no sampled position does.

Guesses are made one at a time, about the cells that a counterexample rests on, so their number does not grow
with the game. Nothing here has to be right: induction decides.
"""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Sequence
from functools import cache, cached_property
from heapq import nlargest
from itertools import combinations, zip_longest
from math import gcd
from typing import NamedTuple

from ruleslawyer.model.parts import Variable
from ruleslawyer.model.types import NUMBER
from ruleslawyer.prove import measures
from ruleslawyer.prove.caps import Caps
from ruleslawyer.prove.causes import Causes
from ruleslawyer.prove.duties import Cap
from ruleslawyer.prove.samples import Samples
from ruleslawyer.symbolic import terms as t
from ruleslawyer.symbolic.steps import System
from ruleslawyer.symbolic.terms import Term, Valuation

_FEW_VALUES = 6  # of a number, up to which it is more of a phase than an amount
_MOST_MEASURES = 60  # that are looked at for one position
_MOST_IN_TRIPLES = 45  # spans
_MOST_WEIGHED = 12  # sets of spans of one size
_DOUBT = 2.5  # each further span gives so many more chances of a coincidence
TRUSTED = 6  # samples that would be expected to break a guess if it were false
_AS_BALANCE = 1 / 50  # the share of the samples that a guess needs as evidence, to go before a balance
_WITHIN_TABLE = 0.8  # cells of one table often go together only because they follow one flag
_ASIDE = 1 / 8  # the worth of a guess that is only about the way to the fault


class Guess(NamedTuple):
    """Guesses of one `shape` differ only in their numbers."""

    fact: Term
    shape: Hashable
    evidence: float
    cap: Cap | None = None
    like: Sequence["Guess"] = ()  # that are worth making together with it


class _Span(NamedTuple):
    measure: Term
    low: int
    high: int
    samples: int

    @property
    def term(self) -> Term:
        return t.within(self.measure, range(self.low, self.high + 1))


class Guesser:
    def __init__(self, system: System, samples: Samples) -> None:
        self.system, self.samples = system, samples
        self._support = cache(lambda term: frozenset(t.variables(term)))
        self._tables = samples.table_of
        named = measures.named(system)
        self._derived: dict[Term, list[Term]] = defaultdict(list)
        for measure in dict.fromkeys([*measures.summaries(system), *named, *measures.properties(system)]):
            for cell in t.variables(measure):
                self._derived[cell].append(measure)
        stages = [x for x in named if x.op != "add" and 1 < x.high - x.low < _FEW_VALUES]
        self._caps = Caps(system, samples, [x for x in stages if len(self._support(x)) == 1])

    @cached_property
    def _playing(self) -> _Span:
        """Much holds only until the game ends."""
        playing = self.system.playing
        if t.size([playing], 2 * measures.LARGEST) == 2 * measures.LARGEST:
            playing = t.eq(self.system.cells[0], t.FALSE)
        return self._span(t.total(playing), 1, 1)

    def against(
        self,
        position: Valuation,
        causes: Causes,
        failed: Container[Hashable] = (),
        least: float = TRUSTED,
    ) -> Guess | None:
        """The best guess that the position breaks."""
        focus = self._in_turns(causes.focus or causes.cells)
        cells = list(dict.fromkeys([*focus, *self._in_turns(causes.cells)]))
        near = self._measures(focus, set(cells))[: 2 * _MOST_MEASURES // 3]
        looked_at = list(dict.fromkeys([*near, *self._measures(cells, set(cells))]))[:_MOST_MEASURES]
        in_focus, best = set(focus), None

        def weighed(guesses: Iterator[Guess]) -> Iterator[Guess]:
            for guess in guesses:
                is_new = guess.shape not in failed and guess.fact not in failed
                if is_new and guess.evidence >= least and not position(guess.fact):
                    is_aside = in_focus.isdisjoint(self._support(guess.fact))
                    yield guess._replace(evidence=_ASIDE * guess.evidence) if is_aside else guess

        exclusions = _Exclusions(self, position, looked_at, set(near), failed)
        for guesses in (
            exclusions.of_one(),
            exclusions.of_two(),
            self._balanced(position, focus, cells),
            exclusions.of_three(),
        ):
            best = max([*filter(None, [best]), *weighed(guesses)], key=lambda x: x.evidence, default=None)
            if best and best.evidence >= _AS_BALANCE * self.samples.count:
                break
        return best

    def _in_turns(self, cells: Sequence[Term]) -> list[Term]:
        """One cell of each table, then a second of each, so that no large table crowds a flag out."""
        tables = defaultdict(list)
        for cell in cells:
            tables[self._tables.get(cell)].append(cell)
        return [cell for turn in zip_longest(*tables.values()) for cell in turn if cell]

    def _measures(self, cells: Sequence[Term], relevant: set[Term]) -> list[Term]:
        derived = dict.fromkeys(measure for cell in cells for measure in self._derived.get(cell, ()))
        wholly = [measure for measure in derived if self._support(measure) <= relevant]
        few = _MOST_MEASURES // 4
        return list(dict.fromkeys([*cells[:few], *wholly[:few], *cells, *derived]))

    def _balanced(self, position: Valuation, focus: Sequence[Term], cells: Sequence[Term]) -> Iterator[Guess]:
        amounts = [cell for cell in focus if self.is_amount(cell) and not self._tables[cell].is_parameter]
        for caps in self._caps.broken(position, amounts, cells):
            first, *like = (Guess(x.fact, x.fact, _AS_BALANCE * self.samples.count, x) for x in caps)
            yield first._replace(like=like)

    def tables_in(self, measure: Term) -> set[Variable]:
        return {self._tables[cell] for cell in self._support(measure)}

    def is_amount(self, measure: Term) -> bool:
        if measure in self._tables:
            type_ = self._tables[measure].type
            return type_.sort == NUMBER and not type_.optional
        return measure.op != "var" and measure.high - measure.low > 1

    def _span(self, measure: Term, low: int, high: int) -> _Span:
        return _Span(measure, low, high, self.samples.between(measure, low, high))

    def values_of_table(self, cell: Term) -> list[int]:
        """Like pieces stand on like spaces, so one piece's samples fill the gaps in another's."""
        cells = [other for other, table in self._tables.items() if table is self._tables[cell]]
        return sorted({value for one in cells for value in self.samples.seen(one, self.samples.all)})


class _Exclusions:
    """Guesses that up to three things, which are so in the position, are never so at once."""

    def __init__(
        self,
        guesser: Guesser,
        position: Valuation,
        looked_at: Sequence[Term],
        near: Container[Term],
        failed: Container[Hashable],
    ) -> None:
        self.guesser, self.samples, self.position = guesser, guesser.samples, position
        self.near, self.failed, self.looked_at = near, failed, looked_at
        self.playing = guesser._playing
        self.among = self.playing.samples if position(self.playing.measure) else self.samples.all
        spans = (span for measure in looked_at for span in self._spans(measure))
        self.spans = [span for span in spans if self.among & ~span.samples]
        self.met = [span for span in self.spans if span.samples & self.among]

    def _spans(self, measure: Term) -> Iterator[_Span]:
        value = self.position(measure)
        ends = [(measure.low, value), (value, measure.high)]
        if not self._is_wide(measure):
            ends.append((value, value))
        if value > measure.low:
            ends.append((measure.low + 1, measure.high))  # such as not none, or not empty
        return (self.guesser._span(measure, *pair) for pair in dict.fromkeys(ends))

    def of_one(self) -> Iterator[Guess]:
        for span in self.spans:
            if not span.samples & self.among and span.low < span.high or self._is_unseen_end(span):
                yield self._guess([span])
        for measure in self.looked_at:
            seen = self.samples.seen(measure, self.samples.all)
            if len(seen) > 2 and (stride := gcd(*(value - seen[0] for value in seen))) > 1:
                fact = t.eq(t.arithmetic("%", measure, t.const(stride)), t.const(seen[0] % stride))
                yield Guess(fact, fact, self.samples.count)
        for cell in (measure for measure in self.looked_at if measure.op == "var"):
            own = self.samples.seen(cell, self.samples.all)
            if own[0] < self.position(cell) < own[-1] and self.position(cell) not in own:
                for values in (self.guesser.values_of_table(cell), own):
                    if self.position(cell) not in values:
                        rarest = self.samples.count / len(values) ** 1.5
                        yield Guess(t.within(cell, values), (cell, len(values)), rarest)

    def _is_unseen_end(self, span: _Span) -> bool:
        return not span.samples & self.among and span.low in (span.measure.low, span.measure.high)

    def of_two(self) -> Iterator[Guess]:
        self.samples.work += len(self.met) ** 2 // 1000
        pairs = (
            (a, b)
            for a, b in combinations(self.met, 2)
            if not a.samples & b.samples & self.among and a.measure is not b.measure
        )
        return self._best(pairs)

    def of_three(self) -> Iterator[Guess]:
        spans = self.met[:_MOST_IN_TRIPLES] + [
            span for span in self.met[_MOST_IN_TRIPLES:] if span.measure.high - span.measure.low < _FEW_VALUES
        ][:_MOST_IN_TRIPLES // 2]  # fmt: skip
        self.samples.work += len(spans) ** 3 // 8000
        triples = []
        for (_, a), (place, b) in combinations(enumerate(spans), 2):
            if a.measure is not b.measure and (both := a.samples & b.samples & self.among):
                triples += [
                    (a, b, c)
                    for c in spans[place + 1 :]
                    if not both & c.samples
                    and a.samples & c.samples & self.among
                    and b.samples & c.samples & self.among
                ]
        return self._best(iter(triples))

    def _best(self, sets: Iterator[Sequence[_Span]]) -> Iterator[Guess]:
        def promise(spans: Sequence[_Span]) -> float:
            is_near = any(span.measure in self.near for span in spans)
            wide = sum(1 for span in spans if self._is_wide(span.measure))
            return self._expected(spans) * (1 if is_near else _ASIDE) / (1 + 3 * wide)

        fresh = [spans for spans in sets if _shape(spans) not in self.failed]
        self.samples.work += len(fresh) // 30
        return map(self._guess, nlargest(_MOST_WEIGHED, fresh, key=promise))

    def _is_wide(self, measure: Term) -> bool:
        return measure.high - measure.low >= _FEW_VALUES and self.guesser.is_amount(measure)

    def _meeting(self, spans: Sequence[_Span], but: _Span | None = None) -> int:
        met = self.among
        for span in spans:
            if span is not but:
                met &= span.samples
        return met

    def _expected(self, spans: Sequence[_Span]) -> float:
        """How many samples would meet them all, if one had nothing to do with the others."""
        counts = ((x.samples & self.among).bit_count() * self._meeting(spans, x).bit_count() for x in spans)
        return min(counts) / max(1, self.among.bit_count())

    def _guess(self, given: Sequence[_Span]) -> Guess:
        """Each open-ended span is stretched to the samples. A bound that few of them touch may be luck."""
        spans, touching = list(given), [self.samples.count]
        for place, span in enumerate(spans):
            measure, rest = span.measure, self._meeting(spans, span)
            seen = self.samples.seen(measure, rest)
            if seen and span.high == measure.high:
                edge, spans[place] = seen[-1], self.guesser._span(measure, seen[-1] + 1, measure.high)
            elif seen and span.low == measure.low:
                edge, spans[place] = seen[0], self.guesser._span(measure, measure.low, seen[0] - 1)
            else:
                continue
            if len(spans) == 1 or self._is_wide(measure):
                touching.append((rest & self.samples.between(measure, edge, edge)).bit_count())
        evidence = min(*touching, self._expected(spans)) if len(spans) > 1 else min(touching)
        evidence /= _DOUBT ** (len(spans) - 1)
        tables = [table for span in spans for table in self.guesser.tables_in(span.measure)]
        if len(set(tables)) < len(tables):
            evidence *= _WITHIN_TABLE
        if any(self._is_wide(span.measure) for span in spans):  # what bounds an amount is mostly a balance
            evidence = evidence / (1 + evidence / (_AS_BALANCE * self.samples.count))
        if len(self.samples.seen(spans[0].measure, self.samples.all)) == 1:
            evidence = min(evidence, TRUSTED)  # more often, play has not got far enough to change it
        ended = self.samples.all
        for span in spans:
            ended &= span.samples
        terms = [span.term for span in spans] + ([self.playing.measure] if ended else [])
        return Guess(t.not_(t.and_(*terms)), _shape(given), evidence)


def _shape(spans: Sequence[_Span]) -> Hashable:
    def side(span: _Span) -> object:
        measure = span.measure
        if measure.high - measure.low < _FEW_VALUES and len(spans) > 1:
            return span.low, span.high
        return "up" if span.high == measure.high else "down" if span.low == measure.low else span.low

    return frozenset((span.measure, side(span)) for span in spans)
