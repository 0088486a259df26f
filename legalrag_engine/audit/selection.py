"""Which records a command is about."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from legalrag_engine.audit import layout
from legalrag_engine.audit.keys import Key
from legalrag_engine.audit.reading import chain_records
from legalrag_engine.audit.record import Record


@dataclass(frozen=True)
class Selection:
    """The records that meet every condition given."""

    ids: Collection[str] = ()
    session: str | None = None
    question: str | None = None
    since: datetime | None = None
    before: datetime | None = None

    def test_for(self, chain: Path) -> Callable[[Record], bool]:
        query_hash = None if self.question is None else Key.read(chain).hash_question(self.question)
        return lambda record: (
            (not self.ids or record.query_id in self.ids)
            and self.session in (None, record.session_id)
            and query_hash in (None, record.query_hash)
            and (self.since is None or record.timestamp >= self.since)
            and (self.before is None or record.timestamp < self.before)
        )

    def records(self, folder: layout.Folder) -> Iterator[Record]:
        chains = layout.chains(folder)
        return (record for chain in chains for record in filter(self.test_for(chain), chain_records(chain)))
