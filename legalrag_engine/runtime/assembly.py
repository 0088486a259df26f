"""Put the corpus, the judges and the model together, and take them apart again."""

import inspect
import os
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any

from legalrag_engine.answering.corrections import resolve_correction
from legalrag_engine.answering.grounding import Grounder
from legalrag_engine.answering.pipeline import Pipeline
from legalrag_engine.answering.served_model import ServedModel
from legalrag_engine.judging import Judges
from legalrag_engine.law import Corpus
from legalrag_engine.runtime.launcher import launch
from legalrag_engine.settings import SETTING_NAMES, Settings

JUDGE_SETTINGS = frozenset(
    name for name, found in inspect.signature(Judges).parameters.items() if found.kind is found.KEYWORD_ONLY
)


@asynccontextmanager
async def open_pipeline(
    model_path: str,
    corpus: Corpus | str | os.PathLike[str] | None,
    keywords: Mapping[str, Any],
    sglang_flags: Sequence[str] = (),
) -> AsyncIterator[Pipeline]:
    """Each keyword goes to the options or the judges if they know it, and otherwise to SGLang."""
    settings = Settings().updated({name: keywords[name] for name in keywords.keys() & SETTING_NAMES})
    for_judges = {name: keywords[name] for name in keywords.keys() & JUDGE_SETTINGS}
    for_sglang = {name: keywords[name] for name in keywords.keys() - SETTING_NAMES - JUDGE_SETTINGS}
    options = settings.options
    resolve_correction(options.correction)
    grounder = Grounder(corpus if corpus is None or isinstance(corpus, Corpus) else Corpus.open(corpus))
    served = ServedModel(model_path)
    judges = Judges(served, grounder.router, keywords.get("device"), **for_judges)
    judges.resolve(options.judge)
    grounder.worker = judges.worker

    async def load_judge() -> None:
        if options.verify:
            await judges.load(options.judge)

    try:
        async with launch({**for_sglang, "model_path": model_path}, sglang_flags, load_judge) as model:
            served.attach(model)
            # Few texts have under two characters to a token, so this leaves room for the answer.
            grounder.budget = min(grounder.budget, model.info.max_context)
            if options.verify:
                await judges.check_ready(options.judge)
            yield Pipeline(served, judges, grounder, settings)
    finally:
        await judges.close()
