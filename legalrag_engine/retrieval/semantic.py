"""The encoder's part in a search: the question's vector, then late-interaction reranking."""

from typing import Any

from msgspec.structs import replace

from legalrag_engine.encoding import ModelWorker, encoder_in
from legalrag_engine.retrieval.hit import Hit
from legalrag_engine.retrieval.ranking import MAXSIM_WEIGHT

RERANKED_CHARACTERS = 400


class Semantic:
    def __init__(self, encoder: str, worker: ModelWorker | None) -> None:
        self._owns_worker = worker is None
        self._model = encoder_in(worker or ModelWorker(), encoder)

    def embed(self, question: str) -> Any:
        return self._model.submit("embed", question).result()

    def rerank(self, question: str, hits: list[Hit]) -> list[Hit]:
        scores = [self._model.submit("maxsim", (question, reranked_text(hit))) for hit in hits]
        rescored = [
            replace(hit, score=hit.score + MAXSIM_WEIGHT * score.result())
            for hit, score in zip(hits, scores, strict=True)
        ]
        return sorted(rescored, key=lambda hit: -hit.score)

    def close(self) -> None:
        if self._owns_worker:
            self._model.worker.close()


def reranked_text(hit: Hit) -> str:
    return f"{hit.heading or ''}\n{hit.text[slice(*hit.passage)][:RERANKED_CHARACTERS]}".strip()
