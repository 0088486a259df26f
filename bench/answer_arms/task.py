"""One question as every arm gets it, and what an arm reports of its answer."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from itertools import count

from legalrag_engine import Judgement
from legalrag_engine.answering.corrections import Rejection, resolve_correction
from legalrag_engine.answering.phrases import phrases_in
from legalrag_engine.answering.pipeline import Pipeline
from legalrag_engine.answering.query import make_query
from legalrag_engine.judging import Claim, closest_passage

REJECTED = Judgement("CONTRADICTION", "not_stated")
Check = Callable[[Claim], Awaitable[object]]


class Task:
    def __init__(self, pipeline: Pipeline, question: str, source: dict[str, str]) -> None:
        grounding = pipeline.grounder.ground(make_query(question, [source], None, pipeline.settings))
        self.question, self.sources = question, grounding.sources
        self.max_tokens = pipeline.settings.sampling.max_tokens
        language = grounding.language
        self.prompt = pipeline.served.prompts.answer(self.sources, (), question, phrases_in(language))
        passage = closest_passage(question, self.sources).text
        correct = resolve_correction(pipeline.settings.options.correction)
        self.correction = correct(Rejection(self.claim(""), REJECTED, passage, 0, language))
        template = pipeline.model.chat.template
        self.correction_turn = [
            template.to_user,
            self.correction.text,
            template.to_reply,
            self.correction.opening,
        ]

    def claim(self, sentence: str) -> Claim:
        return Claim(sentence.strip(), self.sources, self.question)


@dataclass
class Outcome:
    started: float = field(default_factory=time.perf_counter)
    first_sentence_s: float | None = None
    seconds: float = 0.0
    judge_s: float = 0.0  # from asking to the verdict, summed over the sentences
    tokens: int = 0
    discarded_tokens: int = 0

    def release(self) -> None:
        self.first_sentence_s = self.first_sentence_s or time.perf_counter() - self.started

    def finish(self, tokens: int) -> "Outcome":
        self.release()  # at the latest
        self.seconds, self.tokens = time.perf_counter() - self.started, tokens
        return self


def scripted(check: Check, rejections: int, outcome: Outcome) -> Callable[[Claim], Awaitable[Judgement]]:
    """Pay for the check, then reject the first sentences and pass the rest, whatever it said."""
    numbers = count()

    async def judge(claim: Claim) -> Judgement:
        number, started = next(numbers), time.perf_counter()
        await check(claim)
        outcome.judge_s += time.perf_counter() - started
        return REJECTED if number < rejections else Judgement("ENTAILMENT")

    return judge
