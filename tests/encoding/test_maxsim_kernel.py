import os
import subprocess
import sys

import torch

from legalrag_engine.kernels import maxsim
from tests.triton_support import DEVICE, compile_for_hopper


def compare_with_full_matrix(queries, keys, width, contiguous):
    torch.manual_seed(queries)
    left, right = (
        torch.nn.functional.normalize(torch.randn(n, width, device=DEVICE), dim=1) for n in (queries, keys)
    )
    if not contiguous:
        left, right = left.T.contiguous().T, right.repeat_interleave(2, dim=0)[::2]
    spans = [(0, keys), (0, 1), (keys // 3, keys // 3), (keys // 3, keys), (keys - 1, keys)]
    matrix = left @ right.T
    expected = torch.stack(
        [matrix[:, a:b].amax(1) if b > a else -torch.ones_like(matrix[:, 0]) for a, b in spans], 1
    )
    for form in (maxsim.window_maxsim_triton, maxsim.window_maxsim_torch):
        torch.testing.assert_close(
            form(left, right, torch.tensor(spans, device=DEVICE)), expected, atol=1e-5, rtol=0
        )


def test_kernel_and_torch_form_equal_the_full_matrix(pytestconfig):
    # In a process of its own: `tl.max` is interpreted only if the variable is set before Triton is imported.
    environment = os.environ | ({"TRITON_INTERPRET": "1"} if DEVICE == "cpu" else {})
    command = [sys.executable, "-m", "tests.encoding.test_maxsim_kernel"]
    assert subprocess.run(command, env=environment, cwd=pytestconfig.rootpath).returncode == 0


def test_kernel_compiles_for_hopper():
    signature = {"queries": "*fp32", "keys": "*fp32", "windows": "*i64", "out": "*fp32"}
    signature |= dict.fromkeys(("query_count", "query_stride", "query_step", "key_stride", "key_step"), "i32")
    blocks = {"BLOCK_Q": maxsim.BLOCK_QUERIES, "BLOCK_K": maxsim.BLOCK_KEYS, "BLOCK_D": maxsim.BLOCK_WIDTH}
    assert "sm_90a" in compile_for_hopper(maxsim.maxsim_kernel, signature, {"WIDTH": 384} | blocks)


if __name__ == "__main__":
    for sizes in [(1, 1, 16), (19, 111, 48), (45, 333, 130)]:
        compare_with_full_matrix(*sizes, contiguous=True)
        compare_with_full_matrix(*sizes, contiguous=False)
