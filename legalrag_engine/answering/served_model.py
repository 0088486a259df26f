"""The generator in its second role: a judge that answers with the logits of one prefill."""

from collections.abc import Sequence

from legalrag_engine.answering.prompts import Prompts
from legalrag_engine.decoding.messages import Score, Scored
from legalrag_engine.decoding.model import Model
from legalrag_engine.errors import ContextLengthError
from legalrag_engine.results.document import Document


class ServedModel:
    """Judges are loaded before the model, so that it sizes its KV pool around them; `attach` joins it."""

    def __init__(self, name: str) -> None:
        self.name = name

    def attach(self, model: Model) -> None:
        self.model = model
        self.prompts = Prompts(model.chat, model.info.max_context)

    async def label_logits(
        self, sources: Sequence[Document], instruction: str, labels: Sequence[str]
    ) -> list[float]:
        prompt = self.prompts.instruction(tuple(sources), instruction)
        if len(prompt) >= self.model.info.max_context:
            raise ContextLengthError(
                f"the sources and the sentence take {len(prompt)} tokens, "
                f"and the judge's context holds {self.model.info.max_context}"
            )
        shared = len(self.prompts.opening(tuple(sources)))
        tokens = [self.model.chat.text(label)[0] for label in labels]
        scored = await self.model.channel.ask(lambda request: Score(request, prompt, tokens, shared), Scored)
        return scored.logits
