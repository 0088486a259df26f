"""Fetch one instrument, and keep only files that read as that instrument."""

import hashlib
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from legalrag_engine.law import readers
from legalrag_engine.law.fetch.publishers import PUBLISHERS
from legalrag_engine.law.fetch.session import FetchError, Session
from legalrag_engine.law.model import Edition, Skipped
from legalrag_engine.law.sources import Source, open_sources


def download(
    session: Session, publisher: str, identifier: str, languages: Sequence[str], folder: Path
) -> list[Path]:
    """Files are named by their content, so that a later version never overwrites an earlier one."""
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as scratch:
        kept: dict[str, bytes] = {}
        for suffix, content in PUBLISHERS[publisher].fetch(session, identifier, languages):
            received = Path(scratch, "received" + suffix)
            received.write_bytes(content)
            for source in _copies_of(identifier, received):
                digest = hashlib.sha256(source.content).hexdigest()[:12]
                kept[re.sub(r"[^\w.-]", "_", identifier) + f"_{digest}{Path(source.name).suffix}"] = (
                    source.content
                )
        for name, content in kept.items():
            Path(scratch, name).write_bytes(content)
            Path(scratch, name).replace(folder / name)
    return [folder / name for name in kept]


def _copies_of(identifier: str, received: Path) -> list[Source]:
    copies, reason = [], "an empty archive"
    for source in open_sources(received):
        for result in [source] if isinstance(source, Skipped) else readers.read(source.name, source.content):
            if not isinstance(result, Edition):
                reason = result.reason
            elif not result.provisions:
                reason = "no text, only its description"
            elif not _same_instrument(result.instrument.id, identifier):
                reason = f"another instrument, {result.instrument.id}"
            elif isinstance(source, Source):
                copies.append(source)
    if not copies:
        raise FetchError(f"what the publisher sent is unusable: {reason}")
    return copies


def _same_instrument(found: str, asked: str) -> bool:
    """An Act older than 1963 is asked for by calendar year, and comes back under its regnal year."""
    one, other = found.split("/"), asked.split("/")
    return found == asked or (len(one) == 4 and (one[0], one[-1]) == (other[0], other[-1]))
