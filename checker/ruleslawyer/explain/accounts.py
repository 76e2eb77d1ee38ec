"""A finding as the table would meet it: the situation, the question, and what each answer leads to."""

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

from ruleslawyer.execute.python.deciders import Script
from ruleslawyer.execute.python.winners import owner
from ruleslawyer.execute.python.world import World
from ruleslawyer.execute.trace import SETUP, Lead, Trace, Turn
from ruleslawyer.explain import citations, narration, wording
from ruleslawyer.explain.contrasts import MOST_CHANGES, NOTHING, STOPS, Contrast, position_of, standing_at
from ruleslawyer.explain.moments import Moment, is_stopped
from ruleslawyer.explain.partings import is_free_choice
from ruleslawyer.explain.phrasebook import PLACES, Fact, conjoined, sentence, sentences, spaced
from ruleslawyer.explain.scenes import Scene
from ruleslawyer.explain.words import listed, some_of
from ruleslawyer.model import code as c
from ruleslawyer.model.game import Settings
from ruleslawyer.model.types import TRUTH, Value
from ruleslawyer.results import Account, Finding
from ruleslawyer.witness.validate import REREADINGS, Shown

_MOST_OUTCOMES = 4
_INVERTED = re.compile(r"\b(does|do|did|may|can|must|will|shall)\b")


def account(world: World, finding: Finding, shown: Shown, other: Settings | None = None) -> Account:
    """`other` are the settings under which a reading or an unknown goes differently."""
    scene = Scene(world, finding, shown, other)
    told = _Teller(scene).worded(scene.moment)
    return scene.around(replace(told, question=sentence(told.question, "?"), problem=sentence(told.problem)))


class _Teller:
    """The finding's own title and message serve wherever the moment of the fault tells no more."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.world, self.game, self.book = scene, scene.world, scene.game, scene.book
        self.finding, self.shown, self.last, self.other = scene.finding, scene.shown, scene.last, scene.other
        rules = self.finding.rules
        self.rule = self.book.rule(rules[0]) if rules else ""
        self.source = next((x for x in map(self.book.source, rules) if x != "the rulebook"), "the rulebook")
        self.plain = Account(self.book.spoken(self.finding.title), self.book.spoken(self.finding.message))
        self.contrast = Contrast(self.book, self.world, any(scene.apart))

    def worded(self, moment: Moment | None) -> Account:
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
            return Account(
                f"What happens when play breaks this rule: “{says.rstrip('.')}”",
                "Following the other rules leads to this situation, which breaks it, "
                f"and {self.source} does not say what happens then",
            )
        return self.plain

    def _tie(self, moment: Moment, node: c.Select) -> Account:
        names = [self.book.value(self.book.type_of(node), x) for x in moment.value]
        own, either = self.book.pick(node), some_of(names, _MOST_OUTCOMES, "or")
        asked = own.text if own and own.text and "{}" not in own.text else ""
        noun = self.book.sort(self.book.type_of(node))
        question = f"{asked}: {either}" if asked else f"In {self.rule}, which {noun} is it: {either}"
        level = f"{some_of(names, 12, 'and')} {'both' if len(names) == 2 else 'all'} qualify"
        is_direct = not asked or _INVERTED.search(asked)  # a direct question cannot follow "say"
        problem = f"{level}, and {self.source} does not say {'which it is' if is_direct else asked}"
        assert self.last
        before, after = self.last.decisions[: moment.decisions], self.last.decisions[moment.decisions + 1 :]
        turns = [Turn(self.last.move, (*before, x, *after)) for x in moment.value[:_MOST_OUTCOMES]]
        ends = [self.scene.end(self.world, turn) for turn in turns]
        results = self.contrast.told(moment.state, ends, faults=[self._fault(self.world, x) for x in turns])
        return Account(
            question, problem, sentences(f"If it is {x}, {y}" for x, y in zip(names, results, strict=False))
        )

    def _no_candidate(self, moment: Moment, node: c.Select) -> Account:
        own, noun = self.book.pick(node), self.book.sort(self.book.type_of(node))
        asked, lacking = f"In {self.rule}, what happens", f"no {noun} qualifies"
        if own and own.text and "{}" not in own.text:
            may_decline = node.local.type.optional or node.local.type.sort == TRUTH  # then `else` tells that
            asked, lacking = own.text, lacking if may_decline else own.otherwise or lacking
        return Account(
            f"{asked} if {lacking}", f"{lacking}, and {self.source} does not say what happens then"
        )

    def _fault(self, world: World, turn: Turn | None, is_asked: bool = False) -> str:
        """The other fault that stops play in that turn, at the endings or, if asked, in a `when`."""
        probe, position, after = World(world.program, world.settings), self.shown.position, None
        if turn:
            after = probe.play(position, turn.move, script := Script(turn.decisions, Random(0), loose=True))
            turn = Turn(turn.move, tuple(script.values))
        if after or not turn:
            probe.status(after or position)
        if is_asked:
            probe.moves(position)
        stops = [mark for mark in probe.marks if mark.kind in STOPS]
        if len(stops) != 1:
            return ""
        shown = Shown(stops[0], position, turn, (), after, probe.marks[stops[0]])
        bare, lead = (
            citations.bare_finding(self.game, stops[0], "position"),
            Lead(Trace(world.settings, position)),
        )
        told = account(probe, wording.worded(probe, bare, shown, lead, position), shown)
        return f"play runs into another fault ({told.question})"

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
            f"By {book.rule(name)} ({self._authority(name)}), {book.fact(x)}" for name, x in facts.items()
        )
        return Account(question, problem, sentences(outcomes))

    def _authority(self, rule: str) -> str:
        origin = self.game.origins.get(rule)
        return "assumed by the transcription" if origin and origin.assumed else self.book.source(rule)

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
        results = self.contrast.told(before, [position_of(difference.one), position_of(difference.other)])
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
            question = f"How is {self.source} to be read: {meanings}"
            problem = f"{self.source} can be read in more than one way, and here that changes play"
        else:
            question = f"What is {book.noun(*Fact.of(cell, None)[:2])}"
            problem = "Play depends on this, and the rulebook's text does not give it"
        premises = (f"if {listed([self._premise(n, x.settings[n]) for n in cells])}" for x in worlds)
        # Where the readings offer a player different things, the rest of the move is that player's doing.
        is_offer = moment and isinstance(moment.node, c.Select) and is_free_choice(moment.node)
        ends = () if is_offer and self.scene.apart[0] != self.scene.apart[1] else self._parted(worlds)
        results = [
            conjoined([*apart[-MOST_CHANGES:], *filter(None, [result])]) or NOTHING
            for apart, result in zip(self.scene.apart, ends or ["", ""], strict=True)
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
            barring = worlds[1] if one else worlds[0]
            is_faulty = is_stopped(self.book, barring.settings, position, one or other)
            barred = is_faulty and self._fault(barring, None, is_asked=True)
            refused = barred or f"this move is not allowed: {move}"
            return [f"this move is allowed: {move}" if x else refused for x in (one, other)]
        if difference.moves:
            return [f"this set-up is {'allowed' if x else 'not allowed'}" for x in (one, other)]
        faults = [self._fault(x, self.last) for x in worlds]
        if self.last is None:
            return [
                fault or standing_at(self.book, x, position) for x, fault in zip(worlds, faults, strict=True)
            ]
        ends = [self.scene.end(x, self.last) for x in worlds]
        if ends[0] == ends[1] and not (difference.odds or difference.seats):
            ends = [position_of(one), position_of(other)]
        return self.contrast.told(position, ends, worlds, faults)
