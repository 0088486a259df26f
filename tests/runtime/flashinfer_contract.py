"""Rewind rows of SGLang's real pools, and give them to the index builder of its FlashInfer backend.

This is a program, because Triton picks its interpreter, and SGLang its platform, on import.
"""

import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

from legalrag_engine.runtime.server_args import build_server_args, prepare_environment

model_path, folder = sys.argv[1:]
server_args = build_server_args(prepare_environment("cpu", Path(folder)), [], {"model_path": model_path})

import torch  # noqa: E402
from sglang.srt import runtime_context  # noqa: E402
from sglang.srt.layers.attention.flashinfer_backend import FlashInferIndicesUpdaterPrefill  # noqa: E402
from sglang.srt.managers.schedule_batch import ScheduleBatch  # noqa: E402
from sglang.srt.mem_cache import allocator as allocators  # noqa: E402
from sglang.srt.mem_cache.cache_init_params import CacheInitParams  # noqa: E402
from sglang.srt.mem_cache.kv_index_translator import KVIndexTranslator  # noqa: E402
from sglang.srt.mem_cache.memory_pool import ReqToTokenPool  # noqa: E402
from sglang.srt.mem_cache.unified_cache.components import ComponentType  # noqa: E402
from sglang.srt.speculative.spec_info import SpeculativeAlgorithm  # noqa: E402

from legalrag_engine.decoding.messages import Start  # noqa: E402
from legalrag_engine.decoding.vocabulary import Vocabulary  # noqa: E402
from legalrag_engine.kernels.truncate_rows import truncate_rows_triton  # noqa: E402
from legalrag_engine.runtime import radix_cache  # noqa: E402
from legalrag_engine.runtime.requests import AnswerReq  # noqa: E402
from legalrag_engine.settings import Sampling  # noqa: E402

runtime_context.publish(server_args, role="scheduler", ranks=runtime_context.SpawnRanks(0, None, 0))
radix_cache.truncate_rows = truncate_rows_triton  # as on a GPU
PROMPTS, DRAFTED, CORRECTION = [37, 16, 50], 40, 19


def extend(reqs, cache):
    for req in reqs:
        req.extend_end = len(req.full_untruncated_fill_ids)
    pools = cache.req_to_token_pool, cache.token_to_kv_pool_allocator, cache
    config = SimpleNamespace(vocab_size=2, is_encoder_decoder=False)
    batch = ScheduleBatch.init_new(reqs, *pools, config, False, SpeculativeAlgorithm.NONE)
    batch.prepare_for_extend()
    return batch


def planned_slots(batch, page_size):
    """Each request's KV slots, as FlashInfer's paged wrapper is told them."""
    updater = object.__new__(FlashInferIndicesUpdaterPrefill)
    updater.attn_backend = SimpleNamespace(
        kv_index_translator=KVIndexTranslator(
            req_to_token=batch.req_to_token_pool.req_to_token,
            token_to_kv_pool_allocator=batch.token_to_kv_pool_allocator,
            token_to_kv_pool=None,
            page_size=page_size,
            device="cpu",
        )
    )
    updater.kv_indptr, updater.qo_indptr = torch.zeros(2, 1, 4, dtype=torch.int32)
    updater.kv_last_page_len = torch.ones(3, dtype=torch.int32)
    updater.num_qo_heads = updater.num_kv_heads = updater.head_dim = 1
    updater.data_type = updater.q_data_type = updater.prefill_wrapper_ragged = None
    wrapper = Mock()
    lengths = batch.seq_lens, batch.seq_lens_cpu, batch.seq_lens_sum, torch.tensor(batch.prefix_lens)
    updater.update_single_wrapper(batch.req_pool_indices, *lengths, [wrapper], False, None, None, plan=None)
    queries, ends, slots = wrapper.begin_forward.call_args.args[:3]
    assert queries.diff().tolist() == [CORRECTION] * len(PROMPTS)
    return slots[: ends[-1]].split(ends.diff().tolist())


for page_size in (1, 16):
    rows = ReqToTokenPool(4, 256, "cpu", enable_memory_saver=False)
    common = {"size": 512, "dtype": torch.float32, "device": "cpu", "kvcache": None, "need_sort": False}
    if page_size == 1:
        allocator = allocators.TokenToKVPoolAllocator(**common)
    else:
        allocator = allocators.PagedTokenToKVPoolAllocator(page_size=page_size, **common)
    cache = radix_cache.VerifiedRadixCache(
        CacheInitParams(False, rows, allocator, page_size, tree_components=(ComponentType.FULL,))
    )
    reqs = [AnswerReq(Start(str(n), [0] * n, Sampling()), Vocabulary([b"a", b"b"], []), 256) for n in PROMPTS]
    for req in reqs:
        req.output_ids.extend([0] * DRAFTED)
        req.init_next_round_input(cache)
    before = rows.req_to_token[extend(reqs, cache).req_pool_indices].clone()

    cache.truncate({req: req.cut([1] * CORRECTION, now=0) for req in reqs})
    assert allocator.available_size() == 512 - sum(map(cache.page_ceil, PROMPTS))
    batch = extend(reqs, cache)

    planned = planned_slots(batch, page_size)
    for prompt, old, slots, new in zip(
        PROMPTS, before, planned, batch.out_cache_loc.split(CORRECTION), strict=True
    ):
        assert slots.tolist() == old[:prompt].tolist() + new.tolist()
    assert len(torch.cat(planned).unique()) == sum(PROMPTS) + CORRECTION * len(PROMPTS)
    print(f"page size {page_size} holds")
