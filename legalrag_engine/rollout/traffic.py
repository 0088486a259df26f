"""The cost model's inputs, as an audit log measures them."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from legalrag_engine.audit.record import Record

SECONDS_A_DAY = 86_400


def measure(records: Iterable[Record]) -> tuple[int, dict[str, float]]:
    """How many answers there were, and each input that they are enough to give."""
    times: list[float] = []
    samples: dict[str, list[float]] = {
        name: []
        for name in ("input_tokens", "output_tokens", "error_rate", "discarded_tokens", "collision_rate")
    }
    for record in records:
        if record.kind != "answer" or record.outcome not in ("answered", "refused"):
            continue
        times.append(record.timestamp.timestamp())
        if record.routing:
            samples["collision_rate"].append(record.routing.collision_detected)
        summary = record.summary
        if not record.retrieval_context.total_tokens:
            continue  # the model was not called
        samples["input_tokens"].append(record.retrieval_context.total_tokens)
        if summary.completion_tokens:
            samples["output_tokens"].append(summary.completion_tokens)
        if record.policy and record.policy.verify:
            samples["error_rate"].append(summary.contradiction_count > 0)
            if summary.contradiction_count:
                samples["discarded_tokens"].append(summary.discarded_tokens)
    means = {name: fmean(values) for name, values in samples.items() if values}
    return len(times), means | _volume(times)


def _volume(times: list[float]) -> dict[str, float]:
    """Less than a day says nothing about a day."""
    days = (max(times) - min(times)) / SECONDS_A_DAY if times else 0
    if days < 1:
        return {}
    per_day = len(times) / days
    busiest_hour = max(Counter(time // 3600 for time in times).values())
    return {"queries_per_day": per_day, "peak_factor": max(1.0, 24 * busiest_hour / per_day)}
