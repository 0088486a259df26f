"""The library on the real scheduler. The tiny model writes nonsense, so the verdicts are scripted."""

import asyncio
import os
import signal
import subprocess
import threading
import time

import psutil
import pytest

from legalrag_engine import Engine, EngineError, InputError, Judgement, Prefix, UserTurn
from tests.tiny_model import TINY_SETTINGS

LAW = {
    "id": "act",
    "title": "Ferry Act",
    "text": "Children travel free.\nA claim must be made within 14 days.",
}
QUESTION = "When must a claim be made?"
PASS, FAIL = Judgement("ENTAILMENT", confidence=0.9), Judgement("CONTRADICTION", "not_stated")


def passes(_):
    return PASS


def fails_the_second_once(claim):
    return FAIL if len(claim.previous) == 1 and not claim.after_correction else PASS


def fails_after_the_first(claim):
    return FAIL if claim.previous else PASS


@pytest.fixture(scope="module")
def bystander():
    with subprocess.Popen(["sleep", "3600"]) as process:
        yield process
        process.kill()


@pytest.fixture(scope="module")
def engine(tiny_model, bystander):
    # The penalty keeps the tiny model out of loops, so that it writes several different sentences.
    settings = {
        "judge": passes,
        "max_tokens": 60,
        "ignore_eos": True,
        "frequency_penalty": 2,
        "quote_lock": False,
    }
    with Engine(tiny_model, **TINY_SETTINGS | settings) as engine:
        yield engine


@pytest.fixture(scope="module")
def plain(engine):
    answer = engine.ask(QUESTION, [LAW], verify=False)
    assert len(answer.sentences) >= 3
    return answer


def assert_idle(engine):
    deadline = time.monotonic() + 10
    while (state := engine.pool_state()).open_requests and time.monotonic() < deadline:
        time.sleep(0.01)
    assert (state.open_requests, state.locked, state.free + state.cached) == (0, 0, state.total)


def test_with_no_rejection_the_verified_answer_is_the_plain_one(engine, plain):
    answer = engine.ask(QUESTION, [LAW])
    assert (answer.text, answer.rollbacks, answer.finish_reason) == (plain.text, 0, "length")
    assert answer.usage.completion_tokens == 60
    assert {sentence.status for sentence in answer.sentences} == {"verified"}
    assert {sentence.status for sentence in plain.sentences} == {"unverified"}


@pytest.mark.parametrize("correction", ["turn", "short", "prefix"])
def test_a_rejected_sentence_is_rewritten_and_only_the_trace_shows_it(engine, plain, correction):
    answer = engine.ask(QUESTION, [LAW], judge=fails_the_second_once, correction=correction, trace=True)
    first, cut, retry = answer.trace[:3]

    assert (first.action, first.text) == ("released", plain.sentences[0].text)
    assert (cut.action, cut.text, cut.reason) == ("cut", plain.sentences[1].text, "not_stated")
    assert (retry.sentence, retry.retry) == (1, 1)
    assert ("within 14 days" in cut.correction) == (correction != "short")
    assert answer.text == " ".join(sentence.text for sentence in answer.sentences)
    assert cut.text not in answer.text
    assert (answer.rollbacks, answer.usage.discarded_tokens > 0) == (1, True)
    assert not answer.human_intervention_required


def test_streamed_and_whole_answers_are_the_same(engine):
    pieces = list(engine.stream(QUESTION, [LAW], judge=fails_the_second_once))
    whole = engine.ask(QUESTION, [LAW], judge=fails_the_second_once)
    assert "".join(piece.text for piece in pieces) == pieces[-1].answer.text == whole.text
    assert [piece.sentence for piece in pieces if piece.sentence] == whole.sentences


def test_decoding_goes_on_while_a_verdict_is_awaited_and_nothing_overtakes_it(engine, plain):
    last_was_judged = threading.Event()

    def judge(claim):
        if claim.text == plain.sentences[-1].text:
            last_was_judged.set()
        return PASS if claim.previous or last_was_judged.wait(30) else FAIL

    answer = engine.ask(QUESTION, [LAW], judge=judge)
    assert (answer.text, answer.rollbacks) == (plain.text, 0)


