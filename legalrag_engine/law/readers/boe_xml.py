"""The BOE's consolidated XML: blocks, each with every version and its date of entry into force."""

from typing import NamedTuple

from msgspec.structs import replace

from legalrag_engine.characters import clean
from legalrag_engine.errors import InputError
from legalrag_engine.law.model import Edition, Instrument
from legalrag_engine.law.numbering import fold
from legalrag_engine.law.readers import boe_notes
from legalrag_engine.law.readers.dates import iso_date
from legalrag_engine.law.readers.identity import identify
from legalrag_engine.law.readers.markup import Element, Flow, Role
from legalrag_engine.law.readers.provisions import coverage_of, to_provisions
from legalrag_engine.law.readers.segmenter import Line, segment
from legalrag_engine.law.readers.series import assign_keys
from legalrag_engine.law.timeline import merge

_ROLES: dict[str, Role] = {
    "p": "block",
    "blockquote": "block",
    "tr": "row",
    "td": "cell",
    "th": "cell",
    "br": "block",
}
_DIVISIONS = ("libro", "titulo", "capitulo", "seccion", "subseccion", "anexo")
_FLOW = Flow(lambda element: _ROLES.get(str(element.tag), "inline"))


class _Version(NamedTuple):
    start: str
    made_by: str | None
    lines: list[Line]


def read(root: Element) -> Edition:
    blocks = [(_versions(block), iso_date(block.get("fecha_caducidad"))) for block in root.iter("bloque")]
    versions = [version for history, _ in blocks for version in history]
    if not versions:
        raise InputError("a BOE response with no consolidated text")
    record = _record(root, versions)
    days = sorted({version.start for version in versions} | {expiry for _, expiry in blocks if expiry})
    # The whole text is cut again for each date, since annexes and numbering span blocks.
    editions = [_edition_on(day, index, blocks, record) for index, day in enumerate(days)]
    _, provisions = merge(editions)
    made_on = {version.start: version.made_by for version in versions}
    for provision in provisions:
        provision.exact_from = True
        if provision.state == "repealed":
            provision.repealed_by = made_on.get(provision.in_force_from or "")
    notes = [_FLOW.line(p) for p in root.iterfind(".//bloque[@tipo='nota_inicial']/version[last()]//p")]
    record = replace(
        boe_notes.apply_notes(_with_status(record, root), notes), coverage=coverage_of(provisions)
    )
    edition = Edition(record, "boe-xml", "es", provisions, date=record.current_to, date_kind="in_force")
    return boe_notes.with_consolidation(edition, _field(root, "estado_consolidacion"))


def _versions(block: Element) -> list[_Version]:
    if block.get("tipo") == "nota_inicial":
        return []
    return [
        _Version(start, version.get("id_norma"), [line for child in version for line in _lines(child)])
        for version in block.iterfind("version")
        if (start := iso_date(version.get("fecha_vigencia")) or iso_date(version.get("fecha_publicacion")))
    ]


def _lines(element: Element) -> list[Line]:
    style, texts = element.get("class", ""), _FLOW.lines(element)
    # A plain blockquote holds the BOE's notes and earlier wordings; an indented one, quoted law.
    if style.startswith(("nota_pie", "cita")) or (element.tag == "blockquote" and "sangrado" not in style):
        return [Line(text, "note") for text in texts]
    if style == "articulo":
        return [Line(" ".join(texts), "provision")] if texts else []
    titled = style.startswith(_DIVISIONS) and not style.endswith("_tit")
    return [Line(text, "division" if titled else "text") for text in texts]


def _edition_on(
    day: str, index: int, blocks: list[tuple[list[_Version], str | None]], record: Instrument
) -> Edition:
    lines: list[Line] = []
    for history, expiry in blocks:
        begun = [version for version in history if version.start <= day]
        if begun and not (expiry and expiry <= day):
            lines += begun[-1].lines
    segments = segment(lines)
    assign_keys(segments, record.title())
    return Edition(
        record, "boe-xml", "es", to_provisions(record.id, segments), day, "in_force", sequence=index
    )


def _field(root: Element, tag: str) -> str | None:
    return clean(root.findtext(f".//metadatos/{tag}") or "") or None


def _record(root: Element, versions: list[_Version]) -> Instrument:
    original = min(versions, key=lambda version: version.start)
    identifier = _field(root, "identificador") or original.made_by
    if not identifier:
        raise InputError("a BOE response that does not name its instrument")
    title, rank = _field(root, "titulo"), _field(root, "rango")
    published = [iso_date(version.get("fecha_publicacion")) or "" for version in root.iter("version")]
    return identify(
        Instrument(
            id=identifier,
            titles={"es": title.rstrip(".")} if title else {},
            kind=rank and fold(rank).replace(" ", "_").replace("-", "_"),
            number=_field(root, "numero_oficial"),
            date=iso_date(_field(root, "fecha_disposicion")),
            url=_field(root, "url_eli"),
            in_force_from=original.start,
            current_to=max([*published, iso_date(_field(root, "fecha_actualizacion")) or ""]) or None,
            coverage="text",
        )
    )


def _with_status(record: Instrument, root: Element) -> Instrument:
    ended = any(
        _field(root, flag) == "S" for flag in ("estatus_derogacion", "estatus_anulacion", "vigencia_agotada")
    )
    day = iso_date(_field(root, "fecha_derogacion") or _field(root, "fecha_anulacion"))
    return replace(record, repealed=ended, in_force_to=day if ended else None)
