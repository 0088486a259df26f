"""Drive one request over the real channel, keeping an account of its context that owes nothing to Draft."""

import asyncio
from dataclasses import dataclass, field

from legalrag_engine.decoding.ledger import Ledger
from legalrag_engine.decoding.messages import Ended, Inspect, PoolState


@dataclass
class Epoch:
    context: list[int]
    counted: list[int]  # the answer's tokens in that context
    tokens: list[int] = field(default_factory=list)
    logprobs: list = field(default_factory=list)


@dataclass
class Run:
    epochs: list[Epoch]
    resumes: list = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


async def drive(model, prompt, sampling, correction_for, examine=None, **extras):
    """`correction_for(drafted)` gives the tokens with which to rewind, or None to keep the sentence."""

    async def examination(drafted, _):
        return await examine(drafted) if examine else None

    ledger = Ledger(model.channel, examination)
    run = Run([Epoch(prompt, [])])
    context, counted, head = prompt, [], []
    with ledger.generating(prompt, sampling, **extras):
        while not isinstance(turn := await ledger.next(), Ended):
            drafted = turn[0]
            run.epochs[-1].tokens += drafted.tokens
            run.epochs[-1].logprobs += drafted.logprobs
            correction = correction_for(drafted)
            if correction is None:
                ledger.keep(verified=True)
                run.kept.append(drafted.text)
                context = (context if head else run.epochs[-1].context) + drafted.tokens
                counted = counted + drafted.tokens
                # In the tiny vocabulary, a sentence's last character opens the next sentence's first token.
                head = model.chat.text(drafted.text[-1])
            else:
                run.resumes.append(await ledger.rewind(correction))
                context, counted, head = context + head, counted + head, []
                run.epochs.append(Epoch(context + correction, counted))
    return run


async def assert_pool_is_whole(model):
    await asyncio.sleep(0.05)  # cancelled tasks close their requests, and SGLang's idle check gets its turn
    state = await model.channel.ask(Inspect, PoolState)
    assert (state.open_requests, state.rows_in_use, state.locked) == (0, 0, 0)
    assert state.free + state.cached == state.total


def random_tokens(rng, count):
    return [rng.randrange(80) for _ in range(count)]


def rejecting(rng, times, lengths=(0, 1, 19, 70)):
    """Reject at random, up to `times`: first sentences, last ones, and the same one twice."""
    corrections = [random_tokens(rng, rng.choice(lengths)) for _ in range(times)]
    return lambda _: corrections.pop() if corrections and rng.random() < 0.4 else None
