"""The environment and the settings with which SGLang is started."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import loky
import msgspec
from huggingface_hub import snapshot_download

from legalrag_engine.errors import EngineError
from legalrag_engine.runtime.plugin import CACHE_BACKEND, CPU_PLATFORM
from legalrag_engine.runtime.refused_settings import refuse_unsupported_settings
from legalrag_engine.runtime.support import JUDGE_ROWS

_DEFAULTS = {
    "enable_mixed_chunk": True,
    "sleep_on_idle": True,
    # A rewind moves the window back, onto slots that SGLang would have freed.
    "disable_hybrid_swa_memory": True,
}
_CPU_DEFAULTS = {
    "attention_backend": CPU_PLATFORM,
    "dtype": "float32",
    "max_total_tokens": 16384,
    "mem_fraction_static": 0.9,  # SGLang would keep back what CUDA graphs need
    "max_running_requests": 32,
    "chunked_prefill_size": 1024,
    # A CPU cannot schedule while it computes, so overlap would only hold each token back a step.
    "disable_overlap_schedule": True,
}


def prepare_environment(device: str | None, folder: Path) -> str:
    """Call this before SGLang is imported, which is when it picks its platform. Returns the device."""
    # Without these, SGLang probes a public address for its own, and torch listens on every interface.
    os.environ["SGLANG_HOST_IP"] = "127.0.0.1"
    os.environ["SGLANG_DISTRIBUTED_INIT_METHOD_OVERRIDE"] = f"file://{folder}/store"
    os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    os.environ.setdefault("NCCL_SOCKET_IFNAME", "lo")
    os.environ["SGLANG_USE_PICKLE_IPC"] = "1"
    os.environ["SGLANG_RUST_SERVER"] = "0"
    # Threads that spin for long collapse when another process wants a core. OpenMP reads this as it loads.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    import torch

    device = device or ("cuda" if torch.cuda.is_available() else "cpu")
    if device == "cpu":
        os.environ["SGLANG_PLATFORM"] = CPU_PLATFORM
        # oneDNN keeps 0.6 MB for each size of batch and layer, and by default 1,024 of them.
        for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
            os.environ.setdefault(cache, "256")
    elif not torch.cuda.is_available():
        raise EngineError(f"there is no {device} device here: use --device cpu")
    return device


def stock_settings(device: str, changed: Mapping[str, Any]) -> dict[str, Any]:
    """Our defaults under the user's settings. The benchmarks give them to stock SGLang too."""
    settings = {**_DEFAULTS, **(_CPU_DEFAULTS if device == "cpu" else {}), **changed, "device": device}
    if device == "cpu":
        import torch

        cores, ranks = sorted(os.sched_getaffinity(0)), settings.get("tp_size", 1)
        usable = loky.cpu_count(only_physical_cores=True)  # within a container's quota too
        threads = os.environ.setdefault("OMP_NUM_THREADS", str(max(1, usable // ranks)))
        torch.set_num_threads(int(threads))
        os.environ.setdefault("SGLANG_CPU_OMP_THREADS_BIND", "|".join([",".join(map(str, cores))] * ranks))
    return {"served_model_name": settings["model_path"], **settings, "model_path": _model_folder(settings)}


def _model_folder(settings: Mapping[str, Any]) -> str:
    """Given a name, SGLang asks the hub about the model again in every stage of its start-up."""
    name: str = settings["model_path"]
    if Path(name).exists():
        return name
    wanted = ["*.json", "*.jinja", "*.txt", "*.model", "*.py"]
    if settings.get("load_format") != "dummy":
        wanted.append("*.safetensors")
    try:
        return snapshot_download(
            name,
            revision=settings.get("revision"),
            cache_dir=settings.get("download_dir"),
            allow_patterns=wanted,
            ignore_patterns=["*/*", "consolidated*"],
        )
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise EngineError(
            f"the model {name} is no folder here, and the hub did not give it: {cause}"
        ) from None


def build_server_args(device: str, flags: Sequence[str], keywords: Mapping[str, Any]) -> Any:
    from sglang.srt.server_args import ServerArgs, prepare_server_args

    model = ["--model-path", keywords["model_path"]]
    defaults = msgspec.structs.asdict(prepare_server_args(model))
    if unknown := keywords.keys() - defaults.keys():
        raise EngineError(f"unknown option: {', '.join(sorted(unknown))}")
    given = msgspec.structs.asdict(prepare_server_args([*model, *flags])) if flags else defaults
    changed = {name: value for name, value in {**given, **keywords}.items() if value != defaults[name]}
    refuse_unsupported_settings(changed)
    settings = stock_settings(device, {**changed, **keywords})
    if settings.get("max_running_requests"):
        settings["max_running_requests"] += JUDGE_ROWS
    return ServerArgs(**{**settings, "radix_cache_backend": CACHE_BACKEND})
