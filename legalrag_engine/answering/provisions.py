"""A corpus's provisions as sources."""

from collections.abc import Sequence

from msgspec.structs import replace

from legalrag_engine.law import Corpus
from legalrag_engine.law.model import Provision
from legalrag_engine.results.document import Document
from legalrag_engine.results.route import Citation, CitedVersion
from legalrag_engine.retrieval import Hit


def found_source(hit: Hit) -> Document:
    text = hit.text[slice(*hit.passage)]
    return Document(
        id=hit.label, title=hit.label, text=text, url=hit.url, instrument=hit.instrument, article=hit.article
    )


def versions_of(used: Sequence[Citation | Hit]) -> dict[str, CitedVersion]:
    """A source's id is its label, and of two with one label the first is kept."""
    return {item.label: item.version for item in reversed(used)}


def beside(
    documents: Sequence[Document], statutes: Sequence[Document], used: Sequence[Citation | Hit]
) -> tuple[tuple[Document, ...], dict[str, CitedVersion]]:
    """The user's sources and then the corpus's, under ids that differ, with the versions of the latter."""
    taken = {document.id for document in documents}
    ids = {s.id: f"{s.id} (corpus)" if s.id in taken else s.id for s in statutes}
    sources = (*documents, *(replace(statute, id=ids[statute.id]) for statute in statutes))
    return sources, {ids[label]: version for label, version in versions_of(used).items()}


def governed_wording(corpus: Corpus, citation: Citation) -> str:
    """The cited part, inside the words that open and close each list that holds it.

    Its siblings are left out: they would support a true sentence about the wrong paragraph.
    """
    assert citation.article and citation.text
    provision = corpus.find(
        citation.instrument, citation.article, citation.as_of.isoformat(), citation.language
    ).version
    if not (citation.path and provision and provision.part(citation.path)):
        return citation.text
    return _without_siblings(provision, citation.path)


def _without_siblings(provision: Provision, path: tuple[str, ...]) -> str:
    text, kept, at = provision.text or "", [], 0
    for part in sorted(provision.parts, key=lambda part: part.start):
        shared = min(len(part.path), len(path))
        if part.path[:shared] != path[:shared] and part.start >= at:
            kept.append(text[at : part.start])
            at = part.end
    return "\n".join(piece.strip() for piece in (*kept, text[at:]) if piece.strip())
