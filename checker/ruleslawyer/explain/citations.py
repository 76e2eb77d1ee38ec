"""What a check points at: its rules, its cards, and a number that survives edits."""

from hashlib import sha256

from ruleslawyer.explain.narration import assumptions
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Check
from ruleslawyer.results import NOTES, Checked, Citation, Finding

_DECIDES_WHO_WINS = ("softlock", "unwinnable")


def rules_of(game: Game, check: Check) -> tuple[str, ...]:
    own = game.sites[check.site].rules
    others = tuple(game.sites[other].rules[0] for other in check.others)
    if check.kind == "contradiction":
        cases = [s.rules[0] for s in game.sites if s.subject == "(rule)" and own and s.rules[1:] == own]
        return others or (*own, *(cases if own else game.ending_rules))
    return (*(own[:1] if check.kind == "dead" else own), *others)


def number_of(game: Game, check: Check) -> str:
    """Made of names alone, and of the statement's place among those like it in its own rule."""
    site = game.sites[check.site]
    nth = sum((s.rules, s.subject) == (site.rules, site.subject) for s in game.sites[: check.site])
    names = sorted({*site.rules, *(game.sites[other].rules[0] for other in check.others)})
    return f"{check.kind}-{sha256(repr((names, site.subject, nth)).encode()).hexdigest()[:6]}"


def checked(game: Game, check: Check, reason: str) -> Checked:
    span = game.sites[check.site].span
    return Checked(number_of(game, check), check.kind, rules_of(game, check), span.file, span.line, reason)


def citation(game: Game, name: str) -> Citation:
    origin = game.origins[name]
    heading, says, span = origin.heading, origin.says, origin.span
    link = (says and says.link) or (heading and heading.link)
    card, lines = heading.title if heading else "", link.stretches if link else ()
    return Citation(
        name, origin.kind, card, span.file, span.line, origin.text, says.title if says else "", lines
    )


def unprinted(game: Game) -> tuple[str, ...]:
    """What the rulebook relies on and leaves out."""
    told = []
    for one in (
        citation(game, parameter.name) for parameter in game.parameters if parameter.role == "unknown"
    ):
        card, says = f" ({one.card})" if one.card else "", f": {one.says}" if one.says else ""
        told.append(one.name + card + says)
    return tuple(told)


def bare_finding(game: Game, check: Check, evidence: str) -> Finding:
    """A finding with all that does not depend on a witness."""
    rules, number = rules_of(game, check), number_of(game, check)
    span = game.sites[check.others[0] if check.kind == "contradiction" and check.others else check.site].span
    names = [name for name in rules if name in game.origins]
    if game.sites[check.site].subject == "(ruling)" and check.kind != "contradiction":
        names += rules_of(game, Check("contradiction", check.site))[1:]
    cited = tuple(citation(game, name) for name in dict.fromkeys(names) if name in game.origins)
    ends_game = check.kind in _DECIDES_WHO_WINS or game.sites[check.site].subject == "(endings)"
    usual = "high" if ends_game else "low" if check.kind in NOTES else "medium"
    stated = [
        game.origins[name].severity for name in rules if name in game.origins and check.kind not in NOTES
    ]
    return Finding(
        number=number,
        kind=check.kind,
        rules=rules,
        cards=tuple(dict.fromkeys(one.card for one in cited if one.card)),
        evidence=evidence,
        severity=next(filter(None, stated), usual),
        title="",
        message="",
        file=span.file,
        line_number=span.line,
        cause=str(span),
        citations=cited,
        assumptions=assumptions(game),
        accepted=game.accepted.get(number),
    )
