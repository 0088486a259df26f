"""The two entry points that SGLang calls in every process. Both do nothing unless our launcher asks."""

import os
from importlib.metadata import version

from legalrag_engine.errors import EngineError

SGLANG_VERSION = "0.5.23"
CHANNEL_VARIABLE = "LEGALRAG_CHANNEL"
CPU_PLATFORM = "legalrag_cpu"
CACHE_BACKEND = "legalrag"


def require_pinned_sglang() -> None:
    if (found := version("sglang")) != SGLANG_VERSION:
        raise EngineError(f"legalrag-engine needs sglang {SGLANG_VERSION}, and {found} is installed")


def install() -> None:
    if CHANNEL_VARIABLE not in os.environ:
        return
    require_pinned_sglang()
    from sglang.srt.mem_cache.registry import create_unified_radix_cache, register_radix_cache_backend
    from sglang.srt.plugins.hook_registry import HookRegistry, HookType

    from legalrag_engine.runtime.radix_cache import VerifiedRadixCache
    from legalrag_engine.runtime.scheduler import VerifyingScheduler

    register_radix_cache_backend(
        CACHE_BACKEND, lambda context: create_unified_radix_cache(context, cache_class=VerifiedRadixCache)
    )
    HookRegistry.register("sglang.srt.managers.scheduler.Scheduler", VerifyingScheduler, HookType.REPLACE)


def cpu_platform() -> str | None:
    if os.environ.get("SGLANG_PLATFORM") == CPU_PLATFORM:
        return "legalrag_engine.runtime.cpu_platform:PortableCpuPlatform"
    return None
