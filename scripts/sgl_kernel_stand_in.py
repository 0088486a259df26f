"""Installed as `sgl_kernel` on a host without it. A Llama needs four of its functions; any other fails."""

import sys
from importlib.machinery import ModuleSpec

import torch


def is_arch_support_pdl():
    return False


def rmsnorm(x, weight, eps):
    from sglang.kernels.ops.layernorm import norm

    out = torch.empty_like(x)
    norm.rmsnorm(x, weight, out, eps)
    return out


def fused_add_rmsnorm(x, residual, weight, eps):
    from sglang.kernels.ops.layernorm import norm

    norm.fused_add_rmsnorm(x, residual, weight, eps)


def weak_ref_tensor(tensor):
    """A view that does not keep the memory alive, so that CUDA graphs can share it."""
    owner = tensor.untyped_storage()
    borrowed = torch._C._construct_storage_from_data_pointer(owner.data_ptr(), tensor.device, owner.nbytes())
    return tensor.new_empty(0).set_(borrowed, tensor.storage_offset(), tensor.size(), tensor.stride())


class _Missing:
    def __init__(self, name):
        self.__name__ = name

    def __getattr__(self, name):
        return __getattr__(name)

    def __call__(self, *args, **kwargs):
        raise RuntimeError(f"sgl_kernel's {self.__name__} was called, and this host has only a stand-in")


def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    return globals().get(name) or _Missing(name)


class _Submodules:
    def find_spec(self, name, path, target=None):
        return ModuleSpec(name, self, is_package=True) if name.startswith("sgl_kernel.") else None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        module.__getattr__ = __getattr__


sys.meta_path.append(_Submodules())
