"""Each test runs in every mode of conftest.py, on the real scheduler."""

import asyncio
import random
import re

import pytest
import torch

from legalrag_engine import Judgement
from legalrag_engine.answering.query import make_query
from legalrag_engine.decoding.messages import (
    Close,
    Ended,
    Flush,
    Inspect,
    PoolState,
    Rewind,
    Score,
    Scored,
    Start,
)
from legalrag_engine.settings import Sampling
from tests.runtime.driver import assert_pool_is_whole, drive, random_tokens, rejecting
from tests.runtime.oracle import TIE
from tests.tiny_model import WORDS


def on_engine(running, test):
    async def bounded():
        async with asyncio.timeout(180):
            result = await test(running.model)
            await assert_pool_is_whole(running.model)
        return result

    return running.call(bounded)


async def score(model, prompt, shared=0):
    return await model.channel.ask(lambda request: Score(request, prompt, [3, 5], shared), Scored)


def test_output_after_rollbacks_equals_a_fresh_greedy_run_and_others_are_untouched(running, oracle):
    source = random_tokens(random.Random(0), 90)
    scores = []

    async def one(model, seed):
        rng = random.Random(seed)

        async def examine(drafted):
            await asyncio.sleep(rng.choice([0, 0, 0.01, 0.1]))
            prompt = source + drafted.tokens + [1]
            scores.append((prompt, (await score(model, prompt, len(source))).logits))

        # Some prompts repeat, so that requests meet in the tree. Every fourth request is never rewound.
        prompt = source + random_tokens(random.Random(seed % 10), 1 + seed % 10 * 7)
        return await drive(model, prompt, Sampling(max_tokens=48), rejecting(rng, seed % 4), examine)

    runs = on_engine(running, lambda model: asyncio.gather(*(one(model, seed) for seed in range(20))))

    resumes = [resume for run in runs for resume in run.resumes]
    assert len(resumes) >= 15
    assert running.mode.short_of_memory or all(resume.in_place for resume in resumes)
    for epoch in (epoch for run in runs for epoch in run.epochs):
        oracle.assert_greedy(epoch.context, epoch.tokens)
    for prompt, logits in scores[::5]:
        assert logits == pytest.approx(oracle.logits(prompt, [])[0, [3, 5]].tolist(), abs=TIE)


def test_a_request_that_sglang_retracts_resumes_with_its_corrections(running, oracle, caplog):
    if not running.mode.short_of_memory:
        pytest.skip("nothing is retracted in this mode")
    caplog.set_level("INFO", "legalrag_engine.sglang")
    sampling = Sampling(max_tokens=160, ignore_eos=True)

    async def one(model, seed):
        rng = random.Random(seed)
        return await drive(model, random_tokens(rng, 20), sampling, rejecting(rng, 2, [19]))

    runs = on_engine(running, lambda model: asyncio.gather(*(one(model, seed) for seed in range(8))))

    assert "#retracted_reqs" in caplog.text
    for epoch in (epoch for run in runs for epoch in run.epochs):
        oracle.assert_greedy(epoch.context, epoch.tokens)


def test_corrections_do_not_count_toward_max_tokens(running):
    rng = random.Random(1)
    sampling = Sampling(max_tokens=40, ignore_eos=True)
    run = on_engine(running, lambda m: drive(m, random_tokens(rng, 30), sampling, rejecting(rng, 3, [70])))
    assert run.resumes
    assert len(run.epochs[-1].counted + run.epochs[-1].tokens) == 40


def test_only_verified_sentences_reach_the_tree_and_they_are_locked_there(running):
    prompt = random_tokens(random.Random(2), 64)
    page = running.mode.settings.get("page_size", 1)
    drafts, locked = [], []

    async def test(model):
        async def examine(drafted):
            if drafted.epoch == 1 and not locked:
                locked.append((await model.channel.ask(Inspect, PoolState)).locked)

        def reject_the_fourth(drafted):
            drafts.append(drafted)
            return [7, 8, 9] if len(drafts) == 4 else None

        await drive(model, prompt, Sampling(max_tokens=120, ignore_eos=True), reject_the_fourth, examine)
        first_try = prompt + [token for drafted in drafts[:4] for token in drafted.tokens]
        judged = await score(model, [*first_try, 1])
        return judged.cached_tokens, (await score(model, [*first_try, 1])).cached_tokens

    cached, cached_after_judging = on_engine(running, test)

    verified = len(prompt) + sum(len(drafted.tokens) for drafted in drafts[:3])
    assert cached == cached_after_judging == verified // page * page
    assert locked[0] >= cached


