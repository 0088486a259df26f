"""The running generator, as the front knows it."""

from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from legalrag_engine.decoding.channel import Channel
from legalrag_engine.decoding.chat_format import ChatFormat


class ModelInfo(Struct, frozen=True):
    name: str
    device: str
    attention_backend: str
    max_context: int  # tokens of prompt, answer and corrections together


@dataclass(frozen=True)
class Model:
    info: ModelInfo
    chat: ChatFormat
    channel: Channel
    metrics_folder: Path  # where SGLang's processes keep their Prometheus metrics
