"""The files behind `--source`."""

from collections.abc import Iterable
from pathlib import Path

from legalrag_engine.errors import InputError
from legalrag_engine.results.document import Document


def read_source(path: str | Path) -> Document:
    file = Path(path)
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text: save it as UTF-8") from None
    if "\0" in text:
        raise InputError(f"{file} is not UTF-8 text: save it as UTF-8")
    if not text.strip():
        raise InputError(f"{file} is empty")
    return Document(id=str(path), title=file.stem, text=text)


def read_sources(paths: Iterable[str]) -> list[Document]:
    return [read_source(path) for path in dict.fromkeys(paths)]
