"""The gates that a cutover must pass."""

import math
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import pairwise
from statistics import fmean
from typing import Annotated, Literal

from msgspec import Meta, Struct

from legalrag_engine.rollout.observations import Observations

Rate = Annotated[float, Meta(ge=0, le=1)]
Amount = Annotated[float, Meta(ge=0)]
Size = Annotated[int, Meta(ge=1)]
Unit = Literal["hours", "count", "rate", "ms", "ratio"]


class Thresholds(Struct, frozen=True, kw_only=True):
    min_hours: Annotated[Amount, Meta(description="of traffic observed")] = 72
    max_gap_hours: Annotated[Amount, Meta(description="a longer silence is not observed time")] = 16
    max_failures: Annotated[Rate, Meta(description="requests that our server did not answer")] = 0.01
    max_missed_collisions: Annotated[int, Meta(ge=0, description="ambiguous questions not asked about")] = 0
    min_binding_accuracy: Annotated[Rate, Meta(description="questions bound to what they cite")] = 0.98
    max_routing_p99_ms: Annotated[Amount, Meta(description="the router's 99th percentile")] = 25
    min_errors_caught: Annotated[Rate, Meta(description="wrong sentences that were rejected")] = 0.95
    max_false_rejections: Annotated[Rate, Meta(description="right sentences that were rejected")] = 0.05
    min_quality: Annotated[Rate, Meta(description="wins against production, a tie being half")] = 0.5
    max_latency_ratio: Annotated[Amount, Meta(description="our p95 over production's")] = 1.0
    min_queries: Annotated[Size, Meta(description="for each gate that needs no labels")] = 1000
    min_labels: Annotated[Size, Meta(description="for each gate that needs them")] = 100


class Gate(Struct, frozen=True, kw_only=True):
    name: str
    status: Literal["passed", "failed", "not measured"]
    value: float | None  # on too few samples it is given, but decides nothing
    limit: Literal["min", "max"]
    threshold: float
    unit: Unit
    samples: int
    needed: int
    counted: str  # what a sample is


class Report(Struct, frozen=True):
    passed: bool
    gates: list[Gate]
    errors: dict[str, int]


def decide(seen: Observations, thresholds: Thresholds) -> Report:
    def gate(
        setting: str, unit: Unit, counted: str, samples: Sequence[object], measure: Callable[[], float]
    ) -> Gate:
        threshold, at_least = getattr(thresholds, setting), setting.startswith("min")
        needed = thresholds.min_labels if counted.startswith("labelled") else thresholds.min_queries
        value = measure() if samples else None
        met = value is not None and (value >= threshold if at_least else value <= threshold)
        # More samples could not bring a count down again.
        settled = len(samples) >= needed or (unit == "count" and value is not None and not met)
        return Gate(
            name=setting.partition("_")[2],
            status="not measured" if not settled else "passed" if met else "failed",
            value=value,
            limit="min" if at_least else "max",
            threshold=threshold,
            unit=unit,
            samples=len(samples),
            needed=needed,
            counted=counted,
        )

    def rate(setting: str, counted: str, samples: Sequence[float]) -> Gate:
        return gate(setting, "rate", counted, samples, lambda: fmean(samples))

    times, missed, routing = seen.answered_at, seen.collision_missed, seen.routing_ms
    gates = [
        gate("min_hours", "hours", "answers", times, lambda: _hours(times, thresholds.max_gap_hours)),
        rate("max_failures", "requests", seen.failed),
        gate("max_missed_collisions", "count", "labelled collisions", missed, lambda: sum(missed)),
        rate("min_binding_accuracy", "labelled questions with a citation", seen.bound_rightly),
        gate("max_routing_p99_ms", "ms", "routes in the audit log", routing, lambda: percentile(routing, 99)),
        rate("min_errors_caught", "labelled wrong sentences", seen.error_caught),
        rate("max_false_rejections", "labelled right sentences", seen.rejected_wrongly),
        rate("min_quality", "labelled comparisons", seen.quality),
        gate(
            "max_latency_ratio",
            "ratio",
            "pairs that both models wrote",
            seen.our_ms,
            lambda: percentile(seen.our_ms, 95) / percentile(seen.production_ms, 95),
        ),
    ]
    return Report(all(gate.status == "passed" for gate in gates), gates, dict(seen.errors.most_common()))


def percentile(values: Sequence[float], percent: int) -> float:
    """By nearest rank, so it is a value that was seen."""
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def _hours(times: Sequence[datetime], longest_gap: float) -> float:
    gaps = ((later - earlier).total_seconds() for earlier, later in pairwise(sorted(times)))
    return math.fsum(gap for gap in gaps if gap <= 3600 * longest_gap) / 3600
