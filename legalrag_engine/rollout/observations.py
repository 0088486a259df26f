"""The samples that the gates are decided on, drawn from the pairs, their audit records and the labels."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from legalrag_engine.audit.record import Record
from legalrag_engine.errors import InputError
from legalrag_engine.law.numbering import fold
from legalrag_engine.rollout.labels import Label, judged_steps
from legalrag_engine.rollout.pairs import CLIENT_LEFT, PROXY_STOPPED, Binding, Pair, Provision


@dataclass
class Observations:
    answered_at: list[datetime] = field(default_factory=list)
    failed: list[bool] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)
    our_ms: list[float] = field(default_factory=list)
    production_ms: list[float] = field(default_factory=list)
    routing_ms: list[float] = field(default_factory=list)
    collision_missed: list[bool] = field(default_factory=list)
    bound_rightly: list[bool] = field(default_factory=list)
    error_caught: list[bool] = field(default_factory=list)
    rejected_wrongly: list[bool] = field(default_factory=list)
    quality: list[float] = field(default_factory=list)


def observe(pairs: Iterable[Pair], records: Iterable[Record], labels: Mapping[str, Label]) -> Observations:
    seen = Observations()
    unmatched = dict(labels)
    answers: dict[str, Label | None] = {}
    for pair in pairs:
        label = unmatched.pop(pair.id, None)
        if pair.ours.error in (CLIENT_LEFT, PROXY_STOPPED):
            continue
        _observe_pair(seen, pair)
        if label:
            _observe_label(seen, pair, label)
        if pair.ours.answer:
            answers[pair.ours.answer.id] = label
    if unmatched:
        raise InputError(f"the labelled pair {next(iter(unmatched))} is not in the log")
    for record in records:
        if record.query_id in answers:
            _observe_record(seen, record, answers.pop(record.query_id))
    return seen


def _observe_pair(seen: Observations, pair: Pair) -> None:
    ours, production = pair.ours, pair.production
    seen.failed.append(bool(ours.error))
    if ours.error:
        seen.errors[ours.error] += 1
        return
    seen.answered_at.append(pair.timestamp)
    # A clarifying question or a refusal takes no time, and would flatter our latency.
    written = ours.answer and ours.answer.usage and ours.answer.usage.prompt_tokens
    if written and production and not production.error and ours.total_ms and production.total_ms:
        seen.our_ms.append(ours.total_ms)
        seen.production_ms.append(production.total_ms)


def _observe_label(seen: Observations, pair: Pair, label: Label) -> None:
    if label.better:
        seen.quality.append(0.0 if pair.ours.error else label.our_score)
    if not pair.ours.answer:
        return
    route = pair.ours.answer.route or Binding("no_citation")
    if label.collision:
        seen.collision_missed.append(not pair.ours.answer.asked_user)
    # Questions that cite nothing and bind nothing would pad the accuracy.
    if label.citations is not None and (label.citations or route.citations):
        seen.bound_rightly.append(_keys(label.citations) == _keys(route.citations))


def _observe_record(seen: Observations, record: Record, label: Label | None) -> None:
    if record.routing and record.routing.routing_latency_ms is not None:
        seen.routing_ms.append(record.routing.routing_latency_ms)
    # A sentence that was written twice counts once, and as released if it ever was.
    passed: dict[str, bool] = {}
    for step in judged_steps(record):
        text = _plain(step.text or "")
        passed[text] = passed.get(text, False) or step.verdict != "CONTRADICTION"
    if not (label and label.sentences):
        return
    labelled = {_plain(sentence.text): sentence.supported for sentence in label.sentences}
    for text, supported in labelled.items():
        if supported is None:
            continue
        if text not in passed:
            raise InputError(f"the audit record {record.query_id} lacks the labelled sentence {text[:60]!r}")
        (seen.rejected_wrongly if supported else seen.error_caught).append(not passed[text])


def _keys(provisions: Iterable[Provision]) -> set[tuple[str, str]]:
    def key(name: str | None) -> str:
        return fold(_plain(name or "")).rstrip(".")

    return {(key(provision.instrument), key(provision.article)) for provision in provisions}


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
