"""The operator's description of where a client's prompt holds its retrieved text."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from legalrag_engine.answering.query import MAX_DOCUMENTS
from legalrag_engine.errors import InputError

CONTEXT, QUESTION, ANYTHING = "{context}", "{question}", "..."
_RULE = "-" * 21

# The delimiters of each library's own question-answering prompts.
PRESETS = {
    "langchain": (
        "system: <context> {context} </context>",
        "system: make up an answer. ---------------- {context}",
        "user: Question: {question} ^Context: {context} ^Answer:",
        "user: make up an answer. {context} ^Question: {question} Helpful Answer:",
    ),
    "llamaindex": (
        f"user: is below. {_RULE} {{context}} {_RULE} Given the context ... Query: {{question}} Answer:",
        "system: assist the user. -------------------- {context} --------------------",
        "system: Here are the relevant documents for the context: {context} Instruction:",
    ),
}

_SELECTOR = re.compile(r"(system|user|name=[\w.-]+)(?::|$)")
_GAP = re.compile(r"(\{context\}|\{question\}|\.\.\.)")


class Split(NamedTuple):
    start: int
    sources: list[str]
    rest: str  # the question, if the form names one; otherwise all that lay outside the delimiters


class PromptForm:
    """`[system|user|name=N][: text {context} text]`, where the text may hold `{question}` and `...`."""

    def __init__(self, form: str) -> None:
        selector = _SELECTOR.match(form)
        self._selector = selector[1] if selector else None
        parts = _GAP.split(form[selector.end() :].strip() or CONTEXT if selector else form)
        self._gaps, words = parts[1::2], [part.split() for part in parts[::2]]
        if self._gaps.count(CONTEXT) != 1 or self._gaps.count(QUESTION) > 1 or not all(words[1:-1]):
            raise InputError(
                f"--sources-in takes {', '.join(PRESETS)}, system, name=NAME, or a prompt's own words "
                f"around one {CONTEXT}, not {form!r}"
            )
        if not any(words) and self._selector in (None, "user"):
            raise InputError(f"--sources-in {form!r} would take the question itself for a source")
        self._anchors = [_anchor(part) if part else None for part in words]

    def applies_to(self, role: str, name: str | None) -> bool:
        """Never to an assistant's message: an earlier answer is not evidence."""
        return role != "assistant" and self._selector in (None, role, f"name={name}")

    def split(self, text: str) -> Split | None:
        found = list(islice(self._occurrences(text), MAX_DOCUMENTS + 1))
        if not found:
            return None
        sources = [gaps[CONTEXT].strip() for _, _, gaps in found]
        if QUESTION in self._gaps:
            return Split(found[0][0], sources, found[0][2][QUESTION].strip())
        cuts = [0, *(at for start, end, _ in found for at in (start, end)), len(text)]
        outside = (text[start:end].strip() for start, end in zip(cuts[::2], cuts[1::2], strict=True))
        return Split(found[0][0], sources, "\n\n".join(filter(None, outside)))

    def _occurrences(self, text: str) -> Iterator[tuple[int, int, dict[str, str]]]:
        at = 0
        while at < len(text) and (opening := self._find(0, text, at)):
            gaps, at = {}, opening[1]
            for number, gap in enumerate(self._gaps, 1):
                if not (anchor := self._find(number, text, at)):
                    return
                gaps[gap], at = text[at : anchor[0]], anchor[1]
            yield opening[0], at, gaps
            if QUESTION in gaps or not self._anchors[0]:
                return

    def _find(self, number: int, text: str, at: int) -> tuple[int, int] | None:
        if (anchor := self._anchors[number]) is None:
            return (len(text), len(text)) if number else (at, at)
        # A question runs as far as it can, so that a delimiter typed into it opens no source.
        closes = number == len(self._gaps) and QUESTION in self._gaps
        if closes or (number and self._gaps[number - 1] == QUESTION):
            return max((found.span() for found in anchor.finditer(text, at)), default=None)
        found = anchor.search(text, at)
        return found.span() if found else None


def _anchor(words: list[str]) -> re.Pattern[str]:
    line_start = r"^[^\S\n]*" if words[0].startswith("^") else ""
    literals = (words[0].removeprefix("^"), *words[1:])
    return re.compile(line_start + r"\s*".join(map(re.escape, literals)), re.MULTILINE)


def prompt_forms(settings: list[str]) -> tuple[PromptForm, ...]:
    return tuple(PromptForm(form) for setting in settings for form in PRESETS.get(setting, (setting,)))
