"""Ask about three fictional statutes, and watch a sentence being cut and rewritten on a real verdict."""

from argparse import ArgumentParser, Namespace

from legalrag_engine.cli.ask import show
from legalrag_engine.cli.engine_options import add_engine_flags, engine_keywords
from legalrag_engine.errors import InputError
from legalrag_engine.results.answer import Answer

FOR_THE_ROUTER = (
    "What does section 4 say?",
    "What does section 4(7) of the Ferry Act say?",
)
# Each invites a small model to be wrong. Nothing is scripted, so they are tried until one is rewritten.
FOR_THE_MODEL = (
    "Under section 3 of the Ferry Act, is lost property kept for a year?",
    "Under section 2 of the Beekeeping Act, is ten metres from a dwelling far enough?",
    "Under section 4 of the Lighthouse Act, do I have six weeks to appeal?",
    "What is the fine under section 2 of the Beekeeping Act?",
)


def configure(parser: ArgumentParser) -> None:
    add_engine_flags(parser)


def run(args: Namespace) -> None:
    from legalrag_engine.engine import Engine
    from legalrag_engine.sample import sample_corpus

    if args.corpus:
        raise InputError("the demo has its own corpus: use `legalrag ask --corpus`")
    print(
        f"The sample's three statutes are fictional. Loading {args.model_path} and the judge ...", flush=True
    )
    keywords = {"max_tokens": 80, **engine_keywords(args)}
    with (
        sample_corpus() as corpus,
        Engine(args.model_path, corpus, sglang_flags=args.sglang_flags, **keywords) as engine,
    ):
        for question in FOR_THE_ROUTER + FOR_THE_MODEL:
            print(f"\nQ: {question}", flush=True)
            if _was_rewritten(show(engine.stream(question, trace=True))):
                print("\nEach [cut] line was removed from the KV cache. Only the demo's trace shows it.")
                return
    print("\nThis time no sentence was both cut and rewritten.")


def _was_rewritten(answer: Answer) -> bool:
    return any(attempt.retry and attempt.action == "released" for attempt in answer.trace or ())
