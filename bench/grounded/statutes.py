"""Whole sentences of real provisions, from statutes that are set apart for tuning or for testing."""

import re
from typing import NamedTuple

from legalrag_engine._native import split_sentences
from legalrag_engine.law import Corpus
from legalrag_engine.results.document import Document

_ITALY = "urn:nir:stato:"
# How a sentence names each statute, after the article's number.
STATUTES = {
    "dev": {
        "en": {"ukpga/2004/34": "Housing Act 2004", "32024R1689": "AI Act"},
        "es": {
            "BOE-A-2000-323": "de la Ley de Enjuiciamiento Civil",
            "BOE-A-2003-23186": "de la Ley 58/2003",
            "BOE-A-2015-10565": "de la Ley 39/2015",
            "BOE-A-1995-25444": "del Código Penal",
        },
        "it": {
            f"{_ITALY}regio.decreto:1930-10-19;1398": "del codice penale",
            f"{_ITALY}decreto.legislativo:2005-03-07;82": "del D.Lgs. 82/2005",
            f"{_ITALY}legge:1990-08-07;241": "della legge 241/1990",
        },
        "fr": {"LEGITEXT000005634379": "du Code de commerce", "32024R1689": "du règlement (UE) 2024/1689"},
    },
    "test": {
        "en": {
            "ukpga/2010/15": "Equality Act 2010",
            "ukpga/2018/12": "Data Protection Act 2018",
            "32016R0679": "GDPR",
        },
        "es": {
            "BOE-A-1885-6627": "del Código de Comercio",
            "BOE-A-1889-4763": "del Código Civil",
            "BOE-A-2015-11430": "del Estatuto de los Trabajadores",
            "BOE-A-2010-10544": "de la Ley de Sociedades de Capital",
        },
        "it": {
            f"{_ITALY}regio.decreto:1942-03-16;262": "del codice civile",
            f"{_ITALY}decreto.legislativo:2001-06-08;231": "del D.Lgs. 231/2001",
        },
        "fr": {"LEGITEXT000006070721": "du Code civil", "LEGITEXT000006070719": "du Code pénal"},
    },
}
PARALLEL = {"dev": "32024R1689", "test": "32016R0679"}
_MARKER = re.compile(r"(?:\(\d+\w*\)|\d+(?:-\w+)?\.)\s*")


class Article(NamedTuple):
    document: Document
    cited_as: str
    lines: list[list[str]]  # each paragraph's sentences that stand alone

    @property
    def sentences(self) -> list[str]:
        return [sentence for line in self.lines for sentence in line]


def articles(
    corpus: Corpus, instrument: str, language: str, cited_as: str = "", longest: int = 1300
) -> list[Article]:
    found: dict[str, Article] = {}
    title = corpus.instrument(instrument).title(language)
    for provision in corpus.provisions(instrument):
        text, article = provision.text or "", provision.article
        usable = 150 < len(text) < longest and re.fullmatch(r"L?[\d-]+", article) and "((" not in text
        if usable and provision.language == language and article not in found:
            document = Document(
                id=f"{instrument}#{article}", title=title, text=text, instrument=instrument, article=article
            )
            found[article] = Article(document, cited_as, [_standalone(line) for line in text.split("\n")])
    return [found[article] for article in sorted(found) if found[article].sentences]


def translations(corpus: Corpus, instrument: str, source: str, target: str) -> list[tuple[Article, str]]:
    """An article in one language, with one of its paragraphs in the publisher's other language."""
    others = {a.document.article: a for a in articles(corpus, instrument, target, longest=2400)}
    return [
        (article, theirs[0])
        for article in articles(corpus, instrument, source, longest=2400)
        if (other := others.get(article.document.article)) and len(other.lines) == len(article.lines)
        for ours, theirs in zip(article.lines, other.lines, strict=True)
        if len(ours) == len(theirs) == 1
    ]


def _standalone(line: str) -> list[str]:
    marker = _MARKER.match(line)
    line = line[marker.end() :] if marker else line
    if not line[:1].isupper() or not line.endswith("."):
        return []
    sentences = (line[start:end].strip() for start, end in split_sentences(line))
    return [s for s in sentences if 10 <= len(s.split()) <= 55 and not re.search(r'["“«‘]|\. \.', s)]
