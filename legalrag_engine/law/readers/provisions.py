"""Turn segments of text into provisions, with their subdivisions, their notes and their state."""

import re
from collections.abc import Sequence

from legalrag_engine.law.model import Coverage, Provision
from legalrag_engine.law.readers.outline import outline
from legalrag_engine.law.readers.series import Segment

_REPEALED = re.compile(
    r"(?i)\W*(?:art[ií]c[uo]l[oe]s? )?(?:derogad|suprimid|anulad|sin contenido|sin efecto"
    r"|abrog|soppress|repealed|revoked|deleted)\w*\W*$"
)
_NOTE = re.compile(r"(?:\(\d+\) |\W)*(?:T[eé]ngase en cuenta|Redacción anterior|Nota del editor)")


def to_provisions(
    instrument: str, segments: list[Segment], *, count_unmarked: bool = False
) -> list[Provision]:
    provisions = []
    for item in segments:
        notes = [] if item.kind == "loose" else [p for p in item.paragraphs if _NOTE.match(p)]
        body = [p for p in item.paragraphs if not _NOTE.match(p)] if notes else item.paragraphs
        text, parts = outline(body, count_unmarked=count_unmarked and item.kind != "loose")
        provisions += [
            Provision(
                instrument,
                key,
                text or None,
                item.title.rstrip(".") or None,
                parts,
                state="repealed" if says_repealed(text or item.title) else "in_force",
                division=item.division,
                notes="\n".join(notes + item.notes) or None,
            )
            for key in item.keys
        ]
    return provisions


def coverage_of(provisions: Sequence[Provision]) -> Coverage:
    """Numbering with large gaps shows an excerpt, in which a missing article proves nothing."""
    numbers = {int(p.article) for p in provisions if p.article.isdecimal()}
    return "fragment" if numbers and len(numbers) < max(numbers) / 2 else "text"


def says_repealed(text: str) -> bool:
    return _REPEALED.match(text) is not None
