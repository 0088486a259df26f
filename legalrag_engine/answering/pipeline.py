"""From a question to the pieces of its answer."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from legalrag_engine.answering.corrections import resolve_correction
from legalrag_engine.answering.grounding import Grounder, Grounding
from legalrag_engine.answering.phrases import phrases_in
from legalrag_engine.answering.query import Query
from legalrag_engine.answering.served_model import ServedModel
from legalrag_engine.answering.transcript import Transcript
from legalrag_engine.answering.verification import Verification
from legalrag_engine.decoding.model import Model
from legalrag_engine.errors import ContextLengthError
from legalrag_engine.judging import Judges
from legalrag_engine.results.answer import Answer, Piece
from legalrag_engine.settings import Settings

MAX_AT_ONCE = 256  # of one caller's list: the rest wait here, and not in SGLang's queue


@dataclass
class Pipeline:
    served: ServedModel
    judges: Judges
    grounder: Grounder
    settings: Settings  # what a request starts from
    announces_unverified: bool = False  # in the text too, for clients that drop each sentence's status

    @property
    def model(self) -> Model:
        return self.served.model

    async def stream(self, query: Query) -> AsyncGenerator[Piece, None]:
        """A request that cannot be served raises before its first piece. The last piece holds the Answer."""
        options = query.settings.options
        judge = self.judges.resolve(options.judge) if options.verify else None
        resolve_correction(options.correction)
        ground = self.grounder.ground
        grounding = await asyncio.to_thread(ground, query) if self.grounder.corpus else ground(query)
        transcript = Transcript(grounding, options.trace)
        if grounding.needs_model:
            prompt = self._prompt(query, grounding)
            transcript.prompt_tokens = len(prompt)
            if judge is None and self.announces_unverified:
                transcript.notice(phrases_in(grounding.language).unverified)
            for piece in transcript.take_pieces():
                yield piece
            verification = Verification(
                self.model, judge, self.judges.escalate, grounding, query.settings, transcript
            )
            async with aclosing(
                verification.run(prompt, self.served.prompts.opening(grounding.sources))
            ) as pieces:
                async for piece in pieces:
                    yield piece
        for piece in transcript.close():
            yield piece

    async def pieces(self, query: Query) -> list[Piece]:
        return [piece async for piece in self.stream(query)]

    async def answer(self, query: Query) -> Answer:
        answer = (await self.pieces(query))[-1].answer
        assert answer
        return answer

    async def answer_all(self, queries: Sequence[Query]) -> list[Answer]:
        turns = asyncio.Semaphore(MAX_AT_ONCE)

        async def in_turn(query: Query) -> Answer:
            async with turns:
                return await self.answer(query)

        tasks = [asyncio.create_task(in_turn(query)) for query in queries]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    def _prompt(self, query: Query, grounding: Grounding) -> list[int]:
        phrases = phrases_in(grounding.language)
        # The reply to a clarifying question brings back the question, and the exchange between is noise.
        clarified = grounding.question != query.question
        history = [turn for turn in query.history if turn.role == "system" or not clarified]
        prompt = self.served.prompts.answer(grounding.sources, history, grounding.question, phrases)
        wanted, limit = query.settings.sampling.max_tokens, self.model.info.max_context
        if len(prompt) + (wanted or 1) > limit:
            asked = f" and max_tokens is {wanted}" if wanted else ""
            raise ContextLengthError(
                f"the sources and the question take {len(prompt)} tokens{asked}, "
                f"but the model's context holds {limit}"
            )
        return prompt
