"""Legal answers copy their sources, the question and themselves: what followed the last few tokens there
is a good guess."""

from collections.abc import Sequence

# Tokens to guess after a match of each length: the longer a copy has run, the longer it tends to go on.
GUESS_AFTER_MATCH = {6: 15, 3: 8, 2: 5, 1: 2}


class Guesser:
    def __init__(self, source: Sequence[int]) -> None:
        """With no source it guesses nothing."""
        self._source = _as_text(source)
        self._copying_from = 0  # of several matches, the next one after the last is the likeliest

    def guess(self, written: Sequence[int], limit: int, quoting: bool = False) -> list[int]:
        """A locked quotation can only copy or close, so any match there is trusted like the longest."""
        if not self._source or limit <= 0:
            return []
        text = self._source + _as_text(written)
        for length, count in GUESS_AFTER_MATCH.items():
            if len(written) >= length:
                tail = text[-length:]
                if (at := text.find(tail, self._copying_from, -1)) >= 0 or (
                    at := text.find(tail, 0, -1)
                ) >= 0:
                    self._copying_from = at
                    count = min(limit, max(GUESS_AFTER_MATCH.values()) if quoting else count)
                    return list(map(ord, text[at + length : at + length + count]))
        return []


def _as_text(tokens: Sequence[int]) -> str:
    """One character for each token, so that str.find does the search."""
    return "".join(map(chr, tokens))
