"""What is known of a query so far, and the record that this makes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from importlib.metadata import version

from msgspec.structs import replace

from legalrag_engine.audit.keys import Key
from legalrag_engine.audit.privacy import Censor, TextPolicy
from legalrag_engine.audit.record import Interface, Kind, Outcome, Policy, Record, summarise, writable
from legalrag_engine.audit.routing import describe_route
from legalrag_engine.audit.trail import Trail
from legalrag_engine.errors import ContextLengthError, EngineError
from legalrag_engine.results.answer import Answer, Usage
from legalrag_engine.results.document import Document
from legalrag_engine.results.route import CitedVersion, Route
from legalrag_engine.results.sentence import Sentence
from legalrag_engine.routing import Router
from legalrag_engine.settings import Settings


@dataclass(frozen=True)
class Setup:
    """What holds for every record of one writer."""

    interface: Interface
    text_policy: TextPolicy
    key: Key
    router: Router | None


@dataclass
class Facts:
    query_id: str
    timestamp: datetime
    kind: Kind
    session_id: str | None = None
    question: str | None = None
    earlier_turns: tuple[str, ...] = ()
    settings: Settings | None = None
    generation_model: str | None = None
    judge: str | None = None
    judge_models: tuple[str, ...] = ()
    route: Route | None = None
    routing_ms: float | None = None
    sources: tuple[Document, ...] = ()
    versions: Mapping[str, CitedVersion] = field(default_factory=dict)
    answer: Answer | None = None
    checked: tuple[Sentence, ...] = ()
    outcome: Outcome = "interrupted"
    error: BaseException | None = None
    first_sentence_ms: float | None = None
    total_ms: float | None = None


def make_record(facts: Facts, setup: Setup) -> Record:
    censor = _censor(facts, setup)
    trail, answer, route, error = Trail(facts.sources, censor), facts.answer, facts.route, facts.error
    steps = [trail.sentence(index, sentence, "checked") for index, sentence in enumerate(facts.checked)]
    if answer:
        steps += map(trail.attempt, answer.trace or ())
        quoted = (sentence for sentence in answer.sentences if sentence.status == "quoted")
        first = sum(step.action != "cut" for step in steps)
        steps += [trail.sentence(index, sentence, "quoted") for index, sentence in enumerate(quoted, first)]
    question = route.question if route else facts.question  # after "2", the one that was answered
    usage = answer.usage if answer else Usage()
    # Any other error's message can quote the request.
    error_text = censor.masked if isinstance(error, EngineError | ContextLengthError) else censor.private
    return replace(
        _bare_record(facts, setup),
        error=type(error).__name__ if error else None,
        error_text=error_text(str(error) or None) if error else None,
        session_id=facts.session_id and facts.session_id.encode(errors="replace").decode(),
        query_hash=setup.key.hash_question(question) if question else None,
        query_text=censor.private(question),
        generation_model=facts.generation_model,
        auditor_model="+".join(facts.judge_models) or facts.judge,
        judge=facts.judge,
        corpus_checksum=setup.router.corpus.checksum if setup.router else None,
        policy=_policy(facts.settings) if facts.settings else None,
        routing=route and describe_route(route, facts.question, facts.routing_ms, setup.router, censor),
        retrieval_context=trail.context(facts.versions, usage.prompt_tokens),
        sentence_audit_trail=steps,
        answer_text=censor.masked(answer.text) if answer else None,
        summary=replace(
            summarise(steps),
            completion_tokens=usage.completion_tokens,
            first_sentence_ms=facts.first_sentence_ms,
            total_generation_latency_ms=facts.total_ms,
        ),
        human_intervention_required=bool(answer and answer.human_intervention_required),
    )


def make_progress_note(facts: Facts, setup: Setup, already_noted: int) -> Record:
    assert facts.answer and facts.answer.trace
    trail = Trail(facts.sources, _censor(facts, setup))
    steps = [trail.attempt(attempt) for attempt in facts.answer.trace[already_noted:]]
    return replace(_bare_record(facts, setup), sentence_audit_trail=steps)


def _bare_record(facts: Facts, setup: Setup) -> Record:
    return Record(
        query_id=facts.query_id,
        timestamp=facts.timestamp,
        kind=facts.kind,
        interface=setup.interface,
        outcome=facts.outcome,
        engine_version=_engine_version(),
    )


def _censor(facts: Facts, setup: Setup) -> Censor:
    # An earlier "no" must not take that word out of the answer.
    earlier = (turn for turn in facts.earlier_turns if len(turn.split(None, 1)) > 1)
    turns = [facts.question or "", facts.route.question if facts.route else "", *earlier]
    return Censor(setup.text_policy, turns, facts.route, facts.sources)


def _policy(settings: Settings) -> Policy:
    options = settings.options
    correction = options.correction
    return Policy(
        verify=options.verify,
        correction=correction if isinstance(correction, str) else "custom",
        max_retries=writable(options.max_retries),
        max_rollbacks=writable(options.max_rollbacks),
        on_exhausted=options.on_exhausted,
        quote_lock=options.quote_lock,
        temperature=settings.sampling.temperature,
    )


@cache
def _engine_version() -> str:
    return version("legalrag-engine")