def test_logprobs_follow_the_rewritten_text(running, oracle):
    async def one(model, seed):
        rng = random.Random(seed)
        sampling = Sampling(max_tokens=30, logprobs=seed > 0, top_logprobs=2)
        return await drive(model, random_tokens(rng, 40), sampling, rejecting(rng, 2))

    without, *runs = on_engine(running, lambda model: asyncio.gather(*(one(model, s) for s in range(4))))

    assert not any(epoch.logprobs for epoch in without.epochs)
    assert any(run.resumes for run in runs)
    for epoch in (epoch for run in runs for epoch in run.epochs):
        best = oracle.logits(epoch.context, epoch.tokens).log_softmax(-1).topk(2).values.tolist()
        # The end of a token that crosses a boundary has the same logprob as its start.
        starts = [entry for entry in epoch.logprobs if entry.alternatives or len(entry.token) == 1]
        assert len(starts) >= len(epoch.tokens)
        for entry, expected in zip(starts, best, strict=False):
            assert entry.logprob == pytest.approx(expected[0], abs=TIE)
            assert [o.logprob for o in entry.alternatives] in ([], pytest.approx(expected, abs=TIE))


def test_penalties_count_the_kept_answer_and_nothing_that_was_cut(running, oracle):
    sampling = Sampling(max_tokens=60, frequency_penalty=1.5, presence_penalty=1.0, ignore_eos=True)

    async def one(model, seed):
        rng = random.Random(seed)
        return await drive(model, random_tokens(rng, 40), sampling, rejecting(rng, 3, [19]))

    runs = on_engine(running, lambda model: asyncio.gather(*(one(model, seed) for seed in range(5))))

    resumed = [epoch for run in runs for epoch in run.epochs[1:]]
    assert any(epoch.counted for epoch in resumed)
    # With overlap, SGLang's own counts lag a token behind, so only the token at the rewind is exact.
    exact = None if running.mode.settings["disable_overlap_schedule"] else 1
    for epoch in resumed:
        oracle.assert_greedy(epoch.context, epoch.tokens[:exact], epoch.counted, frequency=1.5, presence=1.0)


def test_sampling_after_a_rollback_draws_from_the_fresh_distribution(running, oracle):
    sampling = Sampling(max_tokens=40, temperature=0.7, top_p=0.5)

    async def one(model, seed):
        return await drive(model, [4] * 20, sampling, rejecting(random.Random(seed), 2))

    runs = on_engine(running, lambda model: asyncio.gather(*(one(model, seed) for seed in range(6))))

    assert any(run.resumes for run in runs)
    assert len({tuple(run.epochs[0].tokens[:5]) for run in runs}) > 1
    for epoch in (epoch for run in runs for epoch in run.epochs):
        chances = (oracle.logits(epoch.context, epoch.tokens)[:-1] / 0.7).softmax(-1)
        chosen = chances.gather(1, torch.tensor(epoch.tokens, dtype=torch.long)[:, None])
        assert ((chances * (chances > chosen + TIE)).sum(-1) <= 0.5 + TIE).all()


def test_aborts_at_any_stage_leak_nothing_and_disturb_no_one(running, oracle):
    async def test(model):
        rng = random.Random(3)

        async def examine(drafted):
            await score(model, random_tokens(rng, 100))

        async def aborted(seed):
            await asyncio.sleep(rng.random() / 2)
            prompt, rejections = random_tokens(rng, rng.choice([5, 150])), rejecting(rng, 4)
            work = asyncio.create_task(drive(model, prompt, Sampling(max_tokens=60), rejections, examine))
            await asyncio.sleep(rng.choice([0, 0.002, 0.01, 0.05, 0.2]) * rng.random())
            return work.cancel()

        survivor = drive(model, random_tokens(rng, 50), Sampling(max_tokens=100), rejecting(rng, 3), examine)
        return await asyncio.gather(survivor, *map(aborted, range(40)))

    survivor, *cancelled = on_engine(running, test)

    assert sum(cancelled) > 20
    for epoch in survivor.epochs:
        oracle.assert_greedy(epoch.context, epoch.tokens)


def test_no_rejected_text_reaches_the_client(running):
    passed = []

    async def judge(claim):
        await asyncio.sleep(len(claim.text) % 3 / 100)
        if "dunarme" in claim.text or "coralto" in claim.text:
            return Judgement("CONTRADICTION", "not_stated")
        passed.append(claim.text)
        return Judgement("ENTAILMENT")

    def query(number):
        options = {"judge": judge, "max_tokens": 40, "logprobs": True, "correction": lambda r: "x" * r.retry}
        return make_query(f"Q{number}?", "The law.", None, running.pipeline.settings.updated(options))

    replies = on_engine(
        running, lambda _: asyncio.gather(*(running.pipeline.pieces(query(n)) for n in range(8)))
    )

    assert sum(pieces[-1].answer.rollbacks for pieces in replies) >= 4
    for pieces in replies:
        assert "dunarme" not in repr(pieces) and "coralto" not in repr(pieces)
        assert "".join(piece.text for piece in pieces) == pieces[-1].answer.text
        assert all(s.text in passed for s in pieces[-1].answer.sentences if s.status == "verified")


