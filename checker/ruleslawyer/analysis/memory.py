"""What `check` keeps of one run for the next: witnesses, Z3's answers, and which searches failed."""

from contextlib import suppress
from typing import Any

from ruleslawyer.analysis.ledger import Ledger
from ruleslawyer.analysis.verdicts import Fired, Found, Learnt
from ruleslawyer.execute.trace import SETUP, Lead, Trace, Turn
from ruleslawyer.explain.citations import number_of
from ruleslawyer.model.fingerprint import Fingerprints
from ruleslawyer.model.game import Game, Position, Settings
from ruleslawyer.model.parts import SOFTLOCK, Cell, Check, listed_as
from ruleslawyer.model.types import Type, Value
from ruleslawyer.schedule.cache import Cache
from ruleslawyer.schedule.effort import Effort

Json = Any
_MOST_TRACES = 30


class Memory:
    """Without `is_used` it remembers nothing. `fruitless` are checks that are not searched for again."""

    def __init__(self, game: Game, effort: Effort, is_used: bool) -> None:
        self.game, self.answers, self.used = game, dict[str, Any](), dict[str, Any]()
        self.leads: list[tuple[Check, Lead]] = []
        self.locks: list[Trace] = []
        self.traces, self.proved = Learnt(), set[Check]()
        self.fruitless: dict[Check, int] = {}  # with the number of findings that each had
        self._fired, self._findings = set[Check](), 0  # in the last run
        applied = [erratum.name for erratum in game.errata if erratum.applied]
        key = [
            game.files[:1],
            sorted(game.pins.items()),
            applied,
            sorted(effort.engines),
            effort.scale,
            not game.hints,
        ]
        self._cache = Cache(key) if is_used else None
        stored = self._cache.read() if self._cache else None
        self.is_warm = stored is not None
        if stored is not None:
            self._recall(stored)

    def _recall(self, stored: Json) -> None:
        game, prints = self.game, Fingerprints(self.game)
        checks = {number_of(game, check): check for check in game.checks}
        rules = {site.rules[0]: n for n, site in enumerate(game.sites) if site.subject == "(rule)"}
        self.answers = stored["answers"]
        self.proved = {checks[number] for number in stored["proved"] if number in checks}
        self.fruitless = {
            checks[number]: count
            for number, (old, count) in stored["fruitless"].items()
            if number in checks and prints.of(checks[number]) == old
        }
        for number, names, lead in stored["leads"]:
            with suppress(LookupError, ValueError):  # it speaks of something that the rules no longer have
                check = checks[number]
                if check.kind == "contradiction":
                    check = check._replace(others=tuple(sorted(rules[name] for name in names)))
                self.leads.append((check, _read_lead(game, lead)))
        self._fired, self._findings = {check for check, _ in self.leads}, stored["findings"]
        traces: dict[str, list[Trace]] = {"wins": [], "reached": [], "locks": self.locks}
        for kind, lead in stored["traces"]:
            with suppress(LookupError, ValueError):
                traces[kind].append(_read_lead(game, lead).line)
        self.traces = Learnt(wins=tuple(traces["wins"]), reached=tuple(traces["reached"]))

    def is_fruitless(self, check: Check, ledger: Ledger) -> bool:
        """To be asked once the old witnesses have been replayed. If one is lost, the search begins anew."""
        if self.fruitless and (ledger.fired.keys() - self._fired or len(ledger.found) > self._findings):
            self.fruitless = {}  # the edit has opened up play that the last run never saw
        if check in self.fruitless and _finding_count(ledger, check) < self.fruitless[check]:
            del self.fruitless[check]
        return check in self.fruitless

    def keep(self, ledger: Ledger, learnt: Learnt, is_whole: bool) -> None:
        """Only a run that `is_whole` has searched in vain for what it leaves open."""
        if self._cache is None:
            return
        game, prints = self.game, Fingerprints(self.game)
        witnessed: list[Found | Fired] = [
            *ledger.found.values(),
            *ledger.suspected.values(),
            *ledger.fired.values(),
        ]
        leads = [(one.check, one.lead) for one in witnessed if one.lead]
        traces = [("wins", Lead(trace)) for trace in learnt.wins]
        traces += [("reached", Lead(trace)) for trace in learnt.traces[len(learnt.wins) :][-_MOST_TRACES:]]
        traces += [("locks", lead) for check, lead in leads if listed_as(check) == SOFTLOCK]
        fruitless = [check for check in ledger.open if is_whole or self.is_fruitless(check, ledger)]
        self._cache.write(
            {
                "answers": self.used if is_whole else self.answers | self.used,
                "findings": len(ledger.found),
                "proved": [number_of(game, check) for check in ledger.never],
                "fruitless": {
                    number_of(game, check): (prints.of(check), _finding_count(ledger, check))
                    for check in fruitless
                },
                "leads": [
                    (
                        number_of(game, listed_as(check)),
                        [game.sites[n].rules[0] for n in check.others],
                        _written(game, lead),
                    )
                    for check, lead in sorted(leads, key=lambda pair: -len(pair[1].line.turns))
                    if check.kind != "softlock"
                ],
                "traces": [(kind, _written(game, lead)) for kind, lead in traces],
            }
        )


def _finding_count(ledger: Ledger, check: Check) -> int:
    return len(ledger.known(check)) + (check in ledger.suspected)


def _written(game: Game, lead: Lead) -> Json:
    def named(cells: tuple[Cell, ...], values: Position | Settings, usual: Position | Settings = ()) -> Json:
        return {
            cell.name: x
            for n, (cell, x) in enumerate(zip(cells, values, strict=True))
            if not usual or x != usual[n]
        }

    def turn(one: Turn) -> Json:
        return [
            "" if one.move == SETUP else game.actions[one.move[0]].routine.name,
            one.move[1],
            one.decisions,
        ]

    return {
        "settings": named(game.parameter_cells, lead.line.settings),
        "other": lead.other and named(game.parameter_cells, lead.other),
        "start": named(game.cells, lead.line.start, game.blank),
        "turns": list(map(turn, lead.line.turns)),
        "last": lead.last and turn(lead.last),
    }


def _read_lead(game: Game, data: Json) -> Lead:
    """Raises `LookupError` or `ValueError` if it does not fit the game as it is now."""
    actions = {action.routine.name: n for n, action in enumerate(game.actions)}

    def settings(named: Json) -> Settings:
        values = (named.get(cell.name, cell.type.plainest) for cell in game.parameter_cells)
        return tuple(game.pins.get(n, _typed(game.parameter_cells[n].type, x)) for n, x in enumerate(values))

    def turn(name: str, arguments: Json, decisions: Json) -> Turn:
        if not name:
            return Turn(SETUP, tuple(decisions))
        types = (parameter.type for parameter in game.actions[actions[name]].routine.parameters)
        return Turn(
            (actions[name], tuple(_typed(*pair) for pair in zip(types, arguments, strict=True))),
            tuple(decisions),
        )

    turns, last = tuple(turn(*one) for one in data["turns"]), turn(*data["last"]) if data["last"] else None
    start, is_play = list(game.blank), Lead(Trace((), (), turns), last).is_play
    for n in game.free_cells if is_play else range(len(start)):
        start[n] = _typed(game.cells[n].type, data["start"].get(game.cells[n].name, start[n]))
    return Lead(
        Trace(settings(data["settings"]), tuple(start), turns),
        last,
        settings(data["other"]) if data["other"] else None,
    )


def _typed(type_: Type, value: Value) -> Value:
    if not type_.holds(value):
        raise ValueError(value)
    return None if value is None else type_.typed(int(value))
