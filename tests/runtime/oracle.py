"""What the tiny model says when transformers runs it from scratch: no cache of ours, no rollback."""

from collections import Counter

import torch
from transformers import AutoModelForCausalLM

# Two kernels may order a sum differently, so a token this close to the best one is greedy too.
TIE = 1e-3


class Oracle:
    def __init__(self, folder):
        torch.set_num_threads(1)
        self.model = AutoModelForCausalLM.from_pretrained(
            folder, dtype=torch.float32, attn_implementation="eager"
        )

    @torch.no_grad()
    def logits(self, context, tokens):
        """The logits from which each of `tokens` was chosen, and those after the last."""
        return self.model(torch.tensor([context + tokens])).logits[0, len(context) - 1 :]

    def continuation(self, context, count):
        tokens = self.model.generate(torch.tensor([context]), max_new_tokens=count, eos_token_id=None)
        return tokens[0, len(context) :].tolist()

    def assert_greedy(self, context, tokens, counted=(), frequency=0.0, presence=0.0):
        seen = Counter(counted)
        for position, (token, logits) in enumerate(zip(tokens, self.logits(context, tokens), strict=False)):
            for other, count in seen.items():
                logits[other] -= frequency * count + presence
            assert logits[token] >= logits.max() - TIE, f"token {position} is not the greedy one"
            seen[token] += 1
