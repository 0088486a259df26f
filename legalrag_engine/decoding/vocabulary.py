"""Tokens as bytes. A boundary can fall inside a token, and a character can span two."""

from collections.abc import Collection, Mapping, Sequence

from legalrag_engine._native import TokenTrie


class Vocabulary:
    def __init__(
        self, pieces: list[bytes], end_tokens: Collection[int], thinking: Mapping[int, bool] | None = None
    ) -> None:
        """`pieces` holds each token's bytes, which are empty for a control token.

        `thinking` holds the tokens that open (True) and close (False) a reasoning model's thinking.
        """
        self.thinking = thinking or {}
        self.pieces = pieces
        self.end_tokens = frozenset(end_tokens)
        self.trie = TokenTrie(pieces)
        self._token_of = {piece: token for token, piece in enumerate(pieces) if piece}

    def is_thinking(self, tokens: Sequence[int], before: bool = False) -> bool:
        """After `tokens`, if `before` held at their start."""
        return next((self.thinking[token] for token in reversed(tokens) if token in self.thinking), before)

    def spell(self, text: bytes) -> list[int]:
        """Tokens for the head of a token that was cut in two: longest match first."""
        tokens = []
        while text:
            size = next((n for n in range(len(text), 0, -1) if text[:n] in self._token_of), 0)
            if size:
                tokens.append(self._token_of[text[:size]])
            text = text[size or 1 :]
        return tokens
