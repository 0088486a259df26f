"""Compare a corpus with its source files, using none of the readers' code.

Text is compared by its letters and digits. Each source is cut at its own article headings, and each
paragraph under a heading is looked for in the corpus:

    lost       in no provision, heading, division or note of the instrument
    misplaced  only under another article's number
    cut_short  in the signatures, an annex or unnumbered text, although the next article follows it
    set_apart  in the signatures, an annex, a division's title or unnumbered text after the article
    quoted     under a heading that the corpus took for another law's, inside an amendment's quotation marks
"""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from lxml import etree
from num2words import num2words

from legalrag_engine.law import Corpus

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_SPANISH = re.compile(
    r"(?i)##### (?:art[ií]culo|art\.|disposici[oó]n (adicional|transitoria|derogatoria|final)) ?(.*)"
)
_ITALIAN = re.compile(r"\W*(?:Codice Penale-a|A)rt\. ?(\d+(?:/\d+)?(?:[- ][a-z]{3,})?(?:\.\d)?)\W*")
_SUFFIX = r"([bB]is|ter|qu[aá]ter|[a-z]+ies)\b"
_SPELLINGS = {
    "Bis": "bis",
    "quindecies": "quinquiesdecies",
    "nonies": "novies",
    "sexties": "sexies",
    "quáter": "quater",
    "noniesdecies": "undevicies",
    "noviesdecies": "undevicies",
}
_SPELLINGS |= {"octiesdecies": "duodevicies", "octodecies": "duodevicies", "novodecies": "undevicies"}
_SPELLINGS |= {"sexdecies": "sexiesdecies", "septdecies": "septiesdecies"}


@dataclass
class Tally:
    files: int = 0
    articles: int = 0
    paragraphs: int = 0
    lost: int = 0
    misplaced: int = 0
    quoted: int = 0
    cut_short: int = 0
    set_apart: int = 0
    examples: list[str] = field(default_factory=list)

    def fault(self, kind: str, where: str, text: str) -> None:
        setattr(self, kind, getattr(self, kind) + 1)
        if getattr(self, kind) <= 20:
            self.examples.append(f"{kind}: {where}: {text[:70]}")


def letters(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFC", text))


def _plain(words: str) -> str:
    return re.sub(r"[^a-z]", "", unicodedata.normalize("NFKD", words.lower()))


_WORDS = {_plain(num2words(n, lang="es")): str(n) for n in range(1, 2000)}
for _n in range(1, 100):
    _ordinal = num2words(_n, lang="es", to="ordinal")
    for _form in (_ordinal, re.sub(r"o\b", "a", _ordinal), _ordinal[:-1] + "a"):
        _WORDS[_plain(_form)] = str(_n)


def _spanish_number(line: str) -> str | None:
    """The number in a heading of the common forms. Text under any other heading is only checked for loss."""
    heading = _SPANISH.match(line)
    found = heading and re.match(
        rf"(\d+|[^\W\d][^.\d]*?)\.?[ºª°]?(?:\.? {_SUFFIX})?(?:\.$|\. (?=[A-Z]\w)|$)", heading[2]
    )
    number = found and (found[1].lstrip("0") if found[1].isdigit() else _WORDS.get(_plain(found[1])))
    if not (heading and found and number):
        return None
    return " ".join(
        filter(None, (heading[1] and heading[1].lower(), number, _SPELLINGS.get(found[2], found[2])))
    )


def check_spanish(markdown: str, corpus: Corpus, tally: Tally) -> None:
    _, header, body = markdown.split("---\n", 2)
    stretches: list[tuple[str | None, list[str]]] = [(None, [])]
    for line in [" ".join(raw.replace("**", "").split()) for raw in body.splitlines() if raw.strip()][1:]:
        if line.startswith("##### ") and "«" not in line[:8]:
            stretches.append((_spanish_number(line), [line] if line.endswith("Derogado)") else []))
        elif re.match(r"(?i)[#\s]*disposici[oó]n(es)? \w+\.?$|art[ií]culo \w+( \w+)?\.", line):
            stretches.append((None, [line]))  # a heading that the source left unmarked
        else:
            stretches[-1][1].append(line)
    _compare(re.findall(r'identifier: "(.+)"', header)[0], stretches, corpus, tally)


def check_italian(file: Path, corpus: Corpus, tally: Tally) -> None:
    if file.suffix == ".txt":
        lines = file.read_text().partition("Vigente al")[2].splitlines()[1:]
    else:
        units = etree.parse(file).iter("{*}article", "{*}mainBody")
        lines = [line for unit in units for line in "".join(unit.itertext()).splitlines()]
    stretches: list[tuple[str | None, list[str]]] = [(None, [])]
    for line in lines:
        if found := _ITALIAN.fullmatch(line):
            words = re.sub(r"(?<=[a-z])\.|-", " ", found[1]).split()
            stretches.append((" ".join(_SPELLINGS.get(word, word) for word in words), []))
        else:  # the calls to notes, ((12)) or (12), are not part of the law
            stretches[-1][1].extend(re.split(r"\(+\d+[a-z]?\)+", line))
    _compare(next(corpus.instruments()).id, stretches, corpus, tally)


def _compare(
    instrument: str, stretches: list[tuple[str | None, list[str]]], corpus: Corpus, tally: Tally
) -> None:
    numbered: dict[str, str] = defaultdict(str)  # what the corpus holds under each number, in any series
    quotations = []
    titles: dict[str, None] = {}
    apart: dict[str, None] = {}
    for key in corpus.articles(instrument):
        version = corpus.versions(instrument, key)[-1]
        held = letters(f"{version.heading or ''}{version.text or ''}{version.notes or ''}")
        titles |= dict.fromkeys(map(letters, version.division))
        number = re.sub(
            r"^(enacting |preleggi |(annex|text) .+? (article |(?=disp)))?(disposición )?| \(\d+\)$", "", key
        )
        if re.match(r"preamble|closing|unnumbered|annex|disposizione", number):
            apart[letters(version.text or "")] = None
            titles[letters(f"{version.heading or ''}{version.notes or ''}")] = None
        else:
            numbered[number] += held
            if "«" in (version.text or "") and "»" in version.text:
                quotations.append(letters(version.text[version.text.index("«") : version.text.rindex("»")]))
    elsewhere, everywhere = "".join(apart), "".join(numbered.values())
    quoted, titled = "".join(quotations), "".join(titles)
    tally.files += 1
    for (number, lines), (following, _) in pairwise([*stretches, (None, [])]):
        inner = bool(number and number.isdigit() and following == str(int(number) + 1))
        tally.articles += number is not None
        own = numbered.get(number or "", "")
        for line in lines:
            text = letters(line)
            tally.paragraphs += bool(text)
            if text in own:
                continue
            if text in titled or _is_label(line) or (text in elsewhere and not inner):
                tally.set_apart += number is not None
            elif text in elsewhere:
                tally.fault("cut_short", f"{instrument} {number}", line)
            elif text not in everywhere:
                tally.fault("lost", f"{instrument} {number}", line)
            elif number is not None and text in quoted:
                tally.quoted += 1
            elif number is not None:
                tally.fault("misplaced", f"{instrument} {number}", line)


def _is_label(line: str) -> bool:
    """A line that the corpus turns into a key, such as `ANEXO II` or an article heading left unmarked."""
    return len(line) < 300 and bool(
        re.match(r"(?i)[#\s]*(ane[xj]o|annex|art[ií]culo|art\.|disposici[oó]n|[IVX]+\s*$)", line)
    )
