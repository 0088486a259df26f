"""A lawyer's own file as a source: text, PDF, Word or HTML. Whatever is left out is named."""

import os
import re
import warnings
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from legalrag_engine.characters import plain
from legalrag_engine.documents.limits import MAX_BYTES, check_length
from legalrag_engine.errors import InputError
from legalrag_engine.results.document import Document

# Each module has `read(content, notify) -> str`, and is imported only for a file of its kind.
_READERS = {".pdf": "pdf", ".docx": "word", ".docm": "word", ".dotx": "word"}
_READERS |= dict.fromkeys((".html", ".htm", ".xhtml"), "html")
_UNREAD = (".doc", ".rtf", ".odt", ".pages", ".wpd", ".xls", ".xlsx", ".pptx", ".msg", ".eml", ".mht")


def read_document(path: str | os.PathLike[str], notify: Callable[[str], object] = warnings.warn) -> Document:
    """`notify` gets one line for each kind of content that the text leaves out."""
    file = Path(path).expanduser()
    name = os.fsencode(path).decode(errors="replace")
    try:
        text = _extract(file, lambda notice: notify(f"{name}: {notice}"))
        check_length(len(text))
        text = plain(re.sub("\r\n?", "\n", text))
        if not text.strip():
            raise InputError("it is empty, or holds no text")
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
    return Document(id=name, title=Path(name).stem, text=text)


def _extract(file: Path, notify: Callable[[str], object]) -> str:
    suffix = file.suffix.lower()
    if suffix in _UNREAD:
        raise InputError(f"{suffix} files are not read: save it as DOCX, PDF or UTF-8 text")
    with file.open("rb") as stream:
        too_large = os.fstat(stream.fileno()).st_size > MAX_BYTES
        if too_large or len(content := stream.read(MAX_BYTES + 1)) > MAX_BYTES:  # a pipe has no size
            raise InputError(f"it is larger than {MAX_BYTES >> 20} MiB: split it")
    if reader := "pdf" if content.startswith(b"%PDF-") else _READERS.get(suffix):
        return str(import_module(f"{__name__}.{reader}").read(content, notify))
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError("it is not UTF-8 text: save it as UTF-8")
    return text
