"""`check` and `ask`: which engine gets what, in which order, and what becomes of their verdicts."""
