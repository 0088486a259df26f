"""One reader per format. Each turns a file into editions, or raises InputError with the reason."""

from collections.abc import Iterable
from pathlib import PurePath

from legalrag_engine.errors import InputError
from legalrag_engine.law.model import Edition, Skipped
from legalrag_engine.law.readers import jsonl, markdown

# Raise this when a reader's output changes, so that an update reads unchanged files again.
REVISION = 1

_COMPRESSION = (".gz", ".bz2", ".xz", ".zst")


def read(name: str, content: bytes) -> list[Edition | Skipped]:
    path = PurePath(name.rpartition("!")[2] or name)
    if path.suffix.lower() in _COMPRESSION:
        path = path.with_suffix("")
    try:
        results = list(_read(path, content))
    except InputError as error:
        return [Skipped(name, str(error))]
    except UnicodeDecodeError:
        return [Skipped(name, "not UTF-8 text")]
    if not results:
        return [Skipped(name, "empty")]
    return [Skipped(name, result) if isinstance(result, str) else result for result in results]


def _read(path: PurePath, content: bytes) -> Iterable[Edition | str]:
    """A string among the results is the reason why part of the file was left out."""
    match path.suffix.lower():
        case ".md" | ".markdown":
            return [markdown.read(path, content.decode("utf-8-sig"))]
        case ".jsonl" | ".ndjson":
            return jsonl.read(content.decode("utf-8-sig"))
    raise InputError("not a format of legislation: expected .xml, .html, .md, .txt or .jsonl")
