"""A record for a person to read."""

from collections.abc import Iterator

from legalrag_engine.audit.record import Record, Source, Step


def narrate(record: Record) -> str:
    # Stored text must not be able to move the cursor or pass for another line.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in _lines(record))


def _lines(record: Record) -> Iterator[str]:
    yield (
        f"#{record.sequence} {record.query_id} {record.timestamp:%Y-%m-%d %H:%M:%S} UTC "
        f"{record.interface} {record.kind}: {record.outcome}"
    )
    routing = record.routing
    details = {
        "erased": record.erased_at,
        "error": ": ".join(filter(None, (record.error, record.error_text))),
        "question": record.query_text or record.query_hash,
        "route": routing and f"{routing.status} ({routing.resolution_method}) {routing.bound_statute or ''}",
        "collisions": routing and routing.collision_detected and ", ".join(routing.collision_set),
        "model": record.generation_model,
        "judge": record.judge,
        "review": record.human_intervention_required and "a person should check this answer",
    }
    yield from (f"  {name}: {value}".rstrip() for name, value in details.items() if value)
    yield from (
        f"  source {i}: {_source(source)}" for i, source in enumerate(record.retrieval_context.sources)
    )
    for step in record.sentence_audit_trail:
        yield from _step(step)
    if not record.sentence_audit_trail and record.answer_text:
        yield f"  answer: {record.answer_text}"


def _source(source: Source) -> str:
    name = source.chunk_id or " ".join(filter(None, (source.instrument, source.article))) or "(no name kept)"
    return (
        f"{name}, as of {source.version.current_to}" if source.version and source.version.current_to else name
    )


def _step(step: Step) -> Iterator[str]:
    verdict = ", ".join(filter(None, (step.verdict, step.reason)))
    yield f"  {step.sentence_index}. {step.action} [{verdict}] {step.text or ''}".rstrip()
    for span in filter(None, (step.source_subspan, *step.other_subspans)):
        start, end = span.char_range
        yield f"       source {span.source_index} [{start}, {end}) {span.subspan_text or ''}".rstrip()
