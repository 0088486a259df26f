"""An answer's pieces as an OpenAI chat completion, whole or in chunks."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from legalrag_engine.results.answer import Answer, Piece, TokenLogprob
from legalrag_engine.settings import FINGERPRINT

ID_PREFIX = "chatcmpl-"

Json = dict[str, Any]


class Reply:
    def __init__(self, query_id: str, model: str, logprobs: bool) -> None:
        self._head: Json = {
            "id": ID_PREFIX + query_id,
            "created": int(time.time()),
            "model": model,
            "system_fingerprint": FINGERPRINT,
        }
        self._with_logprobs = logprobs
        self._pieces: list[Piece] = []

    def completion(self, pieces: Sequence[Piece]) -> Json:
        answer = pieces[-1].answer
        assert answer
        message = {
            "role": "assistant",
            "content": answer.text,
            "refusal": None,
            "annotations": list(_annotations(pieces, answer)),
        }
        choice = {
            "index": 0,
            "message": message,
            "logprobs": self._logprobs(pieces),
            "finish_reason": answer.finish_reason,
        }
        extras = {"usage": _usage(answer), "legalrag": answer}
        return {**self._head, "object": "chat.completion", "choices": [choice], **extras}

    def chunks(self, piece: Piece, include_usage: bool) -> Iterator[Json]:
        if not self._pieces:
            self._head |= {"usage": None} if include_usage else {}
            yield self._chunk({"role": "assistant", "content": ""})
        self._pieces.append(piece)
        if piece.text:
            yield self._chunk({"content": piece.text}, logprobs=self._logprobs([piece]))
        if answer := piece.answer:
            # The OpenAI client's stream helper merges list entries by their index.
            notes = [{"index": i, **note} for i, note in enumerate(_annotations(self._pieces, answer))]
            delta = {"annotations": notes} if notes else {}
            yield {**self._chunk(delta, finish_reason=answer.finish_reason), "legalrag": answer}
            if include_usage:
                yield {**self._chunk({}), "choices": [], "usage": _usage(answer)}

    def _chunk(self, delta: Json, logprobs: Json | None = None, finish_reason: str | None = None) -> Json:
        choice = {"index": 0, "delta": delta, "logprobs": logprobs, "finish_reason": finish_reason}
        return {**self._head, "object": "chat.completion.chunk", "choices": [choice]}

    def _logprobs(self, pieces: Sequence[Piece]) -> Json | None:
        if not self._with_logprobs:
            return None
        entries = [
            {**_token(entry), "top_logprobs": [_token(other) for other in entry.alternatives]}
            for piece in pieces
            for entry in piece.logprobs
        ]
        return {"content": entries, "refusal": None}


def _token(entry: TokenLogprob) -> Json:
    text = entry.token.decode(errors="replace")
    return {"token": text, "bytes": list(entry.token), "logprob": max(entry.logprob, -9999.0)}


def _usage(answer: Answer) -> Json:
    prompt, completion = answer.usage.prompt_tokens, answer.usage.completion_tokens
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}


def _annotations(pieces: Sequence[Piece], answer: Answer) -> Iterator[Json]:
    linked = {source.id: source for source in answer.sources if source.url}
    end = 0
    for piece in pieces:
        end += len(piece.text)
        if piece.sentence and piece.sentence.status in ("verified", "quoted"):
            span = {"start_index": end - len(piece.text.lstrip()), "end_index": end}
            for name in dict.fromkeys(evidence.source for evidence in piece.sentence.evidence):
                if source := linked.get(name):
                    citation = {**span, "url": source.url, "title": source.name}
                    yield {"type": "url_citation", "url_citation": citation}
