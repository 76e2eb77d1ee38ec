"""Decks, hands, piles and rows, lowered to tables of state and ordinary statements."""
