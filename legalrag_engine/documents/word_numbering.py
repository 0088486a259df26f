"""The clause numbers that Word shows. A file stores only the rules from which they are counted."""

import re
from collections import defaultdict

from legalrag_engine.documents.counters import letters, roman, whole_number
from legalrag_engine.documents.word_styles import Styles, child, is_on, value, word_attribute
from legalrag_engine.law.readers.markup import Element

_DEPTHS = range(9)
_LONGEST_LABEL = 255  # Word's own limit


class Numbering:
    def __init__(self, root: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._lists = _indexed(root, "num", "numId")
        self._schemes = _indexed(root, "abstractNum", "abstractNumId")
        self._linked = {value(scheme, "styleLink"): scheme for scheme in self._schemes.values()}
        # Lists of one scheme count on from each other, unless they override its start.
        self._counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[Element, int]] = set()
        self.in_digits: set[str] = set()  # formats met that are not reproduced, such as ordinalText

    def label(self, paragraph: Element) -> str:
        """Counts the paragraph, so call it once for each, in order. Empty if it has no number."""
        style = value(paragraph, "pPr/pStyle")
        listing = self._lists.get(word_attribute(self._styles.find(paragraph, "pPr/numPr/numId", style)))
        if listing is None or (scheme := self._schemes.get(value(listing, "abstractNumId"))) is None:
            return ""
        if link := value(scheme, "numStyleLink"):
            scheme = self._linked.get(link, scheme)
        overrides = _indexed(listing, "lvlOverride", "ilvl")
        levels = _indexed(scheme, "lvl", "ilvl")
        levels |= {
            key: own for key, override in overrides.items() if (own := child(override, "lvl")) is not None
        }
        depth = self._depth(paragraph, style, levels)
        if depth not in _DEPTHS or (level := levels.get(str(depth))) is None:
            return ""
        counts = self._counts[scheme]
        for at in range(depth + 1):  # a level that was skipped counts as begun
            start = whole_number(value(levels.get(str(at), level), "start"), 0)
            counts[at] = counts[at] + (at == depth) if at in counts else start
        if (override := overrides.get(str(depth))) is not None and (listing, depth) not in self._restarted:
            counts[depth] = whole_number(value(override, "startOverride"), counts[depth])
            self._restarted.add((listing, depth))
        for deeper in _DEPTHS[depth + 1 :]:
            if depth < whole_number(value(levels.get(str(deeper), level), "lvlRestart"), deeper):
                counts.pop(deeper, None)
        return self._written(level, levels, counts)

    def _depth(self, paragraph: Element, style: str | None, levels: dict[str | None, Element]) -> int:
        """The paragraph's own, or that of the level which names its style."""
        if (own := value(paragraph, "pPr/numPr/ilvl")) is not None:
            return whole_number(own, 0)
        named = {value(level, "pStyle"): key for key, level in levels.items()}
        for inherited in self._styles.lineage(style):
            stated = named.get(word_attribute(inherited, "styleId")) or value(inherited, "pPr/numPr/ilvl")
            if stated is not None:
                return whole_number(stated, 0)
        return 0

    def _written(self, level: Element, levels: dict[str | None, Element], counts: dict[int, int]) -> str:
        if value(level, "numFmt") == "bullet":
            return "-"
        legal = is_on(child(level, "isLgl"))  # Article II has a Section 2.01

        def counter(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            style = value(levels.get(str(at), level), "numFmt") or "decimal"
            style = "decimal" if legal and style != "decimalZero" else style
            return self._counter(counts[at], style) if at in counts else ""

        return re.sub(r"%([1-9])", counter, (value(level, "lvlText") or "")[:_LONGEST_LABEL])

    def _counter(self, count: int, style: str) -> str:
        match style:
            case "none" | "bullet":
                return ""
            case "decimalZero":
                return f"{count:02}"
            case "lowerLetter" | "upperLetter" | "lowerRoman" | "upperRoman":
                written = roman(count) if "Roman" in style else letters(count, repeating=True)
                return written.lower() if style.startswith("lower") else written
        if style != "decimal":
            self.in_digits.add(style)
        return str(count)


def _indexed(parent: Element | None, tag: str, key: str) -> dict[str | None, Element]:
    found = () if parent is None else parent.iterfind("{*}" + tag)
    return {identifier: element for element in found if (identifier := word_attribute(element, key))}
