/* salt_road.rules, in Promela. Each outcome of a move is one d_step, so Spin has one state for each position. */
byte at[2] = 0, gold[2] = 5, load[2] = 0, stock[6] = 1;

#define SALT (load[0] + load[1] + stock[0] + stock[1] + stock[2] + stock[3] + stock[4] + stock[5])

#define TRAVEL(t, pace) d_step { at[t] = (at[t] + pace) % 6 }
#define BUY(t) d_step { gold[t] >= 2 && load[t] < 2 && stock[at[t]] > 0 -> \
    gold[t] = gold[t] - 2; load[t]++; stock[at[t]]-- }
/* All offers that fill the purse have the same outcome, so only the lowest of them is tried. */
#define SELL(t, offer) d_step { load[t] > 0 && stock[at[t]] < 2 && (offer == 1 || gold[t] + offer <= 7) -> \
    gold[t] = (gold[t] + offer < 7 -> gold[t] + offer : 7); load[t]--; stock[at[t]]++ }
#define GIVE(t, u) d_step { at[t] == at[u] && gold[t] > 0 && gold[u] < 7 -> gold[t]--; gold[u]++ }

#define TURN(t, u) \
    :: TRAVEL(t, 1) :: TRAVEL(t, 2) :: TRAVEL(t, 3) \
    :: BUY(t) \
    :: SELL(t, 1) :: SELL(t, 2) :: SELL(t, 3) :: SELL(t, 4) :: SELL(t, 5) :: SELL(t, 6) \
    :: GIVE(t, u)

active proctype game() {
    do
    TURN(0, 1)
    TURN(1, 0)
    :: d_step { SALT != 6 -> assert(false) }
    od
}
