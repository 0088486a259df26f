"""Formex 4, the Publications Office's XML: acts as published, and consolidated."""

import re
from collections.abc import Iterator

from legalrag_engine.law.model import Edition, Provision
from legalrag_engine.law.numbering import CLOSING, PREAMBLE, canonical_label
from legalrag_engine.law.readers import eu
from legalrag_engine.law.readers.dates import iso_date
from legalrag_engine.law.readers.markup import Element, Flow, Role
from legalrag_engine.law.readers.provisions import says_repealed
from legalrag_engine.law.timeline import days_after

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("P", "ALINEA", "PARAG", "NP", "ITEM", "DLIST.ITEM", "VISA", "TI", "STI"), "block"),
    **dict.fromkeys(("TI.ART", "STI.ART", "PREAMBLE.INIT", "PREAMBLE.FINAL", "GR.SEQ", "LIST"), "block"),
    **dict.fromkeys(("NO.PARAG", "NO.P", "PREFIX", "TERM", "NO.GR.SEQ"), "marker"),
    **dict.fromkeys(("NOTE", "GR.CONSID", "BIB.INSTANCE", "TOC"), "skip"),
    "QUOT.S": "quote",
    "ROW": "row",
    "CELL": "cell",
}


def _spell(element: Element) -> str | None:
    code = element.get("CODE", "")
    if element.tag in ("QUOT.START", "QUOT.END") and re.fullmatch(r"[0-9A-C][0-9A-F]{3}", code):
        return chr(int(code, 16))
    return None


_FLOW = Flow(lambda element: _ROLES.get(str(element.tag), "inline"), _spell)


def read(root: Element) -> Edition:
    act = next(root.iterfind("CONS.DOC"), root)
    title = _FLOW.line(act.find("TITLE"))
    celex = act.findtext("FAM.COMP/BIB.DATA/NO.CELEX") or eu.celex_from_title(title)
    consolidation = root.find("INFO.CONSLEG")
    dates = {} if consolidation is None else {key: iso_date(value) for key, value in consolidation.items()}
    last_day = dates.get("END.DATE")
    return eu.to_edition(
        celex.strip(),
        title,
        (act.findtext("BIB.INSTANCE/LG.DOC") or "").strip().lower(),
        [
            provision
            for provision in _provisions(celex.strip(), act, ())
            if provision.text or provision.state != "in_force"
        ],
        "formex",
        day=dates.get("START.DATE"),
        consolidated=consolidation is not None,
        current_to=last_day or dates.get("CONSLEG.DATE"),
        until=last_day and days_after(last_day),
    )


def _provisions(celex: str, parent: Element, division: tuple[str, ...]) -> Iterator[Provision]:
    def provision(key: str, body: list[Element], heading: Element | None = None) -> Provision:
        text, parts = _FLOW.text(*body)
        return Provision(celex, key, text or None, _FLOW.line(heading) or None, parts, division=division)

    for element in parent:
        match element.tag:
            case "PREAMBLE":
                yield provision(PREAMBLE, [element])
                for recital in element.iterfind("GR.CONSID//CONSID"):
                    body = [child for child in recital.iterfind("NP/*") if child.tag != "NO.P"]
                    if number := canonical_label(recital.findtext("NP/NO.P") or ""):
                        yield provision(f"recital {number}", body)
            case "ENACTING.TERMS":
                yield from _provisions(celex, element, division)
            case "DIVISION":
                yield from _provisions(
                    celex, element, (*division, ". ".join(_FLOW.lines(element.find("TITLE"))))
                )
            case "ARTICLE":
                body = [child for child in element if child.tag not in ("TI.ART", "STI.ART")]
                article = provision(
                    eu.article_key(_FLOW.line(element.find("TI.ART"))), body, element.find("STI.ART")
                )
                if not article.text or says_repealed(article.text):
                    article.state = "repealed"
                yield article
            case "CONS.ANNEX" | "ANNEX":
                body = [child for child in element if child.tag not in ("TITLE", "BIB.INSTANCE")]
                yield provision(
                    eu.annex_key(_FLOW.line(element.find("TITLE/TI"))), body, element.find("TITLE/STI")
                )
            case "FINAL":
                yield provision(CLOSING, [element])
