"""A sentence with its sources, as `check --batch` reads it, and with its label, as `calibrate` does."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from legalrag_engine.judging.protocol import Claim
from legalrag_engine.results.document import Document


class Row(Struct, frozen=True, kw_only=True, omit_defaults=True):
    sentence: str
    source: str = ""
    documents: tuple[Document, ...] = ()
    question: str = ""
    previous: tuple[str, ...] = ()

    @property
    def claim(self) -> Claim:
        documents = [d if d.id else replace(d, id=f"document-{n}") for n, d in enumerate(self.documents, 1)]
        if self.source.strip():
            documents.insert(0, Document(id="source", text=self.source))
        return Claim(self.sentence, tuple(documents), self.question, self.previous)


class LabelledRow(Row, frozen=True, kw_only=True, omit_defaults=True):
    label: Literal["supported", "contradicted", "unsupported"]
    group: str | int = ""  # rows of one group are never split between fitting and testing
    kind: str = ""
    lang: str = ""

    @property
    def is_right(self) -> bool:
        return self.label == "supported"
