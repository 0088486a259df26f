"""Whole answers: plain SGLang, ours, the reference design, and regeneration. See docs/benchmarks.md."""

import argparse
import asyncio
import json
import random
import sys
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import live
import routing
import scripted
from answer_arms.on_stock import Stock
from answer_arms.ours import verified
from answer_arms.task import Outcome, Task
from answer_plot import draw
from rollback import PASSAGE, SMALL_MODEL
from stock import stock_engine

from legalrag_engine import Corpus
from legalrag_engine.answering.pipeline import Pipeline
from legalrag_engine.decoding.messages import Flush, PoolState
from legalrag_engine.judging import Judges
from legalrag_engine.runtime.assembly import open_pipeline

Row = dict[str, Any]
Arm = Callable[[Task], Awaitable[Outcome]]
MAX_TOKENS = 128
WARM_UP = {"question": "How long is there to appeal?", "source": {"title": "Appeals", "text": PASSAGE}}


def statute_questions(corpus: Path | None) -> list[Row]:
    """The English questions of the live benchmark, each with its provision."""
    if corpus is None:
        corpus = routing.built([routing.DATA / "law" / "core"], Path(gettempdir(), "legalrag-answer-bench"))
    rows = [row for row in live.questions(Corpus.open(corpus), "test") if row["language"] == "en"]
    return [{"question": row["question"], "source": row["source"]} for row in rows if row["answerable"]]


def tasks_from(pipeline: Pipeline, questions: list[Row], count: int) -> list[Task]:
    """Each source's title is numbered, so that no two prompts share its KV."""
    shuffled = random.Random(count).sample(questions, len(questions))
    return [
        Task(pipeline, row["question"], {**row["source"], "title": f"[{number}] {row['source']['title']}"})
        for number, row in zip(range(count), cycle(shuffled))
    ]


def arms_for(judge: str, pipeline: Pipeline, stock: Stock) -> dict[str, Arm]:
    on_ours = pipeline.judges.resolve(judge)
    on_stock = Judges(stock).resolve(judge) if judge == "self" else on_ours
    ours = partial(verified, pipeline, on_ours)
    arms = {
        "plain": stock.plain,
        "verified": partial(ours, rejections=0, drafting=True),
        "undrafted": partial(ours, rejections=0, drafting=False),
        "verified_one_rejection": partial(ours, rejections=1, drafting=True),
        "regenerate": partial(stock.regenerate, on_stock),
    }
    if find_spec("legal_rag_verifier"):
        from answer_arms.reference import reference_loop

        check = stock.write_verdict if judge == "self" else on_stock
        arms["reference_loop"] = partial(reference_loop, stock, check)
    return arms


async def measure(
    arms: dict[str, Arm], tasks: list[Task], concurrency: int, flush: Callable[[], Awaitable[None]]
) -> Row:
    """In waves of `concurrency` questions. Every arm takes each wave in turn, with empty caches."""
    outcomes: dict[str, list[Outcome]] = {name: [] for name in arms}
    seconds = dict.fromkeys(arms, 0.0)
    for first in range(0, len(tasks), concurrency):
        for name, arm in arms.items():
            await flush()
            started = time.perf_counter()
            outcomes[name] += await asyncio.gather(*map(arm, tasks[first : first + concurrency]))
            seconds[name] += time.perf_counter() - started
    details = {
        name: {
            "median_s": round(median(outcome.seconds for outcome in found), 4),
            "total_s": round(seconds[name], 3),
            "first_sentence_s": round(median(outcome.first_sentence_s for outcome in found), 4),
            "tokens": round(mean(outcome.tokens for outcome in found), 1),
            "tokens_per_s": round(sum(outcome.tokens for outcome in found) / seconds[name], 1),
            "discarded_tokens": round(mean(outcome.discarded_tokens for outcome in found), 1),
            "judge_share": round(median(outcome.judge_s / outcome.seconds for outcome in found), 3),
        }
        for name, found in outcomes.items()
    }
    details["plain"]["first_sentence_s"] = None  # it verifies none
    return {
        "concurrency": concurrency,
        "questions": len(tasks),
        "prompt_tokens": round(mean(len(task.prompt) for task in tasks)),
        **dict.fromkeys(["verified_one_rejection_s", "reference_loop_s", "regenerate_s"]),
        **{f"{name}_s": arm["median_s"] for name, arm in details.items()},
        **{key: details["verified"][key] for key in ("first_sentence_s", "tokens_per_s", "judge_share")},
        "discarded_tokens": details.get("verified_one_rejection", {}).get("discarded_tokens"),
        "arms": details,
    }


