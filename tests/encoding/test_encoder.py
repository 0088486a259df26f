import numpy as np
import pytest
import torch
from transformers import BertModel

from legalrag_engine.encoding.bert import QuickBert
from legalrag_engine.encoding.encoder import Encoder
from legalrag_engine.errors import InputError


@pytest.fixture(scope="module", params=["tiny_encoder", "tiny_colbert"])
def encoder(request):
    return Encoder(request.getfixturevalue(request.param), "cpu")


def test_a_long_source_is_read_to_its_end(encoder):
    source = "the fee is due . " * 300 + "ferry dog"
    assert len(encoder.tokens([source])[0].vectors) == 1502
    windows = [(0, 100), (len(source) - 9, len(source))]
    (scores,) = encoder.align([("ferry dogs", [(0, 5), (6, 9)], [(source, windows)])])
    assert scores.argmax(axis=1).tolist() == [1, 1]


def test_windows_of_several_sources_keep_their_order(encoder):
    sources = [("the fee", [(0, 3), (4, 7)]), ("kite night", [(0, 4), (5, 10)])]
    first, second = encoder.align([("night fee", [(0, 5), (6, 9)], sources), ("kite", [(0, 4)], sources)])
    assert first.argmax(axis=1).tolist() == [3, 1]
    assert second.argmax(axis=1).tolist() == [2]


def test_a_batch_embeds_like_its_members(encoder):
    texts = ["the ferry is free", "", "a kite . " * 40, "the dog is free ."]
    together = encoder.embed(texts)
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(together, np.concatenate([encoder.embed([text]) for text in texts]), atol=0.02)


def test_maxsim_prefers_the_text_that_holds_the_query(encoder):
    holds, lacks = encoder.maxsim([("free ferry", "the ferry is free"), ("free ferry", "a kite")])
    assert holds > 0.9 > lacks


def test_a_colbert_checkpoint_gets_its_projection_and_markers(tiny_colbert):
    encoder = Encoder(tiny_colbert, "cpu")
    query, document = (encoder.tokens(["the fee"], as_query)[0] for as_query in (True, False))
    assert query.vectors.shape == (2, 16)
    assert not query.pooled.equal(document.pooled)


def test_a_folder_that_is_no_model_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="cannot load the model"):
        Encoder(str(tmp_path), "cpu")


def test_the_quick_forward_pass_is_the_stock_one(tiny_encoder):
    model = BertModel.from_pretrained(tiny_encoder).requires_grad_(False)
    ids = torch.tensor([[2, 8, 9, 10, 3], [2, 12, 3, 0, 0]])
    stock = model(input_ids=ids, attention_mask=(ids > 0).long()).last_hidden_state
    torch.testing.assert_close(QuickBert(model)(ids, ids > 0), stock)
