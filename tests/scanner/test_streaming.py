import time
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from legalrag_engine._native import SentenceScanner, split_sentences

PIECES = [
    *".?!…:;,|#-*)(”»[]'1aé€😀 \n\r\xa0\u0301",
    ". ",
    "\n\n",
    "art",
    "c.c.",
    "The",
    "La ",
    "word",
    "1. ",
]
texts = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
streams = st.lists(texts.map(str.encode) | st.binary(max_size=4), max_size=4).map(b"".join)
caps = st.sampled_from([4, 9, 30, 1000])


def scan(chunks, max_bytes=1000):
    scanner = SentenceScanner(max_bytes)
    return [end for chunk in chunks for end in scanner.feed(chunk)] + scanner.finish()


@settings(max_examples=500, deadline=None, derandomize=True)
@given(streams, st.lists(st.integers(0, 200)), caps)
def test_any_chunking_of_any_bytes_gives_the_same_ends(data, cuts, max_bytes):
    ends = scan([data], max_bytes)
    assert scan([data[a:b] for a, b in pairwise([0, *sorted(cuts), None])], max_bytes) == ends
    assert scan([bytes([byte]) for byte in data], max_bytes) == ends
    assert all(a < b <= len(data) for a, b in pairwise([0, *ends]))


@settings(max_examples=500, deadline=None, derandomize=True)
@given(texts, caps)
def test_sentences_are_trimmed_capped_and_lose_nothing(text, max_bytes):
    data = text.encode()
    parts = [data[a:b].decode() for a, b in pairwise([0, *scan([data], max_bytes)])]
    assert "".join(parts) == text.rstrip()
    assert all(part and part == part.rstrip() for part in parts)
    assert all(len(part.strip().encode()) <= max_bytes for part in parts)
    assert [text[a:b] for a, b in split_sentences(text, max_bytes)] == [part.strip() for part in parts]


@pytest.mark.parametrize("unit", [" ", "\n", ".", ". ", "a", "a.", "”", "1.", "1.\n", "(", "a, ", ".[1]"])
def test_a_long_run_of_anything_takes_linear_time(unit):
    start = time.process_time()
    ends = scan([b"It. " + unit.encode() * 300_000 + b" End"], max_bytes=10_000_000)
    assert ends[-1] == len(unit.encode()) * 300_000 + 8
    assert time.process_time() - start < 3  # a quadratic scan would take minutes
