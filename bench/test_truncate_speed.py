"""`pytest bench/test_truncate_speed.py`. The Triton form is timed on a GPU only."""

import pytest
import torch

from legalrag_engine.kernels.truncate_rows import truncate_rows_torch, truncate_rows_triton

GPU = torch.cuda.is_available()
FORMS = [
    truncate_rows_torch,
    pytest.param(truncate_rows_triton, marks=pytest.mark.skipif(not GPU, reason="no GPU")),
]


@pytest.mark.parametrize("truncate", FORMS)
@pytest.mark.parametrize("requests", [1, 32])
def test_truncate_rows(benchmark, truncate, requests):
    table = torch.ones(requests, 8192, dtype=torch.int32, device="cuda" if GPU else "cpu")
    tails = [(row, 1500, 1540) for row in range(requests)]

    def finished():
        pages = truncate(table, tails, 1)
        if GPU:
            torch.cuda.synchronize()
        return pages

    finished()  # compiles the kernel
    assert len(benchmark(finished)) == 40 * requests
