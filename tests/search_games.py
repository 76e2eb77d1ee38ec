"""Small games whose wins lie far too deep for blind play."""

POST = """
    type Space = 0..39
    enum Hero = ann, bo
    clock hour: 0..200 = 0
    state at[Hero]: Space = 20
    state letter[1..4]: Space? = {1: 2, 2: 35, 3: 9, 4: 28}
    state bag[Hero]: 1..4? = none
    action walk(h: Hero, to: Space) when abs(to - at[h]) == 1:
        at[h] = to
        hour += 1
    action lift(h: Hero, n: 1..4) when letter[n] == at[h] and bag[h] == none:
        letter[n] = none
        bag[h] = n
    action drop(h: Hero, n: 1..4) when bag[h] == n:
        letter[n] = at[h]
        bag[h] = none
    rule delivered overrides late: win when all(letter[n] == 15 + 2 * n for n in 1..4)
    rule late: lose when hour == 200
"""

DOORS = """
    type Line = 0..9
    type Door = 1..4
    state x: Line = 0
    state y: Line = 0
    state key: Door? = none
    state opened[Door]: bool = false
    action walk(dx: -1..1, dy: -1..1) when (
            abs(dx) + abs(dy) == 1 and x + dx in Line and y + dy in Line
            and all(opened[d] or x + dx != 2 * d for d in Door)):
        x += dx
        y += dy
    action take(d: Door) when x == d - 1 and y == d * 7 % 10:
        key = d
    action unlock(d: Door) when key == d and x == 2 * d - 1 and y == d * 3 % 10:
        opened[d] = true
        key = none
    rule out: win when x == 9 and y == 9
"""

TOWER = """
    type Space = 0..12
    enum Good = wood, stone
    enum Hero = ann, bo
    const source[Good] = {wood: 0, stone: 12}
    clock hour: 0..300 = 0
    state at[Hero]: Space = 6
    state load[Hero]: Good? = none
    state stock[Good]: 0..20 = 0
    state floors: 0..2 = 0
    action walk(h: Hero, to: Space) when abs(to - at[h]) == 1:
        at[h] = to
        hour += 1
    action gather(h: Hero, g: Good) when at[h] == source[g] and load[h] == none:
        load[h] = g
    action store(h: Hero, g: Good) when at[h] == 6 and load[h] == g and stock[g] < 20:
        load[h] = none
        stock[g] += 1
    action build when stock[wood] >= 4 and stock[stone] >= 3:
        stock[wood] -= 4
        stock[stone] -= 3
        floors += 1
    rule built overrides late: win when floors == 2
    rule late: lose when hour == 300
"""

# A day's step needs five sixes against five ones. The score dips at night, and fiddling costs nothing.
CLIMB = """
    const summit = 6
    state day: 1..8 = 1
    state height: 0..8 = 0
    state tried: bool = false
    state knot[1..12]: bool = false
    action fiddle(n: 1..12):
        knot[n] = not knot[n]
    action climb when not tried:
        var lead: -25..25 = 0
        for n in 1..5:
            roll own: 1..6
            roll wind: 1..6
            lead += own - wind
        tried = true
        height += 1 if lead == 25 else 0
    action sleep when day < 8:
        day += 1
        tried = false
    rule top: win when height == summit
    hint day day
    hint progress 10 * height - day
"""
