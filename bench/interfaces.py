"""Time route, search, check, index and audit verify through each interface that has them.

A command's time includes starting Python. The library and the server are already running. CPU time is
summed over this process, its children and the server's front process.
"""

import argparse
import asyncio
import compileall
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
import psutil

from legalrag_engine import Corpus, Document, Router, retrieval, routing
from legalrag_engine.audit.auditor import Auditor
from legalrag_engine.audit.verification import verify_log
from legalrag_engine.judging import Judges, check_text
from legalrag_engine.law.build import build_corpus
from legalrag_engine.sample import STATUTES

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
LAW = [ROOT.parent / f"shared/data/law/core/{name}.tar.xz" for name in ("es-markdown", "uk-clml")]
# Citations routed, questions searched, provisions in the source, sentences checked, records verified.
SIZES = {"small": (1, 1, 3, 3, 10), "large": (1000, 20, 300, 200, 3000)}

Job = tuple[str, str, dict[str, Callable[[], object]]]  # its name, its input, and a call for each interface


def command(*arguments: object, given: str = "") -> None:
    line = [sys.executable, "-m", "legalrag_engine", *map(str, arguments)]
    subprocess.run(line, input=given.encode(), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)


def index(law: list[Path], out: Path) -> None:
    build_corpus(law, out, prepare=lambda corpus: (routing.prepare(corpus), retrieval.prepare(corpus)))


def write_log(folder: Path, router: Router, queries: list[str], records: int) -> None:
    with closing(Auditor(folder, router=router)) as auditor:
        for number in range(records):
            entry, query = auditor.entry("route"), queries[number % len(queries)]
            entry.asked(query)
            entry.routed(router.route(query))
            entry.close()


def jobs(
    size: str, law: list[Path], corpus: Corpus, client: httpx.Client | None, work: Path
) -> Iterator[Job]:
    citations, questions, provisions, sentences, records = SIZES[size]
    chance, router, today = random.Random(0), Router(corpus), time.strftime("%Y-%m-%d")
    held = [p for p in corpus.provisions() if p.applies_on(today) and p.article.isdecimal()]

    def post(path: str, **body: object) -> None:
        client.post(path, json=body).raise_for_status()

    def served(call: Callable[[], object]) -> dict[str, Callable[[], object]]:
        return {"http": call} if client else {}

    cited = chance.choices(held, k=citations)
    queries = [routing.label(corpus.instrument(p.instrument), p.article) for p in cited]
    rows = "".join(json.dumps({"query": query}) + "\n" for query in queries)
    calls = {
        "library": lambda: list(map(Router(corpus).route, queries)),
        "command": lambda: command("route", "--batch", "-", "--corpus", corpus.directory, given=rows),
    }
    yield (
        "route",
        f"{citations} citations",
        calls | served(lambda: [post("/v1/route", query=q) for q in queries]),
    )

    asked = [" ".join(p.text.split()[1:12]) for p in chance.choices(held, k=questions)]
    searcher = retrieval.Searcher(corpus)
    yield "search", f"{questions} questions", {"library": lambda: list(map(searcher.search, asked))}

    lines = [line for p in held[:provisions] for line in p.text.splitlines()]
    source, judge = "\n".join(lines), Judges().resolve("rules")
    text = "\n".join(chance.choices([line for line in lines if line.endswith(".")], k=sentences))
    (work / "source.txt").write_text(source)

    def unseen() -> dict[str, str]:
        return {"id": uuid.uuid4().hex, "text": source}  # a judge remembers a source that it has read

    calls = {
        "library": lambda: asyncio.run(check_text(judge, text, (Document(**unseen()),), "")),
        "command": lambda: command("check", "--judge", "rules", "--source", work / "source.txt", given=text),
    }
    calls |= served(lambda: post("/v1/check", text=text, documents=[unseen()]))
    yield "check", f"{sentences} lines, {len(source) // 1000} kB", calls

    calls = {
        "library": lambda: index(law, work / uuid.uuid4().hex),
        "command": lambda: command("index", *law, "--out", work / uuid.uuid4().hex),
    }
    yield "index", f"{corpus.manifest.versions} versions", calls

    write_log(log := work / f"log-{size}", router, queries, records)
    calls = {"library": lambda: verify_log(log), "command": lambda: command("audit", "verify", log)}
    yield "audit verify", f"{records} records", calls

    if size == "small":
        yield "--help", "", {"command": lambda: command("--help")}


def timed(call: Callable[[], object], server: psutil.Process | None) -> dict[str, float]:
    """Medians of up to seven runs, or of as many as fit in two seconds."""

    def cpu() -> float:
        children = sum(os.times()[2:4])
        return time.process_time() + children + (sum(server.cpu_times()[:2]) if server else 0)

    runs: list[tuple[float, float]] = []
    while len(runs) < 7 and sum(wall for wall, _ in runs) < 2:
        used, start = cpu(), time.perf_counter()
        call()
        runs.append((time.perf_counter() - start, cpu() - used))
    wall, used = (round(1000 * statistics.median(each), 1) for each in zip(*runs, strict=True))
    return {"ms": wall, "cpu_ms": used}


def start_server(stack: ExitStack, corpus: Path, work: Path) -> tuple[httpx.Client, psutil.Process]:
    from tests.serving import served, tiny_flags
    from tests.tiny_model import write_tiny_model

    flags = tiny_flags(write_tiny_model(work / "model"))
    url, process = stack.enter_context(served(work / "server.log", *flags, "--corpus", corpus))
    return stack.enter_context(httpx.Client(base_url=url, timeout=600)), psutil.Process(process.pid)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--law", type=Path, nargs="+", default=LAW, help="statutes for the large inputs")
    parser.add_argument("--quick", action="store_true", help="small inputs only, and no server")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    compileall.compile_dir(ROOT / "legalrag_engine", quiet=1)  # as pip does when it installs
    results = []
    with ExitStack() as stack:
        work = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        laws = {"small": [STATUTES]} | ({} if args.quick else {"large": [STATUTES, *args.law]})
        for size, law in laws.items():
            index(law, work / size)
        client, server = (None, None) if args.quick else start_server(stack, work / "large", work)
        for size, law in laws.items():
            corpus = stack.enter_context(Corpus.open(work / size))
            for job, given, calls in jobs(size, law, corpus, client, work):
                for interface, call in calls.items():
                    figures = timed(call, server if interface == "http" else None)
                    results.append({"job": job, "input": given, "interface": interface} | figures)
    if args.json:
        return print(json.dumps(results))
    for cells in [results[0].keys(), *(result.values() for result in results)]:
        print("{:<14}{:<22}{:<10}{:>10}{:>10}".format(*cells))


if __name__ == "__main__":
    main()
