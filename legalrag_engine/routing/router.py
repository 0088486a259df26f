"""The router: a question in, bound citations or a reason out."""

from datetime import date

from legalrag_engine._native import Scan
from legalrag_engine.errors import InputError
from legalrag_engine.law import Corpus
from legalrag_engine.results.route import Citation, Refusal, Route
from legalrag_engine.routing import index
from legalrag_engine.routing.assembly import assemble, open_question
from legalrag_engine.routing.conversation import (
    Context,
    Turn,
    chosen_by,
    setting_after,
    target_of,
    user_turns,
)
from legalrag_engine.routing.dates import given_date, stated_date
from legalrag_engine.routing.forms import forms
from legalrag_engine.routing.instruments import Identity, Resolver
from legalrag_engine.routing.messages import messages
from legalrag_engine.routing.owners import Setting
from legalrag_engine.routing.provisions import Asked, Binder
from legalrag_engine.routing.reading import Reading
from legalrag_engine.routing.targets import unpacked
from legalrag_engine.routing.wording import may_lengthen_name

_NO_SETTING = Setting()


class Router:
    """Binds citations to a corpus. It keeps no state between calls, and threads may share it.

    `jurisdiction` ("es", "uk", "it", "fr" or "eu") settles names that several countries use.
    """

    def __init__(self, corpus: Corpus, jurisdiction: str | None = None) -> None:
        self.corpus = corpus
        self._forms = forms()
        self._gazetteer = index.load(corpus)
        held = self._gazetteer.find("jurisdictions")
        self.jurisdiction = jurisdiction.strip().lower() if jurisdiction else None
        if self.jurisdiction and self.jurisdiction not in (*self._forms.jurisdictions, *held):
            known = ", ".join(self._forms.jurisdictions)
            raise InputError(f"unknown jurisdiction {jurisdiction!r}: choose one of {known}")
        self._resolver = Resolver(corpus, self._gazetteer, self.jurisdiction)
        self._binder = Binder(corpus)
        self._language_of = {
            code: place.languages[0] for code, place in self._forms.jurisdictions.items() if place.languages
        }
        spoken = [self._language_of[code] for code in (self.jurisdiction, *held) if code in self._language_of]
        self._default_language = spoken[0] if spoken and (self.jurisdiction or len(spoken) == 1) else "en"

    def route(self, query: str, as_of: date | str | None = None, context: Context = None) -> Route:
        """Bind what `query` cites, as it stood on the date that it states, or else on `as_of`, or today.

        `context` is the earlier turns: a string, strings, or {role, content} messages.
        """
        if not isinstance(query, str):
            raise InputError(f"the question must be text, not {type(query).__name__}")
        day = given_date(as_of)
        if not context:
            return self._read(
                query, self._forms.lexer.scan(query, self._gazetteer, False), day, _NO_SETTING, None
            ).route
        turns = user_turns(context)
        if len(turns) == 1 and turns[0].isprintable() and self.corpus.instrument(turns[0]):
            return self._within(turns[0], query, day)
        previous = None
        for text in turns:
            # A plain list of strings may hold our own replies too.
            if not previous or previous.route.message not in text:
                previous = self._turn(text, day, previous)
        return self._turn(query, day, previous).route

    def article_text(self, citation: Citation) -> str | None:
        """The wording of the whole article, of which `citation.text` may be a part."""
        if citation.article is None:
            return None
        found = self._binder.find(
            citation.instrument, citation.article, citation.as_of.isoformat(), citation.language
        )
        return found.version.text if found.version and found.outcome == "in_force" else None

    def holders(self, article: str) -> list[str]:
        """The collision index: the main instruments with an article of this number, six a jurisdiction."""
        return [target.instrument for target in unpacked(self._gazetteer.find(f"article {article}"))]

    def references(self, citation: Citation) -> list[Citation]:
        """What a citation's wording refers to, bound on the same date. The spans lie in that wording."""
        if not citation.text:
            return []
        route = self._within(
            citation.instrument, citation.text, citation.as_of, citation.as_of, citation.language
        )
        found: dict[object, Citation] = {}
        for reference in route.citations:
            if reference.article and reference.held:
                found.setdefault((reference.instrument, reference.article, reference.path), reference)
        found.pop((citation.instrument, citation.article, citation.path), None)
        return list(found.values())

    def _within(
        self, instrument: str, text: str, day: date, stated: date | None = None, language: str | None = None
    ) -> Route:
        """Route a text that is part of an instrument, whose bare numbers are its own."""
        scan = self._forms.lexer.scan(text, self._gazetteer, False)
        setting = Setting([target_of(self._resolver, instrument)], home=True)
        return self._read(text, scan, day, setting, stated, language).route

    def _turn(self, text: str, day: date, previous: Turn | None) -> Turn:
        scan = self._forms.lexer.scan(text, self._gazetteer, previous is not None)
        if not previous:
            return self._read(text, scan, day, _NO_SETTING, None)
        earlier = previous.route
        stated = stated_date(scan.dates) if scan.dates else None
        asking = open_question(earlier.refused)
        if asking:
            named = [
                self._resolver.identify(
                    source, text, scan.languages or previous.scan.languages, earlier.as_of.isoformat()
                )
                for source in scan.sources
                if not source.excluded and (source.entry or not source.weak)
            ]
            unsure = any(s.tail_end and may_lengthen_name(text, s, earlier.language) for s in scan.sources)
            if not unsure and (chosen := chosen_by(text, scan, named, asking, self._resolver)):
                choices = {
                    **previous.setting.choices,
                    **dict.fromkeys(_mentions_of(asking, previous), chosen),
                }
                setting = previous.setting._replace(choices=choices)
                return self._read(
                    earlier.question, previous.scan, day, setting, stated or previous.stated, earlier.language
                )
        if stated and not (scan.content_words or scan.groups or scan.sources):  # "¿Y en 2005?"
            return self._read(
                earlier.question, previous.scan, day, previous.setting, stated, earlier.language
            )
        inherited = previous.stated if scan.follows_up and not scan.dates else None
        return self._read(
            text, scan, day, setting_after(previous, self._resolver), inherited, earlier.language
        )

    def _read(
        self,
        text: str,
        scan: Scan,
        day: date,
        setting: Setting,
        stated: date | None,
        language: str | None = None,
    ) -> Turn:
        stated = stated or (stated_date(scan.dates) if scan.dates else None)
        day = stated or day
        iso_day = day.isoformat()
        languages = scan.languages or self._forms.bits.get(language or "", 0)
        identities: list[Identity | None] = []
        for source in scan.sources:
            idle = (source.weak and not source.owns) or (
                (setting.home or not source.owns) and self._resolver.is_stray(source, text, scan.languages)
            )
            if source.decision or idle:
                identities.append(None)
            elif setting.choices and source.start in setting.choices:
                identities.append(Identity("bound", (setting.choices[source.start],)))
            else:
                identities.append(self._resolver.identify(source, text, languages, iso_day))
        language = self._language(scan.languages, language, identities)
        asked = Asked(text, day, iso_day, language, messages(language))
        undated = scan.dates and not stated and (scan.dates[0].date[0] or not setting.home)
        if undated and (scan.groups or any(identities)):
            span = (scan.dates[0].start, scan.dates[-1].end)
            dates = " / ".join(text[mention.start : mention.end] for mention in scan.dates[:4])
            message = asked.messages.say("which_date", mention=dates)
            route = assemble(asked, [], [Refusal("ambiguous", span, text[span[0] : span[1]], message, True)])
        else:
            route = Reading(self._resolver, self._binder, scan, asked, setting, identities).route()
        return Turn(route, scan, setting, stated)

    def _language(self, bits: int, earlier: str | None, identities: list[Identity | None]) -> str:
        """The language of the words, or else of the conversation, or of the law that is cited."""
        tied = self._forms.languages_in(bits)
        if len(tied) == 1:
            return tied[0]
        hints = [earlier]
        for identity in identities:
            if identity and len({target.jurisdiction for target in identity.targets}) == 1:
                hints.append(self._language_of.get(identity.targets[0].jurisdiction))
        for hint in (*hints, self._default_language):
            if hint and (hint in tied or not tied):
                return hint
        return tied[0]


def _mentions_of(asking: Refusal, turn: Turn) -> list[int]:
    """Where the source or the list of provisions that was asked about starts."""
    start, end = asking.span
    groups = [group for group in turn.scan.groups if group.start < end and start < group.end]
    if not groups:
        return [start]
    sources = turn.scan.sources
    return [sources[g.owner].start if g.owner >= 0 and not g.noun else g.start for g in groups]
