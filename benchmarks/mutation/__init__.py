"""Mutants of the built-in games: how they are made, tried and sorted."""
