"""Verdicts kept on disk as they come, so that a long run resumes."""

import asyncio
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from tqdm import tqdm

import legalrag_engine
from grounded.sets import digest
from legalrag_engine.judging import ResolvedJudge
from legalrag_engine.judging.labelled import LabelledRow

AT_ONCE = 8


def our_version() -> str:
    """Changes with anything that could change one of our verdicts."""
    package = Path(legalrag_engine.__file__).parent
    files = [
        path
        for layer in ("judging", "encoding", "routing")
        for path in sorted((package / layer).rglob("*.*"))
    ]
    return sha256(b"".join(path.read_bytes() for path in files if path.suffix != ".pyc")).hexdigest()[:12]


async def passes(judge: ResolvedJudge, rows: Sequence[LabelledRow], log: Path | None) -> list[bool]:
    lines = log.read_text().splitlines() if log and log.exists() else []
    known = {line[:-2]: line[-1] == "1" for line in lines if line[-2:] in (" 0", " 1")}
    keys = [digest(row.claim).hex() for row in rows]
    missing = [(key, row) for key, row in zip(keys, rows, strict=True) if key not in known]
    for first in tqdm(range(0, len(missing), AT_ONCE), unit="batch", leave=False, disable=None):
        batch = missing[first : first + AT_ONCE]
        judgements = await asyncio.gather(*(judge(row.claim) for _, row in batch))
        new = {key: judgement.passed for (key, _), judgement in zip(batch, judgements, strict=True)}
        known |= new
        if log:
            with log.open("a") as file:
                file.writelines(f"{key} {passed:d}\n" for key, passed in new.items())
    return [known[key] for key in keys]
