"""Our pipeline, as the library and the server run it."""

from answer_arms.task import Check, Outcome, Task, scripted
from legalrag_engine.answering.pipeline import Pipeline
from legalrag_engine.answering.query import make_query


async def verified(pipeline: Pipeline, check: Check, task: Task, rejections: int, drafting: bool) -> Outcome:
    outcome = Outcome()
    options = {
        "verify": True,
        "judge": scripted(check, rejections, outcome),
        "correction": lambda _: task.correction,
        "drafting": drafting,
    }
    query = make_query(task.question, task.sources, None, pipeline.settings.updated(options))
    async for piece in pipeline.stream(query):
        if piece.sentence:
            outcome.release()
    assert piece.answer.rollbacks == rejections or not outcome.judge_s
    outcome.discarded_tokens = piece.answer.usage.discarded_tokens
    return outcome.finish(piece.answer.usage.completion_tokens)
