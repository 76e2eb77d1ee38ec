"""The game compiled to Python: single moves, their outcomes, and replay."""
