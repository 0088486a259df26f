"""The scheduler's half of the state machine: one request's tokens, split into sentences."""

from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from itertools import takewhile
from operator import eq

from msgspec.structs import replace

from legalrag_engine._native import QuoteLock, SentenceScanner
from legalrag_engine.decoding.guessing import Guesser
from legalrag_engine.decoding.messages import Drafted, Ended, Event, FinishReason, Start
from legalrag_engine.decoding.vocabulary import Vocabulary
from legalrag_engine.law.number_words import NUMBER_WORDS
from legalrag_engine.law.numbering import fold
from legalrag_engine.results.answer import TokenLogprob
from legalrag_engine.settings import DEFAULT_MAX_TOKENS, DEFAULT_MAX_TOKENS_WITH_THINKING

WORDS_AFTER_FIGURE = 4
_NUMBER_WORDS = frozenset().union(*NUMBER_WORDS.values())


class Draft:
    """Everything after the prompt. Byte offsets count from the start of the current epoch."""

    def __init__(self, start: Start, vocabulary: Vocabulary, max_context: int) -> None:
        self.tokens: list[int] = []  # corrections included
        self.epoch = 0
        self.kept_sentences = 0
        self.verified_tokens = 0  # tokens[:verified_tokens] may be published to the tree
        self._request = start.request
        self._prompt_length = len(start.prompt)
        self._vocabulary = vocabulary
        self._room = max_context - len(start.prompt)
        self._prompted_to_think = vocabulary.is_thinking(start.prompt)
        default_limit = DEFAULT_MAX_TOKENS_WITH_THINKING if self._prompted_to_think else DEFAULT_MAX_TOKENS
        self._max_tokens = start.sampling.max_tokens or default_limit
        self._stops = [stop.encode() for stop in start.sampling.stop]
        # Bytes that may yet turn out to open a stop string are kept from the scanner.
        self._holdback = max(map(len, self._stops), default=1) - 1
        self._end_tokens = frozenset() if start.sampling.ignore_eos else vocabulary.end_tokens
        self._watch_figures = start.watch_figures
        self._quote_lock = QuoteLock(start.quotable) if start.quotable else None
        self._guesser = Guesser(start.guess_from)
        self._all_verified = True
        self._earlier_answer: list[int] = []  # kept in earlier epochs, without their corrections
        self._earlier_text = b""
        self._open_epoch(correction_start=0)

    def _open_epoch(self, correction_start: int) -> None:
        self.ended = False
        self._correction_start = correction_start
        self._base = len(self.tokens)
        allowance = max(1, self._max_tokens - len(self._earlier_answer))
        self.token_limit = min(self._base + allowance, self._room)
        self._thinking = self._vocabulary.is_thinking(self.tokens, self._prompted_to_think)
        self._scanner = SentenceScanner()
        self._text = bytearray()
        self._token_ends: list[int] = []
        self._logprobs: list[TokenLogprob] = []
        self._scanned = 0
        self._words_to_watch = 0
        self._kept_end = 0
        self._pending_ends: deque[int] = deque()
        if self._quote_lock:  # a quotation that the kept text leaves open is still open to the reader
            self._quote_lock.reset()
            self._quote_lock.feed(self._earlier_text)

    @property
    def answer_tokens(self) -> list[int]:
        """What counts toward `max_tokens` and the penalties."""
        return self._earlier_answer + self.tokens[self._base :]

    @property
    def awaits_verdict(self) -> bool:
        return bool(self._pending_ends)

    def allowed_tokens(self) -> list[int] | None:
        """Inside a quotation, the only tokens that may come next."""
        lock = self._quote_lock
        return lock.allowed(self._vocabulary.trie) if lock and lock.is_open and not self._thinking else None

    def guess(self, limit: int) -> Sequence[int]:
        """Likely next tokens, few enough that the one after them still fits."""
        room = 0 if self.ended else self.token_limit - len(self.tokens) - 1
        quoting = self._quote_lock is not None and self._quote_lock.is_open
        return self._guesser.guess(self.tokens, min(limit, room), quoting)

    def push(self, token: int, logprob: TokenLogprob | None = None) -> list[Event]:
        self.tokens.append(token)
        if token in self._end_tokens:
            return self._end("stop", len(self._text))
        self._thinking = self._vocabulary.thinking.get(token, self._thinking)
        piece = b"" if self._thinking else self._vocabulary.pieces[token]
        self._text += piece
        self._token_ends.append(len(self._text))
        if self._quote_lock:
            self._quote_lock.feed(piece)
        if logprob:
            self._logprobs.append(logprob)
        stops = [at for stop in self._stops if (at := self._text.find(stop, self._scanned)) >= 0]
        if stops:
            return self._end("stop", min(stops))
        if len(self.tokens) >= self.token_limit:
            return self._end("length", len(self._text))
        events = self._scan(len(self._text) - self._holdback)
        if self._watch_figures and piece[:1].isspace():
            events += self._watch(self._token_start(len(self._token_ends) - 1))
        return events

    def keep(self, verified: bool) -> None:
        """Settle the oldest pending sentence."""
        self._kept_end = self._pending_ends.popleft()
        self.kept_sentences += 1
        self._all_verified &= verified
        if self._all_verified:
            self.verified_tokens = self._base + self._tokens_before(self._kept_end)

    def cut(self, correction: Sequence[int]) -> tuple[int, int]:
        """Replace all after the last kept sentence. Returns how many tokens stay as they were, and
        how many generated ones were discarded."""
        whole = self._tokens_before(self._kept_end) if self._kept_end else 0
        discarded = len(self.tokens) - self._base - whole
        if self._kept_end:
            head = self._vocabulary.spell(bytes(self._text[self._token_start(whole) : self._kept_end]))
            self._earlier_answer += self.tokens[self._base : self._base + whole] + head
            self._earlier_text += self._text[: self._kept_end]
            unchanged, replacement = self._base + whole, [*head, *correction]
        else:
            # The last correction led nowhere, so the new one takes its place.
            unchanged, replacement = self._correction_start, list(correction)
        reused = sum(takewhile(bool, map(eq, self.tokens[unchanged:], replacement)))
        self.tokens[unchanged:] = replacement
        self.epoch += 1
        self._open_epoch(correction_start=len(self.tokens) - len(correction))
        return unchanged + reused, discarded

    def _scan(self, up_to: int) -> list[Event]:
        if up_to <= self._scanned:
            return []
        ends = self._scanner.feed(bytes(self._text[self._scanned : up_to]))
        self._scanned = up_to
        return [self._close_sentence(end) for end in ends]

    def _end(self, reason: FinishReason, text_end: int) -> list[Event]:
        self.ended = True
        events = self._scan(text_end)
        last = [self._close_sentence(end) for end in self._scanner.finish()]
        if last and reason == "length":
            last[-1] = replace(last[-1], cut_short=True)
        return [*events, *last, Ended(self._request, self.epoch, reason)]

    def _watch(self, word_end: int) -> list[Event]:
        """The open sentence so far, for a few words after a figure: they settle its value and its unit."""
        words = self._text[self._open_start : word_end].rsplit(None, 1)
        if words and _is_figure(words[-1].decode(errors="replace")):
            self._words_to_watch = WORDS_AFTER_FIGURE + 1
        if not (words and self._words_to_watch):
            return []
        self._words_to_watch -= 1
        return [self._open_sentence(word_end, finished=False)]

    @property
    def _open_start(self) -> int:
        return self._pending_ends[-1] if self._pending_ends else self._kept_end

    def _close_sentence(self, end: int) -> Drafted:
        drafted = self._open_sentence(end, finished=True)
        self._pending_ends.append(end)
        return drafted

    def _open_sentence(self, end: int, finished: bool) -> Drafted:
        start = self._open_start
        first = self._tokens_before(start) if start else 0
        return Drafted(
            self._request,
            self.epoch,
            self.kept_sentences + len(self._pending_ends),
            text=self._text[start:end].decode(errors="replace"),
            tokens=self.tokens[self._base + first : self._base + self._tokens_before(end)],
            position=self._prompt_length + self._base + first,
            logprobs=self._logprobs_within(first, start, end),
            finished=finished,
        )

    def _logprobs_within(self, first: int, start: int, end: int) -> list[TokenLogprob]:
        """A token that crosses a boundary shows only its part inside: the rest may yet be cut."""
        within = []
        for index, entry in enumerate(self._logprobs[first:], first):
            part = bytes(self._text[max(start, self._token_start(index)) : min(end, self._token_ends[index])])
            if part:
                within.append(entry if part == entry.token else TokenLogprob(part, entry.logprob))
        return within

    def _tokens_before(self, offset: int) -> int:
        return bisect_right(self._token_ends, offset)

    def _token_start(self, index: int) -> int:
        return self._token_ends[index - 1] if index else 0


def _is_figure(word: str) -> bool:
    return any(map(str.isdigit, word)) or fold(word.rsplit("-", 1)[-1]) in _NUMBER_WORDS