def test_a_quotation_holds_only_the_words_of_a_source(running):
    source = "".join(random.Random(4).choices(WORDS, k=30))

    def judge(claim):
        return Judgement(
            "CONTRADICTION" if len(claim.previous) == 2 and not claim.after_correction else "ENTAILMENT"
        )

    def quotations(locked):
        options = {"judge": judge, "correction": lambda _: "", "max_tokens": 100, "quote_lock": locked}
        settings = running.pipeline.settings.updated({**options, "ignore_eos": True, "frequency_penalty": 1})
        queries = [make_query(f"Q{number}?", source, None, settings) for number in range(4)]
        answers = on_engine(running, lambda _: running.pipeline.answer_all(queries))
        return [quoted.strip(" .,;:!?") for a in answers for quoted in re.findall("«([^»]*)»", a.text)]

    locked = quotations(True)
    assert any(locked) and all(" ".join(quoted.lower().split()) in source for quoted in locked)
    assert not all(quoted in source for quoted in quotations(False))


def test_guessed_tokens_change_nothing_whether_they_are_right_or_wrong(running, oracle):
    sampling = Sampling(max_tokens=80, stop=("garusco",))

    async def one(model, seed):
        prompt = random_tokens(random.Random(seed), 30)
        plain = await drive(model, prompt, sampling, rejecting(random.Random(seed), 2))
        guesses = [token for epoch in plain.epochs for token in epoch.tokens]
        guesses[5::11] = [0] * len(guesses[5::11])
        return plain, await drive(
            model, prompt, sampling, rejecting(random.Random(seed), 2), guess_from=guesses
        )

    for plain, guided in on_engine(running, lambda m: asyncio.gather(*(one(m, seed) for seed in range(4)))):
        assert guided.kept == plain.kept
        for epoch in guided.epochs:
            oracle.assert_greedy(epoch.context, epoch.tokens)


def test_a_guessed_token_can_end_the_answer_which_can_still_be_rewound(running, oracle):
    prompt = random_tokens(random.Random(6), 30)

    async def test(model):
        whole = await drive(model, prompt, Sampling(max_tokens=40, ignore_eos=True), lambda _: None)
        tokens = whole.epochs[0].tokens
        stop = next(
            WORDS[t] for at, t in enumerate(tokens) if at > 4 and t < len(WORDS) and t not in tokens[:at]
        )
        sampling, corrections = Sampling(max_tokens=40, stop=(stop,), ignore_eos=True), [[7, 8]]
        stopped = await drive(model, prompt, sampling, lambda _: None, guess_from=tokens)
        assert "".join(stopped.kept) == "".join(whole.kept).partition(stop)[0]
        return await drive(
            model, prompt, sampling, lambda _: corrections.pop() if corrections else None, guess_from=tokens
        )

    for epoch in on_engine(running, test).epochs:
        oracle.assert_greedy(epoch.context, epoch.tokens)


def test_right_guesses_save_forward_passes(running):
    if running.mode.settings.get("page_size", 1) > 1 or running.mode.short_of_memory:
        pytest.skip("drafting needs pages of one token, and forced retraction adds passes")

    async def passes(model, guesses):
        before = (await model.channel.ask(Inspect, PoolState)).forward_passes
        sampling = Sampling(max_tokens=80, ignore_eos=True)
        run = await drive(model, [9] * 30, sampling, lambda _: None, guess_from=guesses)
        return run.epochs[0].tokens, (await model.channel.ask(Inspect, PoolState)).forward_passes - before

    tokens, plain = on_engine(running, lambda model: passes(model, []))
    same, guided = on_engine(running, lambda model: passes(model, tokens))
    assert same == tokens and plain >= 80
    assert guided < 30


def test_a_correction_may_take_the_slots_that_a_long_prefill_counted_on(running):
    rng = random.Random(5)
    sampling = Sampling(max_tokens=8, ignore_eos=True)

    async def test(model):
        ended = asyncio.Queue()

        def listen(event):
            if isinstance(event, Ended):
                ended.put_nowait(event.request)

        with model.channel.request(listen) as held, model.channel.request(listen) as long:
            model.channel.send(Start(held, random_tokens(rng, 100), sampling))
            await ended.get()
            # Together they fill the smallest pool, until the correction comes.
            model.channel.send(Start(long, random_tokens(rng, 460), sampling))
            await model.channel.ask(Inspect, PoolState)
            model.channel.send(Rewind(held, 0, 0, random_tokens(rng, 120)))
            first = await ended.get()
            model.channel.send(Close(first))
            return {first, await ended.get()} == {held, long}

    assert on_engine(running, test)


def test_a_provision_that_is_cited_often_keeps_its_kv_until_a_flush(running):
    rng = random.Random(7)
    provision = random_tokens(rng, 96)

    async def test(model):
        async def cached_after(prompt):
            await drive(model, prompt, Sampling(max_tokens=2), lambda _: None)
            return (await score(model, [*provision, 1])).cached_tokens

        await cached_after([*provision, 2])
        # Together they are more than the smallest pool holds.
        hits = [await cached_after(random_tokens(rng, 200)) for _ in range(6)]
        await asyncio.sleep(0.05)
        assert (await model.channel.ask(Flush, PoolState)).cached == 0
        return hits

    assert on_engine(running, test) == [96] * 6
