"""What an identifier says about its instrument, in each publisher's form."""

import re

from msgspec.structs import replace

from legalrag_engine.law.model import Instrument
from legalrag_engine.rows import field_name

LANGUAGES = {"es": "es", "uk": "en", "it": "it", "fr": "fr", "eu": "en"}
ITALIAN_CONSTITUTION = "urn:nir:stato:costituzione:1947-12-27"

_UK = re.compile(r"([a-z]{2,5})/(\d{4}|\w+/[\d-]+)/(\w+)")
_CELEX = re.compile(r"(\d)(\d{4})([A-Z]{1,2})(\d{3,4}|/TXT)(.*)")
_NIR = re.compile(r"urn:nir:[^:]+:([^:]+):(\d{4}-\d\d-\d\d)(?:;(\w+))?")
_CELEX_KINDS = {"R": "regulation", "L": "directive", "D": "decision"}
_ENDED = frozenset({"repealed", "annulled", "expired", "not_in_force", "revoked"})


def identify(record: Instrument) -> Instrument:
    """Fill in what the identifier implies. What the source stated is kept."""
    identifier = record.id
    implied: dict[str, object] = {}
    if identifier.startswith("BOE-"):
        implied = {"jurisdiction": "es", "url": f"https://www.boe.es/buscar/act.php?id={identifier}"}
    elif identifier.startswith(("LEGITEXT", "JORFTEXT")):
        implied = {"jurisdiction": "fr", "url": f"https://www.legifrance.gouv.fr/loda/id/{identifier}"}
    elif found := _NIR.fullmatch(identifier):
        url = f"https://www.normattiva.it/uri-res/N2Ls?{identifier}"
        implied = {"jurisdiction": "it", "kind": found[1], "date": found[2], "number": found[3], "url": url}
    elif found := _CELEX.fullmatch(identifier):
        url = f"https://eur-lex.europa.eu/legal-content/EN/TXT/?uri=CELEX:{identifier}"
        implied = {"jurisdiction": "eu", "year": int(found[2]), "url": url}
        if found[1] == "3" and found[3] in _CELEX_KINDS and found[4].isdigit() and not found[5]:
            implied |= {"kind": _CELEX_KINDS[found[3]], "number": f"{found[2]}/{int(found[4])}"}
    elif (found := _UK.fullmatch(identifier)) and record.jurisdiction in ("", "uk"):
        url = f"https://www.legislation.gov.uk/{identifier}"
        implied = {"jurisdiction": "uk", "kind": found[1], "number": found[3], "url": url}
        implied["year"] = int(found[2]) if found[2].isdigit() else None
    record = replace(record, **{name: value for name, value in implied.items() if not getattr(record, name)})
    return replace(record, year=int(record.date[:4])) if record.date and not record.year else record


def italian_urn(kind: str, day: str, number: str) -> str:
    """`kind` may be `DECRETO LEGISLATIVO`, `decretoLegislativo` or `decreto.legislativo`."""
    kind = ".".join(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", kind).lower()))
    return ITALIAN_CONSTITUTION if kind == "costituzione" else f"urn:nir:stato:{kind}:{day};{number}"


def has_ended(status: str | None) -> bool:
    return field_name(status or "") in _ENDED
