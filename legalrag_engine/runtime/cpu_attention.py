"""Attention on a CPU that computes only the new queries.

SGLang's `torch_native` backend attends again for the whole cached prefix on every extend,
which would make a rollback cost as much as a prefill.
"""

from collections import Counter
from typing import Any, NamedTuple

import torch
from sglang.srt.layers.attention.torch_native_backend import TorchNativeAttnBackend
from sglang.srt.mem_cache.memory_pool import KVWriteLoc
from torch.nn.functional import scaled_dot_product_attention


class _Span(NamedTuple):
    """One request's part of a batch."""

    queries: slice
    slots: torch.Tensor
    mask: torch.Tensor | None  # None for one query, and where nothing is cached


class CpuAttention(TorchNativeAttnBackend):
    def init_forward_metadata(self, forward_batch: Any) -> None:
        rows, lengths = forward_batch.req_pool_indices.tolist(), forward_batch.seq_lens.tolist()
        # A decode batch repeats a request's row for each guessed token, and the last is the longest.
        longest = dict(zip(rows, lengths, strict=True))
        decoding = forward_batch.forward_mode.is_decode()
        counts = Counter(rows).values() if decoding else forward_batch.extend_seq_lens_cpu
        self._spans = []
        start = 0
        for (row, length), count in zip(longest.items(), counts, strict=True):
            mask = None
            if 1 < count < length:
                mask = torch.full((count, length), -torch.inf).triu_(length - count + 1)
            slots = self.req_to_token_pool.req_to_token[row, :length].long()
            self._spans.append(_Span(slice(start, start + count), slots, mask))
            start += count

    def forward_extend(
        self,
        q: torch.Tensor,
        k: torch.Tensor | None,
        v: torch.Tensor | None,
        layer: Any,
        forward_batch: Any,
        save_kv_cache: bool = True,
    ) -> torch.Tensor:
        pool = self.token_to_kv_pool
        if save_kv_cache and k is not None:
            pool.set_kv_buffer(layer, KVWriteLoc(forward_batch.out_cache_loc, None), k, v)
        keys, values = pool.get_key_buffer(layer.layer_id), pool.get_value_buffer(layer.layer_id)
        queries = q.reshape(-1, layer.tp_q_head_num, layer.qk_head_dim)
        outputs = [
            _attend(
                queries[span.queries],
                keys.index_select(0, span.slots),
                values.index_select(0, span.slots),
                span.mask,
                layer.scaling,
            )
            for span in self._spans
        ]
        return torch.cat(outputs)

    forward_decode = forward_extend


def _attend(
    queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, mask: torch.Tensor | None, scale: float
) -> torch.Tensor:
    """Each of the three is [tokens, heads, size]."""
    count = len(queries)
    keys, values = keys.transpose(0, 1)[None], values.transpose(0, 1)[None]
    if count == 1:
        # Heads that share a key head become its query rows, so that the keys are read once.
        grouped = queries.view(1, keys.shape[1], -1, queries.shape[-1])
        return scaled_dot_product_attention(grouped, keys, values, scale=scale).reshape(1, -1)
    output = scaled_dot_product_attention(
        queries.transpose(0, 1)[None],
        keys,
        values,
        mask,
        is_causal=mask is None,
        scale=scale,
        enable_gqa=True,
    )
    return output[0].transpose(0, 1).reshape(count, -1)
