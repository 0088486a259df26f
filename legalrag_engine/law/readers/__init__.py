"""One reader per format. Each turns a file into editions, or raises InputError with the reason."""

import io
from collections.abc import Iterable
from pathlib import PurePath

from legalrag_engine.errors import InputError
from legalrag_engine.law.model import Edition, Skipped
from legalrag_engine.law.readers import (
    akoma_ntoso,
    boe_xml,
    clml,
    eurlex,
    formex,
    jsonl,
    markdown,
    markup,
    normattiva_text,
    plain_text,
)
from legalrag_engine.law.readers.front_matter import split_front_matter
from legalrag_engine.law.sources import COMPRESSED

# Raise this when a reader's output changes, so that an update reads unchanged files again.
REVISION = 2
TEXT_SUFFIXES = (".md", ".markdown", ".txt")


def inner_path(name: str) -> PurePath:
    """A source's own name, without its archives and its compression."""
    path = PurePath(name.rpartition("!")[2] or name)
    while path.suffix[1:].lower() in COMPRESSED:
        path = path.with_suffix("")
    return path


def read(name: str, content: bytes) -> list[Edition | Skipped]:
    try:
        results = list(_read(inner_path(name), content))
    except InputError as error:
        return [Skipped(name, str(error))]
    except UnicodeDecodeError:
        return [Skipped(name, "not UTF-8 text: save it as UTF-8")]
    if not results:
        return [Skipped(name, "empty")]
    return [Skipped(name, result) if isinstance(result, str) else result for result in results]


def _read(path: PurePath, content: bytes) -> Iterable[Edition | str]:
    """A string among the results is the reason why part of the file was left out."""
    if not content.strip():
        return []
    match path.suffix.lower():
        case suffix if suffix in TEXT_SUFFIXES:
            return [_read_text(path, _decode(content))]
        case ".jsonl" | ".ndjson":
            return jsonl.read(_decode(content))
        case ".html" | ".htm" | ".xhtml":
            return [eurlex.read(content)]
        case ".xml" | ".akn" | ".clml":
            return _read_xml(content)
    raise InputError("not a format of legislation: expected .xml, .html, .md, .txt or .jsonl")


def _decode(content: bytes) -> str:
    if b"\0" in content:  # UTF-16 with no mark, or no text at all
        raise InputError("not UTF-8 text: save it as UTF-8")
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()


def _read_text(path: PurePath, text: str) -> Edition:
    header, body = split_front_matter(text)
    if header.keys() >= {"identifier", "country", "publication_date"} and path.suffix.lower() != ".txt":
        return markdown.read(path, header, body)
    return normattiva_text.read(body) or plain_text.read(path, header, body)


def _read_xml(content: bytes) -> Iterable[Edition | str]:
    root = markup.parse_xml(content)
    match markup.name(root):
        case "response":
            return [boe_xml.read(root)]
        case "Legislation":
            return clml.read(root)
        case "akomaNtoso":
            return [akoma_ntoso.read(root)]
        case "ACT" | "CONS.ACT":
            return [formex.read(root)]
        case "html":
            return [eurlex.read(content)]
        case "feed":
            raise InputError("a feed of changes or search results, with no text of law")
        case "DOC" | "CONS.DOC" | "CONS.DOC.GR":
            raise InputError("a Formex cover sheet: the text is in the file that it names")
    raise InputError(f"XML of no known legal format (its root is <{markup.name(root)}>)")
