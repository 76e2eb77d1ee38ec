"""`change`: editing single lines of a declaration."""

from collections.abc import Iterable
from dataclasses import replace

from ruleslawyer.errors import RulesError, did_you_mean, refusal
from ruleslawyer.front.outline import Line, Token, bracketed, outermost, outline, tokens_of, written
from ruleslawyer.front.parser import Syntax, parse_source
from ruleslawyer.front.quotes import ENTRIES, Found, find
from ruleslawyer.front.size import Meter

_INNER = ("step", "action")
_LISTS = ("enum", "type", "die", "reading")
_BRANCHES = ("elif", "else")


def _inner(syntax: Syntax) -> list[Syntax]:
    return [node for node in syntax.walk() if node.kind in _INNER and node is not syntax]


def owners(change: Syntax, declared: dict[str, Syntax]) -> list[str]:
    """The declarations that the target may mean: the one of its name, or those with such a step inside."""
    name = change.parts[0].parts[0].text
    if name in declared:
        return [name]
    return [key for key, syntax in declared.items() if any(x.parts[0].text == name for x in _inner(syntax))]


def owner(change: Syntax, declared: dict[str, Syntax]) -> str:
    name, found = change.parts[0].parts[0], owners(change, declared)
    if not found:
        known = [*declared, *(node.parts[0].text for syntax in declared.values() for node in _inner(syntax))]
        mend = did_you_mean(name.text, known, "Name a rule, an action or another declaration.")
        raise refusal(name.span, f"There is no `{name.text}` to change.", mend)
    if len(found) > 1:
        message = f"There is a `{name.text}` in each of: {', '.join(found)}."
        raise refusal(name.span, message, f"Write `{found[0]}.{name.text}`.")
    return found[0]


def changed(syntax: Syntax, changes: Iterable[tuple[Syntax, str]], meter: Meter) -> Syntax:
    """The declaration after these changes, each of which comes with the name of its erratum."""
    [root], result = outline(syntax), syntax
    for change, author in changes:
        _Edit(syntax, root, change, author).make()
        try:  # after each, so that the one at fault is named
            results = parse_source(written(root), meter)
        except RulesError as error:
            cause = f" It comes of the change at {change.span}."
            raise type(error)(*(replace(p, message=p.message + cause) for p in error.problems)) from None
        if len(results) != 1 or results[0].parts[0].text != syntax.parts[0].text:
            raise refusal(change.span, "A change cannot rename a declaration.", "Keep its name.")
        [result] = results
    return result


