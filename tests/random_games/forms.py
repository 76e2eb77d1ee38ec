"""The kinds of random game. Each but the first adds some forms of the language to the core."""

from random_games.cards import Dealt, SeatedDealt
from random_games.data import FromFiles
from random_games.edits import Cancelling, Changed
from random_games.flows import Flowing, SeatedFlowing
from random_games.generator import Game
from random_games.seats import Duel, Seated, SecretFlow, Secretive

FORMS = {
    "core": Game,
    "seats": Seated,
    "duels": Duel,
    "secrets": Secretive,
    "flows": Flowing,
    "seated-flows": SeatedFlowing,
    "secret-flows": SecretFlow,
    "cards": Dealt,
    "seated-cards": SeatedDealt,
    "cancels": Cancelling,
    "changes": Changed,
    "data": FromFiles,
}


def folder_of(form, seed):
    return FORMS[form](seed).folder(seed, in_one_file=False)
