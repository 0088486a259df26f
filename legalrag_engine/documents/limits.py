"""How large a source may be."""

from legalrag_engine.errors import InputError

MAX_BYTES = 256 << 20  # the file, with its pictures
MAX_MARKUP_BYTES = 64 << 20  # HTML, or a Word file's XML once unpacked
MAX_CHARACTERS = 10_000_000
MAX_PAGES = 3000


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(f"it holds more than {MAX_CHARACTERS:,} characters: split it")


def check_markup(size: int) -> None:
    if size > MAX_MARKUP_BYTES:
        raise InputError(f"it holds more than {MAX_MARKUP_BYTES >> 20} MiB of markup: split it")
