"""Finds the faults in a board game's rules. The names below are the whole public interface."""

TYPE_CHECKING = False  # nothing is imported here, since a command cannot catch Ctrl-C yet
if TYPE_CHECKING:
    from ruleslawyer.api import Rules, ask, check, load, simulate
    from ruleslawyer.errors import RulesError
    from ruleslawyer.results import Answer, Finding, Result
    from ruleslawyer.simulation.figures import Simulation

__all__ = [
    "Answer",
    "Finding",
    "Result",
    "Rules",
    "RulesError",
    "Simulation",
    "ask",
    "check",
    "load",
    "simulate",
]
_HOMES = {
    "RulesError": "errors",
    "Answer": "results",
    "Finding": "results",
    "Result": "results",
    "Simulation": "simulation.figures",
}


def __getattr__(name: str) -> object:
    """Loads on first use: pytest and every worker import this package, and need little of it."""
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(f"module 'ruleslawyer' has no attribute {name!r}")
    return getattr(import_module(f"ruleslawyer.{_HOMES.get(name, 'api')}"), name)
