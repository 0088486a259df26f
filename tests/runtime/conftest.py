from dataclasses import dataclass, field

import pytest
from anyio.from_thread import start_blocking_portal

from legalrag_engine.runtime.assembly import open_pipeline
from tests.runtime.oracle import Oracle
from tests.tiny_model import TINY_SETTINGS

OVERLAP = {"disable_overlap_schedule": False}
STRICT_CHECKS = {"SGLANG_ENABLE_STRICT_MEM_CHECK_DURING_BUSY": "1", "SGLANG_CHECK_KV_PAGE_INVARIANTS": "1"}


@dataclass
class Mode:
    settings: dict
    environment: dict = field(default_factory=dict)
    short_of_memory: bool = False


MODES = {
    "plain": Mode({"disable_overlap_schedule": True}),
    "overlap": Mode(OVERLAP),
    "pages-chunks": Mode({**OVERLAP, "page_size": 16, "chunked_prefill_size": 32}),
    "retraction": Mode(
        {**OVERLAP, "chunked_prefill_size": 64},
        {"SGLANG_TEST_RETRACT": "1", "SGLANG_TEST_RETRACT_INTERVAL": "5"},
        short_of_memory=True,
    ),
    "tp2": Mode({**OVERLAP, "tp_size": 2}),
    "one-request": Mode(
        {"disable_overlap_schedule": True, "max_running_requests": 1, "enable_mixed_chunk": False}
    ),
    "full-pool": Mode(
        {
            **OVERLAP,
            "page_size": 16,
            "max_total_tokens": 640,
            "chunked_prefill_size": 64,
            "schedule_conservativeness": 0.1,
        },
        short_of_memory=True,
    ),
}


@dataclass
class Running:
    mode: Mode
    pipeline: object
    call: object

    @property
    def model(self):
        return self.pipeline.model


@pytest.fixture(scope="module", params=MODES)
def running(request, tiny_model):
    """The real scheduler in each mode, with SGLang's slot accounting checked on every iteration."""
    import torch

    mode = MODES[request.param]
    if 0 < torch.cuda.device_count() < mode.settings.get("tp_size", 1):
        pytest.skip("needs two GPUs")
    with pytest.MonkeyPatch.context() as patch, start_blocking_portal() as portal:
        for name, value in (STRICT_CHECKS | mode.environment).items():
            patch.setenv(name, value)
        opening = open_pipeline(tiny_model, None, {**TINY_SETTINGS, **mode.settings})
        with portal.wrap_async_context_manager(opening) as pipeline:
            yield Running(mode, pipeline, portal.call)


@pytest.fixture(scope="session")
def oracle(tiny_model):
    return Oracle(tiny_model)
