"""The game as formulas over any position. No solver is needed to build them."""
