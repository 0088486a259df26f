"""Normattiva's conventions inside an article, the same in its XML and in its text."""

import re

from msgspec.structs import replace

from legalrag_engine.characters import clean
from legalrag_engine.law.model import Instrument, Provision
from legalrag_engine.law.readers.dates import first_written_date
from legalrag_engine.law.readers.identity import italian_urn
from legalrag_engine.law.readers.provisions import to_provisions
from legalrag_engine.law.readers.series import Segment

ARTICLE = re.compile(r"Art\. ?(\d+(?:[/.]\d+)?(?:[- ][a-z]{3,}){,2}(?:\.\d+)?) ?\.?")
PRELEGGI_TITLE = "disposizioni sulla legge in generale"
TRANSITIONAL = "disposizione transitoria"

_UPDATE = re.compile(r"-{3,}$|-* ?AGGIORNAMENTO \((\w+)\)")
# ((…)) surrounds amended words. With only a number inside it calls a note; with dots it marks a deletion.
_CALL_OR_GAP = re.compile(r"\(\( ?(?:\d{1,3}[a-z]?|\. ?\. ?\.) ?\)\)")
_AMENDED = re.compile(r"\(\((.*?)\)\)(?!\))", re.DOTALL)
_REPEALED = re.compile(
    r"(?:ARTICOLO|PROVVEDIMENTO) (?:DA RITENERSI )?(?:ABROGATO|SOPPRESSO|NON PIU' PREVISTO)"
    r"|.{,150} L'ABROGAZIONE DEL PRESENTE ARTICOLO"
)
_REPEALER = re.compile(r"\b(L\.|LEGGE|D\.L\.|D\. ?LGS\.|D\.P\.R\.|R\.D\.) (\d.{5,20}\d{4}),? N\. ?(\d+)")
# A heading that ends in a full stop differs from a comma by having no article to start it and no verb.
_SENTENCE = re.compile(
    r"^(?:Il|Lo|La|Le|I|Gli|Un|Una|Ogni|Nessun\w*|Tutt\w|Chi\w*|Se|Per|In|Nel\w*|Con|Al\w?\w?|Quando)\b|^L'"
    r"|(?i:\b(?:e'|è|puo'|può)(?!\w)|\b(?:sono|si|ha|hanno|deve|devono|possono)\b)"
)
_STOPS = (".", ":", ";", '"', ")")
_ITEM = re.compile(r"(?:\d+|[a-z]{1,2})(?:[- ][a-z]{3,}(?:\.\d)?)?[.)°](?!\d)")
_KINDS = {
    "L": "legge",
    "LEGGE": "legge",
    "DL": "decreto.legge",
    "DLGS": "decreto.legislativo",
    "RD": "regio.decreto",
}
_KINDS["DPR"] = "decreto.del.presidente.della.repubblica"


def to_provision(instrument: str, item: Segment) -> Provision:
    """Set apart the notes and the heading, drop the editorial brackets, and number the commi."""
    cut = next((at for at, line in enumerate(item.paragraphs) if _UPDATE.match(line)), len(item.paragraphs))
    item.notes += [line for line in item.paragraphs[cut:] if line.strip("-")]
    calls = [found[1] for line in item.notes if (found := _UPDATE.match(line)) and found[1]]
    title, *body = _without_marks([item.title, *item.paragraphs[:cut]], calls)
    body = [line for line in body if line.strip(". ")]
    if not title and len(body) > 2 and not body[0].endswith(_STOPS) and re.fullmatch(r"\(.*\)\.?", body[1]):
        item.division += (body.pop(0),)  # a division's title, printed after the number
    if not title and item.kind != "loose" and len(body) > 1 and _is_heading(body[0]):
        title = body.pop(0)
    elif not body and (run_in := re.match(r"(\(.+?\))\.? (.+)", title)):
        title, body = run_in[1], [run_in[2]]
    while body and title.count("(") > title.count(")") and len(title + body[0]) < 300:
        title += " " + body.pop(0)
    item.title, item.paragraphs = _unbracketed(title), _rejoined(body)
    (provision,) = to_provisions(instrument, [item], count_unmarked=True)
    notice = provision.text or item.title
    if _REPEALED.match(notice) and len(notice) < 400:
        provision.state, provision.parts = "repealed", ()
        if (found := _REPEALER.search(notice)) and (day := first_written_date(found[2])):
            provision.repealed_by = italian_urn(_KINDS[re.sub(r"\W", "", found[1])], day, found[3])
    return provision


def _without_marks(lines: list[str], calls: list[str]) -> list[str]:
    # After the last `))`, each `((` would be a search to the end.
    marked, closer, rest = _CALL_OR_GAP.sub("", "\n".join(lines)).rpartition("))")
    text = (_AMENDED.sub(r"\1", marked + closer) + rest).replace("((", "")
    if calls:
        text = re.sub(rf"\((?:{'|'.join(calls)})\)", "", text)
    return [re.sub(r" (?=[,;.](?: |$))", "", clean(line)) for line in text.split("\n")]


def _rejoined(lines: list[str]) -> list[str]:
    """Mend lines broken in the middle of a sentence, each of which would shift the commi after it."""
    joined: list[str] = []
    for line in lines:
        broken = joined and not _ITEM.match(line) and not joined[-1].endswith((":", ";"))
        if broken and (not joined[-1].endswith(_STOPS) or line[0].islower() or line[0].isdigit()):
            joined[-1] += " " + line
        else:
            joined.append(line)
    return joined


def _is_heading(line: str) -> bool:
    if line.startswith("("):
        return line.rstrip(". ").endswith(")") or len(line) < 200
    if not line[0].isupper() or line.endswith((":", ";", ",")) or line.isupper():
        return False
    return len(line) < 250 and (not line.endswith(".") or not _SENTENCE.search(line))


def _unbracketed(title: str) -> str:
    title = title.strip(". ")
    return title[1:-1].strip(". ") if title.startswith("(") and title.endswith(")") else title


def title(written: str) -> str:
    """Without the Gazzetta's filing code and the editorial brackets."""
    return re.sub(r"\(\d{2,3}[A-Z]\d+\)|\(\(|\)\)", "", clean(written)).strip(". ")


def dated(record: Instrument) -> Instrument:
    return replace(record, in_force_from=record.in_force_from or record.date)
