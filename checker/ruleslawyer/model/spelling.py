"""Names as people type them, with other capitals, accents, spaces and stops than the file has."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

# `1.5` is not `15`, and `A-` is not `A`.
_IDLE = re.compile(r"""[\u0300-\u036f"“”„'’]|(?<![0-9])[\s_.]|[\s_.](?![0-9])|(?<=[^\W\d])-(?=\w)""")


@lru_cache(maxsize=4096)
def gist(text: str) -> str:
    return _IDLE.sub("", unicodedata.normalize("NFKD", text.casefold())) or text


class Spellings:
    """Finds a name as it is spelt, or else the only one that has the same gist."""

    def __init__(self, names: Iterable[str]) -> None:
        self._places: dict[str, int] = {}
        self._alike = defaultdict[str, list[int]](list)
        for place, name in enumerate(names):
            self._places.setdefault(name, place)
            self._alike[gist(name)].append(place)

    def place(self, text: str) -> int | None:
        for exact in (text, unquoted(text)):
            if exact in self._places:
                return self._places[exact]
        alike = self._alike.get(gist(text), [])
        return alike[0] if len(alike) == 1 else None

    def __contains__(self, text: object) -> bool:
        return isinstance(text, str) and self.place(text) is not None


def unquoted(text: str) -> str:
    found = re.fullmatch(r'["“”„](.*)["“”]', text)
    return re.sub(r'\\(["“”\\])', r"\1", found[1]) if found else text
