"""Sources, attempts and sentences as the record keeps them."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from legalrag_engine.audit.hashing import digest
from legalrag_engine.audit.privacy import Censor
from legalrag_engine.audit.record import (
    Action,
    CacheAction,
    RetrievalContext,
    Source,
    Step,
    Subspan,
    writable,
)
from legalrag_engine.results.answer import Attempt
from legalrag_engine.results.document import Document
from legalrag_engine.results.route import CitedVersion
from legalrag_engine.results.sentence import Evidence, Sentence

_REASON_CODE = re.compile(r"[a-z_]{1,40}")


class Trail:
    def __init__(self, sources: Sequence[Document], censor: Censor) -> None:
        self._sources, self._censor = sources, censor
        self._index = {source.id: index for index, source in enumerate(sources)}

    def context(self, versions: Mapping[str, CitedVersion], prompt_tokens: int) -> RetrievalContext:
        sources = [self._source(source, versions.get(source.id)) for source in self._sources]
        return RetrievalContext(
            chunks_retrieved=len(sources),
            total_tokens=prompt_tokens,
            source_ids=[source.chunk_id for source in sources if source.chunk_id],
            sources=sources,
        )

    def attempt(self, attempt: Attempt) -> Step:
        verified = attempt.action == "released" and attempt.verdict is not None
        cache: CacheAction = "TRUNCATED" if attempt.action == "cut" else "LOCKED" if verified else "KEPT"
        return replace(
            self.sentence(attempt.sentence, attempt, attempt.action),
            kv_cache_action=cache,
            corrective_prefix_injected=attempt.correction is not None,
            correction_text=self._censor.private(attempt.correction),
            rollback_count=attempt.retry,
            escalated=attempt.escalated,
            discarded_tokens=attempt.discarded_tokens,
            latency_ms=round(attempt.judge_ms, 3),
            rollback_ms=attempt.rollback_ms and round(attempt.rollback_ms, 3),
        )

    def sentence(self, index: int, judged: Sentence | Attempt, action: Action) -> Step:
        spans = [self._subspan(evidence) for evidence in judged.evidence]
        # A user's own judge may give prose as its reason, and prose has to be erasable.
        coded = judged.reason is None or _REASON_CODE.fullmatch(judged.reason)
        return Step(
            sentence_index=index,
            text=self._censor.masked(judged.text),
            verdict=judged.verdict,
            reason=judged.reason if coded else "other",
            reason_text=None if coded else self._censor.masked(judged.reason),
            confidence=judged.confidence,
            source_subspan=spans[0] if spans else None,
            other_subspans=spans[1:],
            action=action,
        )

    def _source(self, source: Document, version: CitedVersion | None) -> Source:
        return Source(
            chunk_id=self._censor.masked(source.id),
            source_hash=digest(source.text.encode()),
            characters=len(source.text),
            instrument=source.instrument if version else None,
            article=source.article if version else None,
            version=version,
        )

    def _subspan(self, evidence: Evidence) -> Subspan:
        return Subspan(
            source_index=self._index.get(evidence.source),
            chunk_id=self._censor.masked(evidence.source),
            char_range=(writable(evidence.start), writable(evidence.end)),
            subspan_text=self._censor.masked(evidence.text),
        )