async def run(engine: Any, keywords: Row, questions: list[Row], args: argparse.Namespace) -> list[Row]:
    label = {"model": args.model_path, "settings": args.sglang, "stock_settings": args.stock}
    label |= {"rows": args.rows and args.rows.name, "least_questions": args.questions}
    rows = [row for row in live.read(args.resume) if label.items() <= row.items()] if args.resume else []
    # The reference loop blocks, so each of its answers needs a thread.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(max(args.concurrency) + 8))
    # With `verify` off the engine starts even if the model is too small to be a judge.
    options = {"verify": False, "max_tokens": MAX_TOKENS, "judge_timeout": 600}
    async with open_pipeline(args.model_path, None, keywords | options) as pipeline:

        async def flush() -> None:
            await pipeline.model.channel.ask(Flush, PoolState)
            assert (await engine.tokenizer_manager.flush_cache(timeout_s=60)).success

        for judge in args.judges:
            await pipeline.judges.load(judge)
            arms = arms_for(judge, pipeline, Stock(engine, pipeline))
            if args.no_rejections:
                arms = {name: arms[name] for name in ("plain", "verified", "undrafted")}
            done = [row["concurrency"] for row in rows if row["judge"] == judge]
            for concurrency in (number for number in args.concurrency if number not in done):
                tasks = tasks_from(pipeline, questions, max(concurrency, args.questions))
                # A GPU compiles kernels for each new size of batch.
                warm_up = 1 if pipeline.model.info.device == "cpu" else concurrency
                await measure(arms, tasks_from(pipeline, [WARM_UP], warm_up), warm_up, flush)
                print(f"{judge}, {concurrency} at once", file=sys.stderr)
                found = await measure(arms, tasks, concurrency, flush)
                rows.append({"judge": judge, **found, **label, "device": pipeline.model.info.device})
                if args.resume:
                    with args.resume.open("a") as file:
                        print(json.dumps(rows[-1]), file=file)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--model-path", default=SMALL_MODEL)
    add("--corpus", type=Path, help="an index of the core test statutes (default: build one)")
    add("--rows", type=Path, metavar="FILE", help="your own questions: JSON Lines of {question, source}")
    add("--judges", nargs="+", default=["self", "default"])
    add("--concurrency", nargs="+", type=int, help="default: 1 8 32, or 1 with --quick")
    add("--questions", type=int, help="at least so many at each concurrency (default: 16, or 3 with --quick)")
    add("--sglang", type=json.loads, default={}, metavar="JSON", help="settings for every arm")
    add("--stock", type=json.loads, default={}, metavar="JSON", help="more settings for stock SGLang alone")
    add("--no-rejections", action="store_true", help="leave out the arms that reject, which take longest")
    add("--quick", action="store_true")
    add("--resume", type=Path, metavar="FILE", help="keep rows here, and skip those it holds")
    add("--plot", type=Path, metavar="FILE")
    add("--json", action="store_true")
    args = parser.parse_args()
    args.concurrency = args.concurrency or ([1] if args.quick else [1, 8, 32])
    args.questions = args.questions or (3 if args.quick else 16)
    if not find_spec("legal_rag_verifier"):
        print("The reference design is left out: install the extra `peers`.", file=sys.stderr)

    questions = live.read(args.rows) if args.rows else statute_questions(args.corpus)
    room = {"max_total_tokens": max(16384, 2048 * max(args.concurrency))}
    keywords = {**room, **scripted.settings_for(args.model_path), **args.sglang}
    baseline = {**keywords, **args.stock, "model_path": args.model_path}
    with stock_engine(baseline) as engine, TemporaryDirectory() as audit_dir:
        rows = engine.loop.run_until_complete(
            run(engine, keywords | {"audit_dir": audit_dir}, questions, args)
        )
    if args.plot:
        draw(rows, args.plot)
    if args.json:
        print(json.dumps(rows, indent=1))
        return
    columns = ["judge", "concurrency", "arm", *rows[0]["arms"]["plain"]]
    print(*(column.rjust(22 if column == "arm" else 7) for column in columns), sep="  ")
    for row in rows:
        for arm, details in row["arms"].items():
            cells = {**row, "arm": arm.rjust(22), **details}
            print(*(str(cells[column]).rjust(max(7, len(column))) for column in columns), sep="  ")


if __name__ == "__main__":
    main()
