"""A quicker forward pass for BERT encoders, with the same result: one projection in place of three."""

from typing import Any

import torch

from legalrag_engine.encoding.loading import pack_linears


def is_plain_bert(model: Any) -> bool:
    return type(model).__name__ == "BertModel" and not model.config.is_decoder


class QuickBert:
    """Takes the model over: its own forward pass no longer works."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._heads: int = model.config.num_attention_heads
        for layer in model.encoder.layer:
            attention = layer.attention.self
            parts = (attention.query, attention.key, attention.value)
            attention.query.weight.data = torch.cat([part.weight for part in parts])
            attention.query.bias.data = torch.cat([part.bias for part in parts])
            del attention.key, attention.value
        pack_linears(model)

    def __call__(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        hidden: torch.Tensor = self._model.embeddings(input_ids=ids)
        padding = torch.zeros_like(mask, dtype=hidden.dtype).masked_fill(~mask, -torch.inf)[:, None, None]
        for layer in self._model.encoder.layer:
            projected = layer.attention.self.query(hidden).view(*ids.shape, 3, self._heads, -1)
            query, key, value = projected.permute(2, 0, 3, 1, 4)
            context = torch.nn.functional.scaled_dot_product_attention(query, key, value, padding)
            hidden = layer.attention.output(context.transpose(1, 2).flatten(2), hidden)
            hidden = layer.output(layer.intermediate(hidden), hidden)
        return hidden
