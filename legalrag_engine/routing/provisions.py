"""Binds one provision of a known instrument on a date, or says why not and what does exist."""

import re
from bisect import bisect
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from legalrag_engine.law import Corpus, Finding, Instrument, Provision, instrument_state
from legalrag_engine.law.lookup import select
from legalrag_engine.law.numbering import ENACTING, SOLE, sort_key
from legalrag_engine.results.route import Citation, CitedVersion, Refusal, Span, Status
from legalrag_engine.routing.forms import forms
from legalrag_engine.routing.labels import PLAIN, is_plain_article, label
from legalrag_engine.routing.messages import Messages
from legalrag_engine.routing.paths import Path, locate, siblings

_INSTRUMENTS_KEPT = 256
_CODED = re.compile(r"[A-Za-z*]{0,3}(\d{3,4})-\d")
_YEAR = re.compile(r"\b(?:1[2-9]|20)\d\d\b")
_SOLE_ENACTING = f"{ENACTING} {SOLE}"  # the one article of a decree that approves a consolidated text


class Asked(NamedTuple):
    """What holds for every citation in one question."""

    text: str
    day: date
    iso_day: str
    language: str
    messages: Messages


class Cited(NamedTuple):
    span: Span
    article: str | None = None
    path: Path = ()
    dotted: bool = False  # the path's first step may belong to the number


class Binder:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self.find = lru_cache(maxsize=4096)(corpus.find)
        self.articles = lru_cache(maxsize=_INSTRUMENTS_KEPT)(corpus.articles)
        self.chapters = lru_cache(maxsize=64)(lambda name: set(map(chapter_of, self.articles(name))))
        self._keys: dict[str, frozenset[str]] = {}  # read for one refusal, they spare the next its queries
        self._in_order = lru_cache(maxsize=256)(self._sorted_series)

    def bind(self, instrument: Instrument, cited: Cited, asked: Asked) -> Citation | Refusal:
        if not instrument.in_force_from and asked.day.year < _year_of(instrument):
            return self._absent(instrument, cited, asked, Finding("not_yet_in_force"))
        if cited.article is None:
            return self._whole(instrument, cited, asked)
        if cited.path and (cited.dotted or not is_plain_article(cited.article)):
            cited = self._rejoined(instrument, cited, asked)
        span, article, path, _ = cited
        assert article is not None
        keys = self._keys.get(instrument.id)
        if keys and article not in keys:
            finding = select(instrument, article, (), asked.iso_day, asked.language)
        else:
            finding = self.find(instrument.id, article, asked.iso_day, asked.language)
        outcome, version = finding
        if (
            outcome == "no_such_provision"
            and article == SOLE
            and self.exists(instrument, _SOLE_ENACTING, asked)
        ):
            return self.bind(instrument, cited._replace(article=_SOLE_ENACTING), asked)
        if outcome != "in_force" or version is None:
            return self._absent(instrument, cited, asked, finding)
        text = version.text
        if path and (text or version.parts):
            style = forms().jurisdictions.get(instrument.jurisdiction, PLAIN)
            parts = locate(version, path, asked.text[span[0] : span[1]], style)
            if len(parts) != 1:
                return self._bad_path(instrument, version, cited, asked, [part.path for part in parts])
            path, text = parts[0].path, text and text[parts[0].start : parts[0].end]
        period = _period(version.in_force_from, version.in_force_to, version.date_kind, version.current_to)
        name = label(instrument, article, asked.language, path)
        return Citation(
            instrument.id,
            article,
            path,
            span,
            text,
            period,
            name,
            instrument.url,
            asked.day,
            version.language,
            bool(text),
        )

    def exists(self, instrument: Instrument, article: str, asked: Asked) -> bool:
        return self.find(instrument.id, article, asked.iso_day, asked.language).version is not None

    def between(self, instrument: Instrument, first: str, last: str) -> list[str]:
        """The articles inside a range, without its ends."""
        articles = self.articles(instrument.id)
        if instrument.coverage == "listed":  # a catalogue need not be in the order of the text
            articles = self._in_order(instrument.id, _series(first))[1]
        if first not in articles or last not in articles:
            low, high = sort_key(first), sort_key(last)
            return [article for article in articles if low < sort_key(article) < high]
        inside = articles[articles.index(first) + 1 : articles.index(last)]
        return [article for article in inside if article[0].islower() == first[0].islower()]

    def _rejoined(self, instrument: Instrument, cited: Cited, asked: Asked) -> Cited:
        """Some numbers only look like paths: "648-ter.1", "r. 3.4", "Schedule 2 paragraph 5"."""
        span, article, (step, *rest), _ = cited
        for joint in (" ", ".") if is_plain_article(article or "") else (" paragraph ", " article "):
            joined = f"{article}{joint}{step}"
            if self.exists(instrument, joined, asked):
                return Cited(span, joined, tuple(rest))
        return cited

    def _whole(self, instrument: Instrument, cited: Cited, asked: Asked) -> Citation | Refusal:
        state = instrument_state(instrument, asked.iso_day)
        if state != "in_force":
            return self._absent(instrument, cited, asked, Finding(state))
        return _without_text(instrument, cited, asked, held=instrument.coverage in ("text", "fragment"))

    def _absent(
        self, instrument: Instrument, cited: Cited, asked: Asked, finding: Finding
    ) -> Citation | Refusal:
        say, article = asked.messages.say, cited.article or ""
        if finding.outcome in ("repealed", "not_yet_in_force"):
            return _refusal(
                "not_in_force",
                instrument,
                cited,
                asked,
                self._why_not_in_force(instrument, cited, asked, finding),
            )
        name = label(instrument, article, asked.language)
        if finding.outcome == "no_such_provision":
            message = f"{say('no_provision', label=name)} {self._what_exists(instrument, article, asked)}"
            return _refusal("provision_not_found", instrument, cited, asked, message.rstrip())
        if not instrument.languages or not self._corpus.versions(instrument.id, article):
            whole = name if instrument.languages else label(instrument, None, asked.language)
            return _refusal("out_of_coverage", instrument, cited, asked, say("not_held", label=whole))
        if instrument.repealed:  # it stood on that day, which is worth telling apart from today's refusal
            return _without_text(instrument, cited, asked, held=False)
        message = say("no_past_text", label=name, date=asked.messages.date(asked.day))
        return _refusal("out_of_coverage", instrument, cited, asked, message)

    def _why_not_in_force(self, instrument: Instrument, cited: Cited, asked: Asked, finding: Finding) -> str:
        words, version = asked.messages, finding.version
        name = label(instrument, cited.article if version else None, asked.language)
        if finding.outcome == "not_yet_in_force":
            return words.say("not_yet", label=name, date=words.date(asked.day))
        since = (version.in_force_from if version.exact_from else None) if version else instrument.in_force_to
        sentences = [
            words.say("repealed_since", label=name, since=words.date(date.fromisoformat(since)))
            if since
            else words.say("repealed", label=name, date=words.date(asked.day))
        ]
        if cause := (version or instrument).repealed_by:
            repealer = self._corpus.instrument(cause)
            sentences.append(
                words.say("repealed_by", label=label(repealer, None, asked.language) if repealer else cause)
            )
        if instrument.notice and not version:
            sentences.append(f"«{instrument.notice}»")
        return " ".join(sentences)

    def _what_exists(self, instrument: Instrument, article: str, asked: Asked) -> str:
        keys, ordered = self._in_order(instrument.id, _series(article))
        if not ordered:
            return ""
        words = asked.messages
        place = bisect(keys, sort_key(article))
        if place < len(ordered):
            return words.say("nearest", members=", ".join(ordered[max(0, place - 1) : place + 1]))
        return words.say(
            "it_has",
            label=label(instrument, None, asked.language),
            members=words.members("articles", ordered),
        )

    def _bad_path(
        self, instrument: Instrument, version: Provision, cited: Cited, asked: Asked, paths: list[Path]
    ) -> Refusal:
        words = asked.messages

        def named(path: Path) -> str:
            return label(instrument, cited.article, asked.language, path)

        if paths:
            message = words.say("which_part", label=named(cited.path), members="; ".join(map(named, paths)))
            return _refusal("ambiguous", instrument, cited, asked, message)
        parent, labels = siblings(version, cited.path)
        if labels:
            members = words.members("numbers" if labels[0][:1].isdigit() else "letters", labels)
            exists = words.say("it_has", label=named(parent), members=members)
        else:
            exists = words.say("no_parts", label=named(parent))
        message = f"{words.say('no_provision', label=named(cited.path))} {exists}"
        return _refusal("provision_not_found", instrument, cited, asked, message)

    def _sorted_series(self, identifier: str, series: str) -> tuple[list[Any], list[str]]:
        articles = self.articles(identifier)
        # Only the corpus can find an article within one of the several texts that a decree approves.
        if len(self._keys) < _INSTRUMENTS_KEPT and not any(a.startswith("text ") for a in articles):
            self._keys[identifier] = frozenset(articles)
        ordered = sorted((a for a in articles if _series(a) == series), key=sort_key)
        return list(map(sort_key, ordered)), ordered


