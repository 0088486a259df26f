"""Building and updating the store, with and without vectors."""

import shutil
import string
import subprocess
import sys
from contextlib import closing

import pytest

from legalrag_engine.errors import InputError
from legalrag_engine.law.corpus import Corpus
from legalrag_engine.retrieval import Searcher, StatuteFilter, prepare
from legalrag_engine.retrieval.index.vocabulary import Vocabulary
from legalrag_engine.retrieval.index.writer import TableWriter


def amended(rows):
    return [row | {"text": row["text"].replace("every spring", "by balloon")} for row in rows]


def without_gondolas(rows):
    return [row for row in amended(rows) if row["instrument"] != "gondole"]


@pytest.fixture(scope="module")
def tiny_encoder(tmp_path_factory):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(folder)
    return str(folder)


def test_an_update_indexes_only_what_changed_and_spares_open_readers(tmp_path, index_laws, monkeypatch):
    corpus = index_laws(tmp_path)
    old, store = Searcher(corpus), prepare(corpus).path(corpus)
    files = {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}
    added, add = set(), TableWriter.add
    monkeypatch.setattr(TableWriter, "add", lambda self, p: (added.add(p.provision.instrument), add(self, p)))
    new = Searcher(index_laws(tmp_path, without_gondolas))
    assert added == {"lights"}
    assert files == {path: path.read_bytes() for path in files}
    assert "balloon" in new.search("balloon")[0].text
    assert new.search("spring") == new.search("gondola") == old.search("balloon") == []
    assert old.search("spring") and old.search("gondola") and new.search("ruches")


def test_an_updated_store_equals_a_fresh_one(tmp_path_factory, index_laws):
    folder = tmp_path_factory.mktemp("updated")
    for change in (list, without_gondolas):
        index_laws(folder, change)
    corpora = index_laws(folder, amended), index_laws(tmp_path_factory.mktemp("fresh"), amended)
    for question in ("inspect by balloon", "gondola"):
        updated, fresh = (Searcher(corpus).search(question) for corpus in corpora)
        assert updated == fresh != []
    manifests = [prepare(corpus) for corpus in corpora]
    paths = [m.path(c) / f"{m.tables['en']}.terms" for m, c in zip(manifests, corpora, strict=True)]
    assert Vocabulary.load(paths[0]).counts == Vocabulary.load(paths[1]).counts


def test_a_current_store_is_left_alone_and_one_of_another_format_is_rebuilt(tmp_path, index_laws):
    corpus = index_laws(tmp_path)
    folder = prepare(corpus).folder
    assert prepare(corpus).folder == folder
    path = corpus.derived_path("search.json")
    path.write_text(path.read_text().replace('"format":', '"format":9'))
    assert Searcher(corpus).search("gondola")
    assert prepare(corpus).folder != folder


def test_a_failed_update_leaves_the_live_store(tmp_path, index_laws):
    index_laws(tmp_path)
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="cannot load"):
        index_laws(tmp_path, amended, embed=str(tmp_path / "empty"))
    assert Searcher(Corpus.open(tmp_path / "corpus")).search("spring")


def test_vectors_survive_an_update_and_only_new_wording_is_embedded(
    tmp_path, index_laws, tiny_encoder, monkeypatch
):
    from legalrag_engine.encoding.encoder import Encoder

    index_laws(tmp_path)
    index_laws(tmp_path, embed=tiny_encoder)
    embedded, embed = [], Encoder.embed
    monkeypatch.setattr(Encoder, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts))
    corpus = index_laws(tmp_path, amended)
    assert embedded == ["The keeper must inspect each lighthouse by balloon."]

    monkeypatch.setattr("legalrag_engine.retrieval.ranking.ENOUGH_COSINE", -1)  # the weights are random
    with closing(Searcher(corpus)) as searcher:
        assert searcher.search(embedded[0])[0].text == embedded[0]
        # No word is shared, so only the vectors can find these; the filter and the date still hold.
        hits = searcher.search("zzz", filter=StatuteFilter.of("lights"))
        assert sorted((hit.instrument, hit.article) for hit in hits) == [("lights", n) for n in "125"]
    assert Searcher(corpus, vectors=False).search("zzz") == []


def test_a_damaged_store_says_how_to_repair_it(tmp_path, index_laws):
    corpus = index_laws(tmp_path)
    store = prepare(corpus).path(corpus)
    next(store.glob("*.terms")).write_bytes(b"")
    with pytest.raises(InputError, match=f"delete {store}"):
        Searcher(corpus)
    shutil.rmtree(store)
    assert Searcher(index_laws(tmp_path)).search("gondola")


def test_lancedbs_rest_client_is_loaded_only_for_whoever_uses_it():
    script = """
import sys
from legalrag_engine.retrieval.index.library import lancedb
assert "lance_namespace_urllib3_client.api" not in sys.modules
from lance_namespace_urllib3_client import ApiClient, TableApi
"""
    subprocess.run([sys.executable, "-c", script], check=True)
