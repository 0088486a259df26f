"""Checks that the words around a mention fit the instrument that it was taken for."""

import re
from unicodedata import normalize

from legalrag_engine._native import Source
from legalrag_engine.law import Instrument, Provision
from legalrag_engine.law.numbering import fold
from legalrag_engine.routing.forms import forms, phrases
from legalrag_engine.routing.labels import PLAIN, label

_CLAUSE_END = re.compile(r"\s*(?:[?.,;:!)]|$)")
_WORD = re.compile(r"[^\W\d]+")
_STEM = 5  # letters


def may_lengthen_name(text: str, source: Source, language: str) -> bool:
    """True of "código de comercio lunar", and not of "el código de comercio obliga"."""
    *joining, word = _tail(text, source)
    if any(word in phrases(each.harmless) for each in forms().languages.values()):
        return False
    # Notes such as "art. 2087 codice civile mobbing" have no "of the", and end with their subject.
    in_prose = _WORD.search(text, max(0, source.start - 2), source.start)
    closes = bool(in_prose and _CLAUSE_END.match(text, source.tail_end))
    known = forms().languages
    # The name may be in another language than the question, and a short question may show none.
    tongues = [known[language]] if known[language].aside else [each for each in known.values() if each.aside]
    if joining:  # "du Sénégal", "de la luna"
        return closes
    if any(re.search(each.adjective, word) for each in tongues):
        return True
    return closes and not any(re.search(each.aside, word) for each in tongues)


def tail_is_subject(text: str, source: Source, provision: Provision | None) -> bool:
    """In "art. 138 código penal homicidio", the last word says what the article is about."""
    if not provision:
        return False
    wording = " ".join([*provision.division, provision.heading or "", provision.text or ""])
    return fold(_tail(text, source)[-1]).removesuffix("s") in fold(wording)


def is_called(instrument: Instrument, noun: str, language: str) -> bool:
    """Whether "that Act" or "el reglamento" can mean this instrument."""
    if not instrument.titles or any(noun in phrases(each.any_law) for each in forms().languages.values()):
        return True
    names = " ".join([instrument.id, label(instrument, None, language), *instrument.titles.values()])
    return any(word[:_STEM] == noun[:_STEM] for word in _WORD.findall(fold(names)))


def is_foreign_keyword(instrument: Instrument, written: str) -> bool:
    """An Act has no regulation 5, and an Order no section 5."""
    style = forms().jurisdictions.get(instrument.jurisdiction, PLAIN)
    return any(
        re.search(keyword, written) and re.search(title, instrument.title())
        for title, keyword in style.foreign_keywords.items()
    )


def _tail(text: str, source: Source) -> list[str]:
    return _WORD.findall(normalize("NFC", text[source.end : source.tail_end].lower())) or [""]
