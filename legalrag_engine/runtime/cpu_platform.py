"""SGLang on any CPU: out of tree, every fused operation takes its PyTorch form."""

from typing import Any

from sglang.srt.platforms.cpu import CpuSRTPlatform
from sglang.srt.platforms.device_mixin import PlatformEnum
from sglang.srt.platforms.interface import PlatformCapabilities

from legalrag_engine.runtime.plugin import CPU_PLATFORM


class PortableCpuPlatform(CpuSRTPlatform):
    _enum = PlatformEnum.OOT
    capabilities = PlatformCapabilities()

    def get_default_attention_backend(self) -> str:
        return CPU_PLATFORM

    def init_backend(self) -> None:
        # SGLang's layers import the platform, so they cannot be imported with it.
        from sglang.srt.layers.attention.attention_registry import register_attention_backend

        from legalrag_engine.runtime.cpu_attention import CpuAttention

        register_attention_backend(CPU_PLATFORM)(CpuAttention)

    def post_load_model(self, model: Any) -> None:
        from sglang.srt.layers import logits_processor

        from legalrag_engine.runtime.cpu_linear import pack_linear_layers

        # SGLang's own is a Triton kernel, whatever the platform.
        logits_processor.fused_softcap = lambda logits, cap: logits.div_(cap).tanh_().mul_(cap)
        pack_linear_layers(model)
