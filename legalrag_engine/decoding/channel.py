"""The front's end of the two sockets that join it to each replica's scheduler."""

import asyncio
import pickle
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
import zmq
import zmq.asyncio

from legalrag_engine.decoding.messages import Close, Command, Event, Failed, Inspect, PoolState
from legalrag_engine.decoding.placement import Placement
from legalrag_engine.errors import EngineError, OverloadedError

Reply = TypeVar("Reply", bound=Event)


def socket_addresses(folder: str | Path) -> tuple[str, str]:
    """For commands and for events. The folder must be private: SGLang unpickles what it is sent."""
    return f"ipc://{folder}/commands", f"ipc://{folder}/events"


def failure(event: Failed) -> EngineError:
    return (OverloadedError if event.overloaded else EngineError)(event.reason)


class Channel:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._context = zmq.asyncio.Context()
        self._context.linger = 0
        self._context.sndhwm = self._context.rcvhwm = 0
        self._commands = [self._context.socket(zmq.PUSH) for _ in folders]
        self._events = self._context.socket(zmq.PULL)
        for socket, (commands, events) in zip(self._commands, map(socket_addresses, folders), strict=True):
            socket.bind(commands)
            self._events.bind(events)
        self.placement = Placement(len(folders))
        self._listeners: dict[str, Callable[[Event], None]] = {}
        self._outbox: dict[int, list[Command]] = {}
        self.broken: str | None = None
        self.closed = asyncio.Event()
        self._receiver = asyncio.create_task(self._receive())

    @contextmanager
    def request(self, listener: Callable[[Event], None]) -> Iterator[str]:
        """A new request's id. However the block ends, the scheduler frees what the request holds."""
        if self.broken:
            raise EngineError(self.broken)
        request = uuid.uuid4().hex
        self._listeners[request] = listener
        try:
            yield request
        finally:
            del self._listeners[request]
            self.send(Close(request))

    async def ask(
        self, command: Callable[[str], Command], reply_type: type[Reply], replica: int | None = None
    ) -> Reply:
        """Send a command that has a single reply."""
        replies: asyncio.Queue[Event] = asyncio.Queue()
        with self.request(replies.put_nowait) as request:
            self.send(command(request), replica)
            reply = await replies.get()
        if isinstance(reply, Failed):
            raise failure(reply)
        assert isinstance(reply, reply_type)
        return reply

    async def pool_state(self, command: Callable[[str], Command] = Inspect) -> PoolState:
        """The sum of every replica's reply to the command."""
        states = [await self.ask(command, PoolState, replica) for replica in range(len(self._commands))]
        requests, *counts = zip(*map(msgspec.structs.astuple, states), strict=True)
        return PoolState(requests[0], *map(sum, counts))

    def send(self, command: Command, replica: int | None = None) -> None:
        # Commands from one turn of the loop travel together, so that their rewinds share a pass.
        if not self._outbox:
            asyncio.get_running_loop().call_soon(self._flush)
        if replica is None:
            replica = self.placement.replica_for(command)
        self._outbox.setdefault(replica, []).append(command)

    def close(self, reason: str) -> None:
        """Fail every open request, and every later one."""
        if self.broken:
            return
        self.broken = reason
        self.closed.set()
        for request, listener in self._listeners.items():
            listener(Failed(request, reason))
        self._receiver.cancel()
        self._context.destroy()

    def _flush(self) -> None:
        outbox, self._outbox = self._outbox, {}
        if not self.broken:
            for replica, commands in outbox.items():
                self._commands[replica].send(pickle.dumps(commands))

    async def _receive(self) -> None:
        decoder = msgspec.msgpack.Decoder(list[Event])
        while True:
            for event in decoder.decode(await self._events.recv()):
                if listener := self._listeners.get(event.request):
                    listener(event)