def _year_of(instrument: Instrument) -> int:
    """The year of its number or title, or zero. A year still to come ("Net Zero 2050") dates nothing."""
    if instrument.year:
        return instrument.year
    found = _YEAR.search(instrument.title()) if instrument.jurisdiction in forms().jurisdictions else None
    return int(found[0]) if found and int(found[0]) <= date.today().year else 0


def chapter_of(article: str) -> str:
    """The 233 of L233-3. Only codes number so; for any other number it is empty."""
    found = _CODED.match(article)
    return found[1] if found else ""


def _series(article: str) -> str:
    return article.rpartition(" ")[0] or article if article[:1].islower() else ""


@lru_cache(maxsize=4096)
def _period(start: str | None, end: str | None, kind: str, current_to: str | None) -> CitedVersion:
    first, last, current = (date.fromisoformat(day) if day else None for day in (start, end, current_to))
    return CitedVersion(first, last, kind, current)


def _without_text(instrument: Instrument, cited: Cited, asked: Asked, *, held: bool) -> Citation:
    period = _period(instrument.in_force_from, instrument.in_force_to, "undated", instrument.current_to)
    name = label(instrument, cited.article, asked.language, cited.path)
    language = (
        asked.language if asked.language in instrument.languages else next(iter(instrument.languages), "")
    )
    return Citation(
        instrument.id,
        cited.article,
        cited.path,
        cited.span,
        None,
        period,
        name,
        instrument.url,
        asked.day,
        language,
        held,
    )


def _refusal(status: Status, instrument: Instrument, cited: Cited, asked: Asked, message: str) -> Refusal:
    start, end = cited.span
    return Refusal(
        status, cited.span, asked.text[start:end], message, True, instrument.id, cited.article, cited.path
    )
