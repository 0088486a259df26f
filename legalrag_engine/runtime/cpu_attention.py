"""Attention on a CPU: one call for the whole batch, which computes only the new queries.

SGLang's `torch_native` backend attends again for the whole cached prefix on every extend,
which would make a rollback cost as much as a prefill.
"""

from typing import Any

import torch
from sglang.srt.layers.attention.torch_native_backend import TorchNativeAttnBackend
from sglang.srt.mem_cache.memory_pool import KVWriteLoc

from legalrag_engine._attention import paged_attention


class CpuAttention(TorchNativeAttnBackend):
    def init_forward_metadata(self, forward_batch: Any) -> None:
        rows, lengths = forward_batch.req_pool_indices, forward_batch.seq_lens
        if not forward_batch.forward_mode.is_decode():
            counts = forward_batch.extend_seq_lens
            rows = rows.repeat_interleave(counts)
            lengths = (lengths - counts.cumsum(0)).repeat_interleave(counts) + torch.arange(1, len(rows) + 1)
        self._layout = self.req_to_token_pool.req_to_token.numpy(), rows.numpy(), lengths.numpy()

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
        output = paged_attention(
            q.reshape(-1, layer.tp_q_head_num, layer.qk_head_dim).float().numpy(),
            _stored(pool.get_key_buffer(layer.layer_id)),
            _stored(pool.get_value_buffer(layer.layer_id)),
            *self._layout,
            layer.scaling,
            layer.logit_cap or 0,
            layer.sliding_window_size,
            torch.get_num_threads(),
        )
        return torch.from_numpy(output).to(q.dtype)

    forward_decode = forward_extend


def _stored(pool: torch.Tensor) -> Any:
    return (pool.view(torch.int16) if pool.dtype == torch.bfloat16 else pool).numpy()
