"""Generate, judge, and release or rewind: what is done with each verdict."""

import asyncio
import dataclasses
import inspect
import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable

from msgspec.structs import replace

from legalrag_engine.answering.corrections import Prefix, Rejection, UserTurn, resolve_correction
from legalrag_engine.answering.grounding import Grounding
from legalrag_engine.answering.phrases import phrases_in
from legalrag_engine.answering.prompts import plain
from legalrag_engine.answering.transcript import Transcript
from legalrag_engine.decoding.ledger import Ledger
from legalrag_engine.decoding.messages import Drafted, Ended
from legalrag_engine.decoding.model import Model
from legalrag_engine.errors import InputError
from legalrag_engine.judging import ResolvedJudge, closest_passage, early_fault
from legalrag_engine.judging.check import as_sentence
from legalrag_engine.judging.protocol import Claim, Judgement
from legalrag_engine.results.answer import Action, Attempt, Piece
from legalrag_engine.results.sentence import Sentence, Status
from legalrag_engine.settings import Settings

logger = logging.getLogger(__name__)

ROOM_TO_REWRITE = 32  # tokens: a correction that leaves fewer in the context is not worth making


@dataclasses.dataclass(frozen=True)
class Finding:
    claim: Claim
    judgement: Judgement | None = None
    reason: str | None = None  # why there is no judgement
    judge_ms: float = 0.0
    escalated: bool = False

    @property
    def fault(self) -> str | None:
        return self.judgement.reason if self.judgement else self.reason

    @property
    def passed(self) -> bool:
        return self.judgement is not None and self.judgement.passed


