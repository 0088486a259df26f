"""A corpus's provisions as sources."""

from legalrag_engine.law import Corpus
from legalrag_engine.law.model import Provision
from legalrag_engine.results.document import Document
from legalrag_engine.results.route import Citation
from legalrag_engine.retrieval import Hit


def found_source(hit: Hit) -> Document:
    text = hit.text[slice(*hit.passage)]
    return Document(
        id=hit.label, title=hit.label, text=text, url=hit.url, instrument=hit.instrument, article=hit.article
    )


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
