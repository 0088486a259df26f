"""What a question is answered from, and what the reader is told about that."""

import dataclasses
import time
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property

from msgspec.structs import replace

from legalrag_engine.answering.follow_ups import earlier_route
from legalrag_engine.answering.phrases import Phrases, phrases_in
from legalrag_engine.answering.provisions import beside, found_source, governed_wording, versions_of
from legalrag_engine.answering.query import Query
from legalrag_engine.answering.wording import asks_for_wording
from legalrag_engine.encoding import ModelWorker
from legalrag_engine.law import Corpus
from legalrag_engine.law.numbering import fold
from legalrag_engine.results.document import Document, cited_source
from legalrag_engine.results.route import Citation, CitedVersion, Refusal, Route
from legalrag_engine.retrieval import Hit, Searcher, StatuteFilter
from legalrag_engine.routing import Router, language_of, mentions

MAX_FOUND = 3
MAX_REFERRED = 4
# Provisions that nobody cited are added only while all the sources stay within this many characters.
SOURCE_BUDGET = 8000


@dataclasses.dataclass(frozen=True)
class Grounding:
    question: str
    language: str | None
    route: Route | None = None
    sources: tuple[Document, ...] = ()
    lead: Sequence[str] = ()  # notices before the answer
    close: Sequence[str] = ()  # and after it
    verbatim: bool = False  # the sources themselves are the answer
    # By source id, for the sources that came from the corpus.
    versions: Mapping[str, CitedVersion] = dataclasses.field(default_factory=dict)
    routing_ms: float | None = None

    @property
    def needs_model(self) -> bool:
        return bool(self.sources) and not self.verbatim


class Grounder:
    def __init__(self, corpus: Corpus | None) -> None:
        self.corpus = corpus
        self.router = Router(corpus) if corpus else None
        self.worker: ModelWorker | None = None  # shared with the judges, so that the encoder is loaded once
        self.budget = SOURCE_BUDGET

    @cached_property
    def searcher(self) -> Searcher:
        assert self.corpus
        return Searcher(self.corpus, worker=self.worker)

    def ground(self, query: Query) -> Grounding:
        """This blocks while it searches."""
        if self.router is None:
            language = language_of(query.question)
            lead = () if query.documents else (phrases_in(language).no_sources,)
            return Grounding(query.question, language, None, query.documents, lead)
        context = [{"role": t.role, "content": t.content} for t in query.history if t.role != "system"]
        started = time.perf_counter()
        route = self.router.route(query.question, query.settings.options.as_of, context)
        routing_ms = 1000 * (time.perf_counter() - started)
        if query.documents:
            found = self._with_documents(route, query.documents)
        elif route.status == "no_citation":
            found = self._by_search(route, earlier_route(self.router, route, context))
        else:
            found = self._from_corpus(route)
        return dataclasses.replace(found, routing_ms=routing_ms)

    def _with_documents(self, route: Route, documents: tuple[Document, ...]) -> Grounding:
        """A provision with no statute named is the documents' own, whatever the corpus makes of it."""
        phrases = phrases_in(route.language)
        bare = {at for m in mentions(route.question) if not m.instrument for at in range(*m.span)}
        named = [citation for citation in route.citations if bare.isdisjoint(range(*citation.span))]
        missing = [
            c for c in named if not c.text and not _is_among(route.question[slice(*c.span)], documents)
        ]
        lead = [refusal.message for refusal in route.refused if _concerns_the_law(refusal, documents)]
        lead += [phrases.no_text.format(label=citation.label) for citation in missing if not citation.held]
        cited = [citation for citation in named if citation.text]
        statutes = list(_distinct(map(self._source, cited)))
        searches = any(citation.held for citation in missing)
        hits = self._add_found(self._search(route), statutes, lead, phrases) if searches else []
        sources, versions = beside(documents, statutes, [*cited, *hits])
        close = _dates([*cited, *hits], route.as_of, phrases)
        return Grounding(route.question, route.language, route, sources, lead, close, versions=versions)

    def _by_search(self, route: Route, earlier: Route | None) -> Grounding:
        """Nothing tells a follow-up from a new subject, so it gets the earlier provisions and a search."""
        phrases, lead, close = phrases_in(route.language), [], []
        sources: list[Document] = []
        hits = self._search(route)
        room = self.budget - sum(len(found_source(hit).text) for hit in hits[:1])
        carried = self._add_carried(earlier, sources, room) if earlier else []
        if earlier and carried:
            lead.append(phrases.from_earlier.format(labels="; ".join(item.label for item in carried)))
            close = _dates(carried, earlier.as_of, phrases)
        hits = self._add_found(hits, sources, lead, phrases)
        close += _dates(hits, route.as_of, phrases)
        versions = versions_of([*carried, *hits])
        return Grounding(
            route.question, route.language, route, tuple(sources), lead, close, versions=versions
        )

    def _add_carried(self, earlier: Route, sources: list[Document], room: int) -> list[Citation | Hit]:
        offered: Sequence[Citation | Hit] = [c for c in earlier.citations if c.text][:MAX_FOUND]
        if not (offered or earlier.refused):
            offered = self._search(earlier)[:1]
        carried = []
        for item in offered:
            source = found_source(item) if isinstance(item, Hit) else self._source(item)
            if len(source.text) <= room and self._add(source, sources):
                carried.append(item)
                room -= len(source.text)
        return carried

    def _from_corpus(self, route: Route) -> Grounding:
        phrases = phrases_in(route.language)
        if not any(citation.held for citation in route.citations):
            route = replace(route, status="out_of_coverage") if route.status == "bound" else route
            return Grounding(route.question, route.language, route, lead=[route.message])
        cited = [citation for citation in route.citations if citation.text]
        complete = not route.refused and all(citation.held for citation in route.citations)
        lead = [] if complete else [route.message]
        if cited and asks_for_wording(route, phrases):
            quoted = _distinct(cited_source(citation, citation.text or "") for citation in cited)
            close = _dates(cited, route.as_of, phrases)
            return Grounding(
                route.question,
                route.language,
                route,
                quoted,
                lead,
                close,
                verbatim=True,
                versions=versions_of(cited),
            )

        sources = list(_distinct(map(self._source, cited)))
        hits = self._add_found(self._search(route), sources, lead, phrases)
        referred = self._add_referred(cited, sources, phrases)
        close = [phrases.also_used.format(labels="; ".join(c.label for c in referred))] if referred else []
        close += _dates([*cited, *hits], route.as_of, phrases)
        versions = versions_of([*cited, *hits, *referred])
        return Grounding(
            route.question, route.language, route, tuple(sources), lead, close, versions=versions
        )

    def _search(self, route: Route) -> list[Hit]:
        """Search the instruments that were named without a provision or, if nothing was cited, all."""
        whole = tuple(scope for scope in route.filter.include if not scope.articles)
        if route.citations and not whole:
            return []
        within = (
            StatuteFilter.from_route(replace(route, filter=replace(route.filter, include=whole)))
            if whole
            else None
        )
        return self.searcher.search(route.question, filter=within, as_of=route.as_of, limit=MAX_FOUND)

    def _add_found(
        self, hits: list[Hit], sources: list[Document], notices: list[str], phrases: Phrases
    ) -> list[Hit]:
        hits = [hit for hit in hits if self._add(found_source(hit), sources)]
        if hits:
            notices.append(phrases.found_by_search.format(labels="; ".join(hit.label for hit in hits)))
        elif not sources:
            notices.append(phrases.nothing_found)
        return hits

    def _add_referred(
        self, cited: list[Citation], sources: list[Document], phrases: Phrases
    ) -> list[Citation]:
        assert self.router
        added: list[Citation] = []
        for citation in cited:
            for target in self.router.references(citation):
                if target.text and len(added) < MAX_REFERRED:
                    title = phrases.referred_to.format(label=target.label, by=citation.label)
                    if self._add(replace(self._source(target), title=title), sources):
                        added.append(target)
        return added

    def _add(self, source: Document, sources: list[Document]) -> bool:
        known = any(other.id == source.id or source.text in other.text for other in sources)
        fits = not sources or sum(len(other.text) for other in (source, *sources)) <= self.budget
        if fits and not known:
            sources.append(source)
        return fits and not known

    def _source(self, citation: Citation) -> Document:
        assert self.corpus
        return cited_source(citation, governed_wording(self.corpus, citation))


