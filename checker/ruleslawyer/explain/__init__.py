"""All English about a game."""
