"""Run and compile Triton kernels on a machine with or without a GPU."""

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def interpret_without_gpu(monkeypatch, module, kernel_name):
    """Swap a module's kernel for its interpreted form, which runs on CPU tensors."""
    if DEVICE == "cpu":
        monkeypatch.setenv("TRITON_INTERPRET", "1")
        monkeypatch.setattr(module, kernel_name, triton.jit(getattr(module, kernel_name).fn))


def compile_for_hopper(kernel, signature, constants):
    """The kernel's PTX for sm_90a, after it has also been assembled."""
    source = ASTSource(kernel, signature | dict.fromkeys(constants, "constexpr"), constants)
    compiled = triton.compile(source, target=GPUTarget("cuda", 90, 32))
    assert compiled.asm["cubin"]
    return compiled.asm["ptx"]
