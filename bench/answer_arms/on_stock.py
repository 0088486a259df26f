"""What a client of stock SGLang can do: answer plainly, judge, and generate again."""

import asyncio
from collections.abc import Sequence
from typing import Any

from answer_arms.task import Check, Outcome, Task, scripted
from legalrag_engine._native import SentenceScanner
from legalrag_engine.answering.pipeline import Pipeline
from legalrag_engine.judging import Claim
from legalrag_engine.results.document import Document

# The sources come before the sentence, so that one answer's verdicts share their KV.
VERDICT_PROMPT = (
    "You check sentences against legislation. Reply in JSON with the key verdict, "
    "whose value is entailment, neutral or contradiction.\n\n{sources}\n\nSentence: {sentence}"
)
VERDICT = '{"verdict": "entailment"}'


class Stock:
    def __init__(self, engine: Any, pipeline: Pipeline) -> None:
        self.engine, self.name = engine, pipeline.served.name
        self.chat, self._prompts = pipeline.model.chat, pipeline.served.prompts

    async def generate(self, prompt: list[int], max_tokens: int, **sampling: Any) -> dict[str, Any]:
        sampling = {"temperature": 0, "max_new_tokens": max_tokens, **sampling}
        return await self.engine.async_generate(input_ids=prompt, sampling_params=sampling)

    async def label_logits(
        self, sources: Sequence[Document], text: str, labels: Sequence[str]
    ) -> list[float]:
        """Our self-judge's prefill. The verdicts are scripted, so it is spared reading the logits."""
        await self.generate(self._prompts.instruction(tuple(sources), text), 1)
        return [0.0] * len(labels)

    async def write_verdict(self, claim: Claim) -> None:
        """A judge with a prompt of its own, which writes the shortest JSON that holds a verdict."""
        sources = "\n\n".join(source.text for source in claim.sources)
        text, template = VERDICT_PROMPT.format(sources=sources, sentence=claim.text), self.chat.template
        prompt = self.chat.framed([template.opening, text, template.to_reply])
        await self.generate(prompt, len(self.chat.text(VERDICT)), ignore_eos=True)

    async def plain(self, task: Task) -> Outcome:
        outcome = Outcome()
        return outcome.finish(_length(await self.generate(task.prompt, task.max_tokens)))

    async def regenerate(self, check: Check, task: Task) -> Outcome:
        """All of an answer's sentences are checked at once."""
        outcome, prompt = Outcome(), task.prompt
        judge = scripted(check, 1, outcome)
        while True:
            reply = await self.generate(prompt, task.max_tokens)
            verdicts = await asyncio.gather(*(judge(task.claim(text)) for text in _sentences(reply["text"])))
            if all(verdict.passed for verdict in verdicts):
                return outcome.finish(_length(reply))
            outcome.discarded_tokens += _length(reply)
            prompt = prompt + self.chat.framed(task.correction_turn)


def _length(reply: dict[str, Any]) -> int:
    """Without the end token, as our usage counts."""
    return reply["meta_info"]["completion_tokens"] - (reply["meta_info"]["finish_reason"]["type"] == "stop")


def _sentences(text: str) -> list[str]:
    scanner, raw = SentenceScanner(), text.encode()
    ends = [*scanner.feed(raw), *scanner.finish()]
    return [raw[start:end].decode() for start, end in zip([0, *ends], ends, strict=False)]
