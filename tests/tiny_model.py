"""A two-layer random Llama whose greedy output depends on its whole context and breaks into sentences."""

import os

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

CHAT_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
CONTROLS = ["<|im_start|>", "<|im_end|>"]
WORDS = [
    f" {a}{b}{c}" for a in ("bal", "cor", "dun", "fen", "gar") for b in "aeiou" for c in ("lto", "rme", "sco")
]
# Each ends a sentence in the middle of a token.
BOUNDARIES = [f"{stop} {word}" for stop in ".?!" for word in ("The", "That", "This", "Each")]
# On a GPU too, float32 keeps greedy decoding comparable with transformers.
TINY_SETTINGS = {"judge": "rules", "dtype": "float32", "max_total_tokens": 16384}
if torch.cuda.is_available():
    TINY_SETTINGS |= {"attention_backend": "triton", "sampling_backend": "pytorch"}
    TINY_SETTINGS |= {"cuda_graph_max_bs_decode": 32, "cuda_graph_max_bs_prefill": 128}  # a shorter start-up
    # SGLang's fused kernels take half precision only, and Triton would multiply in TF32.
    os.environ.update(SGLANG_FORCE_FUSED_OP_BACKEND="torch", TRITON_F32_DEFAULT="ieee")


def write_tiny_model(folder, kind="llama", controls=CONTROLS, template=CHAT_TEMPLATE, **changes):
    byte_level = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    spoken = [byte_level.pre_tokenize_str(text)[0][0] for text in [*WORDS, *BOUNDARIES, " «", "»"]]
    tokens = [*spoken, *sorted(byte_level.alphabet())]
    tokenizer = Tokenizer(models.BPE({token: i for i, token in enumerate(tokens)}, merges=[]))
    tokenizer.pre_tokenizer, tokenizer.decoder = byte_level, decoders.ByteLevel()
    tokenizer.add_special_tokens(controls)
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token=CONTROLS[1], chat_template=template
    ).save_pretrained(folder)

    torch.manual_seed(0)
    end = tokenizer.token_to_id(CONTROLS[1])
    config = AutoConfig.for_model(
        kind,
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=256,
        intermediate_size=256,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=4096,
        initializer_range=0.12,
        bos_token_id=None,
        eos_token_id=end,
        **changes,
    )
    model = AutoModelForCausalLM.from_config(config)
    with torch.no_grad():
        model.lm_head.weight[len(spoken) : end] = 0  # it reads single bytes, and writes none
        model.lm_head.weight[end] *= 0.8
        if config.tie_word_embeddings:
            model.model.norm.weight.normal_(-1, 1)  # or each token would predict itself
    model.save_pretrained(folder)
    return str(folder)
