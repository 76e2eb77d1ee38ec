"""What `speed.py` measures (`rows`, `checks`), how (`meter`, `table`), and what it runs for that."""
