"""Running the rules on sets of values, to bound what any play can reach (abstract interpretation)."""