def _concerns_the_law(refusal: Refusal, documents: tuple[Document, ...]) -> bool:
    """What the corpus lacks is no news if the user has sent it along."""
    lacking = refusal.status in ("instrument_not_found", "out_of_coverage")
    return refusal.names_instrument and not (lacking and _is_among(refusal.mention, documents))


def _is_among(citation: str, documents: tuple[Document, ...]) -> bool:
    """Whether a document goes by the name of the cited statute. One that only refers to it does not."""
    names = [fold(mention.instrument) for mention in mentions(citation) if mention.instrument]
    titles = [fold(title) for document in documents for title in (document.name, document.instrument or "")]
    openings = [fold(document.text[:200].strip()).removeprefix("the ") for document in documents]
    return bool(names) and all(
        any(name in title for title in titles) or any(opening.startswith(name) for opening in openings)
        for name in names
    )


def _dates(used: Sequence[Citation | Hit], as_of: date, phrases: Phrases) -> list[str]:
    lines = [_date_line(item.label, item.version, as_of, phrases) for item in used]
    return ["\n".join(dict.fromkeys(lines))] if lines else []


def _date_line(label: str, version: CitedVersion, as_of: date, phrases: Phrases) -> str:
    line = [phrases.text_as_of if version.current_to else phrases.undated]
    # Of a later date, nothing is known beyond that.
    if as_of != date.today() and version.current_to and as_of <= version.current_to:
        line.append(phrases.text_on)
        if version.date_kind == "publication":
            line.append(phrases.publication_date)
    return " ".join(line).format(label=label, current_to=version.current_to, as_of=as_of, start=version.start)


def _distinct(sources: Iterable[Document]) -> tuple[Document, ...]:
    by_id: dict[str, Document] = {}
    for source in sources:
        by_id.setdefault(source.id, source)
    return tuple(by_id.values())
