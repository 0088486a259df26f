"""Sentence and token embeddings, MaxSim, and the process that models run in.

Importing this package loads no torch; `encoding.encoder` does.
"""

from legalrag_engine.encoding.worker import Model, ModelWorker

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def encoder_in(worker: ModelWorker, name: str = DEFAULT_ENCODER) -> Model:
    """An `Encoder` that lives in `worker`, shared with everyone who names the same checkpoint."""
    return Model(worker, "legalrag_engine.encoding.encoder:Encoder", name)


__all__ = ["DEFAULT_ENCODER", "Model", "ModelWorker", "encoder_in"]
