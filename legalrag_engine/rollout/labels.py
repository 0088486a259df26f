"""Independent labels for logged pairs, and the blind sheet on which they are made."""

import hashlib
import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

from legalrag_engine.audit.record import Record, Step
from legalrag_engine.errors import InputError
from legalrag_engine.rollout.pairs import Pair, Provision


class LabelledSentence(Struct):
    text: str
    supported: bool | None = None


class Label(Struct):
    """What is null or absent has not been labelled."""

    id: Annotated[str, Meta(min_length=1)]
    collision: bool | None = None  # the article number is in several statutes, and the question names none
    citations: list[Provision] | None = None  # what the question cites beyond doubt
    better: Literal["", "a", "b", "tie", "ours", "production"] = ""
    sentences: list[LabelledSentence] | None = None

    @property
    def our_score(self) -> float:
        return 0.5 if self.better == "tie" else float(self.better in ("ours", our_letter(self.id)))


def by_id(labels: Iterable[Label]) -> dict[str, Label]:
    """The rows of one pair are joined."""
    joined: dict[str, dict[str, Any]] = {}
    for label in labels:
        fields = joined.setdefault(label.id, {})
        for name, value in asdict(label).items():
            if value not in (None, "") and fields.setdefault(name, value) != value:
                raise InputError(f"the pair {label.id} has two different labels for `{name}`")
    return {name: Label(**fields) for name, fields in joined.items()}


def our_letter(pair_id: str) -> str:
    return "ab"[_digest(pair_id)[-1] % 2]


def sample(pairs: Iterable[Pair], size: int) -> list[Pair]:
    """A random choice of pairs with both answers. A larger one includes every smaller one."""
    complete = (pair for pair in pairs if pair.production and not (pair.production.error or pair.ours.error))
    return heapq.nsmallest(size, complete, key=lambda pair: _digest(pair.id))


def judged_steps(record: Record) -> list[Step]:
    """The sentences that the model wrote and a judge ruled on, whose text was stored."""
    return [s for s in record.sentence_audit_trail if s.text and s.verdict and s.action != "quoted"]


def sheet(pairs: Sequence[Pair], records: Mapping[str, Record]) -> Iterator[dict[str, Any]]:
    """Rows to fill in, which show no route and no verdict.

    Answers and sentences get rows apart: side by side, they would tell which is ours and what was cut.
    """
    for pair in pairs:
        assert pair.production
        answers = [pair.ours.text, pair.production.text]
        a, b = answers if our_letter(pair.id) == "a" else reversed(answers)
        yield {**_heading(pair), "a": a, "b": b, **dict.fromkeys(("collision", "citations", "better"))}
    for pair in pairs:
        record = records.get(pair.ours.answer.id) if pair.ours.answer else None
        if record and (texts := {step.text for step in judged_steps(record) if step.text}):
            yield {**_heading(pair), "sentences": [LabelledSentence(text) for text in sorted(texts)]}


def _heading(pair: Pair) -> dict[str, Any]:
    return {"id": pair.id, "production_id": pair.production and pair.production.id, "request": pair.request}


def _digest(pair_id: str) -> bytes:
    return hashlib.sha256(pair_id.encode()).digest()
