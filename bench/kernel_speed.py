"""Each Triton kernel against its PyTorch form, on a GPU. See docs/benchmarks.md."""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

import torch

from legalrag_engine.kernels.maxsim import window_maxsim_torch, window_maxsim_triton
from legalrag_engine.kernels.truncate_rows import truncate_rows_torch, truncate_rows_triton

Forms = dict[str, Callable[[], torch.Tensor]]
WINDOW, WIDTH = 70, 384


def cases() -> Iterator[tuple[str, str, Forms]]:
    for requests in (1, 8, 32, 256):
        table = torch.ones(requests, 8192, dtype=torch.int32, device="cuda")
        tails = [(row, 1500 + row, 1540 + 2 * row) for row in range(requests)]
        forms = {"torch": truncate_rows_torch, "triton": truncate_rows_triton}
        yield "truncate_rows", f"{requests} requests", bound(forms, table, tails, 1)
    for sentences, length in ((1, 1500), (1, 20000), (32, 1500), (32, 20000)):
        queries, keys = (
            torch.nn.functional.normalize(torch.randn(rows, WIDTH, device="cuda")).half()
            for rows in (32 * sentences, length)
        )
        starts = torch.arange(0, length - WINDOW, WINDOW // 2, device="cuda")
        windows = torch.stack([starts, starts + WINDOW], dim=1)
        forms = {
            "torch": window_maxsim_torch,
            "batched_torch": batched_maxsim,
            "triton": window_maxsim_triton,
        }
        yield "window_maxsim", f"{sentences} sentences, {length} tokens", bound(forms, queries, keys, windows)


def bound(forms: dict[str, Callable[..., torch.Tensor]], *arguments: object) -> Forms:
    return {name: partial(form, *arguments) for name, form in forms.items()}


def batched_maxsim(queries: torch.Tensor, keys: torch.Tensor, windows: torch.Tensor) -> torch.Tensor:
    """What PyTorch can do with no loop, by storing the similarity matrix."""
    positions = torch.minimum(windows[:, :1] + torch.arange(WINDOW, device="cuda"), windows[:, 1:] - 1)
    return (keys @ queries.T)[positions].amax(1).T


def microseconds(form: Callable[[], torch.Tensor], repeats: int) -> float:
    """By the host's clock, launches included: at these sizes they are most of the cost."""
    samples = []
    for _ in range(repeats):
        torch.cuda.synchronize()
        started = time.perf_counter()
        form()
        torch.cuda.synchronize()
        samples.append(time.perf_counter() - started)
    return round(1e6 * median(samples), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=51)
    args = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("this benchmark needs a GPU")
    torch.manual_seed(0)
    for kernel, size, forms in cases():
        times = {f"{name}_us": microseconds(form, args.repeats) for name, form in forms.items()}
        print(json.dumps({"kernel": kernel, "size": size, **times, "device": torch.cuda.get_device_name()}))


if __name__ == "__main__":
    main()
