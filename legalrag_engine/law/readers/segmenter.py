"""Cut running text into provisions. Every line ends up in a provision, its heading or its division."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal, NamedTuple

from legalrag_engine.law.numbering import CLOSING, UNNUMBERED, disposicion, sort_key
from legalrag_engine.law.readers import headings
from legalrag_engine.law.readers.headings import Heading
from legalrag_engine.law.readers.outline import quotation_end
from legalrag_engine.law.readers.provisions import says_repealed
from legalrag_engine.law.readers.series import Segment, preamble

MAX_QUOTED = 600  # paragraphs
_SIGNATURE_LINE = 300
_MAY_OPEN = re.compile(
    r"(?i)art|dis|an[enh]|all|sch|lib|liv|boo|par|t[ií]t|ca?[hp]|se[cz]|sub|sous|§|[pdml][aoi]|baq|il"
)


class Line(NamedTuple):
    text: str
    # What the source's own markup says. "maybe" is for sources with no markup.
    role: Literal["text", "provision", "division", "note", "maybe"] = "text"


def segment(lines: Sequence[Line]) -> list[Segment]:
    cutter = _Cutter(lines)
    for index in range(len(lines)):
        cutter.take(index)
    return [s for s in cutter.segments if s.kind != "loose" or s.paragraphs or s.title or s.notes]


class _Cutter:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.texts = [line.text for line in lines]
        self.marked = {
            i: headings.parse_heading(x.text) for i, x in enumerate(lines) if x.role == "provision"
        }
        self.marked_keys = {key for heading in self.marked.values() if heading for key in heading.keys}
        self.segments = [preamble()]
        self.current: Segment | None = self.segments[0]
        self.divisions: list[tuple[int, str]] = []
        self.annex: str | None = None
        self.annex_text: Segment | None = None
        self.group: str | None = None
        self.last_number: str | None = None
        self.stops = [*self.marked, len(lines)]
        self.quoted_to = -1

    def take(self, index: int) -> None:
        text, role = self.lines[index]
        if role == "note":
            (self.current or self.segments[0]).notes.append(text)
        elif not self._starts_something(index):
            self._append(index)

    def _starts_something(self, index: int) -> bool:
        text, role = self.lines[index]
        if index <= self.quoted_to or (role == "text" and not _MAY_OPEN.match(text)):
            return False
        return self._take_marked(index) if role == "provision" else self._take_unmarked(index)

    def _next_marked(self, index: int) -> int:
        return self.stops[bisect_right(self.stops, index)]

    def _next_own(self, index: int) -> int:
        """The next marked heading that goes on with the numbering. No quotation runs past it."""
        at = self._next_marked(index)
        while at < min(len(self.lines), index + MAX_QUOTED):
            heading = self.marked[at]
            if heading and (heading.kind in ("bare", "named") or self._goes_on(heading)):
                break
            at = self._next_marked(at)
        return min(at, index + MAX_QUOTED)

    def _goes_on(self, heading: Heading) -> bool:
        kind, _, number = heading.keys[0].rpartition(" ")
        if heading.kind == "article":
            return self._is_next(heading.keys[0]) or (self.last_number is None and number == "1")
        before = (f"{kind} {int(number) - 1}",) if number.isdecimal() else None
        return number in ("1", "única") or self.segments[-1].keys == before

    def _take_marked(self, index: int) -> bool:
        text, heading = self.texts[index], self.marked[index]
        if says_repealed(text):
            return False
        if heading is None or heading.kind == "bare":
            if not self.annex and heading and self.group:
                keys = tuple(disposicion(self.group, key) for key in heading.keys)
                return self._open(Heading("closing", keys, heading.title))
            if heading is None and (self._take_unmarked(index) or text.startswith("«")):
                return not text.startswith("«")
            if self.annex and (self.current is None or self.current.kind == "loose"):
                return False
            if heading is None or self.last_number:
                label, _, title = text.partition(". ")
                heading = Heading("named", (label.rstrip(".").lower()[:80],), title)
        return self._open(heading)

    def _take_unmarked(self, index: int) -> bool:
        text, role = self.lines[index]
        in_preamble = len(self.segments) == 1
        if role != "provision" and (heading := self._unmarked_heading(index)):
            return self._open(heading)
        if not self.annex and not in_preamble and (group := headings.closing_group(text)):
            following = next((self.marked[i] for i in range(index + 1, index + 4) if i in self.marked), None)
            if following and following.kind in ("bare", "closing") and "ones" in text.lower():
                self.group = group
                return self._divide(0, text)
            return self._open(Heading("closing", (disposicion(group),), ""))
        if (annex := headings.parse_annex(text)) and (not in_preamble or text.isupper()):
            if self._announced(index) or self._before_next_article(index):
                return False
            self._leave_divisions()
            self.annex, self.last_number = annex.keys[0], None
            self._open(annex, kind="loose")
            self.annex_text = self.current
            return True
        rank = headings.division_rank(text)
        if (rank is not None or (role == "division" and not in_preamble)) and self._heading_follows(index):
            return self._divide(len(self.divisions) + 10 if rank is None else rank, text)
        if self.current and self.current.kind != "loose":
            if headings.is_signature(text) and not self._before_next_article(index):
                self._leave_divisions()
                self.last_number = self.group = None
                self._open(Heading("named", (CLOSING,), ""), kind="loose")
            elif rank is not None and role == "division" and not self._announced(index):
                return self._divide(rank, text)
        return False

    def _unmarked_heading(self, index: int) -> Heading | None:
        """A heading must look like one. Where the others are marked, it must also fill a gap."""
        text, role = self.lines[index]
        heading = headings.parse_heading(text) if text[0] in "ADS§" else None
        if heading is None or heading.kind not in ("article", "closing") or heading.title[:1].islower():
            return None
        if role == "maybe":
            return heading
        if text[0] == "S" or self._announced(index) or heading.keys[0] in self.marked_keys:
            return None
        return heading if heading.kind == "article" and self._is_next(heading.keys[0]) else None

    def _is_next(self, key: str) -> bool:
        if self.last_number is None or not key[0].isdigit():
            return False
        order, last = sort_key(key), sort_key(self.last_number)
        return order > last and order[0][1] - last[0][1] <= 1

    def _announced(self, index: int) -> bool:
        return self.texts[index - 1].endswith(":") and len(self.segments) > 1

    def _before_next_article(self, index: int) -> bool:
        """The numbering goes on after this line, so it is a form or an annex quoted inside an article."""
        following = self.marked.get(self._next_marked(index))
        return bool(following and following.kind == "article" and self._is_next(following.keys[0]))

    def _heading_follows(self, index: int) -> bool:
        """Only titles lie between this line and the next provision."""
        untitled = True
        for at in range(index + 1, min(index + 12, len(self.lines))):
            text, role = self.lines[at]
            if role == "provision":
                return not self.annex or bool((found := self.marked[at]) and found.kind != "bare")
            if role == "maybe" and self._unmarked_heading(at):
                return True
            if role == "division" or headings.division_rank(text) is not None:
                untitled = True
            elif untitled and len(text) < 300 and self.lines[index].text.count(" ") < 4:
                untitled = False
            else:
                return False
        return False

    def _divide(self, rank: int, text: str) -> bool:
        self._leave_divisions(min(rank, 10))
        self.divisions.append((rank, text))
        self.current = None
        return True

    def _leave_divisions(self, rank: int = 0) -> None:
        """The title of a division with no provision under it is kept as a note to the preamble."""
        used = self.segments[-1].division
        self.segments[0].notes += [text for deep, text in self.divisions if deep >= rank and text not in used]
        self.divisions = [outer for outer in self.divisions if outer[0] < rank]

    def _open(self, heading: Heading, kind: str | None = None) -> bool:
        division = tuple(text for _, text in self.divisions)
        self.current = Segment(kind or heading.kind, heading.keys, heading.title, division, self.annex)
        self.segments.append(self.current)
        if heading.kind == "article" and heading.keys[0][0].isdigit():
            self.last_number, self.group = heading.keys[-1], None
        return True

    def _append(self, index: int) -> None:
        text = self.texts[index]
        if self.current is None:
            rank, title = self.divisions[-1]
            if self.texts[index - 1] == title and title.count(" ") < 4 and len(text) < 300:
                self.divisions[-1] = rank, f"{title.rstrip('.')}. {text}"
                return
            annex = self.annex_text if self.annex else None
            self.current = annex or Segment("loose", (UNNUMBERED,), title)
            if annex is None:
                self.segments.append(self.current)
            else:
                annex.paragraphs.append(title)
        elif (
            self.current.keys == (CLOSING,)
            and len(self.current.paragraphs) > 1
            and len(text) > _SIGNATURE_LINE
        ):
            self._open(Heading("named", (UNNUMBERED,), ""), kind="loose")  # an approved text with no articles
        self.current.paragraphs.append(text)
        if index > self.quoted_to and (text[0] in "‘“" or "«" in text):
            self.quoted_to = quotation_end(self.texts, index, self._next_own(index)) or index
