"""Recognise the line that opens a provision, a division, an annex or the signatures."""

import re
from typing import Literal, NamedTuple

from legalrag_engine.law.number_words import LATIN_SUFFIXES
from legalrag_engine.law.numbering import annex, canonical_number, disposicion, fold, schedule

MAX_RANGE = 1000


class Heading(NamedTuple):
    # article: it says so. closing: a disposición. named: a regla or norma. bare: only a number.
    kind: Literal["article", "closing", "named", "bare"]
    keys: tuple[str, ...]  # several for `Arts. 47 a 52`
    title: str


_ARTICLE = re.compile(
    r"(?i)(?:art[ií]cul[oe]|articol[oi]|article|artikel|section|art|§)(s)?(?:\. ?| |(?=\d))"
)
_ANNEXED_ARTICLE = re.compile(r"(?i)article annexe ?(.*?)(?:,? ?\bart\. (.+))?")
_DISPOSICION = re.compile(r"(?i)disposici[oó]n(es)? (adicional|transitoria|derogatoria|final)(?:es|s)?\b ?")
_NAMED = re.compile(r"(?i)(norma|regla|cl[aá]usula|base|ley|apartado) ")
# Where a number can end. A full stop inside `3.1` or `1.º` is no end.
_BREAK = re.compile(r"\.(?![\dºª°])|[:,;(–—]| - | ")
_RANGE = re.compile(r" (?:a|al|to|à) |(?<=\d) ?[–-] ?(?=\d)")
_LIST = re.compile(r", | (?:y|e|and|et) (?=\d)")
_DIVISION = re.compile(
    r"(?i)(?:sub|sous-)?(?:libro|livre|book|parte?|partie|t[ií]tulo|titolo|titre|title"
    r"|cap[ií]tulo|capo|chapitre|chapter|secci[oó]n|sezione|section|paragraphe) (\w+)"
)
_DIVISION_RANKS = ("par", "l", "b", "t", "sub?t|sous-t", "c", "se", "s", "parag")
_ANNEX = re.compile(r"(?i)(anexo|anejo|annexe?|allegato|anhang|schedule)\b(?: n[.º°úm]+)? ?")
_SIGNATURE = re.compile(
    r"Por tanto[,:.]?(?: mando a todos .*)?$|Dad[oa] en .{3,70} de .{4,}"
    r"|Lo que (?:comunico|digo|se hace p).{,150}$"
    r"|(?:Madrid|(?:Palacio de|Baqueira) [^,]{3,40}),? (?:a )?\d{1,2} de \w+ de \d{4}\b"
    r"|Dat[oa] a [^,]{3,40},? add[iì]"
    r"|(?:Ordiniamo che i|I)l presente decreto, munito del sigillo|La presente legge, munita del"
)
_GROUP = re.compile(r"(?i)disposici[oó]n(?:es)? (adicional|transitoria|derogatoria|final)(?:es|s)?\W*$")


def parse_heading(line: str) -> Heading | None:
    if line.startswith(("«", "“", '"')):
        return None
    if found := _DISPOSICION.match(line):
        numbers, title = _numbers(line[found.end() :], plural=bool(found[1]))
        if found[1] and not numbers:
            return None
        return Heading("closing", tuple(disposicion(found[2], n) for n in numbers or (None,)), title)
    if found := _ANNEXED_ARTICLE.fullmatch(line):
        label, article = (canonical_number(text or "") or (text or "").lower() for text in found.groups())
        return Heading("named", (annex(label or None, article),), "")
    if found := _ARTICLE.match(line):
        numbers, title = _numbers(line[found.end() :], plural=bool(found[1]))
        return Heading("article", numbers, title) if numbers else None
    found = _NAMED.match(line)
    numbers, title = _numbers(line[found.end() if found else 0 :], plural=False)
    if not numbers:
        return None
    if found and found[1].lower() != "apartado":
        return Heading("named", (f"{fold(found[1]).replace('au', 'áu')} {numbers[0]}",), title)
    return Heading("bare", numbers, title)


def _numbers(text: str, *, plural: bool) -> tuple[tuple[str, ...], str]:
    """Split off the longest start of `text` that is a number, or a list or range of numbers."""
    best: tuple[tuple[str, ...], int] = (), 0
    for found in _BREAK.finditer(text[:90] + "."):
        written, hard = text[: found.start()], found[0] not in (" ", ",")
        numbers = _expand(written) if plural else _single(written)
        # Before a space, a short word is more likely the title's first than a letter of the number.
        if numbers and (hard or not best[0] or not re.search(r" [^\W\d]{1,2}$", written)):
            best = numbers, found.start()
        prefix = len(written) <= 2 and written.isalpha() and text[found.end() :].lstrip(" *")[:1].isdigit()
        suffix_follows = fold(text[found.end() :][:20].lstrip()).split(" ")[0].strip(".") in LATIN_SUFFIXES
        if hard and not prefix and not suffix_follows:
            break
    return best[0], text[best[1] :].lstrip(" .:,;-–—").strip()


def _single(written: str) -> tuple[str, ...]:
    if re.search(r"\d (?:a|al|y) \d", written):
        return _expand(written)
    number = canonical_number(written)
    return (number,) if number else ()


def _expand(written: str) -> tuple[str, ...]:
    numbers: list[str] = []
    members = _LIST.split(written)
    if len(members) == 1 and canonical_number(written) is None and not _RANGE.search(written):
        members = written.rsplit(" y ", 1)
    for member in members:
        ends = [canonical_number(end) for end in _RANGE.split(member)]
        if len(ends) > 2 or None in ends:
            return ()
        first, last = ends[0] or "", ends[-1] or ""
        low, high = first.partition(" ")[0], last.partition(" ")[0]
        between = range(int(low) + 1, int(high) + 1) if low.isdigit() and high.isdigit() else range(0)
        numbers += [first, *map(str, between[:MAX_RANGE]), last]
    return tuple(dict.fromkeys(numbers))


def division_rank(line: str) -> int | None:
    """How deep the book, title, chapter or section that `line` opens lies."""
    found = _DIVISION.match(line)
    if not found or len(line) > 400:
        return None
    word = fold(found[1])
    if not (
        canonical_number(word) or word.startswith(("prelimin", "legislativ", "reglement", "ier", "final"))
    ):
        return None
    if not (line[:3].isupper() or re.match(r"(?: \w+){,2}(?:\.?[ªº]|$| ?[.:–—-])", line[found.end() :])):
        return None
    return max(rank for rank, start in enumerate(_DIVISION_RANKS) if re.match(start, fold(line[:8])))


def parse_annex(line: str) -> Heading | None:
    found = _ANNEX.match(line)
    if not found or len(line) > 300:
        return None
    rest = line[found.end() :]
    letter = re.match(r"([A-HJ-UWYZ])(?:$|[.:)]| [–-])", rest)
    numbers, title = ((letter[1],), rest[letter.end() :].strip()) if letter else _numbers(rest, plural=False)
    if not (line[:4].isupper() or not title or re.match(r"\S+(?: \w+)?[.:]", rest)):
        return None
    key = schedule if found[1].lower() == "schedule" else annex
    return Heading("named", (key(*numbers[:1]),), title)


def is_signature(line: str) -> bool:
    return _SIGNATURE.match(line) is not None


def closing_group(line: str) -> str | None:
    """The kind that `DISPOSICIONES TRANSITORIAS` gives to the bare `Primera.` headings under it."""
    found = _GROUP.match(line) or re.match(r"DISPOSICIONES (ADICIONAL|TRANSITORIA|DEROGATORIA|FINAL)", line)
    return found[1].lower() if found else None
