from hypothesis import given, settings
from hypothesis import strategies as st

from legalrag_engine.decoding.draft import Draft
from legalrag_engine.decoding.messages import Drafted, Ended, Start
from legalrag_engine.decoding.vocabulary import Vocabulary
from legalrag_engine.results.answer import TokenLogprob
from legalrag_engine.settings import Sampling

WORDS = [b"One", b" runs", b" out", b". Two", b". Three", b" \xe2\x82", b"\xac.", b" Four", b".\n\n", b"?"]
PIECES = [bytes([byte]) for byte in range(256)] + WORDS + [b""]
END = len(PIECES) - 1
VOCABULARY = Vocabulary(PIECES, [END])
HIDDEN = ord("#")


def draft(room=1000, **sampling):
    return Draft(Start("r", [1, 2], Sampling(**sampling)), VOCABULARY, room + 2)


def push(into, *pieces):
    tokens = [PIECES.index(piece) for piece in pieces]
    return [event for token in tokens for event in into.push(token, TokenLogprob(PIECES[token], -1.0))]


def spelled(tokens):
    return b"".join(PIECES[token] for token in tokens)


def texts(events):
    return [event.text if isinstance(event, Drafted) else event.reason for event in events]


def test_the_unfinished_last_sentence_is_drafted_like_any_other():
    assert texts(push(draft(), b"One", b" runs", b". Two", b" runs", b"")) == [
        "One runs.",
        " Two runs",
        "stop",
    ]
    assert texts(push(draft(max_tokens=2), b"One", b" runs")) == ["One runs", "length"]
    assert texts(push(draft(room=2), b"One", b" runs")) == ["One runs", "length"]


def test_a_character_may_span_two_tokens():
    assert texts(push(draft(), b"One", b" \xe2\x82", b"\xac.", b"")) == ["One €.", "stop"]


def test_a_stop_string_that_spans_a_boundary_is_not_released_in_part():
    events = push(draft(stop=(". Two runs out",)), b"One", b" runs", b". Two", b" runs", b" out")
    assert texts(events) == ["One runs", "stop"]


def test_a_cut_inside_a_token_keeps_its_head_and_shows_none_of_its_tail():
    one = draft()
    first, *_ = push(one, b"One", b" runs", b". Two", b" runs", b" out", b"")
    one.keep(verified=True)

    assert one.cut([HIDDEN]) == (2, 4)
    assert spelled(one.tokens) == b"One runs.#"
    assert [entry.token for entry in first.logprobs] == [b"One", b" runs", b"."]


def test_a_second_correction_replaces_the_first_and_reuses_what_they_share():
    one = draft()
    one.cut(list(b"abc"))
    push(one, b"One", b"")
    assert one.cut(list(b"abd")) == (2, 2)
    assert spelled(one.tokens) == b"abd"


def test_nothing_after_an_unverified_sentence_may_be_published():
    one = draft()
    push(one, b"One", b" runs", b". Two", b" runs", b". Three", b" runs", b"")
    for verified in (True, False, True):
        one.keep(verified)
    assert spelled(one.tokens[: one.verified_tokens]) == b"One runs"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*WORDS[:5], b" \xe2\x82\xac.", *WORDS[7:], "keep", "keep", "cut"]), max_size=60)
)
def test_the_context_is_always_the_kept_text_and_its_corrections(steps):
    one, pending, kept = draft(max_tokens=1000), [], ""
    for step in steps:
        if step == "cut":
            before = list(one.tokens)
            unchanged, _ = one.cut([HIDDEN] * (one.epoch % 3))
            pending.clear()
            assert one.tokens[:unchanged] == before[:unchanged]
            assert (
                spelled(one.tokens).decode().replace("#", "") == spelled(one.answer_tokens).decode() == kept
            )
        elif step == "keep":
            if pending:
                drafted = pending.pop(0)
                assert (drafted.epoch, drafted.sentence) == (one.epoch, one.kept_sentences)
                one.keep(verified=True)
                kept += drafted.text
        else:
            pending += push(one, *([step] if step in PIECES else WORDS[5:7]))
            assert not any(isinstance(event, Ended) for event in pending)
        assert kept.encode().startswith(spelled(one.tokens[: one.verified_tokens]).replace(b"#", b""))


def test_thinking_is_in_no_sentence_and_starts_again_after_a_correction_that_opens_it():
    opens, closes = len(PIECES), len(PIECES) + 1
    vocabulary = Vocabulary([*PIECES, b"", b""], [END], {opens: True, closes: False})
    one = Draft(Start("r", [1, opens], Sampling()), vocabulary, 1000)

    events = push(one, b"One", b". Two", b" out") + one.push(closes, TokenLogprob(b"", -1.0))
    events += push(one, b"One", b" runs", b". Two", b" runs")
    assert texts(events) == ["One runs."]
    assert b"".join(entry.token for entry in events[0].logprobs) == b"One runs."
    one.keep(verified=True)
    one.cut([HIDDEN, opens])
    events = push(one, b". Three") + one.push(closes) + push(one, b" Four") + one.push(opens)
    assert texts(events + push(one, b" out", b"")) == [" Four", "stop"]
