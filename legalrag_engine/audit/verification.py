"""Walk a chain once, holding one record at a time, and stop at the first that is wrong."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from legalrag_engine.audit import layout
from legalrag_engine.audit.checkpoint import Checkpoint, read_checkpoint
from legalrag_engine.audit.hashing import is_intact
from legalrag_engine.audit.reading import Line, lines
from legalrag_engine.errors import InputError

Problem = Literal["edited", "removed", "reordered", "checkpoint"]


class Fault(Struct):
    problem: Problem
    sequence: int | None  # of the first record that is not as it was written
    message: str


class Report(Struct):
    chain: str
    records: int = 0
    erased: int = 0
    signed_through: int = 0
    fault: Fault | None = None


class _Link(Struct):
    sequence: int
    query_id: str
    previous_hash: str | None
    audit_hash: str
    erased_at: str | None


def verify_log(
    folder: layout.Folder, kept: Sequence[Checkpoint] = (), public_key: str | None = None, start: int = 1
) -> list[Report]:
    """One report a chain. `kept` are checkpoints from elsewhere; a chain may begin as late as `start`."""
    chains = layout.chains(folder)
    if len(chains) == 1:
        return [verify_chain(chains[0], kept, public_key, start)]
    keys = [own.public_key if (own := read_checkpoint(chain)) else None for chain in chains]
    reports = [
        verify_chain(chain, [c for c in kept if c.public_key == key], public_key, start)
        for chain, key in zip(chains, keys, strict=True)
    ]
    for key in sorted({checkpoint.public_key for checkpoint in kept}.difference(keys)):
        reports.append(Report(str(folder), fault=Fault("removed", 1, f"no chain here has the key {key}")))
    return reports


def verify_chain(
    chain: Path, kept: Sequence[Checkpoint] = (), public_key: str | None = None, start: int = 1
) -> Report:
    report = Report(str(chain))
    own = read_checkpoint(chain)  # before the records, so that a running writer is never behind it
    checkpoints = [*kept, own] if own else list(kept)
    report.fault = _walk(chain, checkpoints, start, report) or _badly_signed(checkpoints, public_key)
    if not (report.fault or checkpoints):
        message = f"{layout.CHECKPOINT} is missing, so nothing shows that the end was not cut off"
        report.fault = Fault("checkpoint", None, message)
    if not report.fault:
        report.signed_through = max(checkpoint.sequence for checkpoint in checkpoints)
    return report


def _walk(chain: Path, checkpoints: Sequence[Checkpoint], start: int, report: Report) -> Fault | None:
    signed: dict[int, set[str | None]] = {}
    for checkpoint in filter(Checkpoint.is_signed, checkpoints):
        signed.setdefault(checkpoint.sequence, set()).add(checkpoint.audit_hash)
    rest = (line for path in layout.segments(chain) for line in lines(path))
    expected, previous = start, None
    for line in rest:
        try:
            link = line.decode(_Link)
        except InputError as error:
            return Fault("edited", expected, f"record {expected} cannot be read: {error}")
        if not report.records:
            expected = min(max(link.sequence, 1), start)
        where = f"(query {link.query_id}; {line.place})"
        if not _is_as_written(line):
            return Fault("edited", expected, f"record {expected} was edited {where}")
        if link.sequence != expected:
            moved = link.sequence < expected or _comes_later(expected, rest)
            message = f"record {expected} {'is out of order' if moved else 'was removed'}"
            problem: Problem = "reordered" if moved else "removed"
            return Fault(problem, expected, f"{message}: record {link.sequence} is in its place {where}")
        if report.records and link.previous_hash != previous:
            message = f"record {expected - 1} was edited and hashed again, or the next was replaced {where}"
            return Fault("edited", expected - 1, message)
        if signed.get(expected, {link.audit_hash}) != {link.audit_hash}:
            message = (
                f"record {expected} is not the one that a checkpoint signed: it or an earlier one was edited"
            )
            return Fault("edited", expected, f"{message} {where}")
        expected, previous = expected + 1, link.audit_hash
        report.records += 1
        report.erased += link.erased_at is not None
    if (last := max(signed, default=0)) >= expected:
        return Fault(
            "removed", expected, f"record {expected} was removed: a checkpoint signed {last} records"
        )
    return None


def _is_as_written(line: Line) -> bool:
    try:
        return is_intact(json.loads(line.content, object_pairs_hook=_without_repeats))
    except (ValueError, RecursionError):
        return False


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a repeated name, one reader would see the value that was hashed, and another the forged one."""
    if len(found := dict(members)) < len(members):
        raise ValueError
    return found


def _comes_later(sequence: int, rest: Iterator[Line]) -> bool:
    try:
        return any(line.decode(_Link).sequence == sequence for line in rest)
    except InputError:
        return False


def _badly_signed(checkpoints: Sequence[Checkpoint], public_key: str | None) -> Fault | None:
    for checkpoint in checkpoints:
        name = f"the checkpoint of {checkpoint.timestamp}"
        if not checkpoint.is_signed():
            return Fault("checkpoint", None, f"{name} has a wrong signature")
        if checkpoint.public_key != (public_key or checkpoints[0].public_key).lower():
            return Fault("checkpoint", None, f"{name} was signed with another key")
    return None
