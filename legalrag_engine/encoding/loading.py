"""Where a model runs, in which precision, and in which batches."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
import transformers

from legalrag_engine.errors import InputError


def pick_device(device: str | None) -> torch.device:
    return torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))


def pick_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it; emulated, it is several times slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def load_pretrained(auto_class: Any, name: str, device: torch.device, **options: Any) -> tuple[Any, Any]:
    """The tokenizer and the model of a checkpoint on the Hub or in a folder."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, split_special_tokens=True)
        model = auto_class.from_pretrained(name, dtype=pick_dtype(device), **options)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the model {name}: {str(error).splitlines()[0]}") from None
    return tokenizer, model.to(device).eval().requires_grad_(False)


class _PackedLinear(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight, 128)
        self._bias = linear.bias

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        out: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
            states, self._weight, self._bias, "none", [], ""
        )
        return out


def pack_linears(layers: torch.nn.Module) -> None:
    """Lay the weights out for oneDNN once; `torch.nn.Linear` does it again in every call on a CPU."""
    for parent in list(layers.modules()):
        for name, child in parent.named_children():
            if (
                type(child) is torch.nn.Linear
                and child.weight.is_cpu
                and child.weight.dtype == torch.bfloat16
            ):
                setattr(parent, name, _PackedLinear(child))


def padded_batches(
    rows: Sequence[Sequence[int]], pad: int, device: torch.device
) -> Iterator[tuple[list[int], torch.Tensor, torch.Tensor]]:
    """Yield row numbers, token ids and mask, for rows of like length together.

    On a CPU a padded token costs as much as a real one, and a large batch gains nothing.
    """
    budget, slack = (512, 1.15) if device.type == "cpu" else (16384, 4.0)
    waiting = sorted(range(len(rows)), key=lambda number: len(rows[number]))
    while waiting:
        numbers = [waiting.pop()]
        width = len(rows[numbers[0]])
        while waiting and (len(numbers) + 1) * width <= budget and len(rows[waiting[-1]]) * slack >= width:
            numbers.append(waiting.pop())
        width += -width % 8  # oneDNN compiles its kernels anew for each shape
        ids = torch.tensor([[*rows[number], *[pad] * (width - len(rows[number]))] for number in numbers])
        lengths = torch.tensor([len(rows[number]) for number in numbers])
        yield numbers, ids.to(device), (torch.arange(width) < lengths[:, None]).to(device)
