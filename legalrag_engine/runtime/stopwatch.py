"""The duration of a forward pass, on the device's own clock."""

import time
from typing import Any

import torch


class Stopwatch:
    """It starts when it is made. On a GPU, read it only once the pass's result has arrived."""

    def __init__(self, on_gpu: bool, stream: Any) -> None:
        self._on_gpu, self._stream = on_gpu, stream
        self._start = self._now()

    def stop(self) -> None:
        self._end = self._now()

    @property
    def milliseconds(self) -> float:
        return float(
            self._start.elapsed_time(self._end) if self._on_gpu else 1000 * (self._end - self._start)
        )

    def _now(self) -> Any:
        if not self._on_gpu:
            return time.monotonic()
        event = torch.get_device_module("cuda").Event(enable_timing=True)
        event.record(self._stream)
        return event
