"""Digests that tell whether an edit has touched a check."""

from collections.abc import Iterable
from functools import cache
from hashlib import sha256

from ruleslawyer.model import code as c
from ruleslawyer.model.analysis import descendants
from ruleslawyer.model.game import Game
from ruleslawyer.model.parts import Check, Variable


class Fingerprints:
    """A check is touched through its own rules, those that write what they read, and all that these name."""

    def __init__(self, game: Game) -> None:
        self.game = game
        code = descendants([game.opening, game.setup, game.endings, *game.actions, *game.claims])
        self._writers: dict[Variable, set[str]] = {}
        for node in code:
            if isinstance(node, c.Assign):
                self._writers.setdefault(node.target.variable, set()).update(game.sites[node.site].rules[:1])
        self._states = {state.name: state for state in game.states}
        self.of = cache(self._of)

    def _of(self, check: Check) -> str:
        game = self.game
        own = [name for site in (check.site, *check.others) for name in game.sites[site].rules]
        if check.kind in ("softlock", "unwinnable", "stuck") or not own:
            own = list(game.ending_rules)
        if check.kind in ("wording", "unprinted"):
            own += [name for name, used in game.uses.items() if own[0] in used and name in game.origins]
        if not game.is_heavy:  # searching it again costs little
            own = list(game.origins)
        read = (self._states[name] for name in game.needed_by(own) if name in self._states)
        writers = {name for state in read for name in self._writers.get(state, ())}
        hints = [origin.text for origin in game.origins.values() if origin.kind in ("hint", "assume")]
        actions = [] if check.kind != "stuck" else [action.routine.name for action in game.actions]
        texts = self._texts(game.needed_by([*own, *writers]) | set(actions))
        boards = [board.edges for board in game.boards]
        return sha256(repr([texts, hints, boards, game.data]).encode()).hexdigest()

    def _texts(self, names: Iterable[str]) -> list[str]:
        return [self.game.origins[name].text for name in sorted(names) if name in self.game.origins]
