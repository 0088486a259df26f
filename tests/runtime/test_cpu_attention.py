import pytest
import torch

from legalrag_engine._attention import paged_attention

# (cached tokens, new tokens): a prefill, a decode, a correction and a few guesses.
REQUESTS = [(0, 111), (989, 1), (45, 19), (0, 1), (31, 6)]


def batch(dtype, heads, kv_heads, size):
    torch.manual_seed(0)
    keys, values = (torch.randn(6000, kv_heads, size).to(dtype) for _ in range(2))
    table = torch.randperm(6000)[:5000].view(5, 1000).int()
    places = [(row, old + new + 1) for row, (old, count) in enumerate(REQUESTS) for new in range(count)]
    rows, lengths = torch.tensor(places).T
    return 3 * torch.randn(len(rows), heads, size), keys, values, table, rows, lengths


def native(tensors, *settings):
    arrays = [(t.view(torch.int16) if t.dtype == torch.bfloat16 else t).numpy() for t in tensors]
    return torch.from_numpy(paged_attention(*arrays, *settings))


def reference(queries, keys, values, table, rows, lengths, scale, cap, window):
    for query, row, length in zip(queries.double(), rows, lengths, strict=True):
        slots = table[row, max(0, length - 1 - window) if window > 0 else 0 : length]
        k, v = (
            pool[slots].double().repeat_interleave(len(query) // pool.shape[1], 1) for pool in (keys, values)
        )
        scores = torch.einsum("hd,khd->hk", query, k) * scale
        scores = cap * torch.tanh(scores / cap) if cap else scores
        yield torch.einsum("hk,khd->hd", scores.softmax(-1), v).flatten()


@pytest.mark.parametrize(("cap", "window"), [(0, -1), (5, 37)])
@pytest.mark.parametrize(
    ("dtype", "shape"),
    [(torch.float32, (9, 3, 64)), (torch.bfloat16, (7, 1, 100)), (torch.float16, (2, 2, 128))],
)
def test_every_vector_width_equals_a_float64_reference(dtype, shape, cap, window):
    tensors = batch(dtype, *shape)
    expected = torch.stack(list(reference(*tensors, 0.125, cap, window))).float()
    for lanes in (4, 8, 16):
        torch.testing.assert_close(native(tensors, 0.125, cap, window, 2, lanes), expected, atol=2e-5, rtol=0)


def test_a_query_outside_the_table_is_refused():
    *tensors, lengths = batch(torch.float32, 2, 1, 16)
    with pytest.raises(ValueError, match="outside the page table"):
        native([*tensors, lengths + 11], 1.0, 0, -1, 1)
