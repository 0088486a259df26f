"""The pair log's writer. Traffic never waits for the disk, and never fails with it."""

import logging
import os
import queue
import threading
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from legalrag_engine.rollout.pairs import FILES, LoggedText, Pair

logger = logging.getLogger(__name__)

MAX_UNWRITTEN = 1000


class PairLog:
    def __init__(self, folder: Path, text: LoggedText) -> None:
        self._folder, self._text = folder, text
        self._unwritten: queue.Queue[Pair | None] = queue.Queue(MAX_UNWRITTEN)
        self._writer = threading.Thread(target=self._write_all, name="pair-log", daemon=True)
        self._writer.start()

    def add(self, pair: Pair) -> None:
        if self._text != "all":
            pair.request = None
        for reply in (pair.production, pair.ours):
            if reply and self._text == "none":
                reply.text = None
        try:
            self._unwritten.put_nowait(pair)
        except queue.Full:
            logger.warning("Pair %s was not logged: the disk is not keeping up", pair.id)

    def close(self) -> None:
        self._unwritten.put(None)
        self._writer.join()

    def _write_all(self) -> None:
        run = uuid.uuid4().hex[:8]  # no other proxy, and no later run, appends to these files
        while pair := self._unwritten.get():
            file = self._folder / FILES.replace("*", f"{datetime.now(UTC).date()}-{run}")
            try:
                with open(file, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as lines:
                    lines.write(msgspec.json.encode(pair) + b"\n")
            except OSError as error:
                logger.warning("Pair %s was not logged: %s", pair.id, error)
                with suppress(OSError):
                    if file.stat().st_size:
                        run = uuid.uuid4().hex[:8]  # nothing may follow half a line
