"""Load and faults against a real server on loopback. Exits 1 if a check fails. See docs/reliability.md."""

import argparse
import asyncio
import json
import os
import random
import resource
import shutil
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from soaking.findings import count_faults, departures
from soaking.server import AT_ONCE, Server, running, survivors
from soaking.traffic import Call, send

from legalrag_engine.audit import Record, read_records
from legalrag_engine.audit.layout import segments
from legalrag_engine.audit.verification import verify_log

CLIENTS = 16
MOST_GROWTH_MB = 25  # of a process, over the second half of the load


class Soak:
    def __init__(self, model: str, folder: Path) -> None:
        self.model, self.folder, self.audit = model, folder, folder / "audit"
        self.rows: list[dict[str, Any]] = []

    async def run(self, rollbacks: int, questions: int, seed: int) -> None:
        async with running(self.model, self.folder) as server:
            self.alone = [await send(server, Call(number)) for number in range(questions)]
            await self.load(server, rollbacks, random.Random(seed))
            await self.overload(server)
            await self.full_disk(server)
            cut_off, stored = await self.kill(server)
        async with running(self.model, self.folder) as server:
            self.reopened(cut_off, stored)
            await self.stop(server, signal.SIGTERM, times=1)
        async with running(self.model, self.folder) as server:
            await self.stop(server, signal.SIGINT, times=2)

    async def load(self, server: Server, wanted: int, chance: random.Random) -> None:
        calls, memory, seen = list(self.alone), {}, 0

        async def client() -> None:
            nonlocal seen
            while seen < wanted:
                calls.append(call := Call.drawn(chance, len(self.alone)))
                await send(server, call)
                seen += call.answer["rollbacks"] if call.answer else 0
                if (quarter := min(4 * seen // wanted, 4)) not in memory:
                    memory[quarter] = server.memory_mb()
                    print(f"{seen} rollbacks: {memory[quarter]}", file=sys.stderr)

        await asyncio.gather(*(client() for _ in range(CLIENTS)))
        leaked = await self.leaked(server)
        records = self.records()
        faults = count_faults(calls, records)
        left_at = departures(calls, self.alone, records)
        faults["answers_unlike_the_idle_servers"] = left_at.total()
        for (question, sentence), times in left_at.items():
            print(f"{times} answers to question {question} differ at {sentence!r}", file=sys.stderr)
        reasons = Counter(step.reason for record in records for step in record.sentence_audit_trail)
        retractions = (self.folder / "server.log").read_text().count("Retract")
        self.report(
            "load",
            not any(faults.values()) and not leaked and retractions > 0 and await self.answers(server),
            requests=len(calls),
            rollbacks=sum(record.summary.rollback_events for record in records),
            retractions=retractions,
            hang_ups=Counter(call.hang_up for call in calls if call.hang_up),
            judge_faults=Counter(call.fault for call in calls if call.fault),
            verdicts_lost={reason: reasons[reason] for reason in ("judge_failed", "judge_timed_out")},
            outcomes=Counter(record.outcome for record in records),
            leaked=leaked,
            **faults,
        )
        flat = all(memory[4][name] - memory[2][name] < MOST_GROWTH_MB for name in memory[4])
        self.report("memory", flat, **{name: [at[name] for at in memory.values()] for name in memory[4]})

    async def overload(self, server: Server) -> None:
        before = len(self.records())
        calls = await asyncio.gather(*(send(server, Call(1, fault="stall")) for _ in range(4 * AT_ONCE)))
        statuses, recorded = Counter(call.status for call in calls), len(self.records()) - before
        sound = recorded == len(calls) and not await self.leaked(server) and await self.answers(server)
        refused = statuses[429] + statuses[503]
        passed = sound and refused > 0 and refused + statuses[200] == len(calls)
        self.report("overload", passed, statuses=statuses, records=recorded)

    async def full_disk(self, server: Server) -> None:
        """The kernel lets no file of the server's grow more than part of a line past the log's end."""
        stored, no_limit = self.records(), resource.RLIM_INFINITY
        server.process.rlimit(
            resource.RLIMIT_FSIZE, (segments(self.audit)[-1].stat().st_size + 500, no_limit)
        )
        calls = await asyncio.gather(*(send(server, Call(n, stream=n % 2 == 0)) for n in range(8)))
        server.process.rlimit(resource.RLIMIT_FSIZE, (no_limit, no_limit))
        failed = sum("audit log" in (call.error or "") and not call.answer for call in calls)
        sound = await self.answers(server) and not await self.leaked(server) and self.keeps(stored)
        self.report("full disk", sound and failed == len(calls), requests=len(calls), failed=failed)

    async def kill(self, server: Server) -> tuple[list[Call], list[Record]]:
        calls, replies = await self.under_way(server)
        family, stored = server.family(), self.records()
        server.process.kill()
        await replies
        left = await survivors(family)
        self.report("kill -9", not left, processes=len(family), left=left)
        return calls, stored

    def reopened(self, calls: list[Call], stored: list[Record]) -> None:
        records = self.records()
        found = [[r.outcome for r in records if r.session_id == call.session] for call in calls if call.text]
        outcomes = Counter(outcome for each in found for outcome in each)
        closed = all(len(each) == 1 for each in found) and outcomes["interrupted"] > 0
        self.report("reopened", closed and self.keeps(stored), stored_before=len(stored), in_flight=outcomes)

    async def stop(self, server: Server, number: signal.Signals, times: int) -> None:
        """One signal lets the answers finish, and a second ends them."""
        calls, replies = await self.under_way(server)
        family = server.family()
        for _ in range(times):
            os.killpg(server.process.pid, number)  # to the group, as a terminal sends it
            await asyncio.sleep(0.2)
        await replies
        left = await survivors(family)
        status = None if left else server.process.wait()
        whole = sum(call.text == self.alone[call.question].text and bool(call.answer) for call in calls)
        recorded = sum(record.session_id in {call.session for call in calls} for record in self.records())
        passed = (
            status == 0 and recorded == len(calls) and self.keeps([]) and (times > 1 or whole == len(calls))
        )
        self.report(number.name, passed, in_flight=len(calls), finished=whole, records=recorded, left=left)

    async def under_way(self, server: Server) -> tuple[list[Call], asyncio.Future[list[Call]]]:
        """Streams, of which one has text and none has ended."""
        by_length = sorted(self.alone, key=lambda call: -len(call.answer["sentences"]))
        calls = [Call(call.question, stream=True, fault="stall", fault_at=1) for call in by_length[:4]]
        has_text = asyncio.Event()
        replies = asyncio.gather(*(send(server, call, has_text.set) for call in calls))
        await has_text.wait()
        return calls, replies

    async def leaked(self, server: Server) -> int:
        """Slots, rows and requests that an idle server still holds."""
        for _ in range(100):  # the last to hang up may still be leaving
            await asyncio.sleep(0.3)
            pool = await server.pool()
            if not (held := pool["total"] - pool["free"] + pool["rows_in_use"] + pool["open_requests"]):
                break
        return held

    async def answers(self, server: Server) -> bool:
        return (await send(server, Call(0))).text == self.alone[0].text != ""

    def records(self) -> list[Record]:
        return list(read_records(self.audit))

    def keeps(self, stored: list[Record]) -> bool:
        return not verify_log(self.audit)[0].fault and self.records()[: len(stored)] == stored

    def report(self, check: str, passed: bool, **figures: Any) -> None:
        self.rows.append({"check": check, "passed": passed, **figures})
        print(f"{check}: {'passed' if passed else 'FAILED'}", file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rollbacks", type=int, default=10_000)
    parser.add_argument("--quick", action="store_true", help="1,000 rollbacks")
    parser.add_argument("--minutes", type=float, default=60, help="give up after this long")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    sys.path.append(str(Path(__file__).resolve().parents[1]))
    from tests.tiny_model import write_tiny_model

    folder = Path(tempfile.mkdtemp(prefix="legalrag-soak-"))
    print(f"The logs are in {folder}, and stay there if a check fails.", file=sys.stderr)
    soak = Soak(write_tiny_model(folder / "model"), folder)
    work = soak.run(*((1000, 15) if args.quick else (args.rollbacks, 60)), args.seed)
    try:
        asyncio.run(asyncio.wait_for(work, 60 * args.minutes))
    except TimeoutError:
        soak.report("in time", False, minutes=args.minutes)
    lines = ("  ".join(f"{name}={json.dumps(value)}" for name, value in row.items()) for row in soak.rows)
    print(json.dumps(soak.rows) if args.json else "\n".join(lines))
    if not all(row["passed"] for row in soak.rows):
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
