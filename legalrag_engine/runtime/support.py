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
        "sliding-window models": config.is_hybrid_swa,
        "multimodal models": config.is_multimodal,
    }
    for kind, found in kinds.items():
        if found:
            raise EngineError(f"rollback does not work with {kind}")


def refuse_unsupported_layers(model: Any) -> None:
    from sglang.srt.layers.radix_attention import RadixAttention

    for layer in model.modules():
        if isinstance(layer, RadixAttention) and (layer.sliding_window_size > 0 or layer.logit_cap):
            raise EngineError("rollback does not work with sliding-window or soft-capped attention")
