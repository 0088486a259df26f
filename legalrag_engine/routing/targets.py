"""What a name or an official number stands for, as the gazetteer stores it."""

from functools import lru_cache
from typing import NamedTuple

# How firmly a name or number stands for an instrument.
ALIAS = "alias"  # listed in a jurisdiction's file
OWN = "own"  # its title, number or identifier, or a short name made from them
SECONDARY = "secondary"  # only where the language, the setting or another name agrees
LOOSE = "loose"  # only with a date or a place, or with the user's confirmation


class Target(NamedTuple):
    rank: str
    jurisdiction: str
    instrument: str  # empty if the corpus lacks it
    region: str = ""
    year: str = ""
    day: str = ""  # "11-26", where the title or the identifier gives it
    series: str = ""  # "preleggi": the name stands for a second series of articles

    def packed(self) -> str:
        return "\x1f".join(self)


@lru_cache(maxsize=1 << 14)
def unpacked(values: tuple[str, ...]) -> tuple[Target, ...]:
    return tuple(Target(*value.split("\x1f")) for value in values)
