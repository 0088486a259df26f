"""The worker process: loads each model once, and runs the calls that are waiting as batches."""

import os
import pkgutil
import sys
import threading
import warnings
from multiprocessing.connection import Connection
from typing import Any

from legalrag_engine.encoding.worker import Call
from legalrag_engine.errors import EngineError, LegalRagError


class Host:
    def __init__(self, connection: Connection, device: str | None) -> None:
        self._connection = connection
        self._device = device
        self._models: dict[tuple[str, str], Any] = {}
        self._waiting: dict[int, Call] = {}
        self._cancelled: list[int] = []
        self._changed = threading.Condition()

    def listen(self) -> None:
        try:
            while True:
                message = self._connection.recv()
                with self._changed:
                    if isinstance(message, Call):
                        self._waiting[message.number] = message
                    elif self._waiting.pop(message, None):
                        self._cancelled.append(message)
                    self._changed.notify()
        finally:
            os._exit(0)  # the parent has gone: stop even in the middle of a forward pass

    def serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._cancelled)
                cancelled, self._cancelled = self._cancelled, []
                batch = self._take_batch()
            for number in cancelled:
                self._connection.send((number, None))
            for call, result in zip(batch, self._run(batch) if batch else [], strict=True):
                self._connection.send((call.number, result))

    def _take_batch(self) -> list[Call]:
        """The oldest call and those like it; few on a CPU, where a batch only delays its first member."""
        if not self._waiting:
            return []
        oldest = next(iter(self._waiting.values()))
        model = self._models.get((oldest.factory, oldest.name))
        limit = 128 if model is not None and model.device.type != "cpu" else 8
        batch = [call for call in self._waiting.values() if call[1:4] == oldest[1:4]][:limit]
        return [self._waiting.pop(call.number) for call in batch]

    def _run(self, batch: list[Call]) -> list[Any]:
        first = batch[0]
        try:
            model = self._model(first.factory, first.name)
            if first.method is None:
                return [model.device.type] * len(batch)
            return list(getattr(model, first.method)([call.item for call in batch]))
        except Exception as error:
            if len(batch) > 1 and (first.factory, first.name) in self._models:
                return [self._run([call])[0] for call in batch]  # one bad item must not fail the others
            if not isinstance(error, LegalRagError):
                error = EngineError(
                    f"{first.name}: {type(error).__name__}: {str(error).partition(chr(10))[0]}"
                )
            return [error] * len(batch)

    def _model(self, factory: str, name: str) -> Any:
        if (factory, name) not in self._models:
            self._connection.send((None, "loading"))  # a download may take any time
            self._models[factory, name] = pkgutil.resolve_name(factory)(name, self._device)
            self._connection.send((None, "loaded"))
        return self._models[factory, name]


def main() -> None:
    descriptor, device, threads = sys.argv[1:]
    # On a small machine a second thread only fights the generator for its core.
    os.environ["OMP_NUM_THREADS"] = str(int(threads) or max(1, min((os.cpu_count() or 1) // 4, 8)))
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    warnings.simplefilter("ignore", FutureWarning)  # the libraries' remarks to each other
    host = Host(Connection(int(descriptor)), device or None)
    threading.Thread(target=host.listen, daemon=True).start()
    host.serve()


if __name__ == "__main__":
    main()
