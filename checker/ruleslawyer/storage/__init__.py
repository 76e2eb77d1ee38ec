"""Files: the user's, which are never half written, and our cache."""
