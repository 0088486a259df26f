"""Which instrument a CLML file holds, on what date, and how much of it."""

import re

from legalrag_engine.characters import clean
from legalrag_engine.errors import InputError
from legalrag_engine.law.model import DateKind, Edition, Instrument
from legalrag_engine.law.readers.dates import iso_date
from legalrag_engine.law.readers.identity import identify
from legalrag_engine.law.readers.markup import Element, attribute

_ADDRESS = re.compile(
    r"legislation\.gov\.uk/(?:id/)?(eut/[\w-]+|[a-z]+/(?:\d{4}|[A-Z]\w+/[\d-]+)/\d+[a-z]?)(?:/(.*))?$"
)
_VERSION = re.compile(
    r"(?:^|/)(?:\d{4}-\d\d-\d\d|enacted|made|adopted|created|prospective|welsh|data\.xml)\b"
)
_ENDED = re.compile(r" ?\((?:repealed|revoked|expired)\b ?([^)]*)\)$", re.IGNORECASE)
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# For files that were never given an address.
_TYPES = {
    "UnitedKingdomPublicGeneralAct": "ukpga",
    "UnitedKingdomLocalAct": "ukla",
    "UnitedKingdomStatutoryInstrument": "uksi",
    "ScottishAct": "asp",
    "ScottishStatutoryInstrument": "ssi",
    "WelshStatutoryInstrument": "wsi",
    "NorthernIrelandAct": "nia",
    "NorthernIrelandOrderInCouncil": "nisi",
    "NorthernIrelandStatutoryRule": "nisr",
}


def identifier_in(address: str) -> str | None:
    found = _ADDRESS.search(address)
    return found[1] if found else None


def read(root: Element) -> tuple[Edition, str]:
    """An edition with no provisions yet, and the excerpt held (`body`, `section/4`), if it is one."""
    metadata = root.find("{*}Metadata")
    if metadata is None:
        raise InputError("CLML with no metadata")
    address = _ADDRESS.search(clean(metadata.findtext("{*}identifier") or ""))
    kind = attribute(metadata, ".//{*}DocumentMainType", "Value") or ""
    if "Draft" in kind:
        raise InputError("a draft, which is not law")
    year, number = (attribute(metadata, f"*/{{*}}{tag}", "Value") for tag in ("Year", "Number"))
    identifier = identifier_in(root.get("IdURI", "")) or (address and address[1])
    if not identifier and kind in _TYPES and year and number:
        identifier = f"{_TYPES[kind]}/{year}/{number}"
    if not identifier:
        raise InputError("CLML that gives neither an address nor a type, year and number")
    tail = (address and address[2]) or ""
    language = (
        "cy" if "welsh" in tail or "cy" in (metadata.findtext("{*}language"), root.get(_XML_LANG)) else "en"
    )
    title = clean(metadata.findtext("{*}title") or "")
    ended = _ENDED.search(title)
    made = iso_date(
        attribute(metadata, ".//{*}EnactmentDate", "Date") or attribute(metadata, ".//{*}Made", "Date")
    )
    revised = iso_date(metadata.findtext("{*}valid") or root.get("RestrictStartDate"))
    until = iso_date(root.get("RestrictEndDate"))
    # The latest revision is current to the day it was last edited. Any other speaks only for its own date.
    edited = iso_date(metadata.findtext("{*}modified")) if revised and not until else None
    day = revised or made or iso_date(f"{year}-12-31")
    pending = len(metadata.findall(".//{*}UnappliedEffect[@RequiresApplied='true']"))
    record = Instrument(
        id=identifier,
        jurisdiction="uk",
        titles={language: title[: ended.start()] if ended else title} if title else {},
        year=int(year) if year and year.isdecimal() else None,
        date=made,
        in_force_from=made,
        in_force_to=iso_date(ended[1]) if ended else None,
        repealed=bool(ended),
        notice=f"The publisher lists {pending} changes not yet applied to this text." if pending else None,
        current_to=max(day or "", edited or "") or None,
    )
    date_kind: DateKind = "snapshot" if revised else "publication" if day else "undated"
    edition = Edition(identify(record), "clml", language, [], day, date_kind, until, as_enacted=not revised)
    edition.outdated = bool(pending)
    return edition, _VERSION.sub("", tail).strip("/")
