"""The record of what the reader has been given. Every piece of an answer comes from here."""

import uuid
from collections.abc import Sequence

from msgspec import UNSET
from msgspec.structs import replace

from legalrag_engine.answering.grounding import Grounding
from legalrag_engine.decoding.messages import FinishReason
from legalrag_engine.results.answer import Answer, Attempt, Piece, TokenLogprob, Usage
from legalrag_engine.results.sentence import Evidence, Sentence


class Transcript:
    def __init__(self, grounding: Grounding, trace: bool, answer_id: str | None = None) -> None:
        self.id = answer_id or uuid.uuid4().hex
        self.sentences: list[Sentence] = []
        self.attempts: list[Attempt] = []
        self.needs_review = False
        self.finish_reason: FinishReason = "stop"
        self.prompt_tokens = 0
        self.completion_tokens = 0
        self._trace = trace
        self._text = ""
        self._after_notice = False
        self._unsent: list[Piece] = []
        self._grounding = grounding
        for notice in grounding.lead:
            self.notice(notice)
        for source in grounding.sources if grounding.verbatim else ():
            self.notice(f"{source.name}:")
            self.quote(Evidence(source.id, 0, len(source.text), source.text))

    @property
    def rollbacks(self) -> int:
        return sum(attempt.correction is not None for attempt in self.attempts)

    def notice(self, text: str) -> None:
        """The engine's own words, as a paragraph."""
        self._unsent.append(Piece(self._append("\n\n", text)))
        self._after_notice = True

    def release(
        self, sentence: Sentence, gap: str, shown: str | None = None, logprobs: Sequence[TokenLogprob] = ()
    ) -> None:
        self.sentences.append(sentence)
        text = self._append("\n\n" if self._after_notice else gap, shown or sentence.text)
        self._unsent.append(Piece(text, sentence, tuple(logprobs)))
        self._after_notice = False

    def quote(self, passage: Evidence) -> None:
        """A source's own words, set off as a block quotation."""
        sentence = Sentence(text=passage.text, verdict="ENTAILMENT", status="quoted", evidence=(passage,))
        self.release(sentence, "\n\n", "\n".join(f"> {line}".rstrip() for line in passage.text.splitlines()))

    def record(self, attempt: Attempt) -> None:
        self.attempts.append(attempt)
        if self._trace:
            self._unsent.append(Piece(attempt=attempt))

    def take_pieces(self) -> list[Piece]:
        pieces, self._unsent = self._unsent, []
        return pieces

    def close(self) -> list[Piece]:
        """The pieces not yet taken. The last holds the Answer."""
        for notice in self._grounding.close:
            self.notice(notice)
        answer = self.so_far() if self._trace else replace(self.so_far(), trace=UNSET)
        return [*self.take_pieces(), Piece(answer=answer)]

    def so_far(self) -> Answer:
        """With every attempt, whether or not the reader may see them."""
        discarded = sum(attempt.discarded_tokens for attempt in self.attempts)
        return Answer(
            id=self.id,
            text=self._text,
            route=self._grounding.route,
            sentences=list(self.sentences),
            rollbacks=self.rollbacks,
            human_intervention_required=self.needs_review,
            finish_reason=self.finish_reason,
            usage=Usage(self.prompt_tokens, self.completion_tokens, discarded),
            sources=self._grounding.sources,
            trace=list(self.attempts),
        )

    def _append(self, gap: str, text: str) -> str:
        added = gap + text if self._text else text
        self._text += added
        return added
