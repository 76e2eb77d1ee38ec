"""The game as resumable moves over a packed position."""
