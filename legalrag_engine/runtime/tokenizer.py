"""What the scheduler and the front need from the model's Hugging Face tokenizer."""

import re
from collections.abc import Collection
from typing import Any

from transformers import PreTrainedTokenizerFast
from xgrammar import TokenizerInfo

from legalrag_engine.decoding.chat_format import ChatTemplate
from legalrag_engine.decoding.vocabulary import Vocabulary
from legalrag_engine.errors import EngineError

_SLOT = "\ue000"  # a private-use character, standing for a turn's content
_THINKING_MARKS = (("<think>", "</think>"), ("[THINK]", "[/THINK]"))


def fast_tokenizer(tokenizer: Any, path: str) -> Any:
    """SGLang loads Mistral's own class where it can, and that has neither a byte table nor a template."""
    if hasattr(tokenizer, "backend_tokenizer"):
        return tokenizer
    return PreTrainedTokenizerFast.from_pretrained(path)


def read_vocabulary(tokenizer: Any, vocab_size: int, end_tokens: Collection[int]) -> Vocabulary:
    ends = {
        *end_tokens,
        tokenizer.eos_token_id,
        *(getattr(tokenizer, "additional_stop_token_ids", None) or ()),
    } - {None}
    pieces = TokenizerInfo.from_huggingface(tokenizer, vocab_size=vocab_size).decoded_vocab
    controls = {token for token, added in tokenizer.added_tokens_decoder.items() if added.special}
    thinking = _thinking_tokens(tokenizer)
    silent = controls | thinking.keys()
    return Vocabulary(
        [b"" if token in silent else bytes(piece) for token, piece in enumerate(pieces)], ends, thinking
    )


def _thinking_tokens(tokenizer: Any) -> dict[int, bool]:
    added = tokenizer.get_added_vocab()
    pairs = [pair for pair in _THINKING_MARKS if set(pair) <= added.keys()]
    return {added[mark]: mark == pair[0] for pair in pairs for mark in pair}


def read_chat_template(tokenizer: Any, template: str | None) -> ChatTemplate:
    if not (template or tokenizer.chat_template):
        raise EngineError(
            "the model has no chat template: use an instruction-tuned one, or --chat-template FILE"
        )
    turns = [{"role": role, "content": _SLOT} for role in ("user", "assistant", "user")]
    parts = tokenizer.apply_chat_template(
        turns, chat_template=template, tokenize=False, add_generation_prompt=True, enable_thinking=False
    ).split(_SLOT)
    if len(parts) != len(turns) + 1:
        raise EngineError("the model's chat template does not show each turn exactly once")
    if re.search(r"<think>\s*$", parts[-1]) and not _thinking_tokens(tokenizer):
        raise EngineError("the model thinks before it answers, but has no token that ends its thinking")
    return ChatTemplate(tokenizer.backend_tokenizer.to_str(), *parts)
