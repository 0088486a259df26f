"""What is kept of one query. `record.schema.json` is generated from these types."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from legalrag_engine.results.route import CitedVersion, RouteFilter, Status
from legalrag_engine.results.sentence import Verdict

FORMAT = 1

Kind = Literal["answer", "check", "route"]
Interface = Literal["library", "cli", "http"]
Outcome = Literal["answered", "refused", "invalid", "failed", "aborted", "interrupted"]
Resolution = Literal["named", "inferred", "user_choice", "asked_user", "refused", "no_citation"]
Action = Literal["released", "cut", "marked", "dropped", "quoted", "checked"]
CacheAction = Literal["LOCKED", "KEPT", "TRUNCATED", "NONE"]
Digest = Annotated[str, Meta(pattern="^sha256:[0-9a-f]{64}$")]

# Members of these names, at any depth, can hold a user's words or point to a user. Erasure sets them to null.
ERASABLE = frozenset(
    {
        "answer_text",
        "chunk_id",
        "correction_text",
        "error_text",
        "extracted_statute_keyword",
        "query_hash",
        "query_text",
        "reason_text",
        "salt",
        "session_id",
        "source_hash",
        "source_ids",
        "subspan_text",
        "text",
    }
)


class Binding(Struct, kw_only=True):
    """One citation of the question, bound or not."""

    status: Status
    instrument: str | None
    article: str | None
    path: tuple[str, ...]
    version: CitedVersion | None = None


class Routing(Struct, kw_only=True):
    """The router's decision. The single-valued members describe the first citation, or the first open one."""

    status: Status
    extracted_article: str | None
    extracted_statute_keyword: str | None
    collision_detected: bool
    collision_set: list[str]
    resolution_method: Resolution
    bound_statute: str | None
    citations: list[Binding]
    metadata_filter_applied: RouteFilter
    as_of: date
    routing_latency_ms: float | None
    human_disambiguation_required: bool


class Source(Struct, kw_only=True):
    """A text that the model and the judge were given. Only the corpus's have an instrument and a version."""

    chunk_id: str | None
    source_hash: Digest | None
    characters: int
    instrument: str | None = None
    article: str | None = None
    version: CitedVersion | None = None


class RetrievalContext(Struct, kw_only=True):
    """What the answer could rest on. `total_tokens` counts the whole prompt."""

    chunks_retrieved: int = 0
    total_tokens: int = 0
    source_ids: list[str] | None = []
    sources: list[Source] = []


class Subspan(Struct, kw_only=True):
    """The half-open range of characters, in `sources[source_index]`, that a verdict rests on."""

    source_index: int | None
    chunk_id: str | None
    char_range: tuple[int, int]
    subspan_text: str | None


class Step(Struct, kw_only=True):
    """One attempt at one sentence. `rollback_count` is how often that sentence had been cut before."""

    sentence_index: int
    text: str | None
    verdict: Verdict | None
    reason: str | None
    reason_text: str | None = None
    confidence: float | None
    source_subspan: Subspan | None
    other_subspans: list[Subspan]
    action: Action
    kv_cache_action: CacheAction = "NONE"
    corrective_prefix_injected: bool = False
    correction_text: str | None = None
    rollback_count: int = 0
    escalated: bool = False
    discarded_tokens: int = 0
    latency_ms: float | None = None
    rollback_ms: float | None = None


class Summary(Struct, kw_only=True):
    """Counts over the trail. `total_sentences` includes cut ones; `released_sentences` does not."""

    total_sentences: int = 0
    released_sentences: int = 0
    entailment_count: int = 0
    contradiction_count: int = 0
    neutral_count: int = 0
    rollback_events: int = 0
    escalation_events: int = 0
    completion_tokens: int = 0
    discarded_tokens: int = 0
    first_sentence_ms: float | None = None
    total_generation_latency_ms: float | None = None
    total_audit_latency_ms: float = 0.0


class Policy(Struct, kw_only=True):
    """The options that an answer was made under."""

    verify: bool
    correction: str
    max_retries: int
    max_rollbacks: int
    on_exhausted: str
    quote_lock: bool
    temperature: float


class Record(Struct, kw_only=True):
    """One query to legalrag-engine, as one line of an audit log."""

    format: Literal[1] = 1
    sequence: int = 0
    query_id: str
    timestamp: Annotated[datetime, Meta(tz=True)]
    kind: Kind
    interface: Interface
    outcome: Outcome
    error: str | None = None
    error_text: str | None = None
    session_id: str | None = None
    query_hash: Annotated[str, Meta(pattern="^hmac-sha256:[0-9a-f]{64}$")] | None = None
    query_text: str | None = None
    engine_version: str
    generation_model: str | None = None
    auditor_model: str | None = None
    judge: str | None = None
    corpus_checksum: str | None = None
    policy: Policy | None = None
    routing: Routing | None = None
    retrieval_context: RetrievalContext = msgspec.field(default_factory=RetrievalContext)
    sentence_audit_trail: list[Step] = []
    answer_text: str | None = None
    summary: Summary = msgspec.field(default_factory=Summary)
    human_intervention_required: bool = False
    salt: str | None = None
    erased_at: Annotated[datetime, Meta(tz=True)] | None = None
    text_hash: Digest | None = None
    previous_hash: Digest | None = None
    audit_hash: Digest | None = None


def writable(number: int) -> int:
    """The nearest integer that RFC 8785 can write."""
    return max(1 - 2**53, min(number, 2**53 - 1))


def summarise(trail: list[Step]) -> Summary:
    verdicts = [step.verdict for step in trail]
    return Summary(
        total_sentences=len(trail),
        released_sentences=sum(step.action in ("released", "marked", "quoted") for step in trail),
        entailment_count=verdicts.count("ENTAILMENT"),
        contradiction_count=verdicts.count("CONTRADICTION"),
        neutral_count=verdicts.count("NEUTRAL"),
        rollback_events=sum(step.corrective_prefix_injected for step in trail),
        escalation_events=sum(step.escalated for step in trail),
        discarded_tokens=sum(step.discarded_tokens for step in trail),
        total_audit_latency_ms=round(sum(step.latency_ms or 0 for step in trail), 3),
    )


def json_schema() -> dict[str, Any]:
    schema = msgspec.json.schema(Record)
    for name, shape in schema["$defs"].items():
        shape["additionalProperties"] = False
        if name != RouteFilter.__name__:  # it alone leaves out its defaults
            shape["required"] = list(shape["properties"])
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
