"""Each publisher's identifiers, and the calls that fetch the current text of one."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import partial
from itertools import product
from typing import NamedTuple
from urllib.parse import quote, unquote

import httpx
import msgspec

from legalrag_engine.characters import plain
from legalrag_engine.errors import InputError
from legalrag_engine.law.fetch.session import FetchError, Session
from legalrag_engine.law.readers.identity import ITALIAN_CONSTITUTION

EXPORT_POLLS = 300
BETWEEN_POLLS = 2  # seconds
# The Publications Office names languages by ISO 639-3.
_LANGUAGE_CODES = """bg:bul cs:ces da:dan de:deu el:ell en:eng es:spa et:est fi:fin fr:fra ga:gle hr:hrv
hu:hun it:ita lt:lit lv:lav mt:mlt nl:nld pl:pol pt:por ro:ron sk:slk sl:slv sv:swe"""
EU_LANGUAGES = dict(pair.split(":") for pair in _LANGUAGE_CODES.split())
_CONSOLIDATIONS = """PREFIX cdm: <http://publications.europa.eu/ontology/cdm#>
SELECT ?celex WHERE {{
  ?act cdm:resource_legal_id_celex "{celex}"^^<http://www.w3.org/2001/XMLSchema#string> .
  ?text cdm:act_consolidated_based_on_resource_legal ?act ; cdm:resource_legal_id_celex ?celex .
}}"""

# A file's suffix and content.
Files = Iterator[tuple[str, bytes]]


class Publisher(NamedTuple):
    address: str
    identifier: re.Pattern[str]  # also finds it in the publisher's own links
    fetch: Callable[[Session, str, Sequence[str]], Files]


def _boe(session: Session, identifier: str, _: Sequence[str]) -> Files:
    path = f"/datosabiertos/api/legislacion-consolidada/id/{identifier}"
    yield ".xml", session.request("boe", "GET", path, headers={"Accept": "application/xml"}).content


def _uk(session: Session, identifier: str, _: Sequence[str]) -> Files:
    yield ".xml", session.request("uk", "GET", f"/{identifier}/data.xml").content


def _eurlex(session: Session, celex: str, languages: Sequence[str]) -> Files:
    """The act as published, which alone has the recitals, and its latest consolidation."""
    query = {"query": _CONSOLIDATIONS.format(celex=celex)}
    accept = {"Accept": "application/sparql-results+json"}
    listing = session.request("eurlex", "GET", "/webapi/rdf/sparql", params=query, headers=accept)
    if "bindings" not in listing.text:
        raise FetchError("EUR-Lex did not list the consolidated versions")
    today = f"0{celex[1:]}-{date.today():%Y%m%d}"
    applying = [found for found in re.findall(rf"0{celex[1:]}-\d{{8}}", listing.text) if found <= today]
    for language in languages:
        headers = {"Accept": "application/xhtml+xml, text/html", "Accept-Language": EU_LANGUAGES[language]}
        for text in (celex, *sorted(applying)[-1:]):
            yield (
                ".html",
                session.request("eurlex", "GET", f"/resource/celex/{text}", headers=headers).content,
            )


class _ExportStatus(msgspec.Struct):
    stato: int = 0  # 3: ready. 4: failed. 5: overloaded. Any other: not yet.


def _is_ready(reply: httpx.Response) -> bool:
    if reply.status_code == 303:
        return True
    try:
        state = msgspec.json.decode(reply.content or b"{}", type=_ExportStatus).stato
    except msgspec.DecodeError:
        raise FetchError("Normattiva did not give the state of its export") from None
    if state in (4, 5):
        raise FetchError(
            "Normattiva's export failed" if state == 4 else "Normattiva is overloaded: try later"
        )
    return state == 3


def _normattiva(session: Session, urn: str, _: Sequence[str]) -> Files:
    """Akoma Ntoso comes only as an export: ask, confirm, wait, download."""
    kind, day, number = re.split(r"[:;]", urn + ";")[3:6]
    name = kind.upper().replace("DECRETO.LEGGE", "DECRETO-LEGGE").replace(".", " ")
    search: dict[str, str | int] = {"denominazioneAtto": name}
    if number:
        search |= {"annoProvvedimento": int(day[:4]), "numeroProvvedimento": int(number)}
    order = {"formato": "AKN", "richiestaExport": "V", "tipoRicerca": "A", "parametriRicerca": search}
    send = partial(session.request, "normattiva")
    token = send("POST", "/ricerca-asincrona/nuova-ricerca", json=order).text.strip('"\r\n ')
    _is_ready(send("PUT", "/ricerca-asincrona/conferma-ricerca", json={"token": token}))  # it may refuse here
    token = quote(token, safe="")
    for _poll in range(EXPORT_POLLS):
        if _is_ready(send("GET", f"/ricerca-asincrona/check-status/{token}", follow=False)):
            yield ".zip", send("GET", f"/collections/download/collection-asincrona/{token}").content
            return
        time.sleep(BETWEEN_POLLS)
    raise FetchError("Normattiva's export did not finish in time")


PUBLISHERS = {
    "boe": Publisher("https://www.boe.es", re.compile(r"\b(?:BOE-A|[A-Z]{3,4}-[a-z])-\d{4}-\d+\b"), _boe),
    "normattiva": Publisher(
        "https://api.normattiva.it/t/normattiva.api/bff-opendata/v1/api/v1",
        re.compile(r"urn:nir:stato:(?:costituzione|[a-z.]+:\d{4}-\d\d-\d\d;\d+)"),
        _normattiva,
    ),
    "eurlex": Publisher("https://publications.europa.eu", re.compile(r"\b3\d{4}[RLD]\d{4}\b(?!\()"), _eurlex),
    "uk": Publisher(
        "https://www.legislation.gov.uk",
        re.compile(r"(?:^|(?<=gov\.uk/)|(?<=gov\.uk/id/))[a-z]{3,5}/(?:\d{4}|[A-Z]\w+/[\d-]+)/\d+\b"),
        _uk,
    ),
}


def resolve(written: str) -> tuple[str, str]:
    """The publisher and the identifier in an identifier or a link."""
    given = plain(unquote(written)).strip()
    for spelling, (name, publisher) in product((given, given.upper(), given.lower()), PUBLISHERS.items()):
        if found := publisher.identifier.search(spelling):
            return name, ITALIAN_CONSTITUTION if found[0].endswith("costituzione") else found[0]
    raise InputError(
        f"{written!r} is not an identifier such as BOE-A-1885-6627, ukpga/2010/15, 32016R0679 or "
        "urn:nir:stato:legge:1990-08-07;241 (French codes are indexed from files)"
    )
