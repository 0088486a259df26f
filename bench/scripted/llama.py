"""SGLang's Llama with random layers, all computed, that are too faint to change the next token."""

import torch
from sglang.srt.models import llama


class LlamaForCausalLM(llama.LlamaForCausalLM):
    @torch.no_grad()
    def post_load_weights(self) -> None:
        for name, weight in self.named_parameters():
            if "norm" in name:
                weight.fill_(1)
        embedding, script = self.model.embed_tokens.weight.normal_(), self.config.script
        self.lm_head.weight[script[1:]] = embedding[script[:-1]] / self.config.hidden_size**0.5


EntryClass = LlamaForCausalLM
