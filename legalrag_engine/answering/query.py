"""A question with all that comes with it, checked once for every interface."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct

from legalrag_engine.errors import InputError
from legalrag_engine.results.document import Document
from legalrag_engine.settings import Settings

MAX_DOCUMENTS = 256
MAX_DOCUMENT_CHARACTERS = 2_000_000

DocumentLike = Document | Mapping[str, Any] | str


class Turn(Struct, frozen=True):
    role: Literal["system", "user", "assistant"]
    content: str


class Query(Struct, frozen=True):
    question: str
    documents: tuple[Document, ...]
    history: tuple[Turn, ...]
    settings: Settings


def make_query(
    question: str,
    documents: Iterable[DocumentLike] | DocumentLike | None,
    history: Sequence[Turn | Mapping[str, str]] | None,
    settings: Settings,
) -> Query:
    if not isinstance(question, str) or not question.strip():
        raise InputError("the question is empty")
    try:
        turns = msgspec.convert(history or (), tuple[Turn, ...])
    except msgspec.ValidationError as error:
        raise InputError(f"context: {error}") from None
    turns = tuple(Turn(turn.role, _composed(turn.content, "an earlier turn")) for turn in turns)
    return Query(_composed(question, "the question").strip(), checked_documents(documents), turns, settings)


def checked_documents(given: Iterable[DocumentLike] | DocumentLike | None) -> tuple[Document, ...]:
    """Each with an id of its own. The text is left as it is, so that evidence offsets point into it."""
    items = [given] if isinstance(given, Document | Mapping | str) else list(given or ())
    if len(items) > MAX_DOCUMENTS:
        raise InputError(f"there are {len(items)} documents, and the limit is {MAX_DOCUMENTS}")
    documents: dict[str, Document] = {}
    for number, item in enumerate(items, 1):
        try:
            document = msgspec.convert({"text": item} if isinstance(item, str) else item, Document)
        except msgspec.ValidationError as error:
            raise InputError(f"document {number}: {error}") from None
        name = document.id or f"document {number}"
        if not document.text.strip():
            raise InputError(f"document {number} is empty")
        if name in documents:
            raise InputError(f"two documents have the id {name!r}")
        for text in (name, document.title, document.text):
            _check(text, f"document {number}")
        documents[name] = msgspec.structs.replace(document, id=name)
    return tuple(documents.values())


def _composed(text: str, what: str) -> str:
    _check(text, what)
    return unicodedata.normalize("NFC", text)


def _check(text: str, what: str) -> None:
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(f"{what} is longer than {MAX_DOCUMENT_CHARACTERS:,} characters")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{what} is not valid Unicode") from None
