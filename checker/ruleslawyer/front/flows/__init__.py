"""Flows: sequences with the players' moves inside them, lowered to states and actions."""
