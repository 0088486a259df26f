"""legal-rag-verifier's client loop, through its public API, on stock SGLang with no HTTP between."""

import asyncio
from typing import Any

from legal_rag_verifier.backends.sglang import SGLangBackend
from legal_rag_verifier.engine import InFlightGenerator
from legal_rag_verifier.premise import Premise
from legal_rag_verifier.verifier import SentenceVerdict, Verdict, Verifier

from answer_arms.on_stock import Stock
from answer_arms.task import Check, Outcome, Task, scripted


async def reference_loop(stock: Stock, check: Check, task: Task) -> Outcome:
    outcome, loop = Outcome(), asyncio.get_running_loop()
    judge = scripted(check, 1, outcome)

    def wait(work: Any) -> Any:
        return asyncio.run_coroutine_threadsafe(work, loop).result()

    class WithOurPrompt(SGLangBackend):
        def chat(self, _: object) -> tuple[int, ...]:
            return tuple(task.prompt)

    class WithOurVerdicts(Verifier):
        def check_sentence(self, premise: Premise, sentence: str, **_: Any) -> SentenceVerdict:
            passed = wait(judge(task.claim(sentence))).passed
            if passed:
                outcome.release()
            else:
                outcome.discarded_tokens += len(stock.chat.text(sentence))
            verdict = Verdict.EMIT if passed else Verdict.ROLLBACK
            return SentenceVerdict(sentence, 0, len(sentence), verdict, (), aligned=(0,))

    tokenizer = stock.engine.tokenizer_manager.tokenizer
    backend = WithOurPrompt(
        "http://127.0.0.1",  # never called: `post` takes its place
        tokenizer,
        model_id=stock.name,
        eos=[tokenizer.eos_token_id],
        post=lambda body: wait(stock.engine.async_generate(**body)),
    )
    correction = "".join(task.correction_turn)
    generator = InFlightGenerator(
        backend,
        WithOurVerdicts(),
        steering="inject",
        inject_template=correction.replace("{", "{{").replace("}", "}}"),
        max_new_tokens=task.max_tokens,
    )
    premise = Premise.from_text(task.sources[0].text)
    answer = await asyncio.to_thread(generator.generate_verified, task.question, premise)
    return outcome.finish(answer.trace["answer_tokens"])
