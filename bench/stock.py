"""Stock SGLang, as the baselines run it: our platform and settings, and none of our scheduler."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from legalrag_engine.runtime.server_args import prepare_environment, stock_settings


@contextmanager
def stock_engine(keywords: Mapping[str, Any]) -> Iterator[Any]:
    """In this process, so that no HTTP lies between it and its client. Its `loop` must run its calls."""
    with TemporaryDirectory() as folder:
        device = prepare_environment(keywords.get("device"), Path(folder))
        settings = stock_settings(device, keywords)
        import sglang

        with sglang.Engine(**settings) as engine:
            yield engine
