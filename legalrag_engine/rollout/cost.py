"""What a managed API wastes on regeneration and on colliding article numbers, against self-hosting."""

import math
from typing import Annotated

from msgspec import Meta, Struct

from legalrag_engine.rollout.gates import Amount, Rate

DAYS_A_MONTH = 30
Positive = Annotated[float, Meta(gt=0)]


class Inputs(Struct, frozen=True, kw_only=True):
    queries_per_day: Annotated[Amount, Meta(description="the volume")] = 50_000
    input_tokens: Annotated[Amount, Meta(description="of a prompt")] = 5000
    output_tokens: Annotated[Positive, Meta(description="of an answer")] = 800
    input_price: Annotated[Amount, Meta(description="the API's, for a million tokens")] = 2.50
    output_price: Annotated[Amount, Meta(description="the API's, for a million tokens")] = 10.00
    check_cost: Annotated[Amount, Meta(description="of checking one finished answer")] = 0.0001
    error_rate: Annotated[Rate, Meta(description="answers that fail the check")] = 0.20
    collision_rate: Annotated[Rate, Meta(description="queries on a number that statutes share")] = 0.05
    agent_steps: Annotated[float, Meta(ge=1, description="that an agent takes on such a query")] = 30
    step_cost: Annotated[Amount, Meta(description="of one such step")] = 0.003
    step_seconds: Annotated[Amount, Meta(description="of one such step")] = 6
    replica_hour_price: Annotated[Amount, Meta(description="of one replica's GPUs")] = 3.50
    replica_queries_per_hour: Annotated[Positive, Meta(description="its capacity, unverified")] = 2000
    judge_ratio: Annotated[Amount, Meta(description="the judge's time over the generator's")] = 0.61
    discarded_tokens: Annotated[Amount, Meta(description="cut from an answer that has an error")] = 40
    other_cost: Annotated[Amount, Meta(description="the rest of a self-hosted query")] = 0.00015
    peak_factor: Annotated[float, Meta(ge=1, description="the busiest hour over the mean hour")] = 1
    fixed_monthly: Annotated[Amount, Meta(description="staff and on-call for self-hosting")] = 0


class Managed(Struct, frozen=True, kw_only=True):
    """A query's cost where an answer that fails its check is written again. The tax is that waste."""

    generation: float
    check: float
    tax: float
    total: float
    tax_share_of_total: float | None
    tax_share_of_generation: float | None
    tax_monthly: float
    monthly: float


class Thrashing(Struct, frozen=True, kw_only=True):
    """An agent's loop on a colliding article number. Once the statute is bound, one step is left."""

    per_event: float
    seconds_per_event: float
    daily: float
    monthly: float
    saved_monthly: float


class SelfHosted(Struct, frozen=True, kw_only=True):
    """A query's cost on busy GPUs; `monthly` pays for whole replicas, idle or not."""

    generation: float
    judge: float
    tax: float
    other: float
    total: float
    reduction: float | None
    replicas: int
    monthly: float
    saved_monthly: float
    break_even_queries_per_day: int | None  # None if no volume is enough


class Costs(Struct, frozen=True):
    managed: Managed
    thrashing: Thrashing
    self_hosted: SelfHosted


def costs(given: Inputs) -> Costs:
    managed = _managed(given)
    return Costs(managed, _thrashing(given), _self_hosted(given, managed))


def _managed(given: Inputs) -> Managed:
    output = given.output_tokens * given.output_price / 1e6
    generation = given.input_tokens * given.input_price / 1e6 + output
    tax = given.error_rate * (generation + output)
    total = generation + given.check_cost + tax
    return Managed(
        generation=generation,
        check=given.check_cost,
        tax=tax,
        total=total,
        tax_share_of_total=tax / total if total else None,
        tax_share_of_generation=tax / generation if generation else None,
        tax_monthly=tax * given.queries_per_day * DAYS_A_MONTH,
        monthly=total * given.queries_per_day * DAYS_A_MONTH,
    )


def _thrashing(given: Inputs) -> Thrashing:
    events = given.queries_per_day * given.collision_rate
    per_event = given.agent_steps * given.step_cost
    return Thrashing(
        per_event=per_event,
        seconds_per_event=given.agent_steps * given.step_seconds,
        daily=events * per_event,
        monthly=events * per_event * DAYS_A_MONTH,
        saved_monthly=events * (per_event - given.step_cost) * DAYS_A_MONTH,
    )


def _self_hosted(given: Inputs, managed: Managed) -> SelfHosted:
    generation = given.replica_hour_price / given.replica_queries_per_hour
    rewriting = given.error_rate * given.discarded_tokens / given.output_tokens
    work = 1 + given.judge_ratio + rewriting  # in plain answers
    total = generation * work + given.other_cost
    capacity = 24 * given.replica_queries_per_hour / (work * given.peak_factor)  # queries a day
    replicas = max(1, math.ceil(given.queries_per_day / capacity))
    rent, fixed = 24 * given.replica_hour_price, given.fixed_monthly / DAYS_A_MONTH
    monthly = (replicas * rent + fixed + given.queries_per_day * given.other_cost) * DAYS_A_MONTH
    return SelfHosted(
        generation=generation,
        judge=generation * given.judge_ratio,
        tax=generation * rewriting,
        other=given.other_cost,
        total=total,
        reduction=1 - total / managed.total if managed.total else None,
        replicas=replicas,
        monthly=monthly,
        saved_monthly=managed.monthly - monthly,
        break_even_queries_per_day=_break_even(managed.total - given.other_cost, capacity, rent, fixed),
    )


def _break_even(saving: float, capacity: float, rent: float, fixed: float) -> int | None:
    """The least daily volume whose savings pay for the replicas that it needs, and for the fixed costs."""
    surplus = capacity * saving - rent  # of one full replica
    if surplus <= 0:
        return None
    replicas = max(1, math.ceil(fixed / surplus))
    return math.ceil((replicas * rent + fixed) / saving)
