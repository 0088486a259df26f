"""What the audit log costs, on records of five attempts with their evidence. See docs/audit.md."""

import argparse
import asyncio
import json
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median

from legalrag_engine.audit import find_record
from legalrag_engine.audit.auditor import Auditor
from legalrag_engine.audit.layout import segments
from legalrag_engine.audit.verification import verify_log
from legalrag_engine.results.answer import Answer, Attempt, Usage
from legalrag_engine.results.document import Document
from legalrag_engine.results.sentence import Evidence

QUESTION = "My ferry arrived an hour late last week, so how long do I have to claim a refund?"
SENTENCE = "A claim for a refund must be made in writing to the operator within 14 days of the crossing."
SOURCE = Document(id="act", text=f"{SENTENCE}\n" * 20)
ATTEMPT = Attempt(
    sentence=0,
    retry=0,
    text=SENTENCE,
    verdict="ENTAILMENT",
    reason=None,
    confidence=0.94,
    evidence=(Evidence("act", 0, len(SENTENCE), SENTENCE),),
    judge_ms=18.4,
    action="released",
)
ANSWER = Answer(
    id="",
    text=" ".join([SENTENCE] * 5),
    route=None,
    sentences=[],
    rollbacks=0,
    human_intervention_required=False,
    finish_reason="stop",
    usage=Usage(500, 120),
    sources=(SOURCE,),
    trace=[ATTEMPT] * 5,
)


async def query(auditor: Auditor) -> float:
    """The milliseconds for which the end of the reply waits."""
    async with auditor.entry("answer") as entry:
        entry.asked(QUESTION)
        entry.given([SOURCE])
        entry.open()
        entry.answer_so_far = lambda: ANSWER
        await entry.before_release(is_sentence=True)
        started = time.perf_counter()
    return 1000 * (time.perf_counter() - started)


async def queries(auditor: Auditor, count: int, at_once: int) -> list[float]:
    async def client() -> list[float]:
        return [await query(auditor) for _ in range(count // at_once)]

    return [wait for waits in await asyncio.gather(*(client() for _ in range(at_once))) for wait in waits]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure(folder: Path, count: int) -> dict[str, float]:
    with closing(Auditor(folder)) as auditor:
        alone = asyncio.run(queries(auditor, 200, 1))
        cpu = time.process_time()
        busy = seconds(lambda: asyncio.run(queries(auditor, count - 200, 50)))
        cpu = time.process_time() - cpu
    figures = {
        "records": count,
        "bytes_a_record": sum(path.stat().st_size for path in segments(folder)) / count,
        "wait_ms": median(alone),
        "cpu_ms_a_query": 1000 * cpu / (count - 200),
        "queries_per_s": (count - 200) / busy,
        "reopen_ms": 1000 * seconds(lambda: Auditor(folder).close()),
        "unknown_id_ms": 1000 * seconds(lambda: find_record(folder, "unknown")),
        "verified_per_s": count / seconds(lambda: verify_log(folder)),
    }
    tracemalloc.start()
    (report,) = verify_log(folder)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (report.fault, report.records) == (None, count)
    return figures | {"verify_peak_kb": peak / 1024}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="500 and 5,000 records, not 2,000 and 20,000")
    parser.add_argument("--folder", help="on the disk to measure (default: the temporary one)")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    rows = []
    for count in (500, 5000) if args.quick else (2000, 20_000):
        with tempfile.TemporaryDirectory(dir=args.folder) as folder:
            rows.append({name: round(value, 2) for name, value in measure(Path(folder), count).items()})
    print(json.dumps(rows) if args.json else "\n".join(map(json.dumps, rows)))


if __name__ == "__main__":
    main()
