"""The child process that owns SGLang, whose signals and shutdown would take a caller's process along.

It reads its settings from standard input, waits there for leave to load the model, writes what the
front needs to standard output, and lives until standard input closes.
"""

import multiprocessing
import os
import pickle
import signal
import sys
from pathlib import Path
from typing import Any

import msgspec

from legalrag_engine.decoding.model import ModelInfo
from legalrag_engine.errors import EngineError
from legalrag_engine.runtime.plugin import CHANNEL_VARIABLE, require_pinned_sglang
from legalrag_engine.runtime.server_args import build_server_args, prepare_environment

NOT_LIVE = "SGLang did not load the legalrag plugin: check the install and SGLANG_PLUGINS"


def start_sglang(server_args: Any) -> Any:
    from sglang.srt.entrypoints.engine import Engine
    from sglang.srt.managers import scheduler
    from sglang.srt.plugins import load_plugins

    # SGLang only logs a plugin that fails to load, and then goes on without it.
    load_plugins()
    if not scheduler.Scheduler.__module__.startswith(__package__):
        raise EngineError(NOT_LIVE)

    class SchedulersOnly(Engine):
        @classmethod
        def _launch_scheduler_processes(cls, *args: Any, **kwargs: Any) -> Any:
            if server_args.device == "cpu":
                # Importing SGLang a second time would double the start-up. Only CUDA forbids a fork.
                multiprocessing.set_start_method("fork", force=True)
            return super()._launch_scheduler_processes(*args, **kwargs)

        @classmethod
        def _launch_detokenizer_subprocesses(cls, **_: Any) -> tuple[list[Any], list[str]]:
            return [], []  # the scheduler reads its own tokens, to find the sentences

    return SchedulersOnly(server_args=server_args)


def describe(engine: Any, device: str) -> tuple[ModelInfo, Any]:
    from sglang.srt.runtime_context import attention_backends, get_serving

    from legalrag_engine.runtime.tokenizer import fast_tokenizer, read_chat_template

    limits = [info.get("legalrag_max_context") for info in engine._scheduler_init_result.scheduler_infos]
    if not all(limits):
        raise EngineError(NOT_LIVE)
    args = engine.server_args
    template = Path(args.chat_template).read_text(encoding="utf-8-sig") if args.chat_template else None
    info = ModelInfo(args.served_model_name or args.model_path, device, attention_backends()[0], min(limits))
    return info, read_chat_template(
        fast_tokenizer(engine.tokenizer_manager.tokenizer, get_serving().tokenizer_path), template
    )


def main() -> None:
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)  # whatever SGLang prints is log
    flags, keywords, replica = pickle.load(sys.stdin.buffer)
    require_pinned_sglang()
    # With overlap, sample only once the last token is known on the host: the quote lock depends on it.
    os.environ["SGLANG_ENABLE_DELAY_SAMPLE"] = "1"
    device = prepare_environment(keywords.get("device"), Path(os.environ[CHANNEL_VARIABLE]))
    if device == "cpu":
        replica.take_cores()
    server_args = build_server_args(device, flags, keywords)
    if replica.of > 1:
        server_args = build_server_args(device, flags, keywords | replica.settings(server_args))
    if sys.stdin.buffer.read(1):
        engine = start_sglang(server_args)
        print(msgspec.json.encode(describe(engine, device)).decode(), file=replies, flush=True)
        sys.stdin.buffer.read()
    os.killpg(0, signal.SIGKILL)  # the launcher made this group for us; nothing in it holds data


if __name__ == "__main__":
    main()
