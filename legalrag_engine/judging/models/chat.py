"""A second chat model beside the generator, read by its label logits."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForCausalLM

from legalrag_engine.encoding.loading import load_pretrained, padded_batches, pick_device
from legalrag_engine.errors import InputError

SLOT = "\x00prompt\x00"
RESERVED_TOKENS = 4096


class ChatModel:
    def __init__(self, name: str, device: str | None = None) -> None:
        self.device = pick_device(device)
        self._tokenizer, self._model = load_pretrained(AutoModelForCausalLM, name, self.device)
        if not self._tokenizer.chat_template:
            raise InputError(f"{name} has no chat template, so it cannot be asked for a verdict")
        frame = self._tokenizer.apply_chat_template(
            [{"role": "user", "content": SLOT}],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        # Only the template's own text may hold special tokens.
        self._opening, self._closing = (self._encode(part, special=True) for part in frame.split(SLOT))
        self._limit = getattr(self._model.config, "max_position_embeddings", RESERVED_TOKENS)
        if self.device.type == "cuda":  # take the working memory now, before the generator sizes its pool
            self._last_logits([[0] * min(RESERVED_TOKENS, self._limit)] * 4)

    def label_logits(self, requests: Sequence[tuple[str, Sequence[str]]]) -> list[list[float]]:
        """For each (prompt, labels), each label's logit as the first token of the reply."""
        rows = [[*self._opening, *self._encode(prompt), *self._closing] for prompt, _ in requests]
        if (longest := max(map(len, rows))) > self._limit:
            raise InputError(
                f"a sentence and its evidence take {longest} tokens; the judge reads {self._limit}"
            )
        return [
            logits[[self._encode(label)[0] for label in labels]].tolist()
            for logits, (_, labels) in zip(self._last_logits(rows), requests, strict=True)
        ]

    def _encode(self, text: str, special: bool = False) -> list[int]:
        encoded = self._tokenizer(
            text, add_special_tokens=False, split_special_tokens=not special, verbose=False
        )
        return list(encoded["input_ids"])

    @torch.inference_mode()
    def _last_logits(self, rows: list[list[int]]) -> list[torch.Tensor]:
        results: dict[int, torch.Tensor] = {}
        for numbers, ids, mask in padded_batches(rows, 0, self.device):
            # Attention is causal, so padding on the right needs no mask.
            logits = self._model(input_ids=ids, logits_to_keep=mask.sum(1) - 1, use_cache=False).logits
            results |= {number: logits[row, row].float().cpu() for row, number in enumerate(numbers)}
        return [results[number] for number in range(len(rows))]
