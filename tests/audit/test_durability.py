import asyncio
import os
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from legalrag_engine.audit import read_records
from legalrag_engine.audit.auditor import Auditor
from legalrag_engine.errors import AuditError
from tests.audit.samples import assert_sound

# Prints each step once the log has acknowledged it.
WRITER = """
import asyncio, sys
from legalrag_engine.audit.auditor import Auditor

async def query(auditor, finishes):
    async with auditor.entry("answer") as entry:
        entry.open()
        await entry.before_release(is_sentence=True)
        print("noted", entry.id, flush=True)
        await asyncio.sleep(0 if finishes else 3600)
    print("recorded", entry.id, flush=True)

async def main(auditor):
    while True:
        await asyncio.wait(
            [asyncio.create_task(query(auditor, n > 0)) for n in range(8)], return_when="FIRST_COMPLETED"
        )

asyncio.run(main(Auditor(sys.argv[1])))
"""

# The kernel refuses to let a file grow, part-way through a write, as on a full disk.
FULL_DISK = """
import resource, sys
from legalrag_engine.audit.auditor import Auditor

auditor = Auditor(sys.argv[1])
auditor.entry("route").close().result()
lost = auditor.entry("answer")
lost.open()
lost._opened.result()
(segment,) = auditor.folder.glob("*.jsonl")
size, unlimited = segment.stat().st_size, resource.RLIM_INFINITY
resource.setrlimit(resource.RLIMIT_FSIZE, (size + 100, unlimited))
print(lost.close().exception())
assert segment.stat().st_size == size
resource.setrlimit(resource.RLIMIT_FSIZE, (unlimited, unlimited))
auditor.entry("check").close().result()
"""


def test_after_kill_9_nothing_acknowledged_is_lost_and_the_rest_is_closed(folder):
    noted, recorded = set(), set()
    for enough in (40, 100, 300):
        with subprocess.Popen(
            [sys.executable, "-c", WRITER, folder], stdout=subprocess.PIPE, text=True
        ) as writer:
            said = [writer.stdout.readline() for _ in range(enough)]
            writer.kill()
            for step, name in (line.split() for line in [*said, *writer.stdout] if line.endswith("\n")):
                (noted if step == "noted" else recorded).add(name)
    Auditor(folder).close()

    assert_sound(folder)
    records = list(read_records(folder))
    outcomes = {record.query_id: record.outcome for record in records}
    assert len(outcomes) == len(records) and noted <= outcomes.keys()
    assert {outcomes[name] for name in recorded} == {"refused"}
    assert list(outcomes.values()).count("interrupted") >= 3


def test_on_a_full_disk_the_query_fails_and_is_recorded_once_there_is_room(folder):
    done = subprocess.run(
        [sys.executable, "-c", FULL_DISK, folder], capture_output=True, text=True, check=True
    )
    assert done.stdout == "the audit log cannot be written: File too large\n"
    assert_sound(folder)
    found = [(record.kind, record.outcome) for record in read_records(folder)]
    assert found == [("route", "answered"), ("answer", "interrupted"), ("check", "answered")]


def test_the_loop_runs_during_an_fsync_and_those_who_wait_share_the_next(auditor, folder, monkeypatch):
    syncing, may_finish, syncs = threading.Event(), threading.Event(), []

    def held(descriptor):
        syncs.append(descriptor)
        syncing.set()
        may_finish.wait()

    async def query():
        async with auditor.entry("check"):
            pass

    async def many():
        first = asyncio.create_task(query())
        await asyncio.to_thread(syncing.wait)
        others = [asyncio.create_task(query()) for _ in range(50)]
        await asyncio.sleep(0)
        waiting = not any(task.done() for task in (first, *others))
        may_finish.set()
        await asyncio.gather(first, *others)
        return waiting

    monkeypatch.setattr(os, "fdatasync", held)
    assert asyncio.run(many())
    assert len(syncs) == 2 and len(list(read_records(folder))) == 51


def test_an_entry_is_written_once_and_closing_the_log_closes_the_rest(auditor, folder):
    twice, _ = auditor.entry("check"), auditor.entry("route")
    twice.close(ValueError())
    twice.close()
    auditor.close()
    assert [record.outcome for record in read_records(folder)] == ["failed", "aborted"]
    with pytest.raises(AuditError, match="closed"):
        auditor.entry("check").close().result()


def test_servers_with_no_folder_each_take_a_chain_and_free_it(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    with closing(Auditor(interface="http")) as first, closing(Auditor(interface="http")) as second:
        for auditor in (first, second):
            auditor.entry("route").close().result()
    with closing(Auditor(interface="http")) as third:
        assert [each.folder.name for each in (first, second, third)] == ["chain-1", "chain-2", "chain-1"]
    assert len(list(read_records(tmp_path / "legalrag" / "audit"))) == 2
    assert Auditor().folder is None


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(AuditError, match=r"cannot keep an audit log in .*file"):
        Auditor(tmp_path / "file" / "audit")
