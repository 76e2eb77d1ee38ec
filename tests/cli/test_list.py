GAME = """
enum Hero = ida, jon
card "The purse"
state gold[Hero]: 0..3 = 0
card "The well"
action dig(h: Hero) when gold[h] < 3: gold[h] += 1
rule rich: win when gold[ida] == 3
"""


def test_actions_state_and_rules_are_listed_by_card(run, write):
    assert run("list", write(GAME), "--json").json["cards"]["The purse"]["state"] == ["gold[Hero]"]
    assert run("list", "game.rules").out.endswith("  The well\n    actions: dig(h)\n    rules: rich\n")
