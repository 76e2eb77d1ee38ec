"""At the table: one move in a situation, a game played by hand, and saved lines."""
