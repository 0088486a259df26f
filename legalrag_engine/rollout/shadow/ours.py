"""Our server. It gets the proxy's own key, and none of the client's headers."""

from collections.abc import AsyncGenerator

import aiohttp
import msgspec
from aiohttp import ClientSession
from yarl import URL

from legalrag_engine.rollout.pairs import Reply
from legalrag_engine.rollout.shadow.chat import Chat
from legalrag_engine.rollout.shadow.completions import Completion, Recording, event, payload_of, whole_lines
from legalrag_engine.settings import FINGERPRINT

CONNECT_SECONDS = 2


class _Signed(Completion):
    system_fingerprint: str | None = None


class _FailedError(Exception):
    """Its argument is the code that the log gets."""


class Ours:
    def __init__(self, url: URL, key: str | None, timeout: float, session: ClientSession) -> None:
        self._url = str(url).rstrip("/").removesuffix("/v1") + "/v1/chat/completions"
        self._headers = {"Content-Type": "application/json"}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"
        self._timeout = aiohttp.ClientTimeout(sock_connect=min(timeout, CONNECT_SECONDS), sock_read=timeout)
        self._session = session

    async def answer(self, chat: Chat, recording: Recording) -> AsyncGenerator[bytes, None]:
        """What a client may be sent: whole events, or the whole body. A failure only goes to `recording`."""
        try:
            async with self._session.post(
                self._url,
                data=chat.body_for_ours(),
                headers=self._headers,
                timeout=self._timeout,
                allow_redirects=False,
            ) as upstream:
                if upstream.status != 200:
                    raise _FailedError(f"http_{upstream.status}")
                recording.headers = upstream.headers
                if not chat.stream:
                    recording.add(body := _checked(await upstream.read()))
                    yield body
                    return
                async for line in whole_lines(upstream.content):
                    if payload := payload_of(line):
                        recording.add(whole := event(_checked(payload)))
                        yield whole
        except _FailedError as failure:
            recording.error = str(failure)
        except TimeoutError:
            recording.error = "timeout"
        except aiohttp.ClientError:
            recording.error = "connection_failed"
        except Exception as error:  # whatever went wrong, production must still get its turn
            recording.error = type(error).__name__

    async def mirror(self, chat: Chat) -> Reply:
        recording = Recording()
        async for _ in self.answer(chat, recording):
            pass
        return recording.reply()


def _checked(payload: bytes) -> bytes:
    part = msgspec.json.decode(payload, type=_Signed)
    if part.error:
        raise _FailedError("error_event")
    if part.system_fingerprint != FINGERPRINT:
        raise _FailedError("not_a_legalrag_server")
    # With no corpus and no documents our server can only say so, whatever the question.
    if (answer := part.legalrag) and not answer.route and answer.usage and not answer.usage.prompt_tokens:
        raise _FailedError("no_sources")
    return payload
