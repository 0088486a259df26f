"""What a checkpoint's side files say about how to use it."""

import json
from typing import Any

import torch
from safetensors import safe_open
from transformers.utils import cached_file


def side_file(name: str, filename: str) -> str | None:
    path: str | None = cached_file(
        name,
        filename,
        _raise_exceptions_for_missing_entries=False,
        _raise_exceptions_for_connection_errors=False,
    )
    return path


def side_config(name: str, filename: str) -> dict[str, Any]:
    path = side_file(name, filename)
    if path is None:
        return {}
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        config: dict[str, Any] = json.load(file)
    return config


def colbert_projection(name: str, architectures: list[str]) -> torch.Tensor | None:
    """The last layer of a ColBERT checkpoint, in Stanford's layout or PyLate's; None for other encoders."""
    if any("ColBERT" in architecture for architecture in architectures):
        path = side_file(name, "model.safetensors")
    elif side_config(name, "config_sentence_transformers.json").get("similarity_fn_name") == "MaxSim":
        path = side_file(name, "1_Dense/model.safetensors")
    else:
        return None
    if path is None:
        raise ValueError(f"the ColBERT checkpoint {name} has no safetensors weights")
    with safe_open(path, "pt") as weights:
        projection: torch.Tensor = weights.get_tensor("linear.weight")
    return projection
