"""Rollback in place, against the floor, a stock resubmit and a new prefill. See docs/benchmarks.md."""

import argparse
import asyncio
import json
import random
import sys
import time
import uuid
from collections import defaultdict
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from rollback_plot import draw
from stock import stock_engine

from legalrag_engine import Document
from legalrag_engine.answering.corrections import Rejection, resolve_correction
from legalrag_engine.decoding.messages import Ended, Event, Failed, Resumed, Rewind, Start
from legalrag_engine.decoding.model import Model
from legalrag_engine.judging.protocol import Claim, Judgement
from legalrag_engine.runtime.launcher import launch
from legalrag_engine.settings import Options, Sampling

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Its forward pass is short enough to show the engine's own overhead, as a GPU would.
TWO_LAYERS = {
    "model_path": SMALL_MODEL,
    "load_format": "dummy",
    "json_model_override_args": json.dumps({"num_hidden_layers": 2, "max_position_embeddings": 16384}),
}
DEFAULT_CORRECTION = 0  # stands for its length in the model's own tokens
DRAFT_TOKENS = 8
PREFILL_SECONDS = 20  # after this much at one point, three samples will do
PASSAGE = (
    "A keeper who wishes to appeal against a notice under this section must do so in writing within "
    "twenty-one days beginning with the day on which the notice was served, unless the tribunal is satisfied "
    "that there was a good reason for the delay and allows a longer period for it."
)


class Point(NamedTuple):
    context_tokens: int = 1500
    correction_tokens: int = 19
    batch: int = 1


HEADLINE = [Point(), Point(correction_tokens=DEFAULT_CORRECTION)]
FEW = [*HEADLINE, Point(512), Point(5000)]
SWEEP = [
    *FEW,
    *(Point(context) for context in (1024, 2048, 4096, 8192)),
    *(Point(batch=batch) for batch in (2, 4, 8, 16, 32)),
    *(Point(correction_tokens=length) for length in (1, 64, 150, 512)),
]


class Trial:
    """One point. Every repeat runs every arm, so that they all see the same machine."""

    def __init__(self, ours: Model, stock: Any, point: Point) -> None:
        self.ours, self.stock, self.point = ours, stock, point
        self.random = random.Random(str(point))
        self.prompts = [self.tokens(point.context_tokens) for _ in range(point.batch)]
        self.samples: dict[str, list[float]] = defaultdict(list)
        self.events: asyncio.Queue[Event] = asyncio.Queue()
        self.first_tokens = count(300)
        self.epoch = 0
        self.step = 0.0  # seconds of one decode step

    def tokens(self, length: int) -> list[int]:
        return [self.random.randrange(10, 300) for _ in range(length)]

    def correction(self) -> list[int]:
        # No two start alike, so that neither side can reuse an earlier one's KV.
        return [next(self.first_tokens), *self.tokens(self.point.correction_tokens - 1)]

    async def measure(self, repeats: int) -> dict[str, float]:
        channel = self.ours.channel
        with ExitStack() as stack:
            self.requests = [
                stack.enter_context(channel.request(self.events.put_nowait)) for _ in self.prompts
            ]
            for request, prompt in zip(self.requests, self.prompts, strict=True):
                channel.send(Start(request, prompt, Sampling(max_tokens=DRAFT_TOKENS, ignore_eos=True)))
            await self.all_of(Ended)
            await self.one_token(self.prompts)
            await self.rollbacks()
            await self.resubmits()
            self.samples.clear()  # that was the warm-up
            for repeat in range(repeats):
                await self.rollbacks()
                await self.resubmits()
                if repeat < 3 or sum(self.samples["prefill_ms"]) < 1000 * PREFILL_SECONDS:
                    await self.prefill()
        return {name: round(median(samples), 2) for name, samples in self.samples.items()}

    async def rollbacks(self) -> None:
        sent, resumes, done = await self.rewind()
        self.record("idle_rollback_ms", done - sent)
        self.record("floor_ms", max(resume.forward_ms for resume in resumes) / 1000)
        await self.all_of(Ended)
        self.step = (time.monotonic() - done) / (DRAFT_TOKENS - 1)

        await self.rewind()
        await self.mid_step()
        sent, resumes, done = await self.rewind()
        taken = min(resume.taken_at for resume in resumes)
        self.record("wait_ms", taken - sent)
        self.record("rollback_ms", done - taken)
        await self.all_of(Ended)

    async def rewind(self) -> tuple[float, list[Resumed], float]:
        rewinds = [Rewind(request, self.epoch, 0, self.correction()) for request in self.requests]
        self.epoch += 1
        sent = time.monotonic()
        for rewind in rewinds:
            self.ours.channel.send(rewind)
        resumes = await self.all_of(Resumed)
        assert all(resume.in_place for resume in resumes)
        return sent, resumes, time.monotonic()

    async def all_of(self, kind: type) -> list[Any]:
        found = []
        while len(found) < self.point.batch:
            event = await self.events.get()
            assert not isinstance(event, Failed), event
            if isinstance(event, kind) and event.epoch == self.epoch:
                found.append(event)
        return found

    async def resubmits(self) -> None:
        await self.resubmit("resubmit_ms")
        name = uuid.uuid4().hex
        stream = await self.stock.async_generate(
            input_ids=[prompt + self.correction() for prompt in self.prompts],
            sampling_params={"temperature": 0, "max_new_tokens": DRAFT_TOKENS, "ignore_eos": True},
            rid=[f"{name}-{index}-" for index in range(self.point.batch)],
            stream=True,
        )
        decoding = set()
        while len(decoding) < self.point.batch:
            decoding.add((await anext(stream))["meta_info"]["id"])
        await self.mid_step()
        await self.resubmit("abort_resubmit_ms", abort=name)
        async for _ in stream:
            pass

    async def resubmit(self, arm: str, abort: str | None = None) -> None:
        prompts = [prompt + self.correction() for prompt in self.prompts]
        started = time.monotonic()
        for index in range(self.point.batch if abort else 0):
            self.stock.tokenizer_manager.abort_request(f"{abort}-{index}-")
        cached = await self.one_token(prompts)
        self.record(arm, time.monotonic() - started)
        assert min(cached) >= self.point.context_tokens - 15, "the resubmit missed the radix tree"

    async def prefill(self) -> None:
        prompts = [self.tokens(self.point.context_tokens) + self.correction() for _ in self.prompts]
        started = time.monotonic()
        await self.one_token(prompts)
        self.record("prefill_ms", time.monotonic() - started)

    async def one_token(self, prompts: list[list[int]]) -> list[int]:
        params = {"temperature": 0, "max_new_tokens": 1}
        replies = await self.stock.async_generate(
            input_ids=prompts if prompts[1:] else prompts[0], sampling_params=params
        )
        return [reply["meta_info"]["cached_tokens"] for reply in (replies if prompts[1:] else [replies])]

    async def mid_step(self) -> None:
        await asyncio.sleep(self.step * (1 + self.random.random()))

    def record(self, arm: str, seconds: float) -> None:
        self.samples[arm].append(1000 * seconds)


