import pytest
import torch

from legalrag_engine.kernels import truncate_rows as kernel
from tests.triton_support import DEVICE, compile_for_hopper, interpret_without_gpu


def page_table(rows, pages_per_row, page_size):
    pages = 1 + torch.randperm(rows * pages_per_row, generator=torch.Generator().manual_seed(0))
    slots = pages[:, None] * page_size + torch.arange(page_size)
    return slots.reshape(rows, -1).int().to(DEVICE)


def test_the_torch_form_frees_whole_pages_and_clears_only_the_tails():
    table = torch.tensor([[4, 5, 8, 9, 2], [6, 7, 10, 11, 12]], dtype=torch.int32)
    pages = kernel.truncate_rows_torch(table, [(1, 2, 3), (0, 2, 5)], page_size=2)
    assert pages.tolist() == [5, 4, 1]
    assert table.tolist() == [[4, 5, 0, 0, 0], [6, 7, 0, 11, 12]]


@pytest.mark.parametrize("page_size", [1, 16])
@pytest.mark.parametrize("lengths", [[1], [19, 0, 111], [989, 256, 257, 16]])
def test_the_kernel_equals_the_torch_form(monkeypatch, page_size, lengths):
    interpret_without_gpu(monkeypatch, kernel, "truncate_rows_kernel")
    table = page_table(10, 1200 // page_size, page_size)
    expected_table = table.clone()
    tails = [(4 - i, 16 * i, 16 * i + length) for i, length in enumerate(lengths)]

    # Every other row, so that the row stride is not the row's length.
    pages = kernel.truncate_rows_triton(table[::2], tails, page_size)

    assert torch.equal(pages, kernel.truncate_rows_torch(expected_table[::2], tails, page_size))
    assert torch.equal(table, expected_table)


@pytest.mark.parametrize("page_size", [1, 16])
def test_the_kernel_compiles_for_hopper(page_size):
    signature = {"table": "*i32", "plan": "*i64", "pages": "*i64", "row_stride": "i64"}
    constants = {"PAGE_SIZE": page_size, "BLOCK": kernel.BLOCK}
    assert ".target sm_90a" in compile_for_hopper(kernel.truncate_rows_kernel, signature, constants)


@pytest.mark.skipif(DEVICE != "cuda", reason="needs a GPU")
def test_the_kernel_never_waits_for_the_device():
    table = page_table(2, 64, 1)
    expected = table[1, 8:40].long()
    torch.cuda.set_sync_debug_mode("error")
    try:
        pages = kernel.truncate_rows(table, [(1, 8, 40)], 1)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert torch.equal(pages, expected)
