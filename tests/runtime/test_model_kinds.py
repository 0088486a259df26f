"""Models other than a plain Llama, in tiny random configurations on the real scheduler."""

import asyncio
import random
import re

import pytest
from transformers import AutoTokenizer

from legalrag_engine.runtime.launcher import launch
from legalrag_engine.settings import Sampling
from tests.runtime.driver import assert_pool_is_whole, drive, random_tokens, rejecting
from tests.runtime.oracle import Oracle
from tests.tiny_model import CHAT_TEMPLATE, CONTROLS, TINY_SETTINGS, write_tiny_model

WINDOWED = {"head_dim": 64, "query_pre_attn_scalar": 64, "sliding_window": 16, "pad_token_id": None}
WINDOWED["layer_types"] = ["sliding_attention", "full_attention"]


def eight_runs(folder, one):
    settings = {name: value for name, value in TINY_SETTINGS.items() if name != "judge"}

    async def run():
        async with launch({**settings, "model_path": folder}) as model:
            runs = await asyncio.gather(*(one(model, seed) for seed in range(8)))
            await assert_pool_is_whole(model)
        return runs

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("gemma2", {**WINDOWED, "attn_logit_softcapping": 5.0, "hidden_act": "gelu_pytorch_tanh"}),
        ("gemma3_text", WINDOWED),
    ],
)
def test_a_sliding_window_model_can_be_rewound_past_its_window(tmp_path, kind, changes):
    folder = write_tiny_model(tmp_path, kind, **changes)

    async def one(model, seed):
        rng = random.Random(seed)
        prompt, sampling = random_tokens(rng, 50), Sampling(max_tokens=60, ignore_eos=True)
        return await drive(model, prompt, sampling, rejecting(rng, 3), lambda _: asyncio.sleep(0.3))

    runs, oracle = eight_runs(folder, one), Oracle(folder)

    assert max(resume.discarded_tokens for run in runs for resume in run.resumes) > 16
    for epoch in (epoch for run in runs for epoch in run.epochs):
        assert len(set(epoch.tokens)) > 1 or len(epoch.tokens) < 10, (
            "a model that repeats itself proves nothing"
        )
        oracle.assert_greedy(epoch.context, epoch.tokens)


def test_a_reasoning_models_thinking_is_neither_judged_nor_released(tmp_path):
    template = CHAT_TEMPLATE.replace("assistant\n{% endif", "assistant\n<think>{% endif")
    folder = write_tiny_model(tmp_path, controls=[*CONTROLS, "</think>", "<think>"], template=template)
    tokenizer, oracle = AutoTokenizer.from_pretrained(folder), Oracle(folder)

    async def one(model, seed):
        sampling = Sampling(max_tokens=200, ignore_eos=True)
        return await drive(model, model.chat.user_turn(f"Q{seed}?"), sampling, lambda _: None)

    runs = eight_runs(folder, one)

    assert any(run.kept for run in runs)
    for run in runs:
        written = tokenizer.decode(oracle.continuation(run.epochs[0].context, 200))
        answer = re.sub(r"<think>.*?(</think>|$)|<.+?>", "", f"<think>{written}")
        assert "".join(run.kept).split() == answer.split()