def default_correction_tokens(model: Model) -> int:
    """For a passage of 50 words and a short question."""
    claim = Claim("", (Document(text=PASSAGE),), "How long does a keeper have to appeal against a notice?")
    turn = resolve_correction(Options().correction)(
        Rejection(claim, Judgement("CONTRADICTION"), PASSAGE, 0, "en")
    )
    return len(model.chat.user_turn(turn.text) + model.chat.text(turn.opening))


def run(
    name: str, keywords: dict[str, Any], points: list[Point], args: argparse.Namespace
) -> list[dict[str, Any]]:
    label = {"model": name, "settings": args.sglang, "repeats": args.repeats}
    saved = (
        map(json.loads, args.resume.read_text().splitlines()) if args.resume and args.resume.exists() else ()
    )
    rows = [row for row in saved if label.items() <= row.items()]
    points = [point for point in points if list(point) not in [row["point"] for row in rows]]
    if not points:
        return rows
    tokens = max(point.batch * (point.context_tokens + 1000) for point in points)
    # The pool never has to evict a prompt in use, and no arm's pass is split into chunks.
    keywords = {"max_total_tokens": 3 * tokens, "chunked_prefill_size": 16384, **keywords, **args.sglang}

    async def measure(stock: Any) -> None:
        async with launch(keywords) as ours:
            for point in points:
                default = point.correction_tokens == DEFAULT_CORRECTION
                sized = (
                    point._replace(correction_tokens=default_correction_tokens(ours)) if default else point
                )
                print(name, sized, file=sys.stderr)
                medians = await Trial(ours, stock, sized).measure(args.repeats)
                where = {"device": ours.info.device, "attention_backend": ours.info.attention_backend}
                extra = {"default_correction": default, "point": list(point)}
                rows.append({**sized._asdict(), **medians, **label, **where, **extra})
                if args.resume:
                    with args.resume.open("a") as file:
                        print(json.dumps(rows[-1]), file=file)

    # Token ids go straight in and out of stock SGLang too, with no detokenizer on the way.
    with stock_engine({**keywords, "skip_tokenizer_init": True}) as stock:
        stock.loop.run_until_complete(measure(stock))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model-path", help="default: a 2-layer Llama, then a few points on SmolLM2-135M")
    parser.add_argument(
        "--sglang", type=json.loads, default={}, metavar="JSON", help="settings for every arm"
    )
    parser.add_argument("--quick", action="store_true", help="only the points at 1,500 tokens and batch 1")
    parser.add_argument("--repeats", type=int, help="default: 15, or 5 with --quick")
    parser.add_argument("--resume", type=Path, metavar="FILE", help="keep rows here, and skip those it holds")
    parser.add_argument("--plot", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    args.repeats = args.repeats or (5 if args.quick else 15)

    plan = [("2-layer Llama", TWO_LAYERS, SWEEP), ("SmolLM2-135M", {"model_path": SMALL_MODEL}, FEW)]
    if args.model_path:
        plan = [(args.model_path, {"model_path": args.model_path}, SWEEP)]
    rows = [
        row
        for name, keywords, points in plan
        for row in run(name, keywords, HEADLINE if args.quick else points, args)
    ]
    if args.plot:
        draw(rows, args.plot)
    if args.json:
        print(json.dumps(rows, indent=1))
        return
    columns = [*Point._fields, *(name for name in rows[0] if name.endswith("_ms")), "model"]
    print(*columns, sep="  ")
    for row in rows:
        print(*(str(row[column]).rjust(len(column)) for column in columns), sep="  ")


if __name__ == "__main__":
    main()