@pytest.mark.parametrize(
    "ending", [{"max_tokens": 1}, {"stop": "o"}, {"ignore_eos": False, "max_tokens": 900}]
)
def test_the_last_words_are_judged_however_the_answer_ends(engine, ending):
    unjudged = engine.ask(QUESTION, [LAW], verify=False, **ending)
    assert unjudged.finish_reason == ("length" if ending == {"max_tokens": 1} else "stop")

    def fails_the_last(claim):
        return FAIL if len(claim.previous) == len(unjudged.sentences) - 1 else PASS

    answer = engine.ask(QUESTION, [LAW], judge=fails_the_last, max_retries=0, **ending)
    assert [s.text for s in answer.sentences[:-1]] == [s.text for s in unjudged.sentences[:-1]]
    assert answer.sentences[-1].status == "quoted"


def test_after_three_retries_the_closest_passage_is_quoted(engine, plain):
    answer = engine.ask(QUESTION, [LAW], judge=fails_after_the_first, trace=True)
    quoted = answer.sentences[-1]

    assert [(a.retry, a.action) for a in answer.trace] == [(0, "released"), *((n, "cut") for n in range(4))]
    assert answer.text.startswith(f"{plain.sentences[0].text}\n\nI could not verify the rest of this answer.")
    assert "quoted from Ferry Act:\n\n> " in answer.text
    assert quoted.status == "quoted" and "within 14 days" in quoted.text
    assert LAW["text"][quoted.evidence[0].start : quoted.evidence[0].end] == quoted.text
    assert (answer.rollbacks, answer.human_intervention_required) == (3, True)


def test_the_fallback_speaks_the_language_of_the_question(engine):
    answer = engine.ask("¿Cuál es el plazo de la reclamación?", [LAW], judge=lambda _: FAIL, max_retries=0)
    assert answer.text.startswith("No he podido verificar una respuesta.")


def test_an_exhausted_sentence_can_be_marked_or_dropped(engine, plain):
    texts = [sentence.text for sentence in plain.sentences]
    options = {"judge": lambda claim: FAIL if claim.text == texts[1] else PASS, "max_retries": 0}
    marked = engine.ask(QUESTION, [LAW], on_exhausted="mark", **options)
    dropped = engine.ask(QUESTION, [LAW], on_exhausted="drop", **options)

    assert marked.text == " ".join([texts[0], "[Unverified]", *texts[1:]])
    assert (marked.sentences[1].status, marked.sentences[1].verdict) == ("unverified", "CONTRADICTION")
    assert dropped.text == " ".join([texts[0], *texts[2:]])
    assert marked.human_intervention_required and dropped.human_intervention_required


def test_rollbacks_are_capped_per_answer(engine):
    answer = engine.ask(QUESTION, [LAW], judge=lambda _: FAIL, max_rollbacks=5, on_exhausted="drop")
    assert (answer.rollbacks, answer.text) == (5, "I could not verify an answer.")


async def hangs(_):
    await asyncio.Event().wait()


@pytest.mark.parametrize(
    ("judge", "reason"),
    [(lambda _: 1 / 0, "judge_failed"), (lambda _: "ENTAILMENT", "judge_failed"), (hangs, "judge_timed_out")],
)
def test_a_judge_that_fails_releases_nothing_as_verified(engine, judge, reason):
    answer = engine.ask(QUESTION, [LAW], judge=judge, judge_timeout=0.5 if judge is hangs else 60, trace=True)
    assert [sentence.status for sentence in answer.sentences] == ["quoted"]
    assert [attempt.reason for attempt in answer.trace] == [reason]
    assert_idle(engine)


def test_a_correction_of_ones_own_decides_what_the_model_reads(engine):
    async def as_turn(rejection):
        return UserTurn(rejection.claim.question)

    corrections = [as_turn, lambda r: Prefix(r.claim.question), lambda r: r.claim.question]
    turn, prefix, string = (
        engine.ask(QUESTION, [LAW], judge=fails_the_second_once, correction=each).text for each in corrections
    )
    assert turn != prefix == string


