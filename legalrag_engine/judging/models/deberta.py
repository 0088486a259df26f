"""A quicker forward pass for DeBERTa-v3 classifiers, with the same result.

The stock one projects all 512 relative positions again in every layer of every call, which on a
short input is as much work as the text itself. Here they are projected once.
"""

import math
from typing import Any

import torch
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from legalrag_engine.encoding.loading import pack_linears


def is_deberta_v3(config: Any) -> bool:
    return bool(
        config.model_type == "deberta-v2"
        and config.relative_attention
        and getattr(config, "share_att_key", False)
        and getattr(config, "position_buckets", 0) > 0
        and sorted(config.pos_att_type) == ["c2p", "p2c"]
        and not getattr(config, "conv_kernel_size", 0)
        and not config.type_vocab_size
    )


class QuickDeberta:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._encoder = model.deberta.encoder
        self._heads: int = model.config.num_attention_heads
        pack_linears(self._encoder)
        relative = self._encoder.get_rel_embedding()[None]
        self._positions = [
            (
                self._split(layer.attention.self.key_proj(relative)),
                self._split(layer.attention.self.query_proj(relative)),
            )
            for layer in self._encoder.layer
        ]

    def __call__(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        hidden = self._model.deberta.embeddings(input_ids=ids, mask=mask)
        used, index = self._buckets(ids.shape[1], ids.device)
        index = index.expand(len(ids), self._heads, -1, -1)
        padding = torch.zeros_like(mask, dtype=hidden.dtype).masked_fill(~mask, -math.inf)[:, None, None]
        for layer, (position_keys, position_queries) in zip(
            self._encoder.layer, self._positions, strict=True
        ):
            # The classifier reads the first token alone, so the last layer computes no other.
            rows = slice(1 if layer is self._encoder.layer[-1] else None)
            attention = layer.attention.self
            query = self._split(attention.query_proj(hidden[:, rows]))
            key, value = self._split(attention.key_proj(hidden)), self._split(attention.value_proj(hidden))
            scale = 1 / math.sqrt(3 * key.shape[-1])
            bias = (query @ position_keys[:, :, used].mT).gather(-1, index[:, :, rows])
            bias += (position_queries[:, :, used] @ key.mT).gather(-2, index[:, :, rows])
            # On inputs this short, fused attention is slower on a CPU than the plain form.
            scores = torch.add(padding, bias.add_(query @ key.mT), alpha=scale)
            context = scores.softmax(-1) @ value
            hidden = layer.attention.output(context.transpose(1, 2).flatten(2), hidden[:, rows])
            hidden = layer.output(layer.intermediate(hidden), hidden)
        # In float32, because thresholds are finer than bfloat16's steps.
        head = self._model.classifier
        return torch.nn.functional.linear(
            self._model.pooler(hidden).float(), head.weight.float(), head.bias.float()
        )

    def _split(self, states: torch.Tensor) -> torch.Tensor:
        return states.view(*states.shape[:-1], self._heads, -1).transpose(1, 2)

    def _buckets(self, length: int, device: torch.device) -> tuple[slice, torch.Tensor]:
        """The relative positions that this length can reach, and each pair of tokens' place among them."""
        span = self._encoder.position_buckets
        distances = torch.arange(1 - length, length)
        buckets = make_log_bucket_position(distances, span, self._encoder.max_relative_positions)
        buckets = (buckets.long() + span).clamp(0, 2 * span - 1)
        first, last = int(buckets[0]), int(buckets[-1])
        places = torch.arange(length, device=device)
        return slice(first, last + 1), (buckets - first).to(device)[places[:, None] - places + length - 1]
