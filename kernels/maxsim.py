"""Each query token's best similarity within each window of key tokens."""

import torch
import triton
import triton.language as tl

BLOCK_QUERIES = 32
BLOCK_KEYS = 64
BLOCK_WIDTH = 64


def window_maxsim(queries: torch.Tensor, keys: torch.Tensor, windows: torch.Tensor) -> torch.Tensor:
    """`out[q, w]` is the largest `queries[q] · keys[k]` for `k` in `[windows[w, 0], windows[w, 1])`.

    The tokens of a whole batch of sentences are packed in `queries`. Windows may overlap; an empty
    one scores -1, the lowest cosine.
    """
    form = window_maxsim_triton if queries.is_cuda else window_maxsim_torch
    return form(queries, keys, windows)


def window_maxsim_torch(queries: torch.Tensor, keys: torch.Tensor, windows: torch.Tensor) -> torch.Tensor:
    best = queries.new_full((len(windows), len(queries)), -1, dtype=torch.float32)
    queries = queries.float().T
    for row, (start, end) in zip(best, windows.tolist(), strict=True):
        if end > start:
            torch.amax(keys[start:end].float() @ queries, dim=0, out=row)
    return best.T


def window_maxsim_triton(queries: torch.Tensor, keys: torch.Tensor, windows: torch.Tensor) -> torch.Tensor:
    assert queries.shape[1] == keys.shape[1] and queries.dtype == keys.dtype
    best = queries.new_empty((len(windows), len(queries)), dtype=torch.float32)
    if best.numel():
        grid = (len(windows), triton.cdiv(len(queries), BLOCK_QUERIES))
        maxsim_kernel[grid](
            queries, keys, windows.contiguous(), best, len(queries), *queries.stride(), *keys.stride(),
            queries.shape[1], BLOCK_QUERIES, BLOCK_KEYS, BLOCK_WIDTH,
        )  # fmt: skip
    return best.T


@triton.jit
def maxsim_kernel(  # type: ignore[no-untyped-def]
    queries, keys, windows, out, query_count, query_stride, query_step, key_stride, key_step,
    WIDTH: tl.constexpr, BLOCK_Q: tl.constexpr, BLOCK_K: tl.constexpr, BLOCK_D: tl.constexpr,
):  # fmt: skip
    window = tl.program_id(0).to(tl.int64)
    q = (tl.program_id(1) * BLOCK_Q + tl.arange(0, BLOCK_Q)).to(tl.int64)
    first = tl.load(windows + 2 * window).to(tl.int64)
    end = tl.load(windows + 2 * window + 1).to(tl.int64)
    best = tl.full((BLOCK_Q,), -1.0, tl.float32)
    # Only one tile of the similarity matrix exists at a time, in registers.
    while first < end:
        k = first + tl.arange(0, BLOCK_K)
        tile = tl.full((BLOCK_Q, BLOCK_K), 0.0, tl.float32)
        for offset in range(0, WIDTH, BLOCK_D):
            d = offset + tl.arange(0, BLOCK_D)
            left = tl.load(
                queries + q[:, None] * query_stride + d[None, :] * query_step,
                mask=(q[:, None] < query_count) & (d[None, :] < WIDTH),
                other=0.0,
            )
            right = tl.load(
                keys + k[None, :] * key_stride + d[:, None] * key_step,
                mask=(k[None, :] < end) & (d[:, None] < WIDTH),
                other=0.0,
            )
            tile = tl.dot(left, right, tile, input_precision="ieee")
        best = tl.maximum(best, tl.max(tl.where(k[None, :] < end, tile, -1.0), axis=1))
        first += BLOCK_K
    tl.store(out + window * query_count + q, best, mask=q < query_count)
