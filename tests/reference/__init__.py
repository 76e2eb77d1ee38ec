"""A second meaning for the rules language, written from the docs. It shares only the checker's parser.

It tries every setting, start, position, roll, choice and order, and takes its input to be well typed.
"""

from .faults import Found, NoStart, QuestionFault, TooLarge
from .game import Game

__all__ = ["Found", "Game", "NoStart", "QuestionFault", "TooLarge"]
