"""The models that rollback cannot handle. Each is refused at start-up."""

from typing import Any

from legalrag_engine.errors import EngineError

JUDGE_ROWS = 4  # page-table rows that only the served model's judge prefills may take


def refuse_unsupported_model(config: Any) -> None:
    from sglang.srt.configs.hybrid_arch import mambaish_config

    kinds = {
        "models that do not generate text": not config.is_generation,
        "encoder-decoder models": config.is_encoder_decoder,
        "models with recurrent or linear-attention layers": mambaish_config(config) is not None,
        "models that free the KV outside their sliding window": config.is_hybrid_swa,
        "multimodal models": config.is_multimodal,
    }
    for kind, found in kinds.items():
        if found:
            raise EngineError(f"rollback does not work with {kind}")


def refuse_unsupported_layers(model: Any) -> None:
    if any(getattr(layer, "sinks", None) is not None for layer in model.modules()):
        raise EngineError("models with attention sinks are not supported")
