import pytest
from transformers import AutoConfig

from legalrag_engine import Engine, EngineError
from legalrag_engine.runtime.refused_settings import refuse_unsupported_settings
from tests.tiny_model import TINY_SETTINGS


def test_it_does_not_start_without_our_scheduler(tiny_model, monkeypatch):
    monkeypatch.setenv("SGLANG_PLUGINS", "some-other-plugin")
    with pytest.raises(EngineError, match="did not load the legalrag plugin"):
        Engine(tiny_model, **TINY_SETTINGS)


def test_a_flag_that_rollback_cannot_handle_is_refused(tiny_model):
    with pytest.raises(EngineError, match="--speculative-algorithm is not supported"):
        Engine(tiny_model, sglang_flags=["--speculative-algorithm", "NGRAM"], **TINY_SETTINGS)


@pytest.mark.parametrize(
    "name", ["pp_size", "disable_radix_cache", "allow_auto_truncate", "grpc_mode", "ssl_keyfile"]
)
def test_a_setting_that_would_be_unsafe_or_ignored_is_refused(name):
    with pytest.raises(EngineError, match=name.replace("_", "-")):
        refuse_unsupported_settings({"page_size": 16, name: 2})


def test_a_model_with_recurrent_state_is_refused(tiny_model, tmp_path):
    AutoConfig.for_model("qwen3_next", architectures=["Qwen3NextForCausalLM"]).save_pretrained(tmp_path)
    with pytest.raises(EngineError, match="recurrent or linear-attention"):
        Engine(tmp_path, tokenizer_path=tiny_model, load_format="dummy", **TINY_SETTINGS)
