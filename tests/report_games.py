"""Small games for the tests of reports, and reports of them made in this process."""

import ruleslawyer
from ruleslawyer.report.plan import report
from ruleslawyer.schedule.effort import Effort

HUNT = """
game "The hunt"
board Hex = hexes(3, 2)
enum Scout = ida, jon
state at[Scout]: Hex = {ida: 0, jon: 5}
state wolf: Hex = 4
state trampled[Hex]: bool = false
state night: 0..2 = 0
state prey: Hex? = none

card "Dusk" lines 1
action dusk when night == 0:
    night = 1
    trampled[at[jon]] = true
    at[jon] = 2

card "The wolf" lines 2
says "The wolf goes for the nearest scout."
action prowl when night == 1:
    select h in Hex where any(at[s] == h for s in Scout):
        lowest 0 if Hex.row[h] == 0 else 1
    prey = h
    night = 2
rule dawn: win when night == 2

erratum scouts_pick "If several hexes are as near, the scouts pick one." mends tie prowl:
    action prowl when night == 1:
        choose h in Hex where any(at[s] == h for s in Scout)
        prey = h
        night = 2

die red = 1..6
option bonus: 0..1
ask hit: chance prey == 1 after:
    roll r: red
    prey = 1 if r + bonus >= 6 else 0
"""

TOLL = """
game "The toll"
state crossed: 0..2 = 0
state gold: 0..3 = 1
ruling toll: 0..3

card "Bridge"
rule bridge: toll = 1
card "Storm"
rule storm: toll = 2
card "Crossing"
action cross when crossed < 2:
    gold -= toll
    crossed += 1
rule arrived: win when crossed == 2
"""


def reported(folder, text, effort=None, book=None, **options):
    path = folder / "game.rules"
    path.write_text(text, encoding="utf-8")
    rules = ruleslawyer.load(path, **options)

    def amended(errata):
        return ruleslawyer.load(path, **options | {"errata": [*options.get("errata", ()), *errata]}).game

    return report(rules, amended, effort or Effort(workers=0), book), rules
