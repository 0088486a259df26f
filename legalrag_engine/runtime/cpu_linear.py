"""Linear layers on an x86 CPU, through oneDNN with their weights packed once.

PyTorch's default packs the weights again on every call, which dominates the small batches of decoding.
"""

from typing import Any

import torch
from sglang.srt.layers.linear import LinearBase
from sglang.srt.layers.quantization.unquant import UnquantizedEmbeddingMethod, UnquantizedLinearMethod

_ONEDNN = torch.ops.mkldnn
_TYPICAL_ROWS = 16


class PackedLinear:
    """Stands in for a layer's `quant_method`."""

    def __init__(self, layer: Any) -> None:
        self._stock = layer.quant_method
        self._packed = _ONEDNN._reorder_linear_weight(layer.weight.data, _TYPICAL_ROWS)

    def apply(self, layer: Any, x: torch.Tensor, bias: torch.Tensor | None = None) -> Any:
        return _ONEDNN._linear_pointwise(x, self._packed, bias, "none", [], "")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stock, name)  # a tied output layer is the embedding too


def pack_linear_layers(model: torch.nn.Module) -> None:
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return
    dtypes = (torch.float32, torch.bfloat16) if _ONEDNN._is_mkldnn_bf16_supported() else (torch.float32,)
    head = getattr(model, "lm_head", None)
    layers: list[Any] = [layer for layer in model.modules() if isinstance(layer, LinearBase) or layer is head]
    for layer in layers:
        method = getattr(layer, "quant_method", None)  # some models tie the head to a plain embedding
        unquantized = type(method) in (UnquantizedLinearMethod, UnquantizedEmbeddingMethod)
        if unquantized and layer.weight.dtype in dtypes:
            layer.quant_method = PackedLinear(layer)
            if layer is not head:
                # Frees the memory. A model that reads the weight directly then fails loudly.
                layer.weight = torch.nn.Parameter(layer.weight.to("meta"), requires_grad=False)
