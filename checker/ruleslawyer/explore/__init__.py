"""What follows from a whole graph of positions, rolls and choices: reachability, cycles and odds."""
