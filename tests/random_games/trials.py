"""All that is done with one seed: its game and one variant, each held against the reference."""

from random import Random
from tempfile import TemporaryDirectory

from random_games import variants
from random_games.engines import Refused
from random_games.forms import folder_of
from random_games.opinions import Opinion, Tally, Truth

# Every nth game goes to each set of engines. The dearer ones get fewer, and primes keep them apart.
EVERY = {"python": 1, "wasm": 1, "default": 7, "z3": 11, "search and z3": 23, "search": 97}
VARIANTS = ("renamed", "reordered", "routed", "pinned", "hinted", "routed", "reordered", "pinned")
# Exhaustive play makes little use of hints.
_FOR_HINTS = ("z3", "search and z3", "z3", "default")


def planned(seed, form="core"):
    """The sets of engines for the game, and the kind of its variant. Only core games have one."""
    variant = VARIANTS[seed % len(VARIANTS)] if form == "core" else None
    return [engines for engines, nth in EVERY.items() if seed % nth == 0], variant


def variant_of(seed, kind, folder, truth):
    rng = Random(seed)
    if kind != "pinned":
        return getattr(variants, kind)(folder, rng)
    settings = rng.choice(truth.settings() or [[]])
    return variants.pinned(folder, rng, settings) if settings else variants.renamed(folder, rng)


def trial(seed, engine_sets, kind=None, form="core"):
    folder, tally = folder_of(form, seed), Tally()
    with TemporaryDirectory() as place:
        truth = Truth(folder, path := folder.write(place))
        for engines in engine_sets:
            tally.add(_held(engines, variants.Variant(folder), path, engines, truth))
    kinds = {one[0] for one in truth.findings} if isinstance(truth.findings, set) else {truth.findings}
    tally.counts.update(("reference", kind) for kind in kinds)
    tables = [table for table in truth.answers if isinstance(table, dict)]
    if any("/" in answer for table in tables for answers in table.values() for answer in answers):
        tally.counts["reference", "a chance between 0 and 1"] += 1
    if kind and not tally.disagreements:  # or else the variant would repeat them
        variant = variant_of(seed, kind, folder, truth)
        engines = Random(seed).choice(_FOR_HINTS) if kind == "hinted" else "python"
        with TemporaryDirectory() as place:
            who = "renamed" if variant.old_names else kind
            tally.add(_held(who, variant, variant.folder.write(place), engines, truth))
    return tally


def _held(who, variant, path, engines, truth):
    try:
        opinion = Opinion(who, variant, path, engines)
    except Refused as refusal:
        (tally := Tally()).disagree(who, f"the game is refused: {str(refusal).splitlines()[0]}")
        return tally
    opinion.tally.counts[who, "games"] += 1
    if who != "pinned":  # findings are of all settings together
        opinion.compare_checks(truth)
    opinion.compare_answers(truth)
    return opinion.tally
