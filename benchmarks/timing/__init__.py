"""What `speed.py` measures (`rows`), how (`meter`), and what it runs for that (`jobs`, `peers`)."""
