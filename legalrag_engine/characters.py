"""One spelling for characters that look the same."""

import re
import unicodedata

_PLAIN = {
    **dict.fromkeys("\0\xad\ufeff\u200b\u2060", ""),
    **dict.fromkeys("\xa0\u2007\u2009\u202f", " "),
    **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"},
    "\u2011": "-",
}
_ODD = re.compile(f"[{''.join(_PLAIN)}]")


def plain(text: str) -> str:
    """Composed accents, ordinary spaces and hyphens, no ligatures and nothing invisible."""
    return unicodedata.normalize("NFC", _ODD.sub(lambda odd: _PLAIN[odd[0]], text))


def clean(text: str) -> str:
    """Plain characters on one line, with single spaces."""
    return " ".join(plain(text).split())
