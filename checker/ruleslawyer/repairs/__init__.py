"""`coverage --repairs`: the guards, clamps and fallbacks without which a fault appears."""