@dataclasses.dataclass
class Verification:
    model: Model
    judge: ResolvedJudge | None  # None leaves the answer unverified
    escalate: Callable[[Claim], Awaitable[Judgement | None]]
    grounding: Grounding
    settings: Settings
    transcript: Transcript

    def __post_init__(self) -> None:
        self._question, self._sources = self.grounding.question, self.grounding.sources
        self._options = self.settings.options
        self._phrases = phrases_in(self.grounding.language)
        self._correct = resolve_correction(self._options.correction)
        self._ledger = Ledger(self.model.channel, self._examine)
        self._retry = 0  # of the sentence being written
        self._corrected = False
        self._owed_gap: str | None = None  # the white space before a sentence that was not shown

    async def run(self, prompt: list[int]) -> AsyncGenerator[Piece, None]:
        transcript = self.transcript
        extras = {
            "watch_figures": bool(self.judge and self.judge.cuts_early),
            "quotable": self._quotable(),
            "guess_from": prompt if self._options.drafting else [],
        }
        with self._ledger.generating(prompt, self.settings.sampling, **extras):
            while not isinstance(turn := await self._ledger.next(), Ended) and await self._decide(*turn):
                for piece in transcript.take_pieces():
                    yield piece
        if isinstance(turn, Ended):
            transcript.finish_reason = turn.reason
        if self.judge and not (isinstance(turn, Ended) and self._is_complete()):
            self._give_up()

    def _is_complete(self) -> bool:
        """Not if the model stopped instead of rewriting a sentence, or right after "The answer is:"."""
        last = self.transcript.sentences[-1] if self.transcript.sentences else None
        return (
            last is not None
            and not self._retry
            and not (last.verdict == "NEUTRAL" and last.text.endswith(":"))
        )

    def _quotable(self) -> list[str]:
        if not (self.judge and self._options.quote_lock):
            return []
        texts = [self._question, *(text for source in self._sources for text in (source.name, source.text))]
        # A model may write either kind of apostrophe.
        spellings = (plain(text).replace(*pair) for text in texts for pair in (("’", "'"), ("'", "’")))
        return list(dict.fromkeys(spellings))

    async def _decide(self, drafted: Drafted, finding: Finding) -> bool:
        """Act on one verdict. False ends the answer."""
        if finding.fault == "repeated" and not finding.passed:
            self._keep(drafted, finding, "dropped")
        elif self.judge is None or finding.passed:
            self._keep(drafted, finding, "released")
        elif finding.fault == "unfinished" and self.transcript.sentences:
            self._keep(drafted, finding, "dropped")  # no tokens are left to write it again
        elif correction := await self._correction(drafted, finding):
            await self._rewind(drafted, finding, *correction)
        elif not drafted.finished:
            pass  # it is judged again when it ends
        elif (finding := await self._second_opinion(finding)).passed:
            self._keep(drafted, finding, "released")
        elif self._options.on_exhausted == "quote":
            self.transcript.record(self._attempt(drafted, finding, "cut"))
            return False
        else:
            self.transcript.needs_review = True
            self._keep(drafted, finding, "marked" if self._options.on_exhausted == "mark" else "dropped")
        return True

    async def _examine(self, drafted: Drafted, unsettled: tuple[str, ...]) -> Finding:
        previous = (*(sentence.text for sentence in self.transcript.sentences), *map(str.strip, unsettled))
        claim = Claim(
            drafted.text.strip(),
            self._sources,
            self._question,
            previous,
            self._corrected,
            drafted=True,
            cut_short=drafted.cut_short,
        )
        if self.judge is None:
            return Finding(claim, reason="not_judged")
        if not drafted.finished:
            return await self._consult(_early_fault, claim)
        if self._corrected and self._is_echo(claim):
            return Finding(claim, reason="repeated")
        return await self._consult(self.judge, claim)

    def _is_echo(self, claim: Claim) -> bool:
        """Asked again, a small model often starts over, or reads the correction back."""
        phrases = self._phrases
        asked = (self._question, phrases.question.format(question=self._question))
        return claim.text in (*claim.previous, *asked, *phrases.insist, phrases.carry_on)

    async def _second_opinion(self, finding: Finding) -> Finding:
        if finding.judgement is None:
            return finding
        second = await self._consult(self.escalate, finding.claim)
        asked = finding.escalated or second.escalated or second.reason is not None
        return second if second.passed else dataclasses.replace(finding, escalated=asked)

    async def _consult(self, judge: Callable[[Claim], Awaitable[Judgement | None]], claim: Claim) -> Finding:
        started = time.perf_counter()
        judgement = reason = None
        try:
            async with asyncio.timeout(self._options.judge_timeout):
                judgement = await judge(claim)
        except TimeoutError:
            logger.warning("the judge gave no verdict in %g s", self._options.judge_timeout)
            reason = "judge_timed_out"
        except Exception:
            logger.exception("the judge failed")
            reason = "judge_failed"
        took = 1000 * (time.perf_counter() - started)
        return Finding(claim, judgement, reason, took, judgement is not None and judgement.escalated)

    async def _correction(self, drafted: Drafted, finding: Finding) -> tuple[str, list[int]] | None:
        """The correction's text and tokens, or None if the sentence has had its chances."""
        judgement, options = finding.judgement, self._options
        # It may have been judged while a sentence that was then dropped still stood before it.
        claim = replace(finding.claim, previous=tuple(shown.text for shown in self.transcript.sentences))
        spent = self._retry >= options.max_retries or self.transcript.rollbacks >= options.max_rollbacks
        too_long = self._retry and finding.fault == "unfinished"  # a third try would not fit either
        if judgement is None or spent or too_long:
            return None
        evidence = judgement.evidence or (closest_passage(f"{self._question} {claim.text}", self._sources),)
        correction = self._correct(
            Rejection(claim, judgement, evidence[0].text, self._retry, self.grounding.language)
        )
        if inspect.isawaitable(correction):
            correction = await correction
        match correction:
            case UserTurn(text, opening):
                tokens = self.model.chat.user_turn(text) + (self.model.chat.text(opening) if opening else [])
            case Prefix(text) | str(text):
                tokens = self.model.chat.text(text)
            case _:
                raise InputError(f"a correction must be a UserTurn, a Prefix or a string, not {correction!r}")
        fits = drafted.position + len(tokens) + ROOM_TO_REWRITE <= self.model.info.max_context
        return (text, tokens) if fits else None

    async def _rewind(self, drafted: Drafted, finding: Finding, text: str, tokens: list[int]) -> None:
        attempt = self._attempt(drafted, finding, "cut")
        self._owed_gap = self._gap(drafted)
        self._retry += 1
        self._corrected = True
        started = time.perf_counter()
        try:
            discarded = (await self._ledger.rewind(tokens)).discarded_tokens
            took = 1000 * (time.perf_counter() - started)
            attempt = replace(attempt, discarded_tokens=discarded, rollback_ms=took)
        finally:  # the audit record needs the attempt even if the query ends here
            self.transcript.record(replace(attempt, correction=text))

    def _keep(self, drafted: Drafted, finding: Finding, action: Action) -> None:
        """Let decoding go on past the sentence, and show it unless it is dropped."""
        self.transcript.record(self._attempt(drafted, finding, action))
        verified = action == "released" and self.judge is not None
        repeated = action == "dropped" and finding.fault == "repeated"
        self._ledger.keep(verified or (repeated and finding.claim.text in finding.claim.previous))
        gap = self._gap(drafted)
        self._owed_gap = gap if action == "dropped" else None
        if not repeated:
            self._retry = 0
        if action != "dropped":
            self.transcript.completion_tokens += len(drafted.tokens)
            sentence = _sentence(finding, "verified" if verified else "unverified")
            shown = f"{self._phrases.unverified} {sentence.text}" if action == "marked" else sentence.text
            self.transcript.release(sentence, gap, shown, drafted.logprobs)

    def _gap(self, drafted: Drafted) -> str:
        """A rewritten sentence stands where the rejected one stood: on its line, or in its paragraph."""
        own = drafted.text[: len(drafted.text) - len(drafted.text.lstrip())]
        return own if self._owed_gap is None else self._owed_gap or " "

    def _give_up(self) -> None:
        transcript, phrases = self.transcript, self._phrases
        transcript.needs_review = True
        admission = phrases.no_rest if transcript.sentences else phrases.no_answer
        if self._options.on_exhausted != "quote":
            transcript.notice(admission)
            return
        last_try = transcript.attempts[-1].text if transcript.attempts else ""
        passage = closest_passage(f"{self._question} {last_try}", self._sources)
        source = next(source for source in self._sources if source.id == passage.source)
        transcript.notice(f"{admission} {phrases.closest.format(source=source.name)}")
        transcript.quote(passage)

    def _attempt(self, drafted: Drafted, finding: Finding, action: Action) -> Attempt:
        sentence = _sentence(finding, "rejected")
        return Attempt(
            sentence=drafted.sentence,
            retry=self._retry,
            text=sentence.text,
            verdict=sentence.verdict,
            reason=sentence.reason,
            confidence=sentence.confidence,
            evidence=sentence.evidence,
            judge_ms=finding.judge_ms,
            action=action,
            escalated=finding.escalated,
            discarded_tokens=0 if action == "released" else len(drafted.tokens),
        )


async def _early_fault(claim: Claim) -> Judgement | None:
    return early_fault(claim)


def _sentence(finding: Finding, status: Status) -> Sentence:
    if (judgement := finding.judgement) is None:
        return Sentence(text=finding.claim.text, verdict=None, reason=finding.reason, status=status)
    return replace(as_sentence(finding.claim.text, judgement), status=status)
