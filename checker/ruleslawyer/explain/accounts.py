"""A finding as the table would meet it: the situation, the question, and what each answer leads to."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from ruleslawyer.execute.python.deciders import Script
from ruleslawyer.execute.python.replay import Frame
from ruleslawyer.execute.python.winners import owner, winners
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Turn
from ruleslawyer.explain import endings, narration, stories
from ruleslawyer.explain.moments import ROLLED, Moment, moments
from ruleslawyer.explain.partings import parting
from ruleslawyer.explain.phrasebook import PLACES, Fact, Phrasebook, conjoined, sentence, sentences, spaced
from ruleslawyer.explain.words import listed, some_of
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Position, Settings
from ruleslawyer.model.parts import Cell
from ruleslawyer.model.types import TRUTH, Value
from ruleslawyer.results import Account, Finding
from ruleslawyer.witness.validate import REREADINGS, Shown

_MOST_FACTS, _MOST_CHANGES, _MOST_OUTCOMES = 12, 4, 4
_MOST_OF_A_PICK = 20  # facts, since each candidate has its own
_NOTHING = "none of that happens"
_SEEDS = 40  # sets of rolls, to find one on which two readings part


def account(world: World, finding: Finding, shown: Shown, other: Settings | None = None) -> Account:
    """`other` are the settings under which a reading or an unknown goes differently."""
    return _Teller(World(world.program, world.settings), finding, shown, other).account()


class _Teller:
    """The finding's own title and message serve wherever the moment of the fault tells no more."""

    def __init__(self, world: World, finding: Finding, shown: Shown, other: Settings | None) -> None:
        self.world, self.game, self.book = world, world.game, Phrasebook(world.game)
        self.finding, self.shown, self.last = finding, shown, shown.last
        self.other = None if other is None else World(world.program, other)
        self.rule = self.book.rule(finding.rules[0]) if finding.rules else ""
        sources = dict.fromkeys(self.book.source(name) for name in finding.rules if name in self.game.origins)
        self.source = listed([x for x in sources if x != "the rulebook"][:1]) or "the rulebook"
        self.apart: list[list[str]] = [[], []]  # what holds under only one of two readings
        self.plain = Account(self.book.spoken(finding.title), self.book.spoken(finding.message))

    def account(self) -> Account:
        self.last = self._parting_turn() or self.last
        moment = self._moment()
        told = self._worded(moment)
        told = replace(told, question=sentence(told.question, "?"), problem=sentence(told.problem))
        if moment is None:
            return replace(told, when=self._when(None))
        facts = self._deciding(moment)
        cells = [self._cell(fact) for fact in facts]
        changed = (n for n, value in enumerate(moment.state) if value != self.shown.position[n])
        return replace(
            told,
            when=self._when(moment),
            situation=sentences(
                f"the roll is {x.value}" if x.name == ROLLED else self.book.fact(x) for x in facts
            ),
            cells={cell.name: cell.type.label(x.value) for cell, x in zip(cells, facts, strict=True) if cell},
            moment=narration.facts(self.game, moment.state, changed),
        )

    # The moment

    def _moments(self, world: World) -> list[Moment]:
        position, check = self.shown.position, self.shown.check
        difference: Any = self.shown.difference
        move = (
            difference.one or difference.other if difference and difference.moves and not self.last else None
        )
        last = self._fitted(world, self.last) if self.last and self.other else self.last
        found = moments(self.book, world.settings, position, last, check, move)
        return (
            found
            if found or not self.shown.after
            else moments(self.book, world.settings, self.shown.after, None, check)
        )

    def _moment(self) -> Moment | None:
        found, twins = self._moments(self.world), self._moments(self.other) if self.other else []
        if not (found := found or twins):
            return None
        if self.other:
            moment, self.apart = parting(self.book, found, twins)
            return moment
        if self.finding.kind == "order" and (difference := self.shown.difference):
            end = _position(difference.one) or _position(difference.other) or found[-1].state
            return min(found, key=lambda x: sum(1 for a, b in zip(x.state, end, strict=True) if a != b))
        return found[-1] if self.finding.kind in ("loop", "unbounded") else found[0]

    def _parting_turn(self) -> Turn | None:
        """The last move with rolls and choices that end differently under the two settings."""
        for seed in range(_SEEDS) if self.other and self.last else ():
            assert self.other and self.last
            one = self.world.play(
                self.shown.position,
                self.last.move,
                script := Script(() if seed else self.last.decisions, Random(seed), loose=True),
            )
            turn = Turn(self.last.move, tuple(script.values))
            if one != self._end(self.other, turn):
                return turn
        return None

    def _fitted(self, world: World, turn: Turn) -> Turn:
        """With other rolls and choices where its own are not open in that world."""
        world.play(self.shown.position, turn.move, script := Script(turn.decisions, Random(0), loose=True))
        return Turn(turn.move, tuple(script.values))

    def _end(self, world: World, turn: Turn) -> Position | None:
        return world.play(self.shown.position, turn.move, Script(turn.decisions, Random(0), loose=True))

    def _cell(self, fact: Fact) -> Cell | None:
        state = next((x for x in self.game.states if x.name == fact.name), None)
        key = tuple(value for _, value in fact.key if value is not None)
        return Cell(state, key) if state and len(key) == len(state.indices) else None

    def _deciding(self, moment: Moment) -> list[Fact]:
        def is_told(fact: Fact) -> bool:
            if cell := self._cell(fact):
                is_current = moment.state[cell.variable.cell(cell.key)] == fact.value
                return is_current and bool(self.book.cell(cell, fact.value))
            is_asked_about = self.finding.kind in REREADINGS and fact.name == self.finding.rules[0]
            is_named = fact.name == ROLLED or not self.book.is_plumbing(fact.name) and self.book.fact(fact)
            is_absentee = self.book.kind(fact.name) == "option" and fact.key and fact.value is False
            return bool(is_named) and not is_asked_about and not is_absentee

        # Of a `def` that two readings answer differently, neither answer is a fact.
        answers: dict[Hashable, set[Value]] = {}
        for fact in moment.why:
            answers.setdefault(fact[:2], set()).add(fact.value)
        agreed = (x for x in dict.fromkeys(moment.why) if not self.other or len(answers[x[:2]]) == 1)
        most = _MOST_OF_A_PICK if isinstance(moment.node, c.Select) else _MOST_FACTS
        return [*self._absences(moment.subject), *filter(is_told, agreed)][:most]

    def _absences(self, subject: Fact | None) -> Iterator[Fact]:
        """An option that leaves out the very piece that is asked about, such as a hero who is not playing."""
        for cell, value in zip(self.game.parameter_cells, self.world.settings, strict=True):
            fact = Fact.of(cell, value)
            is_off = cell.variable.role == "option" and value is False
            if subject and is_off and fact.key and fact.key == subject.key and self.book.fact(fact):
                yield fact

    def _when(self, moment: Moment | None) -> str:
        parts = []
        if self.last and self.last.move == SETUP:
            parts.append("This comes up during the set-up.")
        elif self.last and (move := self._told(self.last, moment)):
            parts.append(f"This comes up on the move: {move}")
        if moment and moment.event:
            routine, arguments = moment.event
            event = self.book.call(routine, arguments)
            if event and routine.name != "setup" and event.lower() not in "".join(parts).lower():
                lead = "It arises here" if self.last else "This comes up when a player tries this move"
                parts.append(sentence(f"{lead}: {event}"))
        return " ".join(parts)

    def _told(self, turn: Turn, moment: Moment | None) -> str:
        script = Script(turn.decisions, Random(0), loose=True)
        self.world.play(self.shown.position, turn.move, script)
        made = moment.decisions if moment and self.finding.kind == "tie" else len(turn.decisions)
        frame = Frame(turn, script.taken[:made], self.shown.position, self.shown.position)
        seat = owner(self.world, self.shown.position, turn.move)
        return stories.told(self.book, [stories.Beat(stories.broken_off(frame), seat=seat)])

    # The question and its answers

    def _worded(self, moment: Moment | None) -> Account:
        kind = self.finding.kind
        if kind in REREADINGS:
            return self._reread(moment)
        if kind == "order":
            return self._order(moment)
        if moment and isinstance(moment.node, c.Select):
            return (self._tie if kind == "tie" else self._no_candidate)(moment, moment.node)
        if moment and moment.rivals and moment.subject:
            return self._contradiction(moment, moment.subject)
        if moment and moment.subject and kind in ("gap", "range"):
            return self._misfit(moment, moment.subject)
        if kind == "violation" and (says := self.finding.citations[0].says):
            return Account(f"Is this always true: “{says.rstrip('.')}”?", "Here it is false.")
        return self.plain

    def _tie(self, moment: Moment, node: c.Select) -> Account:
        names = [self.book.value(self.book.type_of(node), x) for x in moment.value]
        own, either = self.book.pick(node), some_of(names, _MOST_OUTCOMES, "or")
        asked = own.text if own and own.text and "{}" not in own.text else ""
        noun = self.book.sort(self.book.type_of(node))
        question = f"{asked}: {either}" if asked else f"In {self.rule}, which {noun} is it: {either}"
        level = f"{some_of(names, 12, 'and')} {'both' if len(names) == 2 else 'all'} qualify"
        problem = f"{level}, and {self.source} does not say {asked or 'which it is'}"
        assert self.last
        before, after = self.last.decisions[: moment.decisions], self.last.decisions[moment.decisions + 1 :]
        turns = (Turn(self.last.move, (*before, x, *after)) for x in moment.value[:_MOST_OUTCOMES])
        results = self._contrasted(moment.state, [self._end(self.world, turn) for turn in turns])
        return Account(
            question, problem, sentences(f"If it is {x}, {y}" for x, y in zip(names, results, strict=False))
        )

    def _no_candidate(self, moment: Moment, node: c.Select) -> Account:
        own, noun = self.book.pick(node), self.book.sort(self.book.type_of(node))
        if own and own.text and "{}" not in own.text:
            question = f"{own.text} if no {noun} qualifies"
        else:
            question = f"In {self.rule}, what happens if no {noun} qualifies"
        return Account(question, f"No {noun} qualifies, and {self.source} does not say what happens then")

    def _contradiction(self, moment: Moment, ruling: Fact) -> Account:
        book, rules = self.book, {self.game.sites[site].rules[0]: x for site, x in moment.rivals.items()}
        facts = {name: ruling._replace(value=x) for name, x in rules.items()}
        answers = list(dict.fromkeys(book.value(ruling.type, x) for x in rules.values()))
        if "{}" in (own.text if (own := book.phrases.get(ruling.name)) else "") or answers[0] in (
            "yes",
            "no",
        ):
            question = f"Which holds: {listed(list(dict.fromkeys(map(book.fact, facts.values()))), 'or')}"
        else:
            question = f"What is {book.noun(ruling.name, ruling.key)}: {listed(answers, 'or')}"
        apply = "both apply, and neither" if len(rules) == 2 else "all apply, and none of them"
        problem = f"{listed(list(map(book.rule, rules)))} {apply} is said to come first"
        outcomes = (
            f"By {book.rule(name)} ({book.source(name)}), {book.fact(x)}" for name, x in facts.items()
        )
        return Account(question, problem, sentences(outcomes))

    def _misfit(self, moment: Moment, subject: Fact) -> Account:
        book, node = self.book, moment.node
        silent = f"{self.source} does not say what happens then"
        if isinstance(node, c.Fit) and node.hazard.situation:
            cards = (
                x for x in moment.why if book.kind(x.name) in PLACES and "." not in x.name and not x.value
            )
            if lacking := next(map(book.fact, cards), ""):
                return Account(
                    f"What happens if {lacking} when it is needed", f"Here {lacking}, and {silent}"
                )
        if isinstance(node, c.Fit) and node.hazard.situation or not subject.name and subject.value is None:
            return self.plain
        noun = book.noun(subject.name, subject.key) if subject.name else "a number"
        if isinstance(node, c.Draw):
            empty = f"{book.place(subject.name, subject.key)} is empty"
            return Account(
                f"What happens if {empty}",
                f"Something must be drawn, but {empty}, and {silent}",
            )
        if isinstance(node, c.Halt | c.Lookup):
            question, problem = (
                f"What is {noun} here",
                f"Play cannot go on without {noun}, and no rule gives it",
            )
            if subject.type.sort == TRUTH and (holds := book.fact(subject._replace(value=True))):
                question, problem = f"Is it so here that {holds}", f"No rule says whether {holds}"
            says = self.finding.citations[0].says
            return Account(says if says.endswith("?") else question, problem)
        if isinstance(node, c.Arithmetic):
            return Account(
                f"In {self.rule}, what happens if {noun} is 0", f"This divides by zero, and {silent}"
            )
        assert isinstance(node, c.Fit)
        wanted, value = node.wanted, subject.value
        if value is None:
            missing = subject.name if book.is_plumbing(subject.name) else ""
            lacking = (
                f"there is no {book.sort(wanted, spaced(missing))}"
                if missing
                else book.fact(subject) or f"{noun} is none"
            )
            return Account(f"In {self.rule}, what happens if {lacking}", f"Here {lacking}, and {silent}")
        low, high = (book.value(wanted, x) for x in (wanted.low, wanted.high))
        beyond = (
            f"below {low}"
            if value < wanted.low
            else f"past {high}"
            if value > wanted.high
            else "off its track"
        )
        is_off = wanted.sort.labels and not 0 <= value < len(wanted.sort.labels)
        would = f"{noun} would {'run off the end' if is_off else f'be {book.value(wanted, value)}'}"
        problem = f"{would}, but it only runs from {low} to {high}, and {silent}"
        where = "" if subject.name in book.phrases else f"in {self.rule}, "
        return Account(f"{where}what happens if {noun} goes {beyond}", problem)

    def _order(self, moment: Moment | None) -> Account:
        difference, book = self.shown.difference, self.book
        if not difference or difference.odds or difference.seats:
            return self.plain
        before = moment.state if moment else self.shown.position
        results = self._contrasted(before, [_position(difference.one), _position(difference.other)])
        if len(rules := list(map(book.rule, self.finding.rules))) > 1:
            question, firsts = f"Which comes first, {listed(rules, 'or')}", [f"With {x} first" for x in rules]
            problem = f"{listed(rules)} happen at the same time, and no order is given"
        else:
            members = moment.node.local.type if moment and isinstance(moment.node, c.Reorder) else None
            question = f"In {self.rule}, which {book.sort(members) if members else 'one'} goes first"
            problem = f"{self.source} gives no order, and the order changes the result"
            firsts = [self._in_order(order, members) for order in difference.orders]
        return Account(
            question, problem, sentences(f"{x}, {y}" for x, y in zip(firsts, results, strict=False))
        )

    def _in_order(self, order: Sequence[str], members: Any) -> str:
        values = {members.label(x): self.book.value(members, x) for x in members.values} if members else {}
        return f"With {some_of([values.get(x, x) for x in order], 8, 'and then')}"

    def _reread(self, moment: Moment | None) -> Account:
        book, difference, other = self.book, self.shown.difference, self.other
        assert other and difference
        cells = [n for n, value in enumerate(other.settings) if value != self.world.settings[n]]
        read = {x[:2] for x in moment.why} if moment else set()
        cells = [n for n in cells if Fact.of(self.game.parameter_cells[n], None)[:2] in read] or cells
        cell, says = self.game.parameter_cells[cells[0]], self.finding.citations[0].says
        worlds = self.world, other
        if self.finding.kind == "wording":
            meanings = listed([book.value(cell.type, x.settings[cells[0]]) for x in worlds], "or")
            question = f"Is “{spaced(self.finding.rules[0])}” to be read as {meanings}"
            problem = f"{self.source} can be read in more than one way, and here that changes play"
        else:
            question = f"What is {book.noun(*Fact.of(cell, None)[:2])}"
            problem = "The rules need this, and the rulebook does not print it"
        premises = (f"if {listed([self._premise(n, x.settings[n]) for n in cells])}" for x in worlds)
        results = [
            conjoined([*apart[-_MOST_CHANGES:], *filter(None, [result])]) or _NOTHING
            for apart, result in zip(self.apart, self._parted(worlds) or ["", ""], strict=True)
        ]
        pairs = zip(premises, results, strict=True) if len(set(results)) > 1 else ()
        outcomes = sentences(f"{x}, then {y}" for x, y in pairs)
        if not outcomes:
            problem = f"{sentence(problem)} {self.plain.problem}"
        return Account(says if says.endswith("?") else question, problem, outcomes)

    def _premise(self, number: int, value: Value) -> str:
        cell = self.game.parameter_cells[number]
        own = self.book.phrases.get(f"{cell.type.sort.name}.{cell.type.label(value)}")
        if cell.variable.role == "reading":
            return own.text if own else f"it means {self.book.value(cell.type, value)}"
        return self.book.fact(Fact.of(cell, value))

    def _parted(self, worlds: Sequence[World]) -> Sequence[str]:
        """What follows under each of two settings."""
        difference, position = self.shown.difference, self.shown.position
        assert difference
        one: Any = difference.one
        other: Any = difference.other
        if difference.moves and (one or other) != SETUP:
            move = self.book.move(one or other) or spaced(narration.move_name(self.game, one or other))
            move = self.book.made_by(owner(worlds[0] if one else worlds[1], position, one or other), move)
            return [f"this move is {'allowed' if x else 'not allowed'}: {move}" for x in (one, other)]
        if difference.moves:
            return [f"this set-up is {'allowed' if x else 'not allowed'}" for x in (one, other)]
        if self.last is None:
            return [_standing(self.book, x, position) for x in worlds]
        ends = [self._end(x, self.last) for x in worlds]
        if ends[0] == ends[1] and not (difference.odds or difference.seats):
            ends = [_position(one), _position(other)]
        return self._contrasted(position, ends, worlds)

    def _contrasted(
        self, before: Position, ends: Sequence[Position | None], worlds: Sequence[World] = ()
    ) -> list[str]:
        """For each end, what sets it apart. Nothing, if they are all alike."""
        reached = [end for end in ends if end]
        pairs = zip(worlds or [self.world] * len(ends), ends, strict=True)
        standings = [
            _standing(self.book, world, end) if end else self._stopped(world) for world, end in pairs
        ]
        apart = [n for n in range(len(before)) if len({end[n] for end in reached}) > 1]
        apart = apart if reached[1:] else [n for end in reached for n, x in enumerate(end) if x != before[n]]
        told = []
        for end, standing in zip(ends, standings, strict=True):
            is_over = standing != "play goes on"
            clauses = list(self._changes(before, end, apart, len(ends) == 2, is_over)) if end else []
            more = ", among other things" if clauses[_MOST_CHANGES:] else ""
            is_news = len(set(standings)) > 1 and (not clauses or standing != "play goes on") or not end
            told.append(conjoined([*clauses[:_MOST_CHANGES], *([standing] if is_news else [])]) + more)
        return [text or _NOTHING for text in told] if len(set(told)) > 1 else []

    def _stopped(self, world: World) -> str:
        stops = [x for x in world.marks if x.kind in ("gap", "range", "contradiction")]
        rules = self.game.sites[stops[0].site].rules if len(stops) == 1 else ()
        return "play runs into another fault" + (f", in {self.book.source(rules[0])}" if rules else "")

    def _changes(
        self, before: Position, end: Position, apart: Sequence[int], with_unchanged: bool, is_over: bool
    ) -> Iterator[str]:
        """What has changed comes first. Where only the point of play differs, that is told."""
        cells = self.game.cells
        apart = [n for n in apart if self.book.kind(cells[n].variable.name) != "flow"]
        ordered = sorted(apart, key=lambda n: end[n] == before[n])
        shown = [n for n in ordered if with_unchanged or end[n] != before[n]]
        is_doubled = {
            n
            for n in shown
            if self.book.kind(cells[n].variable.name) in PLACES and "." in cells[n].variable.name
        }
        is_doubled -= {n for n in shown if self.book.is_single(Fact.of(cells[n], end[n]))}
        clauses = list(filter(None, (self.book.cell(cells[n], end[n]) for n in shown if n not in is_doubled)))
        yield from clauses or filter(None, (self.book.cell(cells[n], end[n]) for n in sorted(is_doubled)))
        if not is_over and not any(self.apart) and not any(self.book.cell(cells[n], end[n]) for n in apart):
            told = (
                self.book.made_by(owner(self.world, end, x), self.book.move(x)) for x in self.world.moves(end)
            )
            if moves := list(dict.fromkeys(filter(None, told))):
                yield f"the next move is {'one of these' if moves[1:] else 'this'}: {some_of(moves, 3, 'or')}"


def _position(end: Hashable) -> Position | None:
    """An end of a move is a position, and that of a trial a position with the values of some `var`s."""
    if not isinstance(end, tuple):
        return None
    return end[0] if isinstance(end[0], tuple) else end


def _standing(book: Phrasebook, world: World, position: Position) -> str:
    if world.game.seats and world.status(position) == c.WON and (seats := winners(world, position)):
        return f"the game is won by {listed(list(map(book.seat, seats)))}"
    told = endings.sentence(world, position)
    return told[0].lower() + told[1:-1] if told else "play goes on"
