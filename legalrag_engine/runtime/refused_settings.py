"""The SGLang settings that would be unsafe or ignored. Each is refused at start-up."""

from collections.abc import Mapping
from fnmatch import fnmatch
from typing import Any

from legalrag_engine.errors import EngineError

_REFUSED_SETTINGS = {
    "rollback does not work with it": (
        "speculative_*",
        "pp_size",
        "dcp_size",
        "nnodes",
        "attn_cp_size",
        "attn_dp_size",
        "disaggregation_*",
        "dllm_*",
        "*lora*",
        "*hierarchical_cache",
        "enable_dp_attention",
        "enable_prefill_cp",
        "enable_kv_cache_sharding",
        "enable_hisparse",
        "enable_lmcache",
        "enable_flexkv",
        "enable_pdmux",
        "enable_unified_*",
        "enable_session_radix_cache",
        "enable_streaming_session",
        "enable_priority_scheduling",
        "enable_prefill_delayer",
        "enable_two_batch_overlap",
        "*watermark",
        "prefill_decode_interval",
        "scheduler_recv_interval",
        "disable_radix_cache",
        "radix_cache_backend",
        "is_embedding",
        "skip_tokenizer_init",
    ),
    "give --dp N on the command line": ("dp_size",),
    "replicas are chosen by their load and by the sources that they hold": ("load_balance_method",),
    "it would open a port of its own": ("kv_events_config",),
    "it would cut sources silently": ("allow_auto_truncate",),
    "it belongs to SGLang's own front end, which does not run": (
        "*grpc*",
        "*tokenizer_worker_num",
        "admin_api_key",
        "enable_http2",
        "enable_ssl_refresh",
        "fastapi_root_path",
        "log_requests",
        "preferred_sampling_params",
        "default_chat_template_kwargs",
        "reasoning_parser",
        "tool_call_parser",
        "sidecar",
        "ssl_*",
    ),
}


def refuse_unsupported_settings(changed: Mapping[str, Any]) -> None:
    """`changed` holds the settings that differ from SGLang's defaults."""
    for why, patterns in _REFUSED_SETTINGS.items():
        for name in changed:
            if any(fnmatch(name, pattern) for pattern in patterns):
                raise EngineError(f"--{name.replace('_', '-')} is not supported: {why}")
