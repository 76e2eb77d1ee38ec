"""One seat against all others: what it can force, its odds, and the strategies that get them."""
