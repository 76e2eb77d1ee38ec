"""Tables and boards from data files."""
