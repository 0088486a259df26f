"""From a question to the pieces of its answer."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from legalrag_engine.answering.corrections import resolve_correction
from legalrag_engine.answering.grounding import Grounder, Grounding
from legalrag_engine.answering.phrases import phrases_in
from legalrag_engine.answering.query import Query
from legalrag_engine.answering.served_model import ServedModel
from legalrag_engine.answering.transcript import Transcript
from legalrag_engine.answering.verification import Verification
from legalrag_engine.audit.auditor import Auditor
from legalrag_engine.audit.entry import Entry
from legalrag_engine.decoding.model import Model
from legalrag_engine.errors import ContextLengthError
from legalrag_engine.judging import Judges, ResolvedJudge
from legalrag_engine.results.answer import Answer, Piece
from legalrag_engine.settings import Settings

MAX_AT_ONCE = 256  # of one caller's list: the rest wait here, and not in SGLang's queue


@dataclass
class Pipeline:
    served: ServedModel
    judges: Judges
    grounder: Grounder
    settings: Settings  # what a request starts from
    auditor: Auditor
    load_model: Callable[[], Awaitable[None]] | None = None  # set until the model runs
    announces_unverified: bool = False  # in the text too, for clients that drop each sentence's status

    @property
    def model(self) -> Model:
        return self.served.model

    async def stream(self, query: Query, entry: Entry | None = None) -> AsyncGenerator[Piece, None]:
        """A request that cannot be served raises before its first piece. The last piece holds the Answer.

        The query is noted on disk before any piece leaves, and its record is there before the last does.
        """
        async with entry or self.auditor.entry("answer") as entry:
            entry.asked(query.question, (turn.content for turn in query.history if turn.role != "assistant"))
            entry.facts.settings = query.settings
            grounding = await self._ground(query, entry)
            transcript = Transcript(grounding, query.settings.options.trace, entry.id)
            if grounding.needs_model:
                async with aclosing(self._generate(query, grounding, transcript, entry)) as pieces:
                    async for piece in pieces:
                        await entry.before_release(is_sentence=piece.sentence is not None)
                        yield piece
            entry.answer_so_far = transcript.so_far
            last_pieces = transcript.close()
        for piece in last_pieces:
            yield piece

    async def pieces(self, query: Query, entry: Entry | None = None) -> list[Piece]:
        return [piece async for piece in self.stream(query, entry)]

    async def answer(self, query: Query, entry: Entry | None = None) -> Answer:
        answer = (await self.pieces(query, entry))[-1].answer
        assert answer
        return answer

    async def answer_all(self, queries: Sequence[Query]) -> list[Answer]:
        turns = asyncio.Semaphore(MAX_AT_ONCE)

        async def in_turn(query: Query) -> Answer:
            entry = self.auditor.entry("answer")
            entry.asked(query.question)
            async with entry.failures(), turns:
                return await self.answer(query, entry)

        tasks = [asyncio.create_task(in_turn(query)) for query in queries]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    async def _ground(self, query: Query, entry: Entry) -> Grounding:
        self._judge(query)  # a wrong name fails before any work is done
        resolve_correction(query.settings.options.correction)
        grounder = self.grounder
        grounding = (
            await asyncio.to_thread(grounder.ground, query) if grounder.corpus else grounder.ground(query)
        )
        entry.routed(grounding.route, grounding.routing_ms)
        entry.given(grounding.sources, grounding.versions)
        if grounding.needs_model and self.load_model:
            budget = grounder.budget
            await self.load_model()
            if grounder.budget < min(budget, sum(len(source.text) for source in grounding.sources)):
                return await self._ground(query, entry)  # the model turned out to have too little context
        return grounding

    async def _generate(
        self, query: Query, grounding: Grounding, transcript: Transcript, entry: Entry
    ) -> AsyncGenerator[Piece, None]:
        entry.facts.generation_model = self.served.name
        if judge := self._judge(query):
            entry.judged_by(judge)
        prompt = self._prompt(query, grounding)
        transcript.prompt_tokens = len(prompt)
        if judge is None and self.announces_unverified:
            transcript.notice(phrases_in(grounding.language).unverified)
        entry.answer_so_far = transcript.so_far
        entry.open()  # its fsync runs while the model reads the prompt
        for piece in transcript.take_pieces():
            yield piece
        verification = Verification(
            self.model, judge, self.judges.escalate, grounding, query.settings, transcript
        )
        async with aclosing(verification.run(prompt)) as pieces:
            async for piece in pieces:
                yield piece

    def _judge(self, query: Query) -> ResolvedJudge | None:
        options = query.settings.options
        return self.judges.resolve(options.judge) if options.verify else None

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
