"""Embeddings from any Hugging Face encoder or ColBERT checkpoint."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from cachetools import LRUCache
from numpy.typing import NDArray
from torch.nn.functional import normalize
from transformers import AutoModel

from legalrag_engine.encoding import DEFAULT_ENCODER
from legalrag_engine.encoding.bert import QuickBert, is_plain_bert
from legalrag_engine.encoding.checkpoint import colbert_projection, side_config
from legalrag_engine.encoding.loading import load_pretrained, pack_linears, padded_batches, pick_device
from legalrag_engine.kernels.maxsim import window_maxsim

Span = tuple[int, int]
Floats = NDArray[np.float32]

CONTEXT_TOKENS = 8  # read on each side of a chunk, so that no token is encoded at a cliff
CACHE_BYTES = 256 << 20


class Tokens(NamedTuple):
    vectors: torch.Tensor  # [tokens, width], each of unit length
    offsets: NDArray[np.int64]  # [tokens, 2], in characters
    pooled: torch.Tensor  # [width], the whole text

    def ranges(self, spans: Sequence[Span]) -> NDArray[np.int64]:
        """The half-open range of tokens that touches each span of characters."""
        starts, ends = np.array(spans, dtype=np.int64).reshape(-1, 2).T
        first = np.searchsorted(self.offsets[:, 1], starts, side="right")
        return np.stack([first, np.searchsorted(self.offsets[:, 0], ends)], axis=1)


class Alignment(NamedTuple):
    """Which spans of a sentence to look for, in which spans of which sources."""

    text: str
    words: Sequence[Span]
    sources: Sequence[tuple[str, Sequence[Span]]]


class Encoder:
    """Text of any length is read whole, in chunks. Methods take a list and return one result an item."""

    def __init__(self, name: str = DEFAULT_ENCODER, device: str | None = None) -> None:
        self.name = name
        self.device = pick_device(device)
        self._tokenizer, self._model = load_pretrained(AutoModel, name, self.device)
        self._quick = QuickBert(self._model) if is_plain_bert(self._model) else None
        if self._model.config.model_type in ("roberta", "xlm-roberta"):  # others may read the weights
            pack_linears(self._model)
        projection = colbert_projection(name, self._model.config.architectures or [])
        self._projection = None if projection is None else projection.float().to(self.device)
        self.width: int = self._model.config.hidden_size if projection is None else len(projection)
        self._pool_first = side_config(name, "1_Pooling/config.json").get("pooling_mode_cls_token", False)
        trained_length = side_config(name, "sentence_bert_config.json").get("max_seq_length") or 512
        positions = getattr(self._model.config, "max_position_embeddings", 514) - 2
        self._chunk = min(trained_length, positions) - 3 - 2 * CONTEXT_TOKENS
        self._frames = {as_query: self._frame(as_query) for as_query in (False, True)}
        self._sources: LRUCache[str, Tokens] = LRUCache(CACHE_BYTES, lambda tokens: tokens.vectors.nbytes + 1)

    def embed(self, texts: Sequence[str]) -> Floats:
        """One unit vector a text."""
        vectors = np.zeros((len(texts), self.width), np.float32)
        for first in range(0, len(texts), 256):  # token vectors are large: keep few of them at a time
            for row, tokens in enumerate(self.tokens(texts[first : first + 256]), first):
                vectors[row] = tokens.pooled.cpu().numpy()
        return vectors

    def maxsim(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each (query, text), the mean over the query's tokens of their best cosine in the text."""
        requests = [Alignment(query, [(0, len(query))], [(text, [(0, len(text))])]) for query, text in pairs]
        return [float(scores[0, 0]) for scores in self.align(requests)]

    def align(self, requests: Sequence[Alignment]) -> list[Floats]:
        """For each request, [words, windows]: the MaxSim of each word in each window of its sources."""
        requests = [Alignment(*request) for request in requests]  # callers without torch send plain tuples
        texts = list(dict.fromkeys(request.text for request in requests))
        queries = dict(zip(texts, self.tokens(texts, as_query=True), strict=True))
        sources = self._cached([text for request in requests for text, _ in request.sources])
        # Sentences of one answer share their sources and windows, and so share one launch.
        groups: dict[tuple[tuple[str, tuple[Span, ...]], ...], list[int]] = {}
        for number, request in enumerate(requests):
            groups.setdefault(tuple((text, tuple(spans)) for text, spans in request.sources), []).append(
                number
            )
        results: dict[int, Floats] = {}
        for windows, numbers in groups.items():
            members = [queries[requests[number].text] for number in numbers]
            best = self._best(members, [(sources[text], spans) for text, spans in windows])
            for number, tokens, rows in zip(numbers, members, best, strict=True):
                first, end = tokens.ranges(requests[number].words).T
                sums = np.concatenate([np.zeros((1, rows.shape[1]), np.float32), rows.cumsum(axis=0)])
                results[number] = (sums[end] - sums[first]) / np.maximum(end - first, 1)[:, None].astype("f")
        return [results[number] for number in range(len(requests))]

    @torch.inference_mode()
    def tokens(self, texts: Sequence[str], as_query: bool = False) -> list[Tokens]:
        if not texts:
            return []
        encoded = self._tokenizer(
            list(texts), add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        opening, closing = self._frames[as_query]
        rows, kept, owners = [], [], []
        for owner, ids in enumerate(encoded["input_ids"]):
            for start in range(0, max(len(ids), 1), self._chunk):
                end = min(start + self._chunk, len(ids))
                first = max(start - CONTEXT_TOKENS, 0)
                rows.append([*opening, *ids[first : end + CONTEXT_TOKENS], *closing])
                kept.append(slice(len(opening) + start - first, len(opening) + end - first))
                owners.append(owner)
        states = self._states(rows)
        chunks: list[list[int]] = [[] for _ in texts]
        for row, owner in enumerate(owners):
            chunks[owner].append(row)
        results = []
        for own, offsets in zip(chunks, encoded["offset_mapping"], strict=True):
            vectors = normalize(torch.cat([states[row][kept[row]] for row in own]), dim=-1)
            pooled = torch.cat([states[row][:1] if self._pool_first else states[row] for row in own]).mean(0)
            spans = np.array(offsets, dtype=np.int64).reshape(-1, 2)
            results.append(Tokens(vectors, spans, normalize(pooled, dim=-1)))
        return results

    def _frame(self, as_query: bool) -> tuple[list[int], list[int]]:
        """The special tokens before and after a text. ColBERT marks queries and documents apart."""
        framed = self._tokenizer("a", return_special_tokens_mask=True)
        special, ids = framed["special_tokens_mask"], framed["input_ids"]
        opening, closing = ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]
        if self._projection is not None:
            vocabulary = self._tokenizer.get_vocab()
            markers = ("[Q] ", "[unused0]") if as_query else ("[D] ", "[unused1]")
            opening += [vocabulary[marker] for marker in markers if marker in vocabulary][:1]
        return opening, closing

    def _states(self, rows: list[list[int]]) -> dict[int, torch.Tensor]:
        states: dict[int, torch.Tensor] = {}
        for numbers, ids, mask in padded_batches(rows, self._tokenizer.pad_token_id or 0, self.device):
            if self._quick:
                hidden = self._quick(ids, mask).float()
            else:
                hidden = self._model(input_ids=ids, attention_mask=mask.long()).last_hidden_state.float()
            if self._projection is not None:
                hidden = hidden @ self._projection.T
            states |= {number: hidden[row, : len(rows[number])] for row, number in enumerate(numbers)}
        return states

    def _cached(self, texts: Sequence[str]) -> dict[str, Tokens]:
        found = {text: self._sources[text] for text in texts if text in self._sources}
        missing = [text for text in dict.fromkeys(texts) if text not in found]
        for text, tokens in zip(missing, self.tokens(missing), strict=True):
            found[text] = tokens
            if tokens.vectors.nbytes < CACHE_BYTES:
                self._sources[text] = tokens
        return found

    def _best(self, queries: list[Tokens], sources: list[tuple[Tokens, Sequence[Span]]]) -> list[Floats]:
        firsts = np.cumsum([0, *(len(tokens.vectors) for tokens, _ in sources)])
        windows = [
            tokens.ranges(spans) + first for (tokens, spans), first in zip(sources, firsts, strict=False)
        ]
        best = window_maxsim(
            torch.cat([tokens.vectors for tokens in queries]),
            torch.cat([tokens.vectors for tokens, _ in sources]),
            torch.from_numpy(np.concatenate(windows)).to(self.device),
        )
        return np.split(
            best.cpu().numpy(), np.cumsum([len(tokens.vectors) for tokens in queries[:-1]], dtype=int)
        )
