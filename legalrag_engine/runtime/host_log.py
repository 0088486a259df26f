"""A host's log, and why it ended."""

import logging
import re
from asyncio import StreamReader

logger = logging.getLogger("legalrag_engine.sglang")

# The last line of a traceback, or argparse's complaint.
_CAUSE = re.compile(r"(?:[\w.]*(?:Error|Exception)|sglang serve: error)(?:: (.+)|$)")
_SHORT_OF_MEMORY = re.compile(
    r"out of memory|not enough (?:gpu )?memory|can(?:not|'t) allocate memory|MemoryError|mem.fraction.static",
    re.IGNORECASE,
)
_MEMORY_ADVICE = "choose a smaller model, or change --max-total-tokens or --mem-fraction-static"


class HostLog:
    def __init__(self) -> None:
        self._starting = True
        self._held: list[str] = []  # from start-up's first traceback on
        self._cause = "it gave no reason, which usually means that memory ran out"
        self._explained = False  # the cause says all that a user needs, and the traceback would bury it

    def started(self) -> None:
        self._starting = self._explained = False
        self._release()

    async def follow(self, stream: StreamReader) -> str:
        """Pass the log on until it ends. Returns the reason, as one line."""
        async for raw in stream:
            line = raw.decode(errors="replace").rstrip()
            if self._starting and (self._held or "Traceback (most recent call last)" in line):
                self._held.append(line)
            else:
                logger.info(line)
            if not self._explained and (found := _CAUSE.match(line)):
                self._note(line, found[1] or line)
        if not self._explained:
            self._release()
        return f"SGLang stopped: {self._cause}"

    def _note(self, line: str, message: str) -> None:
        short_of_memory = bool(_SHORT_OF_MEMORY.search(line))
        self._cause = f"too little memory: {_MEMORY_ADVICE} ({message})" if short_of_memory else message
        self._explained = short_of_memory or line.startswith("legalrag_engine.errors.")

    def _release(self) -> None:
        for line in self._held:
            logger.info(line)
        self._held.clear()
