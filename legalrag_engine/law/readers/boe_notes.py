"""The BOE's notes under a title. They are more reliable than its status fields, and win."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from legalrag_engine.law.model import Edition, Instrument
from legalrag_engine.law.readers.dates import first_written_date

_SUBJECT = r"(?:Norma|Disposición|(?:Est[ae]|[EL][la] presente) \w+(?: [Dd]ecreto\S*| [Oo]rgánica)?)"
_ENDED = re.compile(
    rf"(?:T[eé]ngase en cuenta que )?(?i:{_SUBJECT}),? "
    r"(?:(?:se|ha|sido|queda|quedado|entiende|totalmente|implícitamente) )*"
    r"(?:derogad[ao]|anulad[ao]|declarad[ao] (?:nul[ao]|inconstitucional y nul[ao])"
    r"|(?:deja(?:d[ao])? )?sin efecto"
    r"|dejado de estar vigente)"
)
# A repeal that reaches only some matters leaves the instrument standing.
_LIMITED = re.compile(
    r"s?,? (?:[^,]{,60}\d{4}, )?(?:parcialmente"
    r"|en (?:lo (?:que|rel|ref|con)|las materias|aqu[eé]ll|cuanto|todo (?:lo|aq)|el ámbito))"
)
_EFFECT = re.compile(
    r"(?:con efectos?(?: desde| de| a partir de)?l?|desde|a partir del?)(?: el)?(?: día)? (\d.{8,28})"
)
_REFERENCE = re.compile(r"Ref\. ?(BOE-[A-Z]-\d{4}-\d+)")
_RENAMED = re.compile(r"pasa a denominarse \W*(.{10,}?)[\"»”]")
_WARNING = re.compile(r"T[eé]ngase en cuenta|Norma |Esta (?:norma|disposición)|No obstante.*Ref\.")


def with_consolidation(edition: Edition, state: str | None) -> Edition:
    """The BOE serves a text as `Desactualizado` until it has worked the latest amendments into it."""
    if (state or "").lower() != "desactualizado":
        return edition
    warning = "El BOE aún no ha incorporado a este texto sus últimas modificaciones."
    notice = " ".join(filter(None, (edition.instrument.notice, warning)))
    return replace(edition, instrument=replace(edition.instrument, notice=notice), outdated=True)


def apply_notes(instrument: Instrument, opening: Sequence[str]) -> Instrument:
    """`opening` is the first few paragraphs after the title."""
    warnings = [p for p in opening if _ENDED.match(p) or (_WARNING.match(p) and "Ref." in p)]
    renamed = tuple(found[1] for warning in warnings if (found := _RENAMED.search(warning)))
    instrument = replace(instrument, notice=" ".join(warnings) or None, aliases=instrument.aliases + renamed)
    for note in warnings:
        if (ended := _ENDED.match(note)) and not _LIMITED.match(note, ended.end()):
            effect, reference = _EFFECT.search(note), _REFERENCE.search(note)
            day = first_written_date(effect[1]) if effect else None
            return replace(
                instrument,
                repealed=True,
                in_force_to=day or instrument.in_force_to,
                repealed_by=reference[1] if reference else None,
            )
    return instrument
