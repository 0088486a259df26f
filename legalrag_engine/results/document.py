"""A text that an answer may rest on."""

from msgspec import Struct

from legalrag_engine.results.route import Citation


class Document(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    text: str
    id: str = ""
    title: str = ""
    url: str | None = None
    instrument: str | None = None
    article: str | None = None

    @property
    def name(self) -> str:
        return self.title or self.id


def cited_source(citation: Citation, text: str) -> Document:
    return Document(
        id=citation.label,
        title=citation.label,
        text=text,
        url=citation.url,
        instrument=citation.instrument,
        article=citation.article,
    )
