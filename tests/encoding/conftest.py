import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import BertConfig, BertModel, BertTokenizer

WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] [unused0] [unused1] a the fee is due ferry dog free kite night . ##s"


def _save_tiny_bert(folder):
    torch.manual_seed(0)
    vocabulary = {word: number for number, word in enumerate(WORDS.split())}
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    model = BertModel(BertConfig(vocab_size=len(vocabulary), max_position_embeddings=64, **sizes))
    model.embeddings.position_embeddings.weight.data *= 0.1  # so that a word resembles itself anywhere
    model.save_pretrained(folder)
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return _save_tiny_bert(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_colbert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("colbert")
    _save_tiny_bert(folder)
    weights = {f"bert.{name}": t.clone() for name, t in load_file(folder / "model.safetensors").items()}
    save_file(
        weights | {"linear.weight": torch.randn(16, 32)}, folder / "model.safetensors", {"format": "pt"}
    )
    config = folder / "config.json"
    config.write_text(config.read_text().replace("BertModel", "HF_ColBERT"))
    return str(folder)
