"""Models in a process of their own, so that the caller needs no torch and survives their crashes."""

import asyncio
import contextlib
import itertools
import os
import socket
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import Future, InvalidStateError
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, NamedTuple

from legalrag_engine.errors import EngineError


class Call(NamedTuple):
    """`factory(name, device)` is built once; its `method` maps a list of items to a list of results."""

    number: int
    factory: str
    name: str
    method: str | None  # None only loads the model
    item: Any


class ModelWorker:
    """Starts on the first call, and again after it dies or hangs. Usable from any thread or event loop."""

    def __init__(self, device: str | None = None, threads: int | None = None, patience: float = 120) -> None:
        """`patience` is the seconds of silence, while not loading a model, that count as a hang."""
        self._arguments = [device or "", str(threads or 0)]
        self._patience = patience
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._process: _Process | None = None

    @property
    def pid(self) -> int | None:
        return self._process.child.pid if self._process and not self._process.ended else None

    def submit(self, factory: str, name: str, method: str | None, item: Any = None) -> Future[Any]:
        call = Call(next(self._numbers), factory, name, method, item)
        with self._lock:
            if self._process is None or self._process.ended or self._process.child.poll() is not None:
                self._process = _Process(self._arguments, self._patience)
                weakref.finalize(self, self._process.child.kill)
            return self._process.submit(call)

    def close(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            process.end("was closed")


class Model(NamedTuple):
    """A handle on one model in a worker. Calls that wait at the same time run as one batch."""

    worker: ModelWorker
    factory: str
    name: str

    def submit(self, method: str | None, item: Any = None) -> Future[Any]:
        return self.worker.submit(self.factory, self.name, method, item)

    async def call(self, method: str, item: Any) -> Any:
        return await asyncio.wrap_future(self.submit(method, item))

    async def load(self) -> str:
        """Return the type of the model's device, once it is there."""
        device: str = await asyncio.wrap_future(self.submit(None))
        return device


class _Process:
    def __init__(self, arguments: list[str], patience: float) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self.child = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "legalrag_engine.encoding.host",
                    str(theirs.fileno()),
                    *arguments,
                ],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=2,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(path or "." for path in sys.path)},
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )
        self.ended = False
        self._connection = Connection(ours.detach())
        self._patience = patience
        self._lock = threading.Lock()
        self._waiting: dict[int, Future[Any]] = {}
        self._last_heard = time.monotonic()
        self._outbox: SimpleQueue[Call | int | None] = SimpleQueue()
        # Writing has a thread too: a hung worker must not block the caller on a full socket.
        for loop in (self._write, self._read):
            threading.Thread(target=loop, name="model-worker", daemon=True).start()

    def submit(self, call: Call) -> Future[Any]:
        future: Future[Any] = Future()
        with self._lock:
            if self.ended:
                raise EngineError("the model worker stopped")
            if not self._waiting:
                self._last_heard = time.monotonic()
            self._waiting[call.number] = future
        self._outbox.put(call)
        number = call.number
        future.add_done_callback(lambda done: self._outbox.put(number) if done.cancelled() else None)
        return future

    def end(self, why: str) -> None:
        with self._lock:
            self.ended = True
            waiting, self._waiting = self._waiting, {}
        self._outbox.put(None)
        self.child.kill()
        for future in waiting.values():
            _settle(future, EngineError(f"the model worker {why}"))
        self.child.wait()

    def _write(self) -> None:
        with contextlib.suppress(OSError):  # the reader reports it
            while (message := self._outbox.get()) is not None:
                self._connection.send(message)

    def _read(self) -> None:
        loading = True
        try:
            while True:
                if self._connection.poll(min(self._patience / 4, 1)):
                    number, result = self._connection.recv()
                    self._last_heard, loading = time.monotonic(), number is None and result == "loading"
                    with self._lock:
                        future = self._waiting.pop(number, None)
                    if future:
                        _settle(future, result)
                elif self._waiting and not loading and time.monotonic() - self._last_heard > self._patience:
                    return self.end(f"gave no answer for {self._patience:g} s")
        except (EOFError, OSError):
            self.end("stopped")


def _settle(future: Future[Any], result: Any) -> None:
    with contextlib.suppress(InvalidStateError):  # cancelled meanwhile
        if isinstance(result, Exception):
            future.set_exception(result)
        else:
            future.set_result(result)
