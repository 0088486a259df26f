"""Records of the library on the real scheduler. The tiny model writes nonsense, so verdicts are scripted."""

import asyncio
import os
import queue
import threading

import pytest

from legalrag_engine import Engine, EngineError, Evidence, InputError, Judgement
from legalrag_engine.audit import find_record, read_records
from legalrag_engine.audit.layout import segments
from legalrag_engine.audit.recovery import unfinished
from legalrag_engine.sample import sample_corpus
from tests.audit.samples import assert_sound, everything_in
from tests.tiny_model import TINY_SETTINGS

QUESTION = "Under section 4 of the Ferry Act, can Mrs Quux still claim?"


def fails_the_second_once(claim):
    evidence = (Evidence(claim.sources[0].id, 4, 15, claim.sources[0].text[4:15]),)
    if len(claim.previous) == 1 and not claim.after_correction:
        return Judgement("CONTRADICTION", f"It does not answer {claim.question}", 0.8, evidence)
    return Judgement("ENTAILMENT", None, 0.9, evidence)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("records")


@pytest.fixture(scope="module")
def engine(tiny_model, folder):
    # The penalty keeps the tiny model out of loops, so that it writes several different sentences.
    settings = {"judge": fails_the_second_once, "max_tokens": 80, "ignore_eos": True, "frequency_penalty": 2}
    with (
        sample_corpus() as corpus,
        Engine(tiny_model, corpus, audit_dir=folder, quote_lock=False, **TINY_SETTINGS | settings) as engine,
    ):
        yield engine
    assert_sound(folder)
    assert "Quux" not in everything_in(folder)


@pytest.fixture
def stored(engine):
    records = queue.SimpleQueue()
    engine._pipeline.auditor.listeners[:] = [records.put]
    return lambda: records.get(timeout=120)


def test_the_record_holds_every_attempt_and_not_the_question(engine, folder, tiny_model):
    answer = engine.ask(QUESTION, context=[{"role": "user", "content": "I act for Mrs Quux."}], trace=True)
    record = find_record(folder, answer.id)

    trail = record.sentence_audit_trail
    assert [(s.text, s.verdict, s.action) for s in trail] == [
        (a.text, a.verdict, a.action) for a in answer.trace
    ]
    assert [step.kv_cache_action for step in trail[:3]] == ["LOCKED", "TRUNCATED", "LOCKED"]
    assert "Quux" in answer.trace[1].correction
    cut = trail[1]
    assert (cut.corrective_prefix_injected, cut.correction_text) == (True, None)
    assert (cut.reason, cut.reason_text) == ("other", "It does not answer [question]?")
    assert (cut.source_subspan.char_range, cut.source_subspan.subspan_text) == ((4, 15), "A passenger")
    assert cut.latency_ms > 0 and cut.rollback_ms > 0 and trail[2].rollback_count == 1
    (source,) = record.retrieval_context.sources
    assert (source.instrument, source.version) == ("fictional/ferry-act", answer.route.citations[0].version)
    assert (record.routing.resolution_method, record.routing.collision_detected) == ("named", True)
    assert record.routing.metadata_filter_applied == answer.route.filter
    assert (record.outcome, record.answer_text) == ("answered", answer.text)
    assert (record.generation_model, record.judge) == (tiny_model, "fails_the_second_once")
    assert record.corpus_checksum == engine._pipeline.grounder.corpus.checksum
    summary = record.summary
    assert (summary.rollback_events, summary.released_sentences) == (1, len(answer.sentences))
    assert summary.discarded_tokens == answer.usage.discarded_tokens
    assert 0 < summary.first_sentence_ms < summary.total_generation_latency_ms


def test_the_model_writes_during_the_notes_fsync_and_nothing_leaves_before_it(engine, monkeypatch):
    judged, events, sync = threading.Event(), [], os.fdatasync

    def slow_sync(descriptor):
        events.append("synced" if judged.wait(120) else "the model waited")
        sync(descriptor)

    def judge(_):
        judged.set()
        return Judgement("ENTAILMENT")

    async def read():
        query = engine._query(QUESTION, None, None, {"judge": judge})
        async for piece in engine._pipeline.stream(query):
            events.append("answer" if piece.answer else "text")

    monkeypatch.setattr(os, "fdatasync", slow_sync)
    engine._portal.call(read)
    assert events[:2] == ["synced", "text"] and events.count("synced") == 2
    assert events[-1] == "answer" and "synced" in events[2:]


def test_an_abandoned_stream_is_recorded_with_what_had_left(engine, folder, stored):
    async def hangs_after_the_first(claim):
        await asyncio.sleep(3600 if claim.previous else 0)
        return Judgement("ENTAILMENT")

    stream = engine.stream(QUESTION, judge=hangs_after_the_first, judge_timeout=3600)
    first = next(stream)
    engine.ask("What does section 4 say?")  # it is written after the stream's notes
    assert stored().outcome == "refused"
    (after_a_crash,) = unfinished(folder, segments(folder)[-1])
    stream.close()
    for record, outcome in ((after_a_crash, "interrupted"), (stored(), "aborted")):
        assert (record.outcome, record.routing.bound_statute) == (outcome, "fictional/ferry-act")
        assert [step.text for step in record.sentence_audit_trail] == [first.sentence.text]


def test_bad_input_and_failures_are_recorded(engine, stored):
    def breaks(rejection):
        raise RuntimeError(rejection.claim.question)

    for options, error, outcome in [
        ({"max_retries": -1}, InputError, "invalid"),
        ({"judge": "oracle"}, InputError, "invalid"),
        ({"max_tokens": 10**20}, InputError, "invalid"),
        ({"correction": breaks, "max_retries": 10**20}, RuntimeError, "failed"),
    ]:
        with pytest.raises(error):
            engine.ask(QUESTION, **options)
        record = stored()
        assert record.outcome == outcome and record.query_hash


def test_the_fallback_quotation_and_a_failed_judge_are_in_the_trail(engine, stored):
    answer = engine.ask(QUESTION, judge=lambda _: 1 / 0)
    record = stored()
    steps = [(step.action, step.reason) for step in record.sentence_audit_trail]
    assert steps == [("cut", "judge_failed"), ("quoted", None)]
    assert record.human_intervention_required and record.answer_text == answer.text


def test_each_of_many_questions_has_one_record(engine, folder):
    before = len(list(read_records(folder)))
    answers = engine.ask_many([QUESTION, "What does section 4 say?"] * 8, max_tokens=8)
    added = list(read_records(folder))[before:]
    assert sorted(record.query_id for record in added) == sorted(answer.id for answer in answers)


@pytest.mark.parametrize("question", [QUESTION, "Quote section 4 of the Ferry Act"])
def test_when_the_log_cannot_be_written_nothing_is_released(engine, monkeypatch, question):
    def no_room(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fdatasync", no_room)
    with pytest.raises(EngineError, match="the audit log cannot be written: No space left"):
        next(engine.stream(question))
