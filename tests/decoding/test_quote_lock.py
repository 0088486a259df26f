import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from legalrag_engine._native import QuoteLock, TokenTrie

SOURCES = ["The keeper may not appeal\nafter 21 days — or ever.", "El guardián pagará."]
BYTES = TokenTrie([bytes([byte]) for byte in range(256)])


def can_write(text, sources=SOURCES):
    lock = QuoteLock(sources)
    for byte in text.encode():
        if byte not in lock.allowed(BYTES):
            return False
        lock.feed(bytes([byte]))
    return True


@pytest.mark.parametrize(
    "text",
    [
        'It says "the keeper may not appeal after 21 days," and then anything.',
        "It says “21 days — or ever.” So “keeper” it is.",
        "Dice: « el guardián pagará ». Y nada más.",
        "La societa' risponde dell'illecito, and a 5\" pipe is no quotation.",
    ],
)
def test_a_true_quotation_and_all_text_outside_one_can_be_written(text):
    assert can_write(text)


@pytest.mark.parametrize(
    "text",
    [
        'It says "the keeper may appeal"',
        "It says “after 28 days”",
        "It says “after 21, days”",
        "It says “21 days – or ever”",
        "«el guardián pagara»",
        '"or ever. El guardián"',
        '"or ever.El guardián"',
        '"keeper.....',
        '"keeper        ',
    ],
)
def test_an_altered_quotation_cannot(text):
    assert not can_write(text)


def test_whole_tokens_are_allowed_only_if_all_their_bytes_are():
    pieces = [b" may", b" must", b" may not", b" may now", b'." Then', b"", b'" "keeper', b'" "owner']
    lock = QuoteLock(SOURCES)
    lock.feed(b'"keeper')
    assert {pieces[token] for token in lock.allowed(TokenTrie(pieces))} == {
        b" may",
        b" may not",
        b'." Then',
        b'" "keeper',
    }


def test_after_an_opening_token_that_strays_only_the_closer_may_come():
    lock = QuoteLock(SOURCES)
    lock.feed(b' "Zebra')
    assert lock.allowed(BYTES) == [ord('"')]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("ab", max_size=30), st.text("ab", max_size=6))
def test_the_automaton_accepts_exactly_the_substrings(source, quoted):
    assert can_write(f'"{quoted}"', [source]) == (quoted in source)