class _Edit:
    def __init__(self, syntax: Syntax, root: Line, change: Syntax, author: str) -> None:
        self.syntax, self.root, self.change, self.author = syntax, root, change, author
        self.name = change.parts[0].written
        self.target = self._target(change.parts[0])

    def make(self) -> None:
        """Each kind of edit in the grammar has a method of its name, which takes its parts."""
        edit = self.change.parts[1]
        getattr(self, f"_{edit.kind}")(*edit.parts)

    def _target(self, reference: Syntax) -> Line:
        name = reference.parts[1] or reference.parts[0]
        if not reference.parts[1] and name.text == self.syntax.parts[0].text:
            return self.root
        inner = _inner(self.syntax)
        starts = {node.start for node in inner if node.parts[0].text == name.text}
        if len(starts) != 1:
            mend = did_you_mean(name.text, {node.parts[0].text for node in inner} - {name.text})
            count = "more than one" if starts else "no"
            raise refusal(name.span, f"`{self.syntax.parts[0].text}` has {count} step `{name.text}`.", mend)
        return next(line for line in self.root.walk() if not line.is_new and line.tokens[0].place in starts)

    def _find(self, quote: Syntax, any_part: bool = False) -> Found:
        found = find(quote, self.target, self.syntax, self.name, any_part)
        for line in self.root.walk():
            if line.is_struck and found.line in line.walk() and (line is not found.line or found.kind):
                raise self._clash()
        if found.kind and found.line.instead:
            raise self._clash()
        return found

    def _clash(self) -> RulesError:
        message = f"This and an earlier change to `{self.name}` rewrite the same words in different ways."
        return refusal(self.change.span, message, "Apply only one of them, or let them quote smaller parts.")

    def _siblings(self, line: Line) -> list[Line]:
        if line is self.root:
            mend = "Quote a line of its block, or write the whole declaration anew."
            raise refusal(self.change.span, f"This is the first line of `{self.name}`.", mend)
        return next(parent.block for parent in self.root.walk() if line in parent.block)

    def _lines(self, wording: Syntax, is_added: bool = True) -> list[Line]:
        lines = outline(wording)
        for line in (inner for outer in lines for inner in outer.walk()):
            line.is_new = True
            for token in line.tokens if is_added else ():
                token.added_by = self.author
        return lines

    def _entries(self, wording: Syntax, before: Token) -> None:
        for line in outline(wording):
            before.before += [line.tokens[0].beside(",", ""), *line.tokens]
        if before.text not in ("}", ")", ","):
            before.before.append(before.beside(",", ""))

    def _insert_after(self, quote: Syntax, wording: Syntax) -> None:
        line, tokens, kind, _ = self._find(quote)
        if kind:
            self._entries(wording, line.tokens[line.tokens.index(tokens[-1]) + 1])
            return
        block, new = self._siblings(line), self._lines(wording)
        place, is_branch = block.index(line) + 1, new[0].words[0] in _BRANCHES
        for other in block[place:]:
            if other.words[0] in _BRANCHES:  # a branch joins its `if`; all else waits for the end of it
                if is_branch and (other.follows is not line or other.words[0] == "else"):
                    break
            elif is_branch or other.follows is not line or other.words[0] == "players":
                break
            place += 1
        for one in new:
            one.follows = line
        block[place:place] = new

    def _insert_before(self, quote: Syntax, wording: Syntax) -> None:
        line, tokens, kind, _ = self._find(quote)
        if kind:
            self._entries(wording, tokens[0])
            return
        block = self._siblings(line)
        place = block.index(_with_saying(block, line)[0])
        block[place:place] = self._lines(wording)

    def _append(self, quote: Syntax | None, wording: Syntax) -> None:
        line = self._find(quote).line if quote else self.target
        if line.is_struck:
            raise self._clash()
        if line is self.root and not line.block and line.words[0] != "event":
            self._extend(wording)
            return
        place = next((n for n, x in enumerate(line.block) if x.words[:2] == ["players", "choose"]), None)
        place = len(line.block) if place is None else place
        line.block[place:place] = self._lines(wording)

    def _extend(self, wording: Syntax) -> None:
        """Adds to the table or list that ends the declaration."""
        last, is_list = self.root.tokens[-1], self.syntax.kind in _LISTS
        if last.text == "}" and not is_list or (is_list and self.syntax.parts[1].written.startswith("(")):
            self._entries(wording, last)
            return
        if not is_list:
            mend = "Quote the part that is to change, with `replace`."
            raise refusal(self.change.span, f"`{self.name}` has no block, table or list to add to.", mend)
        for line in outline(wording):
            self.root.tokens += [line.tokens[0].beside(",", ""), *line.tokens]

    def _substitute(self, quote: Syntax, wording: Syntax) -> None:
        found, new = self._find(quote, any_part=True), self._lines(wording, is_added=False)
        line, is_one_line = found.line, len(new) == 1 and not new[0].block
        if found.kind:
            if not is_one_line:
                raise refusal(wording.span, "This replaces a part of a line, so it has to be one line.")
            tokens = new[0].tokens
            tokens[0].gap = found.tokens[0].gap
            self._rewrite(found, bracketed(tokens) if found.is_operand and tokens[1:] else tokens)
            return
        if is_one_line and new[0].opens == line.opens and not line.is_struck:
            self._refuse_edits_in(line.tokens)
            line.instead = new[0].tokens
            return
        block = self._siblings(line)
        self._strike(line)
        for one in new:
            one.follows = line
        new[0].guards, line.guards, line.successors = line.guards, [], new
        block[block.index(line) + 1 : block.index(line) + 1] = new

    def _delete(self, quote: Syntax) -> None:
        found = self._find(quote)
        if found.kind in ENTRIES:
            self._rewrite(found, [])
            return
        for line in _with_saying(self._siblings(found.line), found.line):
            self._strike(line)

    def _strike(self, line: Line) -> None:
        for old in line.successors:  # of two changes to one line, the later wins
            line.guards += old.guards
            old.instead = []
        if not line.is_struck:
            inner = [one for below in line.block for one in below.walk()]
            if any(x.is_new != line.is_new or x.instead or x.guards for x in inner):
                raise self._clash()
            self._refuse_edits_in(token for one in line.walk() for token in one.tokens)
        line.instead, line.successors = [], []

    def _rewrite(self, found: Found, tokens: list[Token]) -> None:
        first, *rest = found.tokens
        if first.stretch != len(found.tokens):
            self._refuse_edits_in(found.tokens)
        first.instead, first.stretch = tokens, len(found.tokens)
        for token in rest:
            token.instead = []

    def _refuse_edits_in(self, tokens: Iterable[Token]) -> None:
        if any(token.instead is not None for token in tokens):
            raise self._clash()

    def _guard(self, quote: Syntax | None, _: Syntax) -> None:
        line = self._find(quote).line if quote else self.target
        line, guard = next(iter(line.successors), line), self._condition()
        has_condition = line is self.root or line.words[0] in ("if", "elif", "while", "players", "action")
        line.guards.append(("when" if has_condition else "if", guard))

    def _narrow(self, quote: Syntax | None, _: Syntax) -> None:
        lines = [self._find(quote).line] if quote else [x for x in self.target.walk() if _picks(x)]
        if len(lines) != 1:
            message = (
                f"`{self.name}` has {'several lines' if lines else 'no line'} that a `where` can narrow."
            )
            raise refusal(self.change.span, message, 'Name one: `at "choose ..." where`.' if lines else "")
        next(iter(lines[0].successors), lines[0]).guards.append(("where", self._condition()))

    def _condition(self) -> list[Token]:
        """From the keyword on, since a node leaves out the brackets around it."""
        tokens = tokens_of(self.change)
        start = next(n for n, token in enumerate(tokens) if token.text in ("when", "where"))
        for token in tokens:
            token.added_by = self.author
        return tokens[start + 1 :]


def _with_saying(block: list[Line], line: Line) -> list[Line]:
    """The line, after the `says` that speaks of it if there is one."""
    above = block[: block.index(line)][-1:]
    return [*(x for x in above if x.words[0] == "says" and x.words[1].startswith(('"', "“", "”", "„"))), line]


def _picks(line: Line) -> bool:
    is_pick = line.words[0] in ("choose", "select") and line.words[2:3] == ["in"]
    return not line.is_new and (is_pick or any(token.text == "where" for token in outermost(line.tokens)))
