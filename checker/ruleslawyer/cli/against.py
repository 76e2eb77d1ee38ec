"""`play` against the program: it moves whenever the user cannot, or has let it."""

from ruleslawyer.cli.console import show
from ruleslawyer.cli.conversation import Conversation
from ruleslawyer.errors import Span, refusal
from ruleslawyer.interactive.sitting import Sitting

_MOST_REPLIES = 100  # in a row, since the others may go on among themselves for ever


class Against(Conversation):
    session: Sitting

    def _on_help(self, text: str) -> None:
        super()._on_help(text)
        show("  wait             let another seat move, where you may move too")

    def _on_wait(self, _: str) -> None:
        if not self.session.others_may_move():
            raise refusal(Span("play"), "Nobody else can move.")
        if self._make(self.session.reply()):
            self._position()

    def _position(self) -> None:
        session = self.session
        for _ in range(_MOST_REPLIES):
            _, own, faults = session.look()
            if own or not session.others_may_move():
                break
            self._faults(faults)
            if not self._make(session.reply()):
                break
        super()._position()
        if session.others_may_move() and not (session.is_screened and session.look()[1]):
            show("  `wait` lets the others move.")
