"""Any Hugging Face NLI classifier."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification

from legalrag_engine.encoding.loading import load_pretrained, padded_batches, pick_device
from legalrag_engine.errors import InputError
from legalrag_engine.judging.models.deberta import QuickDeberta, is_deberta_v3

# What a label's name begins with, for entailed, not stated and contradicted.
LABELS = (("entail", "support"), ("neutral", "not", "non", "unsupport"), ("contradict", "refute"))


class EntailmentModel:
    def __init__(self, name: str, device: str | None = None) -> None:
        self.device = pick_device(device)
        self._tokenizer, self._model = load_pretrained(AutoModelForSequenceClassification, name, self.device)
        config = self._model.config
        names = [config.id2label[column].lower() for column in range(config.num_labels)]
        self._columns = torch.tensor([[float(name.startswith(kind)) for kind in LABELS] for name in names])
        if not self._columns[:, 0].any():
            raise InputError(f"{name} is not an NLI model: its labels are {', '.join(names[:5])}")
        self._quick = QuickDeberta(self._model) if is_deberta_v3(config) else None
        # Relative positions have no end; the limit there only bounds the time.
        self._limit = 1024 if self._quick else getattr(config, "max_position_embeddings", 514) - 2
        self.classify([("a " * (self._limit - 8 if self.device.type == "cuda" else 8), "a")])

    @torch.inference_mode()
    def classify(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        """For each (premise, hypothesis), the probabilities of entailed, not stated and contradicted."""
        premises, hypotheses = ([self._as_text(pair[side]) for pair in pairs] for side in (0, 1))
        encoded = self._tokenizer(premises, hypotheses, verbose=False)
        rows = encoded["input_ids"]
        if (longest := max(map(len, rows))) > self._limit:
            raise InputError(
                f"a sentence and its evidence take {longest} tokens; the judge reads {self._limit}"
            )
        results = torch.empty(len(rows), 3)
        for numbers, ids, mask in padded_batches(rows, self._tokenizer.pad_token_id or 0, self.device):
            if self._quick:
                logits = self._quick(ids, mask)
            else:
                inputs = {"input_ids": ids, "attention_mask": mask.long()}
                if "token_type_ids" in encoded:
                    types = [torch.tensor(encoded["token_type_ids"][number]) for number in numbers]
                    inputs["token_type_ids"] = torch.nn.utils.rnn.pad_sequence(types, True).to(self.device)
                logits = self._model(**inputs).logits
            results[numbers] = logits.float().softmax(-1).cpu() @ self._columns
        return results.tolist()

    def _as_text(self, text: str) -> str:
        """SentencePiece vocabularies hold "[SEP]" as an ordinary piece, which no option turns off."""
        for token in self._tokenizer.all_special_tokens:
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return text
