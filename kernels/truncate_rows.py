"""Cut the tails off several requests' page-table rows. No KV is read or copied."""

from collections.abc import Sequence
from itertools import accumulate

import torch
import triton
import triton.language as tl

# (row, start, end): the row gives up its slots in [start, end). `start` lies on a page boundary.
Tail = tuple[int, int, int]
BLOCK = 256


def truncate_rows(table: torch.Tensor, tails: Sequence[Tail], page_size: int) -> torch.Tensor:
    """Zero each tail of `table`, and return the pages that they held, in order."""
    truncate = truncate_rows_triton if table.is_cuda else truncate_rows_torch
    return truncate(table, tails, page_size)


def truncate_rows_torch(table: torch.Tensor, tails: Sequence[Tail], page_size: int) -> torch.Tensor:
    first_slots = torch.cat([table[row, start:end:page_size] for row, start, end in tails])
    for row, start, end in tails:
        table[row, start:end] = 0
    return first_slots.long() // page_size


def truncate_rows_triton(table: torch.Tensor, tails: Sequence[Tail], page_size: int) -> torch.Tensor:
    assert table.stride(1) == 1, "a row's slots must be adjacent"
    # The host knows every length, so the output is sized without reading from the device.
    offsets = [0, *accumulate(-((start - end) // page_size) for _, start, end in tails)]
    plan = torch.tensor(
        [(*tail, offset) for tail, offset in zip(tails, offsets, strict=False)],
        dtype=torch.int64,
        pin_memory=table.is_cuda,
    ).to(table.device, non_blocking=True)
    pages = torch.empty(offsets[-1], dtype=torch.int64, device=table.device)
    truncate_rows_kernel[(len(tails),)](table, plan, pages, table.stride(0), page_size, BLOCK)
    return pages


@triton.jit
def truncate_rows_kernel(
    table: tl.tensor,
    plan: tl.tensor,
    pages: tl.tensor,
    row_stride: tl.int64,
    PAGE_SIZE: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    entry = plan + tl.program_id(0) * 4
    start = tl.load(entry + 1)
    length = tl.load(entry + 2) - start
    tail = table + tl.load(entry) * row_stride + start
    freed = pages + tl.load(entry + 3)
    block = 0
    while block < length:
        position = block + tl.arange(0, BLOCK)
        inside = position < length
        opens_page = inside & (position % PAGE_SIZE == 0)
        slot = tl.load(tail + position, mask=opens_page)
        tl.store(freed + position // PAGE_SIZE, slot.to(tl.int64) // PAGE_SIZE, mask=opens_page)
        # Threads may load and store different positions, so all loads must be over first.
        tl.debug_barrier()
        tl.store(tail + position, 0, mask=inside)
        block += BLOCK
