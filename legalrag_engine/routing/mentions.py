"""The citations in a text, read without a corpus."""

from typing import NamedTuple

from legalrag_engine._native import Numbered
from legalrag_engine.law.numbering import SOLE, canonical_label, canonical_number
from legalrag_engine.results.route import Span
from legalrag_engine.routing.forms import forms
from legalrag_engine.routing.index import without_corpus

# The owners of a group of provisions that are no source; see csrc/routing/scan.h.
NOBODY, SAME, SELF, DOCUMENT, OTHER, DOUBTED = -1, -2, -3, -4, -5, -6


class Mention(NamedTuple):
    span: Span
    article: str | None = None
    path: tuple[str, ...] = ()
    instrument: str | None = None  # as the text words it
    is_decision: bool = False
    through: str | None = None  # the last article of a range


def mentions(text: str) -> list[Mention]:
    """Every provision, instrument and court decision that the text cites, in order."""
    scan = forms().lexer.scan(text, without_corpus(), False)
    found = [
        Mention((source.start, source.end), None, (), text[source.start : source.end], source.decision)
        for source in scan.sources
        if not source.owns and not source.weak
    ]
    for group in scan.groups:
        owner = scan.sources[group.owner] if group.owner >= 0 else None
        if owner or not group.optional:
            wording = text[owner.start : owner.end] if owner else None
            found += [
                Mention(
                    (item.start, item.end),
                    article_of(item.series, item.number) or None,
                    path_of(item),
                    wording,
                    through=article_of(item.series, item.through) if item.through else None,
                )
                for item in group.provisions
            ]
    return sorted(found, key=lambda mention: mention.span)


def language_of(text: str) -> str | None:
    """The text's language by its commonest words, or None if they do not settle it."""
    known = forms()
    tied = known.languages_in(known.lexer.scan(text, without_corpus(), False).languages)
    main = [code for code in tied if not known.languages[code].speaks] or tied
    return main[0] if len(main) == 1 else None


def article_of(series: str, number: str) -> str:
    """The corpus's key for a number as it was written."""
    plain = number if number.isdigit() and number[0] != "0" else canonical_number(number) or number
    if not series:
        return plain
    if series.startswith("disposición"):
        return f"{series} {'única' if plain in ('', SOLE) else plain}"
    return series if series == "preamble" else f"{series} {1 if plain in ('', SOLE) else plain}"


def path_of(item: Numbered) -> tuple[str, ...]:
    return tuple([canonical_label(step) or step for step in item.path]) if item.path else ()
