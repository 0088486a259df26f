"""One vector a passage, computed once for each distinct wording."""

import hashlib
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from legalrag_engine.retrieval.index.passages import Passage

# Sentence encoders are trained on about this much text, and a provision opens with its subject.
EMBEDDED_CHARACTERS = 256


def embedded_text(passage: Passage) -> str:
    subject = passage.provision.heading or " ".join(passage.provision.division[-1:])
    return f"{subject}. {passage.text[:EMBEDDED_CHARACTERS]}".lstrip(". ")


class Embedder:
    def __init__(self, name: str) -> None:
        self._name = name
        self._known: dict[bytes, Any] = {}

    def remember(self, wordings: Iterable[bytes], vectors: Iterable[Any]) -> None:
        """Vectors of rows that an update removes, most of which come back unchanged."""
        self._known.update(zip(wordings, vectors, strict=True))

    def embed(self, texts: list[str]) -> tuple[list[bytes], Any]:
        """A digest of each text, and their vectors as one matrix."""
        wordings = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts]
        new = {key: text for key, text in zip(wordings, texts, strict=True) if key not in self._known}
        fresh = dict(zip(new, self._encoder.embed(list(new.values())), strict=True)) if new else {}
        vectors = [fresh[key] if key in fresh else self._known[key] for key in wordings]
        return wordings, np.array(vectors, dtype=np.float16)

    @cached_property
    def _encoder(self) -> Any:
        from legalrag_engine.encoding.encoder import Encoder

        return Encoder(self._name)
