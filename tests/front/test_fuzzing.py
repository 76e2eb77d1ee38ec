"""No input gives a traceback, and none becomes code."""

from collections import Counter
from types import CodeType

from front.mangling import mangled
from ruleslawyer import RulesError
from ruleslawyer.execute.python.program import Program
from ruleslawyer.prove.smtlib import BitVectors, Integers
from ruleslawyer.symbolic.steps import LOOK, START, System


def test_a_damaged_game_loads_or_is_refused(load):
    outcomes = Counter()
    for seed in range(40):
        try:
            Program(load(mangled(seed)).game)
            outcomes["loaded"] += 1
        except RulesError as error:
            assert error.problems and str(error), seed
            outcomes["refused"] += 1
    assert min(outcomes["loaded"], outcomes["refused"]) > 1


# Every name and text holds `evil`.
HOSTILE = r"""game "evil\"); __import__('os').abort() #"
card "evil)) (exit) (assert false"
enum evil_kind = evil_a, __evil__
board evil_map = {evil_p: {evil_q}}
die evil_die = evil_a, __evil__
reading evil_way = evil_one, evil_two
const evil_table[evil_kind] = {evil_a: 1 if evil_way == evil_one else 2}
state evil_bag[evil_kind]: 0..2 = 1
state evil_at: evil_map? = none
def evil_def(evil_x: evil_kind) = sum(evil_table[evil_y] for evil_y in evil_kind if evil_y != evil_x)
ruling evil_ruling: 0..1
says "evil {0} %s '''"
rule evil_case: evil_ruling = evil_map.distance(evil_at, evil_q, true for evil_s in evil_map)
event evil_event
rule evil_first on evil_event: draw evil_t from evil_bag
rule evil_second on evil_event: evil_bag[evil_a] = evil_ruling
action evil_move(evil_to: evil_map):
    roll evil_r: 2 of evil_die
    select evil_k in evil_kind: lowest evil_def(evil_k) + evil_r[evil_k]
    evil_at = evil_to
    do evil_event
rule evil_claim: always evil_bag[evil_a] > 0
rule evil_end: win when evil_at == evil_q
"""


def texts_in(code):
    yield from (*code.co_names, *code.co_varnames, code.co_name)
    for constant in code.co_consts:
        yield from texts_in(constant) if isinstance(constant, CodeType) else [repr(constant)]


def test_no_word_of_the_user_reaches_python(load):
    texts = [text for chunk in Program(load(HOSTILE).game).chunks for text in texts_in(chunk)]
    assert len(texts) > 100 and not [text for text in texts if "evil" in text]


def test_no_word_of_the_user_reaches_z3(load):
    system = System(load(HOSTILE).game, 3000)
    steps = [system.step(number) for number in (START, LOOK, *system.numbers)]
    for writer in (BitVectors(), Integers()):
        commands = writer.define(term for step in steps for term in (*step.terms, *step.marks.values()))
        assert len(commands) > 20 and "evil" not in "".join(commands)
