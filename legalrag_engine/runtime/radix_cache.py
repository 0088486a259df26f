"""A radix cache that holds only verified text, and can cut a live request's tail."""

from collections.abc import Mapping
from typing import Any

from sglang.srt.mem_cache.base_prefix_cache import EvictParams
from sglang.srt.mem_cache.unified_radix_cache import UnifiedRadixCache

from legalrag_engine.kernels.truncate_rows import truncate_rows
from legalrag_engine.runtime.requests import GatedReq


class VerifiedRadixCache(UnifiedRadixCache):
    def checkpoint(self, req: GatedReq, *, up_to: int, **options: Any) -> None:
        """Every way into the tree passes here: prefill, chunk, verdict and release."""
        up_to = self._page_floor(min(up_to, req.publishable_len))
        if up_to > req.kv.cache_protected_len:
            super().checkpoint(req, up_to=up_to, **options)

    def branch(self, req: GatedReq) -> None:
        """Make the end of the request's verified text a node, and move its lock there."""
        if req.kv.holds_kv:
            req.refresh_fill_ids()
            self.checkpoint(req, up_to=req.kv.kv_committed_len)

    def truncate(self, lengths: Mapping[GatedReq, int]) -> None:
        """Shorten each request's KV. It keeps its row and its lock."""
        tails = []
        for req, length in lengths.items():
            kv = req.kv
            # The tree owns [0, cache_protected_len), and the request the rest of its row.
            start = max(self.page_ceil(length), kv.cache_protected_len)
            if start < kv.kv_allocated_len:
                tails.append((kv.req_pool_idx, start, kv.kv_allocated_len))
            if length < kv.cache_protected_len:
                # A page of the tree's must not be written to, so the request starts one of its own.
                length = kv.cache_protected_len = self._page_floor(length)
                kv.cache_inserted_len = min(kv.cache_inserted_len, length)
            kv.kv_committed_len = kv.kv_allocated_len = length
            req.prefix_len = req.extend_end = req.already_computed = length
        if tails:
            pages = truncate_rows(self.req_to_token_pool.req_to_token, tails, self.page_size)
            allocator = self.token_to_kv_pool_allocator
            (allocator.free if self.page_size == 1 else allocator.free_page_ids)(pages)

    def evict_unused(self) -> None:
        self.evict(EvictParams(num_tokens=self.evictable_size()))

    def obtainable_size(self) -> int:
        size: int = self.token_to_kv_pool_allocator.available_size() + self.evictable_size()
        return size

    def page_ceil(self, length: int) -> int:
        return self._page_floor(length + self.page_size - 1)

    def _page_floor(self, length: int) -> int:
        floor: int = length - length % self.page_size
        return floor
