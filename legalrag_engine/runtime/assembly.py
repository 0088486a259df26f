"""Put the corpus, the judges and the model together, and take them apart again."""

import inspect
import os
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from legalrag_engine.answering.corrections import resolve_correction
from legalrag_engine.answering.grounding import Grounder
from legalrag_engine.answering.pipeline import Pipeline
from legalrag_engine.answering.served_model import ServedModel
from legalrag_engine.audit.auditor import Auditor
from legalrag_engine.audit.record import Interface
from legalrag_engine.judging import Judges
from legalrag_engine.law import Corpus
from legalrag_engine.runtime.launcher import launch
from legalrag_engine.settings import SETTING_NAMES, Settings

JUDGE_SETTINGS = frozenset(
    name for name, found in inspect.signature(Judges).parameters.items() if found.kind is found.KEYWORD_ONLY
)
AUDIT_SETTINGS = frozenset({"audit_dir", "audit_text"})


@asynccontextmanager
async def open_pipeline(
    model_path: str,
    corpus: Corpus | str | os.PathLike[str] | None,
    keywords: Mapping[str, Any],
    sglang_flags: Sequence[str] = (),
    interface: Interface = "library",
    on_demand: Callable[[], None] | None = None,
) -> AsyncIterator[Pipeline]:
    """Each keyword goes to the options, the judges or the audit log if they know it, and otherwise to SGLang.

    With `on_demand`, the model loads only when a question needs it, after that call. It suits one question.
    """
    settings = Settings().updated({name: keywords[name] for name in keywords.keys() & SETTING_NAMES})
    for_judges = {name: keywords[name] for name in keywords.keys() & JUDGE_SETTINGS}
    ours = SETTING_NAMES | JUDGE_SETTINGS | AUDIT_SETTINGS
    for_sglang = {name: keywords[name] for name in keywords.keys() - ours} | {"model_path": model_path}
    resolve_correction(settings.options.correction)
    grounder = Grounder(corpus if corpus is None or isinstance(corpus, Corpus) else Corpus.open(corpus))
    served = ServedModel(model_path)
    judges = Judges(served, grounder.router, keywords.get("device"), **for_judges)
    judges.resolve(settings.options.judge)
    grounder.worker = judges.worker
    async with AsyncExitStack() as stack:
        auditor = Auditor(
            keywords.get("audit_dir"), keywords.get("audit_text", "answers"), interface, grounder.router
        )
        stack.callback(auditor.close)
        stack.push_async_callback(judges.close)
        pipeline = Pipeline(served, judges, grounder, settings, auditor)

        async def load_model() -> None:
            if on_demand:
                on_demand()
            await stack.enter_async_context(_running_model(pipeline, for_sglang, sglang_flags))
            pipeline.load_model = None

        pipeline.load_model = load_model
        if not on_demand:
            await load_model()
        yield pipeline


@asynccontextmanager
async def _running_model(
    pipeline: Pipeline, keywords: Mapping[str, Any], flags: Sequence[str]
) -> AsyncIterator[None]:
    judges, options = pipeline.judges, pipeline.settings.options

    async def load_judge() -> None:
        if options.verify:
            await judges.load(options.judge)

    async with launch(keywords, flags, load_judge) as model:
        pipeline.served.attach(model)
        # Few texts have under two characters to a token, so this leaves room for the answer.
        pipeline.grounder.budget = min(pipeline.grounder.budget, model.info.max_context)
        if options.verify:
            await judges.check_ready(options.judge)
        yield
