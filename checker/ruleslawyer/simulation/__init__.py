"""Whole plays by random, greedy and searching players, and the figures that they give."""
