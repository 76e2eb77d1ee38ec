"""A game that is cheap to play and far too large to play out."""

# The lamps make it large. Dropping the key is a soft-lock, and the two tolls clash on the bridge.
VAULT = """\
state lamp[1..40]: bool = false
state at: 0..12 = 0
state has_key: bool = true
state gold: 0..20 = 14
ruling toll: 0..2
rule usual: toll = 1
rule bridge overrides usual: toll = 2 when at == 5
rule lit overrides usual: toll = 0 when at == 5 and lamp[7]
action flip(n: 1..40):
    lamp[n] = not lamp[n]
action walk when at < 12:
    gold = max(0, gold - toll)
    at += 1
action drop_key when has_key and at == 3:
    has_key = false
rule door: win when at == 12 and has_key
rule solvent: always gold > 0
hint always gold + at >= (14 if at <= 5 else 13)
hint hopeless not has_key
"""
