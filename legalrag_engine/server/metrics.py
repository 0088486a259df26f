"""Prometheus metrics. Ours are counted from the audit records, so the two cannot disagree."""

from collections.abc import Callable
from pathlib import Path
from typing import get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    disable_created_metrics,
    generate_latest,
)
from prometheus_client.multiprocess import MultiProcessCollector

from legalrag_engine.audit.record import Record
from legalrag_engine.results.route import Status
from legalrag_engine.results.sentence import Verdict

_SECONDS = [float(f"{digits}e{power}") for power in range(-4, 3) for digits in (1, 2.5, 5)]


class Metrics:
    def __init__(self, sglang_folder: Path, under_way: Callable[[], int]) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._registry = CollectorRegistry()
        MultiProcessCollector(self._registry, str(sglang_folder))  # type: ignore[no-untyped-call]
        Gauge("legalrag_requests_under_way", "Running or waiting", registry=self._registry).set_function(
            under_way
        )
        counter, histogram = self._counter, self._histogram
        self.http_errors = counter("http_errors", "Replies with an error status", "status")
        self._queries = counter("queries", "Audit records", "kind", "outcome")
        self._routes = counter("routes", "Routing decisions", "status")
        self._verdicts = counter("verdicts", "Judged attempts at a sentence", "verdict")
        self._rejections = counter("rejections", "Attempts that did not pass", "reason")
        self._rollbacks = counter("rollbacks", "Sentences cut and rewritten")
        self._prompt_tokens = counter("prompt_tokens", "Tokens of sources and questions")
        self._completion_tokens = counter("completion_tokens", "Tokens released")
        self._discarded_tokens = counter("discarded_tokens", "Tokens written and never released")
        self._unverified = counter("unverified_answers", "Answers made with verification off")
        self._reviews = counter("human_interventions", "Queries that need a person's review")
        self._query_time = histogram("query", "A whole query", "kind")
        self._first_sentence_time = histogram("first_sentence", "Until an answer's first sentence")
        self._routing_time = histogram("routing", "Binding a question's citations")
        self._judge_time = histogram("judge", "One verdict")
        self._rollback_time = histogram("rollback", "From a cut to the first new token")
        # A rate needs the zero before the first event.
        for status in get_args(Status):
            self._routes.labels(status)
        for verdict in get_args(Verdict):
            self._verdicts.labels(verdict)

    def render(self) -> bytes:
        """This blocks while it reads SGLang's files."""
        return generate_latest(self._registry)

    def count(self, record: Record) -> None:
        summary = record.summary
        self._queries.labels(record.kind, record.outcome).inc()
        self._rollbacks.inc(summary.rollback_events)
        self._prompt_tokens.inc(record.retrieval_context.total_tokens)
        self._completion_tokens.inc(summary.completion_tokens)
        self._discarded_tokens.inc(summary.discarded_tokens)
        self._unverified.inc(bool(record.generation_model and record.policy and not record.policy.verify))
        self._reviews.inc(record.human_intervention_required)
        if record.outcome in ("answered", "refused"):
            _observe(self._query_time.labels(record.kind), summary.total_generation_latency_ms)
        _observe(self._first_sentence_time, summary.first_sentence_ms)
        if record.routing:
            self._routes.labels(record.routing.status).inc()
            _observe(self._routing_time, record.routing.routing_latency_ms)
        for step in record.sentence_audit_trail:
            if step.verdict and step.action != "quoted":
                self._verdicts.labels(step.verdict).inc()
                _observe(self._judge_time, step.latency_ms)
            if step.verdict == "CONTRADICTION" or step.reason in ("judge_failed", "judge_timed_out"):
                self._rejections.labels(step.reason or "other").inc()
            _observe(self._rollback_time, step.rollback_ms)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"legalrag_{name}", meaning, labels, registry=self._registry)

    def _histogram(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(
            f"legalrag_{name}_seconds", meaning, labels, registry=self._registry, buckets=_SECONDS
        )


def _observe(histogram: Histogram, milliseconds: float | None) -> None:
    if milliseconds is not None:
        histogram.observe(milliseconds / 1000)
