"""Games just within the limits on size, and past them with a word of the refusal that each must get."""

from ruleslawyer import limits

_X = "state x: 0..1 = 0\n"
_ACTION = _X + "action a:\n"
_VAST = "0..1000000000000000000000"


def _each(count, line):
    return "".join(line.format(n=n, next=n + 1) + "\n" for n in range(count))


def _nested(count, head):
    heads = "".join(" " * (n + 1) + head.format(n=n) + "\n" for n in range(count))
    return _ACTION + heads + " " * (count + 1) + "x = 1\n"


def _elifs(count):
    return _ACTION + " if x == 1: pass\n" + _each(count - 2, " elif x == {next}: pass") + " else: x = 1\n"


def _calls(count, line="def d{next} = 0 + d{n}"):
    return "def d0 = x\n" + _each(count, line) + _ACTION + f" x = 1 if d{count} == 0 else 0\n"


def _reactions(count, ordered=""):
    return f"event e {ordered}\n" + _each(count, "rule r{n} on e: x = 1") + _ACTION + " do e\n"


def _wrapped(count, form):
    text = "x"
    for _ in range(count):
        text = form.format(text)
    return text


def long_games(words):
    """Sound rules of about so many words and signs, and then a loop that is past a limit."""
    sound = {
        "definitions": _X + _each(words // 7, "def d{n} = x + {n}"),
        "states": _X + _each(words // 5, "state s{n}: bool"),
        "statements": _ACTION + " x = 1\n" * (words // 4),
        "one sum": _X + "def d = " + "x + " * (words // 2) + "x\n",
    }
    return {name: text + "action z:\n for v in 0..9999999: pass\n" for name, text in sound.items()}


AT_THE_LIMITS = {
    "elif": _elifs(limits.CHAIN),
    "elif without else": _elifs(limits.CHAIN).replace("else:", "elif x == 0:"),
    "else": _ACTION + " x = " + "0 if x == 1 else " * (limits.CHAIN - 1) + "1\n",
    "calls": _calls(limits.CALL_DEPTH - 1),
    "blocks": _nested(limits.NESTING // 2, "if x == 0:"),
    "loops": _nested(limits.LOOP_NESTING, "for v{n} in 0..0:"),
    "brackets": _ACTION + f" x = 1 - {_wrapped(limits.NESTING - 10, '(0 + {})')}\n",
    "rules of an event": _reactions(limits.CHAIN, "ordered"),
    "long sum": _ACTION + " x = 1" + " + x - x" * 500 + "\n",
    "vast type": f"type T = {_VAST}\ntype U = T?\nstate y: U = none\nconst in_it = 5 in T\n{_ACTION} x = 1\n",
    "tally in a tally": _ACTION + f" roll t: 1 of 0..5\n x = {_wrapped(25, 't[{}]')}\n",
}

PAST_THE_LIMITS = {
    "file": ("#" * (limits.FILE_BYTES + 1), "bytes"),
    "words": (_X + "def d = " + "x + " * limits.WORDS + "x", "words"),
    "name": ("def " + "n" * 100_000 + " = 1", "name"),
    "digits": ("def d = " + "9" * 100_000, "number"),
    "squaring": ("const c0 = 9\n" + _each(50, "const c{next} = c{n} * c{n}"), "number"),
    "brackets": ("def d = " + "(" * 10_000, "Brackets"),
    "negations": ("def d = " + "not " * 5000 + "true", "nested"),
    "blocks": (_nested(100, "if true:"), "Blocks"),
    "loops": (_nested(limits.LOOP_NESTING + 1, "while x == 0:"), "Loops"),
    "rounds": (_nested(4, "for v{n} in 0..99:"), "repeat"),
    "fold": (f"def d = count(true for n in {_VAST})", "repeat"),
    "moves": ("action a(b: 0..9999, c: 0..9999): pass", "repeat"),
    "cells": ("state s[0..9999, 0..9999]: bool = false", "cells"),
    "cells together": (_each(9, "state s{n}[1..600000]: bool = false"), "cells"),
    "table": (f"const t[{_VAST}] = 0", "cells"),
    "set": (f"type T = {_VAST}, -5", "members"),
    "many wide types": (_each(100, "type T{n} = 0..900000, -5"), "fixed values"),
    "parameter": (f"option p: {_VAST}", "parameter"),
    "die": (f"die d = {_VAST}", "repeat"),
    "tally": (_ACTION + " roll t: 2 of 1..9000", "faces"),
    "pool of pools": (_ACTION + " roll v0: 1..99\n" + _each(9, " roll v{next}: sum v{n} of 1..99"), "repeat"),
    "doubling defs": (_calls(35, "def d{next} = max(d{n}, d{n})"), "written out"),
    "doubling events": ("event e0: win\n" + _each(35, "event e{next}:" + 2 * "\n do e{n}"), "steps"),
    "folds through defs": (_calls(9, "def d{next} = max(d{n} for v in 0..999)"), "written out"),
    "doubling tests": (f"const x = true\ndef d = {_wrapped(35, '(true == {} == true)')}", "chain"),
    "slow constants": (_each(99, "const c{n} = sum(v for v in 1..90000)"), "fixed values"),
    "calls": (_calls(limits.CALL_DEPTH + 1), "levels"),
    "constants": (_each(300, "const c{n} = c{next}") + "const c300 = 1", "deep"),
    "elif": (_elifs(limits.CHAIN + 1), "branches"),
    "else": (_X + "def d = " + "0 if x == 1 else " * limits.CHAIN + "1", "chain"),
    "locals": (_ACTION + _each(limits.CHAIN + 1, " let v{n} = x"), "Local"),
    "rules of an event": (_reactions(limits.CHAIN + 1, "ordered"), "one event"),
    "unordered rules": (_reactions(200), "Pairs"),
    "board": ("board B = squares(100000, 100000)", "space"),
    "distances": (_X + _each(30, "board B{n} = squares(30, 30)\ndef d{n} = B{n}.distance(x, x)"), "steps"),
    "after comments": ("#\n" * (limits.FILE_BYTES // 2 - 50) + f"die d = {_VAST}", "repeat"),
}  # fmt: skip