def test_a_correction_that_cannot_fit_counts_as_exhausted(engine):
    answer = engine.ask(QUESTION, [LAW], judge=fails_the_second_once, correction=lambda _: "x" * 5000)
    assert (answer.rollbacks, answer.sentences[-1].status) == (0, "quoted")


def test_the_served_model_and_a_second_one_judge_on_the_same_device(engine, tiny_model):
    for judge in ("self", f"llm:{tiny_model}"):
        answer = engine.ask(QUESTION, [LAW], judge=judge, max_retries=1, judge_timeout=300, trace=True)
        judged = [attempt for attempt in answer.trace if attempt.confidence is not None]
        assert judged and all(attempt.verdict for attempt in answer.trace)
        passed = [attempt.text for attempt in answer.trace if attempt.verdict != "CONTRADICTION"]
        assert [s.text for s in answer.sentences if s.status == "verified"] == passed
    assert_idle(engine)


def test_a_served_model_at_chance_fails_the_start_up_check(engine):
    with pytest.raises(EngineError, match="no better than chance"):
        engine._portal.call(engine._pipeline.judges.check_ready, "self")


def test_every_form_works_inside_a_running_loop_as_in_a_notebook(engine, plain):
    async def cell():
        streamed = "".join([piece.text async for piece in engine.astream(QUESTION, [LAW])])
        many = await engine.aask_many([QUESTION, {"question": QUESTION, "max_tokens": 1}], [LAW])
        whole = [
            engine.ask(QUESTION, [LAW]),
            await engine.aask(QUESTION, [LAW]),
            *engine.ask_many([QUESTION], [LAW]),
        ]
        return streamed, many, whole

    streamed, many, whole = asyncio.run(cell())
    assert {streamed, many[0].text, *(answer.text for answer in whole)} == {plain.text}
    assert many[1].usage.completion_tokens == 1


def test_leaving_a_stream_frees_its_request(engine):
    for _ in engine.stream(QUESTION, [LAW], max_tokens=3000):
        break
    assert_idle(engine)


def test_with_no_source_it_refuses(engine):
    answer = engine.ask(QUESTION)
    assert answer.text.startswith("I have no source") and not answer.sentences


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"question": " "}, "the question is empty"),
        ({"documents": [{"text": "\n"}]}, "document 1 is empty"),
        ({"documents": [LAW, LAW]}, "two documents have the id 'act'"),
        ({"documents": [{"content": "x"}]}, "unknown field `content`"),
        ({"documents": ["x" * 5000]}, "context holds"),
        ({"max_tokens": 5000}, "max_tokens is 5000"),
        ({"max_retries": -1}, "max_retries"),
        ({"judge": "oracle"}, "unknown judge"),
        ({"correction": "magic"}, "unknown correction"),
        ({"stop": "\udc80"}, "surrogates"),
        ({"documents": ["x" * 100_000]}, "characters, but"),
        ({"colour": "red"}, "unknown option: colour"),
    ],
)
def test_bad_input_is_named(engine, arguments, message):
    with pytest.raises(InputError, match=message):
        engine.ask(**{"question": QUESTION, "documents": [LAW], **arguments})


def test_when_sglang_dies_calls_fail_and_the_callers_processes_live(engine, bystander):
    """This ends the module's engine, so it stays last."""
    ours = psutil.Process().children(recursive=True)
    scheduler = next(process for process in ours if process.name().startswith("sglang::sched"))
    host = scheduler.parent()
    stream = engine.stream(QUESTION, [LAW], max_tokens=3000)
    next(stream)
    os.kill(scheduler.pid, signal.SIGKILL)

    with pytest.raises(EngineError, match="SGLang stopped"):
        list(stream)
    engine.close()

    with pytest.raises(EngineError, match="closed"):
        engine.ask(QUESTION, [LAW])
    assert not host.is_running()
    assert bystander.poll() is None
