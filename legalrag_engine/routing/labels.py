"""Citations written as each jurisdiction writes them."""

import re
from functools import lru_cache

from legalrag_engine.law import Instrument
from legalrag_engine.routing.forms import Jurisdiction, forms

_LONGEST_TITLE = 120
PLAIN = Jurisdiction(article_by_title={r"\b(?:Act|Ordinance)\b": "s. {}"})


def label(
    instrument: Instrument,
    article: str | None = None,
    language: str | None = None,
    path: tuple[str, ...] = (),
) -> str:
    """Such as "art. 42.1 b) Código de Comercio" and "Equality Act 2010, s. 123(1)"."""
    name, keyword, style = _style(instrument.jurisdiction, instrument.id, instrument.title(language))
    if instrument.region:  # regions number their laws alike
        name += f" ({next(iter(forms().place_names(instrument.region)), instrument.region)})"
    if article is None:
        return name
    provision = keyword.format(article) if is_plain_article(article) else article[:1].upper() + article[1:]
    if path:
        provision += "".join([_step(style.path, step, depth) for depth, step in enumerate(path)])
    return style.citation.format(provision=provision, instrument=name)


def is_plain_article(article: str) -> bool:
    """False for "schedule 2" and the like."""
    return not article[:1].islower() or " " not in article


@lru_cache(maxsize=1 << 14)
def _style(code: str, identifier: str, title: str) -> tuple[str, str, Jurisdiction]:
    style = forms().jurisdictions.get(code, PLAIN)
    keywords = (keyword for pattern, keyword in style.article_by_title.items() if re.search(pattern, title))
    return _name(style, identifier, title), next(keywords, style.article), style


def _name(style: Jurisdiction, identifier: str, title: str) -> str:
    for pattern, template in style.labels:
        if found := re.search(pattern, identifier if pattern.startswith("^urn:") else title):
            return found.expand(template)
    return (
        title
        if len(title) <= _LONGEST_TITLE
        else f"{title[:_LONGEST_TITLE].rpartition(' ')[0]}… ({identifier})"
    )


def _step(style: str, step: str, depth: int) -> str:
    numeric = step[:1].isdigit()
    if style == "dotted":
        return f".{step}" if numeric else f" {step})"
    if style == "commi":
        return f", lett. {step})" if not numeric else f", n. {step}" if depth else f", comma {step}"
    if style == "listed":
        return f", {step}" if numeric else f", {step.upper()}" if not step.strip("ivx") else f", {step})"
    return f"({step})"
