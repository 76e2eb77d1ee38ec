"""Why a line does not parse, in an editor's words."""

from collections.abc import Collection

from ruleslawyer.errors import Problem, did_you_mean
from ruleslawyer.front.lexer import Source, Word

RESERVED = frozenset("and or not if elif else for in when where true false none".split())  # noqa: SIM905
_OPERATORS = {"+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "..", "?", ".", "(", "["}
_CONTINUATIONS = _OPERATORS | {"and", "or", "not", "in", "if"}
_DESCRIPTIONS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "text in double quotes",
    "_NEWLINE": "the end of the line",
}


def explain(
    source: Source, chunk: list[Word], place: int, expected: set[str], keywords: Collection[str]
) -> Problem:
    """`chunk[place]` is the word that does not fit, and `expected` what would have."""
    word = chunk[place]
    first = next(w for w in [*chunk, word] if w.line == word.line and w.kind not in ("_INDENT", "_DEDENT"))
    if first.kind == "NAME" and first.text not in keywords and first.text.lower() in keywords:
        mend = f"Write `{first.text.lower()}`."
        return Problem(source.span(first.line, first.column), "Keywords are not written in capitals.", mend)
    message, mend = _cause(word, first, expected, keywords)
    if word.kind == "NAME" and word.text[0].isupper() and chunk[place - 1].text[:1].isupper():
        mend = f'{mend} A name with spaces goes in double quotes, as in "New York".'
    return Problem(source.span(word.line, word.column), message, mend)


def _cause(word: Word, first: Word, expected: set[str], keywords: Collection[str]) -> tuple[str, str]:
    line_ends = word.kind in ("_NEWLINE", "$END")
    if expected == {"_INDENT"}:
        return "An indented block must follow the colon.", "Indent its lines; an empty block is `pass`."
    if word.kind == "_INDENT":
        return "This line is indented, but no block starts above it.", "Unindent it, or add a `:` above."
    if line_ends and ":" in expected:
        return "A colon is missing here.", "Add `:` and what follows it."
    if word.text == "=" and "==" in expected:
        return "`=` stores a value; comparing takes `==`.", "Write `==`."
    if word.text == "==" and "=" in expected:
        return "`==` compares; storing a value takes `=`.", "Write `=`."
    if word.text not in keywords and word.text.lower() in expected:
        return "Keywords are not written in capitals.", f"Write `{word.text.lower()}`."
    if word.text in RESERVED and "NAME" in expected and "NUMBER" not in expected and word != first:
        return f"`{word.text}` is a word of the language and cannot be a name.", "Pick another name."
    if "enum" in expected:
        kinds = "A declaration starts with a word such as `card`, `state`, `action` or `rule`."
        return f"`{word.text}` does not start a declaration.", did_you_mean(word.text, expected, kinds)
    if "possible" in expected:
        kinds = f"Start with one of: {', '.join(sorted(expected))}."
        return f"`{word.text}` is no question, and no saved one.", did_you_mean(word.text, expected, kinds)
    found = "The line ends too early." if line_ends else f"`{word.text}` does not fit here."
    if "+=" in expected and first.text not in keywords:
        return found, did_you_mean(first.text, keywords, f"Expected {_listed(expected)}.")
    near = did_you_mean(word.text, expected - _DESCRIPTIONS.keys()) if word.kind == "NAME" else ""
    return found, near or f"Expected {_listed(expected)}."


def _listed(expected: set[str]) -> str:
    if {"NAME", "NUMBER"} <= expected:
        return "a value"
    wanted = expected - _CONTINUATIONS if "+" in expected else expected
    shown = sorted(_DESCRIPTIONS.get(t, f"`{t}`") for t in wanted if t not in ("_INDENT", "_DEDENT", "$END"))
    return " or ".join(shown[:6]) or "nothing more"
