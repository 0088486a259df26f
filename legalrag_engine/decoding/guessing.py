"""Legal answers copy their sources, so what follows the last few tokens there is a good guess."""

from collections.abc import Sequence

# Tokens to guess after a match of each length: the longer a copy has run, the longer it tends to go on.
GUESS_AFTER_MATCH = {8: 15, 4: 7, 3: 4, 2: 2}


class Guesser:
    def __init__(self, source: Sequence[int]) -> None:
        self._source = source
        self._searchable = _as_text(source)
        self._copying_from = 0  # of several matches, the next one after the last is the likeliest

    def guess(self, written: Sequence[int], limit: int) -> Sequence[int]:
        for length, count in GUESS_AFTER_MATCH.items():
            if len(written) >= length:
                tail = _as_text(written[-length:])
                at = self._searchable.find(tail, self._copying_from)
                if at >= 0 or (at := self._searchable.find(tail)) >= 0:
                    self._copying_from = at
                    return self._source[at + length : at + length + max(0, min(count, limit))]
        return ()


def _as_text(tokens: Sequence[int]) -> str:
    """One character for each token, so that str.find does the search."""
    return "".join(map(chr, tokens))
