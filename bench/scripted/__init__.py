"""A model of any shape that always gives one answer, for timing where real weights are not at hand."""

import json
import os
from itertools import product
from pathlib import Path

SENTENCES, WORDS_A_SENTENCE = 4, 30
LLAMA_8B = {
    "vocab_size": 128256,
    "hidden_size": 4096,
    "intermediate_size": 14336,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "max_position_embeddings": 16384,
    "dtype": "bfloat16",
}


def write_scripted_model(folder: Path, tokenizer_path: str, shape: dict[str, object] = LLAMA_8B) -> None:
    """A real tokenizer, so that prompts have their real length, and one new token for each word."""
    from transformers import AutoTokenizer, LlamaConfig

    stems = ("".join(letters) + "quo" for letters in product("bdfgz", "aeiou", "lmnrx"))
    words = []
    for _ in range(SENTENCES):
        first, *middle, last = (next(stems) for _ in range(WORDS_A_SENTENCE))
        words += [f" {word}" for word in (first.title(), *middle, f"{last}.")]
    words[0] = words[0].lstrip()
    tokenizer = AutoTokenizer.from_pretrained(tokenizer_path)
    tokenizer.add_tokens(words)
    tokenizer.save_pretrained(folder)
    turn = [{"role": "user", "content": ""}]
    cue = tokenizer.apply_chat_template(turn, add_generation_prompt=True, return_dict=False)[-1]
    LlamaConfig(
        architectures=["LlamaForCausalLM"],
        eos_token_id=tokenizer.eos_token_id,
        script=[cue, *tokenizer.convert_tokens_to_ids(words), tokenizer.eos_token_id],
        **shape,
    ).save_pretrained(folder)


def settings_for(model_path: str) -> dict[str, str]:
    """If the model is a scripted one, have SGLang's processes load it with our class."""
    config = Path(model_path, "config.json")
    if not (config.exists() and "script" in json.loads(config.read_text())):
        return {}
    paths = [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]
    os.environ.update(SGLANG_EXTERNAL_MODEL_PACKAGE=__name__, PYTHONPATH=os.pathsep.join(filter(None, paths)))
    return {"load_format": "dummy"}
